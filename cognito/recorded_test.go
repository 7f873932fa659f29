package cognito_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
)

// TestRecordedBodies edits one field of each body that AWS published or a user recorded.
func TestRecordedBodies(t *testing.T) {
	responses, err := filepath.Glob(fixtures.OutsidePath(t, "responses", "cognito.*.json"))
	require.NoError(t, err)
	models, err := filepath.Glob(fixtures.OutsidePath(t, "responses", "cloudcontrol-model.*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, responses)

	for _, path := range slices.Concat(responses, models) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		body := string(content)
		if slices.Contains(models, path) { // A model has no envelope; its file's name gives one.
			body = `{"` + strings.Split(filepath.Base(path), ".")[1] + `":` + body + `}`
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			inEveryMode(t, func(t *testing.T, w *world) {
				act, edited := seedRecorded(w, body)
				before := w.Settings()
				result := w.must(act)
				assert.Len(t, result.Changes, 1)
				assert.Empty(t, result.Warnings)
				assert.Contains(t, moved(before, w.Settings()), edited)
				// AWS may spell out a default, or leave out an empty value. All else must be as it was.
				lost := slices.DeleteFunc(before, func(line string) bool {
					return slices.Contains(w.Settings(), line) || strings.HasSuffix(line, " = []") ||
						strings.HasSuffix(line, " = {}")
				})
				require.Len(t, lost, 1)
				assert.Contains(t, lost[0], strings.Fields(edited)[0])
				w.ignores(act)
			})
		})
	}
}

// seedRecorded stores a body, and returns an edit of one of its fields and the setting that it makes.
func seedRecorded(w *world, body string) (action, string) {
	var reply struct {
		UserPool, UserPoolClient, IdentityProvider, ResourceServer *struct{ ID, UserPoolID, ClientID, ProviderName, Identifier string }
	}
	require.NoError(w.t, json.Unmarshal([]byte(body), &reply))
	if cmp.Or(reply.UserPool, reply.UserPoolClient, reply.IdentityProvider, reply.ResourceServer) == nil {
		require.NoError(w.t, w.SeedMFAConfig(poolID, body))
		return everyUpdate["SetUserPoolMfaConfig"], "MfaConfiguration = ON"
	}
	w.seed(body)
	name := aws.String("edited")
	switch {
	case reply.UserPool != nil:
		return bind((*cognito.Client).UpdateUserPool, &cognito.UpdateUserPoolInput{
			UserPoolID: reply.UserPool.ID, Edit: do(func(in *poolInput) { in.PoolName = name }),
		}), "Name = edited"
	case reply.UserPoolClient != nil:
		return bind((*cognito.Client).UpdateClient, &cognito.UpdateClientInput{
			UserPoolID: reply.UserPoolClient.UserPoolID, ClientID: reply.UserPoolClient.ClientID,
			Edit: do(func(in *clientInput) { in.ClientName = name }),
		}), "ClientName = edited"
	case reply.IdentityProvider != nil:
		return bind((*cognito.Client).UpdateIdentityProvider, &cognito.UpdateIdentityProviderInput{
			UserPoolID: reply.IdentityProvider.UserPoolID, ProviderName: reply.IdentityProvider.ProviderName,
			Edit: do(func(in *providerInput) { in.AttributeMapping["email"] = *name }),
		}), "AttributeMapping.email = edited"
	}
	return bind((*cognito.Client).UpdateResourceServer, &cognito.UpdateResourceServerInput{
		UserPoolID: reply.ResourceServer.UserPoolID, Identifier: reply.ResourceServer.Identifier,
		Edit: do(func(in *serverInput) { in.Name = name }),
	}), "Name = edited"
}
