package ssoadmin_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

func TestCase1_PlainSDKFailsSets(t *testing.T) {
	inWorld(t, fakeOptions{Quotas: true}, func(t *testing.T, w *world) {
		w.SetLatency(latency)
		var calls sync.WaitGroup
		var throttled atomic.Int32
		for _, arn := range w.seedMany(45) {
			calls.Go(func() {
				if retry.Code(w.plainPut(arn, fixtures.AssumeRolePolicy)) == throttle || retry.Code(w.plainAttach(arn, readOnly)) == throttle {
					throttled.Add(1)
				} else if _, err := w.plainSubmit(arn); retry.Code(err) == throttle {
					throttled.Add(1)
				}
			})
		}
		calls.Wait()
		assert.Positive(t, throttled.Load())
	})
}

func TestCase1_AllEndAttachedAndProvisioned(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, _ *world) {
		c := newCaseOne(t, 45, fakeOptions{DuplicateAttachIs500: true})
		c.Inject(
			awstest.Fault{Operation: opAttach, Times: 10, Effect: awstest.FailAfter},
			awstest.Fault{Operation: opAttach, Times: 10, Code: conflict},
			awstest.Fault{Times: awstest.Always, When: awstest.Chance(0.05, 7), Code: throttle},
		)
		c.singles()
	})
}

func TestFailure01_AttachingAnAttachedPolicy(t *testing.T) {
	for code, is500 := range map[string]bool{conflict: false, "InternalFailure": true} {
		// The lag hides the other writer's attach from our first read.
		inWorld(t, fakeOptions{DuplicateAttachIs500: is500, ReadLag: 300 * time.Millisecond}, func(t *testing.T, w *world) {
			assert.Equal(t, code, retry.Code(w.plainAttach(w.seed(fakeSet{ManagedPolicies: []string{readOnly}}), readOnly)))

			arn := w.seed(fakeSet{})
			require.NoError(t, w.plainAttach(arn, readOnly))
			result, err := w.attach(arn, readOnly)
			require.NoError(t, err)
			assert.True(t, result.Provisioned)
			assert.Equal(t, []string{readOnly}, w.live(arn).ManagedPolicies)
		})
	}
}

func TestFailure02_TwoResourcesAttachOnePolicy(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.SetLatency(latency)
		arn, start := w.seed(fakeSet{}), time.Now()
		var calls sync.WaitGroup
		var changes atomic.Int32
		for range 2 {
			calls.Go(func() {
				result, err := ssoadmin.NewFromConfig(w.Config()).AttachManagedPolicy(t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: readOnly})
				if assert.NoError(t, err) {
					changes.Add(int32(len(result.Changes)))
				}
			})
		}
		calls.Wait()
		assert.Len(t, w.Calls().To(opAttach).Where(func(c awstest.Call) bool { return c.Code == conflict }), 1)
		assert.EqualValues(t, 1, changes.Load())
		assert.Less(t, time.Since(start), 30*time.Second)
		w.live(arn)
	})
}

func TestFailure03_ParallelWritesToDifferentSetsConflict(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arns := w.seedMany(10)
		crowded := awstest.OverRate(2, 1)
		w.Inject(awstest.Fault{Operation: opAttach, Times: awstest.Always, When: crowded, Code: conflict})
		require.NoError(t, w.plainAttach(arns[0], power))
		assert.Equal(t, conflict, retry.Code(w.plainAttach(arns[1], power)))

		_, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs(arns))
		require.NoError(t, err)
		for _, arn := range arns {
			assert.Contains(t, w.live(arn).ManagedPolicies, readOnly)
		}
	})
}

func TestFailure04_TenCustomerAttachesAtOnce(t *testing.T) {
	const attachCustomer = "AttachCustomerManagedPolicyReferenceToPermissionSet"
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.SetLatency(latency)
		w.Inject(awstest.Fault{Operation: attachCustomer, Times: awstest.Always, When: awstest.OverRate(10, 1), Code: conflict})
		tenAtOnce := func(attach func(ref reference) error) (failed int) {
			errs := make(chan error)
			for i := range 10 {
				go func() { errs <- attach(reference{Name: aws.String(fmt.Sprint("Policy", i))}) }()
			}
			for range 10 {
				if <-errs != nil {
					failed++
				}
			}
			return failed
		}
		naive, ours := w.seed(fakeSet{}), w.seed(fakeSet{})
		assert.Equal(t, 9, tenAtOnce(func(ref reference) error {
			_, err := w.plain.AttachCustomerManagedPolicyReferenceToPermissionSet(t.Context(),
				&sdk.AttachCustomerManagedPolicyReferenceToPermissionSetInput{InstanceArn: instance, PermissionSetArn: &naive, CustomerManagedPolicyReference: &ref})
			return err
		}))
		w.ClearCalls()
		assert.Zero(t, tenAtOnce(func(ref reference) error {
			_, err := w.client.AttachCustomerManagedPolicy(t.Context(), &ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: ours, Policy: ref})
			return err
		}))
		assert.Len(t, w.live(ours).CustomerManagedPolicies, 10)
		assert.Equal(t, 10, w.count(attachCustomer), "taking turns, they never conflict")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

func TestFailure05_TakenName(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn, start := w.seed(fakeSet{Name: "ReadOnly"}), time.Now()
		_, err := w.plain.CreatePermissionSet(t.Context(), &sdk.CreatePermissionSetInput{InstanceArn: instance, Name: aws.String("ReadOnly")})
		assert.Equal(t, conflict, retry.Code(err))

		wanted := spec{InstanceARN: *instance, Name: "ReadOnly"}
		result, err := w.client.CreatePermissionSet(t.Context(), &wanted)
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, arn)
		assert.Nil(t, result)
		assert.Less(t, time.Since(start), time.Second)
		assert.Equal(t, &ssoadmin.Result{PermissionSetARN: arn}, w.mustApply(wanted), "Apply adopts it")
	})
}

func TestFailure06_DeletingASetInUse(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.AddPermissionSet(fakeSet{})
		in, grant := &ssoadmin.PermissionSetInput{PermissionSetARN: arn}, user(arn, prod, alice)
		w.AddAssignment(asFake(grant))
		assert.ErrorContains(t, w.plainDelete(arn), "ApplicationProfile")

		_, err := w.client.DeletePermissionSet(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrInUse)
		assert.ErrorContains(t, err, "USER "+alice+" in account "+prod)

		_, err = w.unassign(grant)
		require.NoError(t, err)
		w.Inject(awstest.Fault{Operation: "DeletePermissionSet", Code: conflict, Times: 5})
		result, err := w.client.DeletePermissionSet(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, []string{"remove"}, lines(result.Changes))
		assert.Empty(t, w.PermissionSets())
		assert.Zero(t, w.count(opProvision))
	})
}

func TestFailure08_EditsTwoSecondsApart(t *testing.T) {
	inWorld(t, fakeOptions{Contrary: true, OperationTime: 10 * time.Second}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		_, err := w.plainSubmit(arn)
		require.NoError(t, err)
		time.Sleep(2 * time.Second)
		assert.ErrorContains(t, w.plainPut(arn, readLogs), "There is a conflicting operation in process.")

		w.Inject(awstest.Fault{Operation: opProvision, Code: throttle, Times: 3})
		_, err = w.put(arn, readLogs)
		require.NoError(t, err)
		assert.JSONEq(t, readLogs, w.live(arn).InlinePolicy)
	})
}

func TestFailure18_ChangingTheDurationErasesTheRelayState(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		set := fakeSet{Description: "kept", RelayState: "https://example.com/"}
		naive, ours := w.seed(set), w.seed(set)
		_, err := w.plain.UpdatePermissionSet(t.Context(), &sdk.UpdatePermissionSetInput{InstanceArn: instance, PermissionSetArn: &naive, SessionDuration: aws.String("PT2H")})
		require.NoError(t, err)
		assert.Empty(t, w.stored(naive).RelayState)

		result := w.mustApply(spec{PermissionSetARN: ours, SessionDuration: 150 * time.Minute})
		assert.Equal(t, []string{"update SessionDuration: PT1H -> PT2H30M"}, lines(result.Changes))
		live := w.live(ours)
		assert.Equal(t, []string{"kept", "https://example.com/", "PT2H30M"}, []string{live.Description, live.RelayState, live.SessionDuration})
	})
}

func TestFailure19_ADescriptionCannotBeRemoved(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{Description: "stuck"})
		_, err := w.plain.UpdatePermissionSet(t.Context(), &sdk.UpdatePermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn})
		require.NoError(t, err)
		assert.Equal(t, "stuck", w.stored(arn).Description)

		_, err = w.apply(spec{PermissionSetARN: arn, Description: aws.String("")})
		assert.Contains(t, requireInvalid(t, err).Reason, "cannot remove a description")
		assert.Empty(t, w.mustApply(spec{PermissionSetARN: arn}).Changes)
	})
}

func TestFailure26_TheRetryBudgetRunsDry(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.Inject(always("", throttle))
		var err error
		for range 51 {
			_, err = w.plain.DescribePermissionSet(t.Context(), &sdk.DescribePermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn})
		}
		require.ErrorContains(t, err, "retry quota exceeded")

		w.ClearFaults()
		w.Inject(awstest.Fault{Code: throttle, Times: 20})
		_, err = ssoadmin.New(w.plain).GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn})
		assert.NoError(t, err, "even on the SDK client whose budget is spent")
	})
}

func TestFailure27_NameLookupsTakeMinutes(t *testing.T) {
	inWorld(t, fakeOptions{Quotas: true}, func(t *testing.T, w *world) {
		const sets = 250
		arns := w.seedMany(sets)
		var calls sync.WaitGroup
		for i := 0; i < sets; i += 10 {
			calls.Go(func() {
				got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{
					InstanceARN: *instance, Name: fmt.Sprint("Set", sets-i), Parts: ssoadmin.PartInlinePolicy,
				})
				if assert.NoError(t, err) {
					assert.Equal(t, arns[sets-i-1], got.PermissionSetARN)
				}
			})
		}
		calls.Wait()
		assert.Equal(t, sets, w.count(opDescribe), "25 names, one pass")
	})
}
