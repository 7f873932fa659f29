package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/examples/cli"
)

func sample(t *testing.T) team {
	t.Helper()
	want, err := readTeam("", false)
	require.NoError(t, err)
	return want
}

// runWithRestarts kills the controller at random times, and starts a new one, until one of them ends by itself.
func runWithRestarts(t *testing.T, f fakes, want team, random *rand.Rand) error {
	t.Helper()
	const restartTime = 5 * time.Second // longer than reads lag, since a new process cannot know what the last one sent
	for range 50 {
		ctx, kill := context.WithCancel(t.Context())
		timer := time.AfterFunc(time.Duration(random.Float64()*random.Float64()*float64(time.Minute)), kill)
		err := newController(f.config(), awsteady.Options{}).run(ctx, want, interval, func(error) {})
		killed := !timer.Stop()
		kill()
		if !killed {
			return err
		}
		time.Sleep(restartTime)
	}
	require.FailNow(t, "no controller got to an end")
	return nil
}

func assertLive(t *testing.T, f fakes, want team) {
	t.Helper()
	sets := f.access.PermissionSets()
	require.Len(t, sets, 1)
	inAccount, _ := f.access.Provisioned(sets[0].ARN, want.Account)
	assert.Equal(t, want.Policies, inAccount.ManagedPolicies)
	require.Len(t, f.access.Assignments(), 1)
	assert.Equal(t, want.GroupID, f.access.Assignments()[0].PrincipalID)

	var regions []string
	for _, instance := range f.stacks.Instances(want.StackSet) {
		assert.True(t, instance.Current(), instance.Region)
		regions = append(regions, instance.Region)
	}
	assert.ElementsMatch(t, want.Regions, regions)

	time.Sleep(time.Minute) // so that the list shows every app client
	list, err := idp.NewFromConfig(f.config()).ListUserPoolClients(t.Context(), &idp.ListUserPoolClientsInput{UserPoolId: &want.UserPoolID})
	require.NoError(t, err)
	require.Len(t, list.UserPoolClients, 1)
	assert.ElementsMatch(t, want.CallbackURLs, f.pools.Client(want.UserPoolID, aws.ToString(list.UserPoolClients[0].ClientId)).CallbackURLs)
}

func TestARestartedControllerReachesWhatIsWanted(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("Seed", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				want, random := sample(t), rand.New(rand.NewPCG(seed, 0))
				f := newFakes(want, fakeOptions{readLag: time.Duration(seed%3) * time.Second, contrary: seed%2 == 1})
				reach := func() {
					for _, server := range f.servers() {
						server.SetLatency(100 * time.Millisecond)
						server.Inject(awstest.Fault{Effect: awstest.LoseReply, Times: awstest.Always, When: awstest.Chance(0.05, random.Uint64())})
					}
					require.NoError(t, runWithRestarts(t, f, want, random))
					for _, server := range f.servers() {
						server.ClearFaults()
					}
					assertLive(t, f, want)
				}

				reach()
				want.Policies = []string{"arn:aws:iam::aws:policy/SecurityAudit"}
				want.Regions = append(want.Regions, "us-west-2")
				want.CallbackURLs = []string{"https://payments.example.com/new"}
				reach()

				for _, server := range f.servers() {
					server.ClearCalls()
				}
				require.NoError(t, newController(f.config(), awsteady.Options{}).pass(t.Context(), want))
				for _, server := range f.servers() {
					assert.Empty(t, server.Calls().Writes().Operations(), "a pass with nothing to do")
				}
			})
		})
	}
}

func TestAFailureBetweenPassesEndsTheRunWithItsReason(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want := sample(t)
		f := newFakes(want, fakeOptions{})
		f.stacks.FailAccount(want.Account, "no room for the stack")

		err := newController(f.config(), awsteady.Options{}).run(t.Context(), want, interval, func(error) {})

		assert.ErrorContains(t, err, "no room for the stack")
		assert.Len(t, f.stacks.Operations(want.StackSet), 1)
	})
}

func TestTheProgramRunsOnItsSample(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout, stderr strings.Builder
		require.Zero(t, cli.Run(t.Context(), "reconciler", nil, &stdout, &stderr, run), stderr.String())
		assert.Equal(t, "Payments is as wanted\n", stdout.String())
		assert.Contains(t, stderr.String(), "pending: ")
	})
}
