package ssoadmin_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// attachAfter starts an attach after a delay, and checks on its success that the policy is in force.
func (w *world) attachAfter(ctx context.Context, delay time.Duration, arn, policy string, optFns ...func(*ssoadmin.Options)) <-chan error {
	done := make(chan error, 1)
	go func() {
		time.Sleep(delay)
		_, err := w.client.AttachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy}, optFns...)
		if role, _ := w.Provisioned(arn, prod); err == nil {
			assert.Contains(w.t, role.ManagedPolicies, policy)
		}
		done <- err
	}()
	return done
}

func TestALaterWriteGetsALaterProvisioning(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.SetLatency(latency)
		for _, done := range []<-chan error{
			w.attachAfter(t.Context(), 0, arn, readOnly),
			w.attachAfter(t.Context(), time.Second, arn, billing),
			w.attachAfter(t.Context(), 2*time.Second, arn, power),
		} {
			assert.NoError(t, <-done)
		}
		assert.Equal(t, 2, w.count(opProvision), "the two late calls share one")
	})
}

func TestCancellingOneCallerDoesNotFailTheOther(t *testing.T) {
	for at := 50 * time.Millisecond; at < 3*time.Second; at += 150 * time.Millisecond {
		for _, delay := range []time.Duration{0, 2 * time.Millisecond} { // as the leader, and as a follower
			inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
				arn := w.seed(fakeSet{})
				w.SetLatency(latency)
				ctx, cancel := context.WithTimeout(t.Context(), at)
				defer cancel()
				start := time.Now()
				cancelled, other := w.attachAfter(ctx, delay, arn, readOnly), w.attachAfter(t.Context(), time.Millisecond, arn, billing)
				if err := <-cancelled; err != nil {
					assert.ErrorIs(t, err, context.DeadlineExceeded)
					assert.Equal(t, at, time.Since(start))
					if at > 600*time.Millisecond {
						assert.NotEmpty(t, requireTimeout(t, err).Operation.ID)
					}
				}
				assert.NoError(t, <-other)
				if at > 600*time.Millisecond {
					assert.Equal(t, 1, w.count(opProvision), "the other carries on with the same provisioning")
				}
			})
		}
	}
}

func TestEachCallerKeepsItsOwnTimeout(t *testing.T) {
	inWorld(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *world) {
		arn, start := w.seed(fakeSet{}), time.Now()
		w.SetLatency(latency)
		patient, hasty := w.attachAfter(t.Context(), 0, arn, readOnly), w.attachAfter(t.Context(), time.Millisecond, arn, billing, waitAtMost(5*time.Second))
		_ = requireTimeout(t, <-hasty)
		assert.Less(t, time.Since(start), 6*time.Second)
		assert.NoError(t, <-patient)
	})
}

func TestCallersShareAFailure(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.SetLatency(latency)
		w.FailOperations(ssoadmintest.Failure{Reason: "broken"})
		first, second := w.attachAfter(t.Context(), 0, arn, readOnly), w.attachAfter(t.Context(), 0, arn, billing)
		assert.Equal(t, requireFailed(t, <-first).Operation, requireFailed(t, <-second).Operation)

		stale, err := paging.Collect(w.client.ListStaleAccounts(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: arn}))
		require.NoError(t, err)
		assert.Equal(t, []string{prod, dev}, stale)
	})
}

func TestARerunDoesNotTrustALaggingStaleFilter(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.Inject(
			awstest.Fault{Operation: opProvision, Code: denied},
			awstest.Fault{Operation: "ListAccountsForProvisionedPermissionSet", Times: awstest.Always, Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }},
		)
		result, err := w.attach(arn, readOnly)
		assert.ErrorContains(t, err, "stored, and not yet provisioned")
		assert.Len(t, result.Changes, 1)

		_, err = w.attach(arn, readOnly)
		require.NoError(t, err)
		w.live(arn)
	})
}

func TestAWaitCutShortIsResumed(t *testing.T) {
	for name, resume := range map[string]func(w *world, in *ssoadmin.WaitForProvisioningInput) (*ssoadmin.Result, error){
		"by ID": func(w *world, in *ssoadmin.WaitForProvisioningInput) (*ssoadmin.Result, error) {
			return w.client.WaitForProvisioning(w.t.Context(), in)
		},
		"by a rerun": func(w *world, in *ssoadmin.WaitForProvisioningInput) (*ssoadmin.Result, error) {
			return w.attach(in.PermissionSetARN, readOnly)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *world) {
				arn := w.seed(fakeSet{})
				result, err := w.attach(arn, readOnly, waitAtMost(3*time.Second))
				timeout := requireTimeout(t, err)
				assert.Equal(t, "IN_PROGRESS", timeout.LastStatus)
				assert.ErrorContains(t, err, "ssoadmin: provision ps-0000000000000001 (request "+result.RequestID+"): stopped waiting")

				_, err = resume(w, &ssoadmin.WaitForProvisioningInput{PermissionSetARN: timeout.Operation.Resource, RequestID: timeout.Operation.ID})
				require.NoError(t, err)
				w.live(arn)
				_, err = w.attach(arn, readOnly)
				require.NoError(t, err)
				assert.Equal(t, 1, w.count(opProvision))
			})
		})
	}
}

func TestAtMostThreeProvisionRequestsAreInFlight(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.SetLatency(time.Second)
		var mu sync.Mutex
		var inFlight, most int
		cfg := w.Config()
		transport := cfg.HTTPClient
		cfg.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.Header.Get("X-Amz-Target"), "."+opProvision) {
				add := func(n int) { mu.Lock(); defer mu.Unlock(); inFlight += n; most = max(most, inFlight) }
				add(1)
				defer add(-1)
			}
			return transport.Do(r)
		})
		_, err := ssoadmin.NewFromConfig(cfg).ApplyPermissionSets(t.Context(), caseOneSpecs(w.seedMany(20)))
		require.NoError(t, err)
		assert.Equal(t, 3, most)
	})
}

func TestPollsFollowAChangeInAWSsSpeed(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		in := &ssoadmin.PermissionSetInput{PermissionSetARN: w.seed(fakeSet{})}
		for _, length := range []time.Duration{2 * time.Second, 20 * time.Second, time.Second} {
			w.SetOperationTime(length)
			var start time.Time
			for range 8 {
				w.ClearCalls()
				start = time.Now()
				_, err := w.client.Provision(t.Context(), in)
				require.NoError(t, err)
			}
			assert.LessOrEqual(t, time.Since(start), length+max(length/6, 600*time.Millisecond), length)
			assert.LessOrEqual(t, w.count(opPoll), 2+int(length/(2*time.Second)), length)
		}
	})
}

func TestASubmitThatHasEndedIsNotPolled(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &sdk.ProvisionPermissionSetOutput{PermissionSetProvisioningStatus: &types.PermissionSetProvisioningStatus{Status: types.StatusValuesSucceeded}})
	result, err := ssoadmin.NewFromConfig(stub.Config()).Provision(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: subject})
	require.NoError(t, err)
	assert.True(t, result.Provisioned)
}

func TestProvisionAccountsNeverCreatesARole(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		results, err := w.client.ProvisionAccounts(t.Context(), &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AccountIDs: []string{prod, sandbox}})
		assert.Equal(t, "AccountIDs[1]", requireInvalid(t, err).Field)
		assert.Nil(t, results)
		assert.Empty(t, w.writes())

		_, err = w.plain.ProvisionPermissionSet(t.Context(), &sdk.ProvisionPermissionSetInput{
			InstanceArn: instance, PermissionSetArn: &arn, TargetType: types.ProvisionTargetTypeAwsAccount, TargetId: aws.String(sandbox),
		})
		require.NoError(t, err)
		time.Sleep(time.Minute)
		assert.Contains(t, w.stored(arn).Accounts, sandbox, "the plain SDK does")
	})
}

func TestProvisionAccountsLooksAgainInALongRun(t *testing.T) {
	inWorld(t, fakeOptions{OperationTime: time.Minute}, func(t *testing.T, w *world) {
		arn := w.AddPermissionSet(fakeSet{})
		grants := inManyAccounts(arn, 70)
		for _, grant := range grants {
			w.AddAssignment(asFake(grant))
		}
		last := grants[69]
		require.NoError(t, w.plainUnassign(last)) // It ends before the account's turn comes.

		results, err := w.client.ProvisionAccounts(t.Context(), &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true})
		require.NoError(t, err)
		assert.False(t, results[69].Provisioned)
		assert.Len(t, results[69].Warnings, 1)
		assert.NotContains(t, w.stored(arn).Accounts, last.AccountID)
	})
}

type countingLimiter struct{ atomic.Int32 }

func (l *countingLimiter) Wait(context.Context) error { l.Add(1); return nil }

func TestACallersLimiterSeesEveryRequest(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		limiter := &countingLimiter{}
		_, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs(w.seedMany(5)), func(o *ssoadmin.Options) { o.Limiter = limiter })
		require.NoError(t, err)
		assert.Len(t, w.Calls(), int(limiter.Load()))
	})
}
