package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/examples/cli"
)

// runTenant runs the tool with the sample tenant on a fake that outlives the run, and checks its exit code.
func runTenant(t *testing.T, fake *cognitotest.Fake, code int, args ...string) string {
	t.Helper()
	fake.ClearCalls()
	var out strings.Builder
	got := cli.Run(t.Context(), "cognito", append(args, "-tenant", "tenant.yaml"), &out, &out,
		func(ctx context.Context, p *cli.Program) error {
			r, err := parse(p)
			require.NoError(t, err)
			return r.run(ctx, p, cognito.NewFromConfig(fake.Config()))
		})
	require.Equal(t, code, got, out.String())
	return out.String()
}

func TestATenantIsMadeAndRemoved(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			fake := cognitotest.New(func(o *cognitotest.Options) { o.Contrary = contrary })
			assert.Contains(t, runTenant(t, fake, 3, "-dry-run", "-exit-code"), "add domain acme-login\n")
			assert.Empty(t, fake.Calls().Writes())

			output := runTenant(t, fake, 0)
			assert.LessOrEqual(t, len(fake.Calls()), 45, fake.Calls().Operations())
			require.Len(t, fake.UserPools(), 1)
			pool := fake.UserPools()[0]
			assert.True(t, pool.AdminCreateUserConfig.AllowAdminCreateUserOnly)
			assert.Equal(t, "acme-login", *pool.Domain)
			assert.NotNil(t, fake.Group(*pool.Id, "viewers"))
			clients := fake.Clients(*pool.Id)
			require.Len(t, clients, 2)
			assert.Equal(t, []string{"AcmeSAML"}, clients[0].SupportedIdentityProviders)
			assert.Equal(t, []string{"orders/read", "orders/write"}, clients[1].AllowedOAuthScopes)
			assert.Contains(t, output, *clients[1].ClientId)
			assert.NotContains(t, output, *clients[1].ClientSecret)

			assert.Contains(t, runTenant(t, fake, 0), "no changes\n")
			assert.LessOrEqual(t, len(fake.Calls()), 25, fake.Calls().Operations())
			assert.Empty(t, fake.Calls().Writes())

			fake.AddUsers(*pool.Id, "ana")
			assert.Contains(t, runTenant(t, fake, 1, "-remove"), "-force")
			assert.Empty(t, fake.Calls().Writes())
			runTenant(t, fake, 0, "-remove", "-force")
			assert.Empty(t, fake.Settings())
			assert.Contains(t, runTenant(t, fake, 0, "-remove"), "no changes\n")
		})
	}
}

func TestALostReplyMakesNoSecondPoolOrClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := cognitotest.New(func(o *cognitotest.Options) { o.ListLag, o.DomainTime = 4*time.Second, time.Minute })
		fake.MustInject(t,
			awstest.Fault{Operation: "CreateUserPool", Effect: awstest.LoseReply},
			awstest.Fault{Operation: "CreateUserPoolClient", Effect: awstest.FailAfter},
		)
		runTenant(t, fake, 0)
		require.Len(t, fake.UserPools(), 1)
		assert.Len(t, fake.Clients(*fake.UserPools()[0].Id), 2)
		assert.EqualValues(t, "ACTIVE", fake.Domain("acme-login").Status)
	})
}

func TestATenantFollowsASavedPlan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, plan := cognitotest.New(), filepath.Join(t.TempDir(), "plan.json")
		runTenant(t, fake, 0, "-dry-run", "-save-plan", plan)
		runTenant(t, fake, 0, "-plan", plan)
		require.NotNil(t, fake.Domain("acme-login"))

		assert.Contains(t, runTenant(t, fake, 1, "-plan", plan, "-remove"), "the input has changed at Remove")
		assert.Empty(t, fake.Calls().Writes())

		runTenant(t, fake, 0, "-remove", "-dry-run", "-save-plan", plan)
		runTenant(t, fake, 0, "-remove", "-plan", plan)
		assert.Empty(t, fake.UserPools())
	})
}

func TestTheSampleTenantIsRemovedFromTheToolsOwnFake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		code, stdout, stderr := execute(t, "-tenant", "tenant.yaml", "-remove")
		require.Zero(t, code, stderr)
		assert.Regexp(t, `remove \S*acme-login`, stdout)
	})
}
