package cognito_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/retry"
)

func TestApplyResourceServer_NamesANewServerByItsIdentifierIfItCan(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		assert.Equal(t, []string{"add: resource server", "add Name: billing"},
			lines(w.must(applyServer("billing", nil)).Changes))
		w.refuses(applyServer("https://api.example.com", nil), "Name", "set it in Edit")
		w.refuses(applyServer("my api", nil), "Identifier", "no space")
		w.refuses(applyServer("billing", do(func(in *serverInput) {
			in.Scopes = append(in.Scopes, scope("billing/pay", "Pay"))
		})), "Scopes", "slash")
	})
}

func TestApplyResourceServer_ARefusalThatIsNoDuplicateIsSentOnceAndKept(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "CreateResourceServer", Code: "InvalidParameterException", Message: "no"})
		_, err := w.try(applyServer("billing", nil))
		assert.Equal(t, "InvalidParameterException", retry.Code(err))
		assert.NotErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.False(t, awsteady.Pending(err))
		assert.Len(t, w.Calls().Writes(), 1)
	})
}

func TestDeleteResourceServer_IsRefusedWhileAClientHasOneOfItsScopes(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		remove := bind((*cognito.Client).DeleteResourceServer, &cognito.DeleteResourceServerInput{
			UserPoolID: poolID, Identifier: "orders",
		})
		w.fails(remove, awsteady.ErrInUse, clientID)

		w.seed(with(clientBody, `"AllowedOAuthScopes": ["orders/v2/read"]`)) // a scope of the server "orders/v2"
		w.must(remove)
		w.ignores(remove)

		w.seed(with(serverBody, `"ManagedBy": "COGNITO"`))
		w.refuses(remove, "Identifier", "Cognito manages")
	})
}
