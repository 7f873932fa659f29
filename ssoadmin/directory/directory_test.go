package directory_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/identitystore/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/wire"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const store = ssoadmintest.IdentityStoreID

func bothWays(t *testing.T, test func(*testing.T, *ssoadmintest.Fake, *directory.Client)) {
	t.Helper()
	for _, contrary := range []bool{false, true} {
		t.Run(fmt.Sprint("contrary=", contrary), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Quotas, o.Contrary = true, contrary })
				fake.SetLatency(100 * time.Millisecond)
				test(t, fake, directory.NewFromConfig(fake.Config()))
			})
		})
	}
}

// The store is never listed, since some regions refuse a list's filter:
// https://github.com/awslabs/landing-zone-accelerator-on-aws/issues/667
func TestNamesAndIDsAreLookedUpOneByOne(t *testing.T) {
	const odd = "Ops, \"EU\"/West\n@corp.example"
	bothWays(t, func(t *testing.T, fake *ssoadmintest.Fake, client *directory.Client) {
		group, oddGroup := fake.AddGroup(ssoadmintest.Group{Name: "ana"}), fake.AddGroup(ssoadmintest.Group{Name: odd})
		user := fake.AddUser(ssoadmintest.User{Name: "ana"})
		check := func(ask func(context.Context, string, []string) (map[string]string, error), want map[string]string, keys ...string) {
			got, err := ask(t.Context(), store, keys)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}

		check(client.GroupIDs, map[string]string{"ana": group, odd: oddGroup}, "ana", odd, "ana", "nobody")
		check(client.UserIDs, map[string]string{"ana": user}, "ana", "nobody")
		check(client.GroupNames, map[string]string{group: "ana"}, group, user)
		check(client.UserNames, map[string]string{user: "ana"}, group, user)
		check(client.UserNames, map[string]string{})
		assert.Len(t, fake.Calls(), 9)
	})
}

// https://github.com/fivexl/terraform-aws-sso-elevator/issues/102
func TestAWSDecidesWhetherCaseMatters(t *testing.T) {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Contrary = true })
	user := fake.AddUser(ssoadmintest.User{Name: "Ana@Example.com"})

	ids, err := directory.NewFromConfig(fake.Config()).UserIDs(t.Context(), store, []string{"ana@example.com"})

	require.NoError(t, err)
	assert.Equal(t, map[string]string{"ana@example.com": user}, ids)
}

// https://github.com/ministryofjustice/modernisation-platform/issues/11948
func TestManyLookupsKeepToTheQuotaAndAreShared(t *testing.T) {
	bothWays(t, func(t *testing.T, fake *ssoadmintest.Fake, client *directory.Client) {
		var names []string
		for i := range 100 {
			names = append(names, fmt.Sprint("team", i))
			fake.AddGroup(ssoadmintest.Group{Name: names[i]})
		}

		var calls sync.WaitGroup
		for range 10 {
			calls.Go(func() {
				ids, err := client.GroupIDs(t.Context(), store, names)
				assert.NoError(t, err)
				assert.Len(t, ids, len(names))
			})
		}
		calls.Wait()

		assert.LessOrEqual(t, len(fake.Calls()), 2*len(names))
		assert.Len(t, fake.Calls().Applied(), len(fake.Calls()), "none was throttled")
	})
}

func TestAGroupThatIsMadeAgainHasItsNewID(t *testing.T) {
	bothWays(t, func(t *testing.T, fake *ssoadmintest.Fake, client *directory.Client) {
		for range 2 {
			id := fake.AddGroup(ssoadmintest.Group{Name: "Ops"})
			ids, err := client.GroupIDs(t.Context(), store, []string{"Ops"})
			require.NoError(t, err)
			assert.Equal(t, id, ids["Ops"])
			fake.RemovePrincipal(id)
		}
	})
}

func TestOnlyAMissingPrincipalIsAnUnknownName(t *testing.T) {
	refusing := func(code string, details map[string]string) aws.Config {
		return awstest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			wire.WriteError(w, r, &wire.Error{Code: code, Message: "no", Details: details})
		})).Config()
	}
	noCredentials := ssoadmintest.New().Config()
	noCredentials.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{}, &types.ResourceNotFoundException{Message: aws.String("no such role")}
	})
	const missing = "ResourceNotFoundException"
	for want, cfg := range map[string]aws.Config{
		missing:                    refusing(missing, map[string]string{"ResourceType": "IDENTITY_STORE"}),
		"KMS_KEY_NOT_FOUND":        refusing(missing, map[string]string{"ResourceType": "GROUP", "Reason": "KMS_KEY_NOT_FOUND"}),
		"KMS_DISABLED":             refusing("ValidationException", map[string]string{"Reason": "KMS_DISABLED"}),
		"identitystore:GetGroupId": refusing("AccessDeniedException", nil),
		"no such role":             noCredentials,
	} {
		ids, err := directory.NewFromConfig(cfg).GroupIDs(t.Context(), store, []string{"Ops"})

		assert.Nil(t, ids, want)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, `"Ops"`)
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	}
}

func TestBadInputIsRefusedWithNoRequest(t *testing.T) {
	fake := ssoadmintest.New()
	client := directory.NewFromConfig(fake.Config())

	_, err := client.GroupIDs(t.Context(), " ", []string{"Ops"})
	assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
	_, err = client.UserNames(t.Context(), store, []string{""})
	assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
	_, err = directory.New(nil).UserIDs(t.Context(), store, nil)
	assert.ErrorContains(t, err, "directory: no SDK client")
	assert.Empty(t, fake.Calls())
}
