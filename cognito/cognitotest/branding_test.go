package cognitotest_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestAClientHasOneStyleWhichGoesWithIt(t *testing.T) {
	fake, api := seeded(t, cognitotest.Options{})
	create := func(provided bool, settings document.Interface) (any, error) {
		return api.CreateManagedLoginBranding(t.Context(), &sdk.CreateManagedLoginBrandingInput{
			UserPoolId: pool, ClientId: aws.String(clientID), UseCognitoProvidedValues: provided, Settings: settings,
		})
	}
	refused(t, "but not both")(create(false, nil))
	refused(t, "but not both")(create(true, document.NewLazyDocument(map[string]any{})))
	refused(t, "StatusCode: 500")(create(false, document.NewLazyDocument("text")))
	accepted(t)(create(true, nil))
	refused(t, "ManagedLoginBrandingExistsException")(create(true, nil))

	for _, merge := range []bool{false, true} {
		out, err := api.DescribeManagedLoginBranding(t.Context(), &sdk.DescribeManagedLoginBrandingInput{
			UserPoolId: pool, ManagedLoginBrandingId: fake.Branding(poolID, clientID).ManagedLoginBrandingId,
			ReturnMergedResources: merge,
		})
		require.NoError(t, err)
		assert.Equal(t, merge, out.ManagedLoginBranding.Settings != nil)
	}

	accepted(t)(api.DeleteUserPoolClient(t.Context(), &sdk.DeleteUserPoolClientInput{
		UserPoolId: pool, ClientId: aws.String(clientID),
	}))
	assert.Nil(t, fake.Branding(poolID, clientID))
}

func TestAnUpdateOfAStyleMergesOrReplacesAndKeepsOrder(t *testing.T) {
	asset := func(mode types.ColorSchemeModeType) []types.AssetType {
		return []types.AssetType{{Category: "FORM_LOGO", ColorMode: mode, Extension: "PNG", Bytes: []byte("logo")}}
	}
	for contrary, want := range map[bool]struct {
		settings string
		assets   int
	}{
		false: {`{"form": {"radius": 8, "order": ["c", "a", "a", "b"]}}`, 2},
		true:  {`{"form": {"order": ["c", "a", "a", "b"]}}`, 1},
	} {
		fake, api := seeded(t, cognitotest.Options{Contrary: contrary})
		made, err := api.CreateManagedLoginBranding(t.Context(), &sdk.CreateManagedLoginBrandingInput{
			UserPoolId: pool, ClientId: aws.String(clientID), Assets: asset("LIGHT"),
			Settings: document.NewLazyDocument(map[string]any{"form": map[string]any{"radius": 8}}),
		})
		require.NoError(t, err)
		id := made.ManagedLoginBranding.ManagedLoginBrandingId
		updated, err := api.UpdateManagedLoginBranding(t.Context(), &sdk.UpdateManagedLoginBrandingInput{
			UserPoolId: pool, ManagedLoginBrandingId: id, Assets: asset("DARK"),
			Settings: document.NewLazyDocument(map[string]any{
				"form": map[string]any{"order": []string{"c", "a", "a", "b"}},
			}),
		})
		require.NoError(t, err)
		for _, style := range []*types.ManagedLoginBrandingType{
			updated.ManagedLoginBranding, fake.Branding(poolID, clientID),
		} {
			settings, err := style.Settings.MarshalSmithyDocument()
			require.NoError(t, err)
			assert.JSONEq(t, want.settings, string(settings))
			assert.Len(t, style.Assets, want.assets)
		}

		accepted(t)(api.UpdateManagedLoginBranding(t.Context(), &sdk.UpdateManagedLoginBrandingInput{
			UserPoolId: pool, ManagedLoginBrandingId: id, UseCognitoProvidedValues: true,
		}))
		assert.Nil(t, fake.Branding(poolID, clientID).Settings)
	}
}
