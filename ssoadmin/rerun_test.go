package ssoadmin_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

var slow = fakeOptions{OperationTime: 8 * time.Second}

func (w *harness) detacher(arn, policy string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := w.client.DetachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy})
		return err
	}
}

func TestARerunAtOnceIsNotMisledByALaggingStaleList(t *testing.T) {
	bothWays(t, fakeOptions{OperationTime: 8 * time.Second, ReadLag: 4 * time.Second}, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		require.NoError(t, requeue(t, 0, w.detacher(arn, readOnly)))
		assert.Equal(t, []string{billing}, w.live(arn).ManagedPolicies)
		assert.Equal(t, 1, w.started(opProvision))

		require.NoError(t, requeue(t, 0, w.detacher(arn, readOnly)))
		assert.Equal(t, 2, w.started(opProvision), "a removal that has ended provisions again, as any new one does")
	})
}

func TestARerunProvisionsWhatWentStaleMeanwhile(t *testing.T) {
	inVirtualTime(t, slow, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		require.True(t, awsteady.Pending(w.detacher(arn, readOnly)(within(t, time.Second))))
		require.NoError(t, w.plainAttach(arn, power))

		require.NoError(t, requeue(t, 10*time.Second, w.detacher(arn, readOnly)))
		assert.Equal(t, []string{billing, power}, w.live(arn).ManagedPolicies)
	})
}

func TestOnlyARerunRestsOnAnEarlierProvisioning(t *testing.T) {
	inVirtualTime(t, slow, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		require.True(t, awsteady.Pending(w.detacher(arn, readOnly)(within(t, time.Second))))
		time.Sleep(time.Minute)

		require.NoError(t, w.detacher(arn, power)(t.Context()))
		assert.Equal(t, 2, w.started(opProvision))
		require.NoError(t, w.detacher(arn, readOnly)(t.Context()))
		assert.Equal(t, 2, w.started(opProvision), "the later provisioning serves the rerun too")
	})
}

func TestARerunGivesAFailureOnceAndThenTriesAgain(t *testing.T) {
	const reason = "An unexpected internal service exception was encountered"
	bothWays(t, slow, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		for name, call := range map[string]func(context.Context) error{
			"detach": w.detacher(arn, readOnly),
			"grant": func(ctx context.Context) error {
				_, err := w.client.AssignAccounts(ctx, batchOf(user(arn, sandbox, alice)))
				return err
			},
			"accounts": func(ctx context.Context) error {
				_, err := w.client.ProvisionAccounts(ctx, &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AccountIDs: []string{prod}})
				return err
			},
		} {
			w.FailOperations(ssoadmintest.Failure{Reason: reason})
			assert.Equal(t, reason, requireFailed(t, requeue(t, time.Minute, call)).FailureReason, name)
			assert.NoError(t, requeue(t, time.Minute, call), name)
		}
	})
}

func TestARerunOfABatchKeepsTheItemsThatHaveFinished(t *testing.T) {
	opts := fakeOptions{OperationTime: 8 * time.Second, MaxProvisionings: 3}
	t.Run("sets", func(t *testing.T) {
		inVirtualTime(t, opts, func(t *testing.T, w *harness) {
			var specs []spec
			for _, arn := range w.seedMany(10) {
				specs = append(specs, spec{PermissionSetARN: arn, RemoveBoundary: true})
			}
			require.NoError(t, requeue(t, 10*time.Second, func(ctx context.Context) error {
				_, err := w.client.ApplyPermissionSets(ctx, specs)
				return err
			}))
			assert.Equal(t, 10, w.started(opProvision))
		})
	})
	t.Run("accounts", func(t *testing.T) {
		inVirtualTime(t, opts, func(t *testing.T, w *harness) {
			arn := w.seed(fakeSet{Accounts: accountIDs(10)})
			w.mustApply(spec{PermissionSetARN: arn, InlinePolicy: aws.String(readLogs), SkipProvision: true})
			require.NoError(t, requeue(t, 10*time.Second, func(ctx context.Context) error {
				_, err := w.client.ProvisionAccounts(ctx, &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true})
				return err
			}))
			w.live(arn)
			assert.Equal(t, 10, w.started(opProvision))
		})
	})
}

func TestARerunOfProvisionAccountsCarriesALaterWrite(t *testing.T) {
	inVirtualTime(t, slow, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		in := &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true}
		_, err := w.client.ProvisionAccounts(within(t, time.Second), in)
		require.True(t, awsteady.Pending(err))
		require.NoError(t, w.plainPut(arn, readLogs))

		_, err = w.client.ProvisionAccounts(t.Context(), in)
		require.NoError(t, err)
		w.live(arn)
	})
}

func TestARerunNeedsNoRightToListStaleAccounts(t *testing.T) {
	inVirtualTime(t, slow, func(t *testing.T, w *harness) {
		arn := w.seed(fullSet)
		w.MustInject(t, always("ListAccountsForProvisionedPermissionSet", denied))
		require.True(t, awsteady.Pending(w.detacher(arn, readOnly)(within(t, time.Second))))

		result, err := w.detach(arn, readOnly)
		require.NoError(t, err)
		assert.True(t, result.Provisioned)
		assert.Len(t, result.Warnings, 1)
	})
}

func TestARerunFinishesACreate(t *testing.T) {
	for _, cut := range []time.Duration{latency + latency*3/4, time.Second} { // before the create's reply, and after
		bothWays(t, fakeOptions{OperationTime: 8 * time.Second, ReadLag: 3 * time.Second}, func(t *testing.T, w *harness) {
			w.SetLatency(latency)
			wanted := named("Fresh")
			_, err := w.client.CreatePermissionSet(within(t, cut), &wanted)
			require.True(t, awsteady.Pending(err))
			require.Len(t, w.PermissionSets(), 1)

			result, err := w.client.CreatePermissionSet(t.Context(), &wanted)
			require.NoError(t, err)
			assert.True(t, result.Created)
			assert.Equal(t, []string{readOnly}, w.live(result.PermissionSetARN).ManagedPolicies)

			_, err = w.client.CreatePermissionSet(t.Context(), &wanted)
			assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		})
	}
}

func TestARerunOfACreateDoesNotClaimAnOlderSet(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.seed(fakeSet{Name: "Theirs"})
		w.SetLatency(latency)
		wanted := named("Theirs")
		_, err := w.client.CreatePermissionSet(within(t, latency+latency*3/4), &wanted)
		require.True(t, awsteady.Pending(err))

		_, err = w.client.CreatePermissionSet(t.Context(), &wanted)
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
	})
}

func TestRerunsOfALongBatchStartWithWhatIsLeft(t *testing.T) {
	inVirtualTime(t, fakeOptions{Quotas: true}, func(t *testing.T, w *harness) {
		w.SetLatency(latency)
		grants := batchOf(inManyAccounts(w.AddPermissionSet(fakeSet{}), 150)...) // One pass cannot even read them all.
		for range 16 {
			_, err := w.client.AssignAccounts(within(t, 5*time.Second), grants)
			require.True(t, awsteady.Pending(err))
			time.Sleep(15 * time.Second)
		}
		assert.Len(t, w.Assignments(), 150)
		assert.Equal(t, 150, w.started(opAssign))
	})
}

func TestRerunsOfABatchEndIfOnePassCanReadIt(t *testing.T) {
	bothWays(t, fakeOptions{Quotas: true, OperationTime: 8 * time.Second, ReadLag: 2 * time.Second}, func(t *testing.T, w *harness) {
		w.SetLatency(latency)
		grants := batchOf(inManyAccounts(w.AddPermissionSet(fakeSet{}), 90)...)
		require.NoError(t, requeue(t, 10*time.Second, func(ctx context.Context) error {
			_, err := w.client.AssignAccounts(ctx, grants)
			return err
		}))
		assert.Len(t, w.Assignments(), 90)
	})
}

func TestARerunStillChecksTheItemsThatWereDone(t *testing.T) {
	inVirtualTime(t, fakeOptions{OperationTime: 3 * time.Second}, func(t *testing.T, w *harness) {
		grants := batchOf(inManyAccounts(w.AddPermissionSet(fakeSet{}), 20)...)
		results, _ := w.client.AssignAccounts(within(t, 5*time.Second), grants)
		done := slices.IndexFunc(results, func(result ssoadmin.Result) bool { return result.Err == nil })
		require.NoError(t, w.plainUnassign(grants.Assignments[done]))
		time.Sleep(time.Minute)

		_, err := w.client.AssignAccounts(t.Context(), grants)
		require.NoError(t, err)
		assert.Len(t, w.Assignments(), 20)
	})
}
