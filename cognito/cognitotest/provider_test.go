package cognitotest_test

import (
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func TestAProvidersNameAndIdentifiersAreItsOwn(t *testing.T) {
	for contrary, code := range map[bool]string{false: "DuplicateProviderException", true: "InvalidParameterException"} {
		_, api := seeded(t, cognitotest.Options{Contrary: contrary})
		create := func(name string, identifiers ...string) (any, error) {
			return api.CreateIdentityProvider(t.Context(), &sdk.CreateIdentityProviderInput{
				UserPoolId: pool, ProviderName: &name, ProviderType: "SAML", IdpIdentifiers: identifiers,
				ProviderDetails: map[string]string{"MetadataURL": "https://id.example.com/metadata"},
			})
		}
		accepted(t)(create("Corp", "example.com"))
		refused(t, "DuplicateProviderException")(create("Corp"))
		refused(t, code)(create("Other", "example.com"))
		refused(t, "failed to satisfy")(create("my_corp"))
	}
}
