//go:build live

package directory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	storeSetting = "AWSTEADY_LIVE_IDENTITY_STORE"
	groupSetting = "AWSTEADY_LIVE_SSO_GROUP" // the ID of a group, which is only read
)

func fakeStore(otherWay bool) (aws.Config, map[string]string) {
	fake := ssoadmintest.New(func(o *ssoadmintest.Options) { o.Contrary = otherWay })
	return fake.Config(), map[string]string{storeSetting: store, groupSetting: fake.AddGroup(ssoadmintest.Group{Name: "Ops"})}
}

func TestLivePrincipalNameCase(t *testing.T) {
	live.Ask(t, "Does the identity store ignore a name's case?", fakeStore, func(s *live.Session) string {
		client, store, group := directory.NewFromConfig(s.Config), s.Setting(storeSetting), s.Setting(groupSetting)
		names, err := client.GroupNames(s.T.Context(), store, []string{group})
		require.NoError(s.T, err)
		name, upper, lower := names[group], strings.ToUpper(names[group]), strings.ToLower(names[group])
		require.NotEqual(s.T, upper, lower, "the group's name needs a letter")

		ids, err := client.GroupIDs(s.T.Context(), store, []string{name, upper, lower, s.Name()})

		require.NoError(s.T, err, "a name that no group has is no error")
		require.Equal(s.T, group, ids[name])
		return fmt.Sprint(ids[upper] == group && ids[lower] == group)
	})
}
