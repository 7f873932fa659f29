package cognito_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func mergeSettings(settings string) action {
	return applyBranding(cognito.MergeBrandingSettings(settings))
}

func TestMergeBrandingSettings_KeepsWhatItDoesNotName(t *testing.T) {
	inBothWays(t, cognitotest.Options{}, func(t *testing.T, w *world) {
		w.must(mergeSettings(`{"form": {"radius": 8, "order": ["a", "b"]}, "page": {"color": "ffffffff"}}`))

		second := mergeSettings("\ufeff{\r\n\"form\": {\"order\": [\"b\"], \"logo\": true}}\r\n")
		assert.Len(t, w.must(second).Changes, 2)
		settings, err := w.Branding(poolID, clientID).Settings.MarshalSmithyDocument()
		require.NoError(t, err)
		assert.JSONEq(t,
			`{"form": {"radius": 8, "order": ["b"], "logo": true}, "page": {"color": "ffffffff"}}`, string(settings))

		w.ignores(second)
		w.ignores(mergeSettings(`{"form": {"radius": 8.0}}`))
		w.ignores(mergeSettings(`{}`))
	})
}

func TestMergeBrandingSettings_RefusesWhatIsNotAnObjectOfValues(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		for settings, reason := range map[string]string{
			``:                           "Settings",
			`[]`:                         "must be a JSON object",
			`{"a": 1,}`:                  "line 1",
			`{"a": 1, "a": 2}`:           "line 1",
			`{"a": 1e999}`:               "Settings.a",
			`{"form": {"radius": null}}`: "Settings.form.radius",
		} {
			_, err := w.try(mergeSettings(settings))
			assert.ErrorAs(t, err, new(*awsteady.InvalidInputError), settings)
			assert.ErrorContains(t, err, reason, settings)
		}
		assert.Empty(t, w.Calls().Writes())
	})
}
