package cognito_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func deletePool(users, domains, protection bool) action {
	return bind((*cognito.Client).DeleteUserPool, &cognito.DeleteUserPoolInput{
		UserPoolID: poolID, DeleteUsers: users, DeleteDomains: domains, DisableProtection: protection,
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/16479.
func TestDeleteUserPool_NamesEveryFlagThatItLacksBeforeAnyWrite(t *testing.T) {
	inBothWays(t, cognitotest.Options{EmptyPages: true, DomainTime: time.Minute}, func(t *testing.T, w *world) {
		w.seed(domainBody)
		w.must(applyDomain("shop-login", nil))
		w.AddUsers(poolID, "someone@example.com")
		w.fails(deletePool(false, false, false), awsteady.ErrInUse,
			"it has users (set DeleteUsers), and the domain login.example.com "+
				"(set DeleteDomains), and the domain shop-login (set DeleteDomains), "+
				"and deletion protection (set DisableProtection)")
		w.fails(deletePool(false, true, true), awsteady.ErrInUse, "DeleteUsers")
		w.fails(deletePool(true, false, true), awsteady.ErrInUse, "DeleteDomains")
		w.fails(deletePool(true, true, false), awsteady.ErrInUse, "DisableProtection")

		assert.Equal(t,
			[]string{
				"remove: domain", "remove: domain", "update DeletionProtection: ACTIVE -> INACTIVE",
				"remove: user pool",
			},
			lines(w.must(deletePool(true, true, true)).Changes))
		assert.Empty(t, w.Settings())
		w.ignores(deletePool(false, false, false))
	})
}

// Reported in https://github.com/ekristen/aws-nuke/issues/477.
func TestDeleteUserPool_TurnsProtectionOffLastAndMovesNothingElse(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.seed(domainBody)
		w.Inject(awstest.Fault{Operation: "DeleteUserPoolDomain", Code: "AccessDeniedException"})
		_, err := w.try(deletePool(false, true, true))
		require.Error(t, err)
		assert.Equal(t, types.DeletionProtectionTypeActive, w.UserPool(poolID).DeletionProtection)

		w.must(deleteDomain(customDomain))
		before := w.Settings()
		w.Inject(awstest.Fault{Operation: "DeleteUserPool", Code: "AccessDeniedException"})
		result, err := w.try(deletePool(false, true, true))
		require.Error(t, err)
		assert.Equal(t, []string{"update DeletionProtection: ACTIVE -> INACTIVE"}, lines(result.Changes))
		assert.Equal(t, []string{"DeletionProtection = INACTIVE"}, moved(before, w.Settings()))
	})
}

func TestDeleteUserPool_NeverDeletesUsersOnAGuess(t *testing.T) {
	inWorld(t, cognitotest.Options{DomainTime: time.Minute}, func(t *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "ListUsers", Code: "AccessDeniedException"})
		_, err := w.try(deletePool(false, true, true))
		assert.ErrorContains(t, err, "ListUsers")

		w.seed(with(poolBody, `"EstimatedNumberOfUsers": 3`))
		w.fails(deletePool(false, true, true), awsteady.ErrInUse, "DeleteUsers")

		w.seed(poolBody, domainBody)
		time.AfterFunc(30*time.Second, func() { w.AddUsers(poolID, "latecomer") })
		_, err = w.try(deletePool(false, true, true))
		assert.ErrorIs(t, err, awsteady.ErrInUse, "one signed up while the domain was being deleted")
		assert.Equal(t, types.DeletionProtectionTypeActive, w.UserPool(poolID).DeletionProtection)
	})
}

func TestDeleteUserPool_KnowsOfADomainWhoseCreateWasCutOff(t *testing.T) {
	inWorld(t, cognitotest.Options{ReadLag: 4 * time.Second}, func(_ *testing.T, w *world) {
		w.Inject(awstest.Fault{Operation: "CreateUserPoolDomain", Effect: awstest.LoseReply})
		_, _ = w.try(applyDomain("shop-login", nil), oneAttempt)
		w.fails(deletePool(true, false, true), awsteady.ErrInUse, "shop-login")
	})
}
