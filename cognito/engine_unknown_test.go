package cognito_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
)

const futureTriggers = `"LambdaConfig": {"PreSignUp": "` + function + `signup", "PostLogout": {"LambdaArn": "` + function + `logout"}}`

func TestUnknownMembers_AreCarriedAtEveryDepth(t *testing.T) {
	const bigNumber = "12345678901234567890"
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(
			with(poolBody,
				futureTriggers+`, "AcrConfiguration": {"Level1": {"AcrValue": "urn:shop:basic", "MaxAge": 60}}`),
			with(clientBody, `"Device": ["a"], "RefreshTokenRotation": {"Feature": "ENABLED", "Window": 3}`),
			with(oidcBody, `"Pkce": true`),
			with(serverBody,
				`"Scopes": [{"ScopeName": "read", "ScopeDescription": "Read", "Level": 1}, {"ScopeName": "write", "ScopeDescription": "Write", "Level": 2}]`),
		)
		require.NoError(t,
			w.SeedMFAConfig(poolID, strings.Replace(mfaBody, "{", `{"PushConfiguration": {"Enabled": true},`, 1)))
		w.must(onPool(func(in *poolInput) { in.PoolName = aws.String("filled in") }))
		for write, carried := range map[string][]string{
			"UpdateUserPool":         {"AcrConfiguration[Level1].MaxAge", "LambdaConfig.PostLogout"},
			"UpdateUserPoolClient":   {"Device", "RefreshTokenRotation.Window"},
			"UpdateIdentityProvider": {"Pkce"},
			"UpdateResourceServer":   {"Scopes[read].Level", "Scopes[write].Level"},
			"SetUserPoolMfaConfig":   {"PushConfiguration"},
		} {
			before := w.Settings()
			result := w.must(everyUpdate[write])
			assert.Equal(t, carried, result.Carried, write)
			assert.Empty(t, result.Warnings, write)
			assert.Len(t, moved(before, w.Settings()), 1, write)
		}

		w.Inject(rewrite("DescribeUserPoolClient", `"Window":3`, `"Window":`+bigNumber))
		w.must(onClient(func(in *clientInput) { in.ClientName = aws.String("new") }))
		assert.Contains(t, w.lastWrite(), bigNumber)
	})
}

func TestUnknownMembers_FollowTheirItemWhenTheEditReordersAList(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(serverBody,
			`"Scopes": [{"ScopeName": "read", "ScopeDescription": "Read", "Level": 1}, {"ScopeName": "write", "ScopeDescription": "Write", "Level": 2}]`))
		result := w.must(onServer(func(in *serverInput) {
			in.Scopes = []types.ResourceServerScopeType{scope("new", "New"), scope("write", "Write")}
		}))
		assert.Contains(t, w.lastWrite(),
			`[{"ScopeDescription":"New","ScopeName":"new"},{"Level":2,"ScopeDescription":"Write","ScopeName":"write"}]`)
		assert.Contains(t, lines(result.Changes), "remove Scopes[read].Level: (sensitive)")
	})
}

func TestUnknownMembers_GoOnlyWithAnObjectThatTheEditRemoves(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(poolBody, futureTriggers))
		assert.Equal(t, []string{"LambdaConfig.PostLogout"},
			w.must(editPool(cognito.RemoveTrigger(cognito.PreSignUp))).Carried)
		result := w.must(onPool(func(in *poolInput) { in.LambdaConfig, in.PoolName = nil, aws.String("new") }))
		assert.Equal(t, []string{"LambdaConfig.PostLogout"}, result.Carried,
			"the block looked empty, so emptying it asks for nothing")

		w.seed(with(poolBody, futureTriggers))
		result = w.must(onPool(func(in *poolInput) { in.LambdaConfig = nil }))
		assert.Contains(t, lines(result.Changes), "remove LambdaConfig.PostLogout: (sensitive)")
		assert.Contains(t, w.lastWrite(), `"LambdaConfig":{}`)
	})
}

func TestUnknownMembers_ARefusalNamesThemAndTheFlag(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"SigningKey": "plantedFutureSecret"`))
		w.Inject(awstest.Fault{Times: awstest.Always, Code: "InvalidParameterException",
			Message: "bad plantedFutureSecret", When: func(call awstest.Call) bool {
				return strings.Contains(call.Body, "SigningKey")
			}})
		_, err := w.try(addURL)
		assert.ErrorContains(t, err, "carried SigningKey")
		assert.ErrorContains(t, err, "DropUnknownMembers")
		assert.NotContains(t, err.Error(), "plantedFutureSecret")

		result := w.must(editClient(cognito.AddCallbackURLs("https://c.example.com/in"),
			func(in *cognito.UpdateClientInput) { in.DropUnknownMembers = true }))
		assert.Empty(t, result.Carried)
		assert.Equal(t,
			[]string{"not sent back, so AWS may reset them: SigningKey, which this SDK version does not know"},
			result.Warnings)
	})
}

func TestUnknownMembers_AreCheckedAfterTheWrite(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"Revision": 1`))
		w.Inject(rewrite("UpdateUserPoolClient", `"Revision":1`, `"Revision":2`))
		assert.Contains(t, w.must(addURL).Warnings[0],
			"Revision, which this SDK version does not know, was sent back as it was and now differs")

		w.ClearFaults()
		w.Inject(awstest.Fault{
			Skip: 1, Times: awstest.Always, Effect: awstest.Rewrite,
			Rewrite: func(body string) string { return with(body, `"Revision": null`) },
		})
		_, err := w.try(onClient(func(in *clientInput) { in.ClientName = aws.String("new") }))
		assert.ErrorContains(t, err, "Revision moved unasked")
	})
}

func TestUnknownMembers_NeverIncludeAnUpdateOnlyField(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(with(clientBody, `"PublishSecretsInAWSSecretsManager": true`))
		assert.Empty(t, w.must(addURL).Carried)
		assert.NotContains(t, w.lastWrite(), "Secret")
	})
}
