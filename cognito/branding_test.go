package cognito_test

import (
	"errors"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// Reported in https://github.com/alchemy-run/alchemy/pull/1396.
func TestApplyBranding_WithNoEditMakesTheDefaultStyle(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		result := w.must(applyBranding(nil))
		assert.Equal(t, []string{"add: managed login style"}, lines(result.Changes))
		assert.True(t, w.Branding(poolID, clientID).UseCognitoProvidedValues)

		w.must(applyBranding(setRadius(8)))
		w.ignores(applyBranding(nil))
	})
}

func TestApplyBranding_ComparesSettingsAsJSONAndKeepsTheRest(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.must(applyBranding(cognito.Edits(setRadius(8), addAsset("FORM_LOGO", 10))))
		w.Inject(rewrite("DescribeManagedLoginBrandingByClient", `"borderRadius":8}`, `"borderRadius":8.0}`))
		w.ignores(applyBranding(cognito.Edits(setRadius(8), addAsset("FORM_LOGO", 10))))

		assert.Equal(t, []string{"update Settings.components.form.borderRadius: 8 -> 4.5"},
			lines(w.must(applyBranding(setRadius(4.5))).Changes))
		changes := w.must(applyBranding(addAsset("PAGE_BACKGROUND", 20))).Changes
		require.Len(t, changes, 1)
		assert.Equal(t, "Assets[PAGE_BACKGROUND LIGHT]", changes[0].Path)
		assert.Len(t, w.Branding(poolID, clientID).Assets, 2)
		w.ignores(applyBranding(setRadius(4.5)))
	})
}

func TestApplyBranding_TheFlagAloneReturnsToTheDefaultStyle(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		reset := do(func(in *brandingInput) { in.UseCognitoProvidedValues = true })
		for _, custom := range []func(*brandingInput) error{setRadius(8), addAsset("FORM_LOGO", 10)} {
			both := applyBranding(cognito.Edits(reset, custom))
			assert.False(t, w.must(both).Branding.UseCognitoProvidedValues)
			w.ignores(both)

			style := w.must(applyBranding(reset)).Branding
			assert.True(t, style.UseCognitoProvidedValues)
			assert.Empty(t, style.Assets)
			w.ignores(applyBranding(reset))
		}
	})
}

func TestApplyBranding_ARemovalThatAWSIgnoresIsAnError(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.must(applyBranding(cognito.Edits(setRadius(8), addAsset("FORM_LOGO", 10))))
		_, err := w.try(applyBranding(do(func(in *brandingInput) { in.Assets = nil })))
		kept := len(w.Branding(poolID, clientID).Assets) > 0
		assert.Equal(t, kept, errors.As(err, new(*cognito.MismatchError)), "%v", err)
		assert.Equal(t, kept, err != nil)
	})
}

func TestApplyBranding_SendsALargeStyleInParts(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 2 * time.Second}, func(t *testing.T, w *world) {
		w.SetLatency(time.Second)
		result := w.must(applyBranding(cognito.Edits(setRadius(8), addAsset("FORM_LOGO", 760_000),
			addAsset("PAGE_BACKGROUND", 760_000))))
		assert.True(t, result.Created)
		assert.Len(t, result.Branding.Assets, 2)
		assert.Equal(t, []string{"CreateManagedLoginBranding", "UpdateManagedLoginBranding"},
			w.Calls().Writes().Operations())
	})
}

func TestApplyBranding_Refusals(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.refuses(applyBranding(do(func(in *brandingInput) {
			in.Settings = document.NewLazyDocument(`{"a": 1}`)
		})), "Settings", "JSON object")
		w.refuses(applyBranding(addAsset("", 10)), "Assets", "Category")
		w.refuses(applyBranding(addAsset("FORM_LOGO", 0)), "Assets", "0 bytes")
	})
}

func TestGetBranding_ReturnsTheStyleUntilItsClientIsDeleted(t *testing.T) {
	inBothWays(t, cognitotest.Options{ReadLag: 2 * time.Second}, func(t *testing.T, w *world) {
		in := &cognito.GetBrandingInput{UserPoolID: poolID, ClientID: clientID}
		_, err := w.client.GetBranding(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		w.must(applyBranding(addAsset("FORM_LOGO", 10)))
		style, err := w.client.GetBranding(t.Context(), in)
		require.NoError(t, err)
		assert.Len(t, style.Assets, 1)

		err = w.within(time.Second, deleteClient(clientID))
		require.Error(t, err, "the delete has landed, and reads do not show it yet")
		_, err = w.client.GetBranding(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
	})
}
