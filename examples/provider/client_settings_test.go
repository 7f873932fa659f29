package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	pool   = "us-east-2_Example01"
	client = "1example23456789abcdefghij"

	settingsResource = `
resource "awsteady_app_client_settings" "it" {
  user_pool_id = "` + pool + `"
  client_id    = "` + client + `"
  %s
}`
)

func TestReorderedIdentityProvidersMakeNoDiff(t *testing.T) {
	w := newWorkspace(t)
	require.NoError(t, w.cognito.Seed(appClient))
	w.configure(settingsResource, `identity_providers = ["ExampleADFS", "COGNITO"]`)
	w.tofu(0, "import", "awsteady_app_client_settings.it", pool+"/"+client)
	w.apply()
	w.planIsEmpty()
	w.configure(settingsResource, `identity_providers = ["COGNITO", "ExampleADFS"]`)
	w.planIsEmpty()
	assert.Empty(t, w.cognito.Calls().Writes())
}

func TestSettingsFromCreateToDestroy(t *testing.T) {
	w := newWorkspace(t)
	require.NoError(t, w.cognito.Seed(appClient))
	want := w.cognito.Client(pool, client)
	w.configure(settingsResource, `identity_providers = ["COGNITO"]`)
	w.apply()
	want.SupportedIdentityProviders = []string{"COGNITO"}
	assert.Equal(t, want, w.cognito.Client(pool, client), "only the one setting moves")

	w.configure(settingsResource, "identity_providers = [\"COGNITO\"]\n access_token_lifetime = \"120m\"")
	w.apply()
	assert.EqualValues(t, 2, *w.cognito.Client(pool, client).AccessTokenValidity)
	w.planIsEmpty() // 120 minutes are 2 hours

	require.NoError(t, w.cognito.Seed(appClient))
	drift := w.planWithWork()
	assert.Contains(t, drift, `"1h0m0s" -> "120m"`)
	assert.Contains(t, drift, `- "ExampleADFS"`)

	w.cognito.ClearCalls()
	w.tofu(0, "destroy", "-auto-approve")
	assert.Empty(t, w.cognito.Calls().Writes())
}
