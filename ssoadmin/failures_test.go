package ssoadmin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/cases"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// This file replays failures that users have reported with definitions of permission sets.

const malformed = "Received a 400 status error: Invalid input value for InlinePolicy."

func TestCase1_PlainSDKFailsSets(t *testing.T) {
	inWorld(t, fakeOptions{Quotas: true}, func(t *testing.T, w *world) {
		w.SetLatency(latency)
		var calls sync.WaitGroup
		var throttled atomic.Int32
		for _, arn := range w.seedMany(45) {
			calls.Go(func() {
				if retry.Code(w.plainPut(arn, cases.AssumeRolePolicy)) == throttle || retry.Code(w.plainAttach(arn, readOnly)) == throttle {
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
		assert.Equal(t, readLogs, w.live(arn).InlinePolicy)
	})
}

func TestCase2_PlainSDKStoresTheBadPolicy(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{InlinePolicy: readLogs})
		require.NoError(t, w.plainPut(arn, cases.BadBucketPolicy))
		status := w.plainProvision(arn)
		assert.Equal(t, types.StatusValuesFailed, status.Status)
		assert.Equal(t, malformed, aws.ToString(status.FailureReason))
		assert.Nil(t, status.AccountId)
	})
}

func TestCase2_RefusedBeforeAnyRequest(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		result, err := w.put(w.seed(fakeSet{}), cases.BadBucketPolicy)
		assert.Nil(t, result)
		assert.Equal(t, "Policy", requireInvalid(t, err).Field)
		assert.ErrorContains(t, err, `ssoadmin: invalid Policy: Statement[2].Resource: "arn:aws:s3:us-east-1:111122223333:shop-*"`)
		assert.Empty(t, w.Calls())
	})
}

func TestFailure09_ProvisioningFailsAndTheReasonIsDropped(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{InlinePolicy: readLogs})
		in := &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arn, Policy: cases.BadBucketPolicy, SkipPolicyCheck: true}
		result, err := w.client.PutInlinePolicyAndProvision(t.Context(), in)
		assert.EqualError(t, err, "ssoadmin: provision ps-0000000000000001 (request "+result.RequestID+"): FAILED: "+malformed+
			" The policy is still stored; 2 accounts are stale: "+prod+", "+dev)
		failed := requireFailed(t, err)
		assert.Equal(t, []string{malformed, arn, result.RequestID}, []string{failed.FailureReason, failed.Operation.Resource, failed.Operation.ID})
		require.Len(t, failed.Failures, 2)
		assert.Equal(t, prod, failed.Failures[0].Account)
		assert.Len(t, result.Changes, 1)
		assert.False(t, result.Provisioned)

		for _, client := range []*ssoadmin.Client{w.client, ssoadmin.NewFromConfig(w.Config())} {
			result, err = client.PutInlinePolicyAndProvision(t.Context(), in)
			requireFailed(t, err)
			assert.Empty(t, result.Changes)
		}
	})
}

// failsWith shows that a provisioning fails for reason, and returns our error for it.
func failsWith(t *testing.T, w *world, arn, account, reason string) error {
	t.Helper()
	w.FailOperations(ssoadmintest.Failure{AccountID: account, Reason: reason, Times: awstest.Always})
	assert.Equal(t, reason, aws.ToString(w.plainProvision(arn).FailureReason))
	w.ClearCalls()
	_, err := w.client.AttachCustomerManagedPolicy(t.Context(), &ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: arn, Policy: reference{Name: aws.String("Deploy")}})
	assert.Equal(t, reason, requireFailed(t, err).FailureReason)
	assert.ErrorContains(t, err, account)
	assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	return err
}

func TestFailure11_AccountLacksTheCustomerPolicy(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		err := failsWith(t, w, w.seed(fakeSet{}), dev, "Received a 404 status error: Not supported policy Deploy.")
		assert.ErrorContains(t, err, "Hint: create the customer managed policy")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

func TestFailure12_ProvisioningRacesWithARemovedAssignment(t *testing.T) {
	for _, reason := range []string{
		"Received a 404 status error: Assignment not found.",
		"Received a 404 status error: Permission set provision not found in AWS account " + dev + ".",
	} {
		bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
			arn := w.seed(fakeSet{ManagedPolicies: []string{readOnly}})
			w.FailOperations(ssoadmintest.Failure{Reason: reason})
			_, err := w.detach(arn, readOnly)
			require.NoError(t, err)
			assert.Empty(t, w.live(arn).ManagedPolicies)
			assert.Equal(t, 2, w.count(opProvision))

			_ = failsWith(t, w, arn, dev, reason)
			assert.Equal(t, 3, w.count(opProvision), "the resubmits are bounded")
		})
	}
}

func TestFailure13_ClosedAccount(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{Accounts: []string{prod, dev, sandbox}})
		err := failsWith(t, w, arn, dev, "AWS SSO is unable to complete your request at this time. Obtaining permissions to manage your AWS account '"+dev+"' takes longer than usual.")
		assert.ErrorContains(t, err, "may be closed")

		in := &ssoadmin.ProvisionAccountsInput{PermissionSetARN: arn, AllAccounts: true}
		results, err := w.client.ProvisionAccounts(t.Context(), in)
		assert.Equal(t, dev, requireFailed(t, err).Failures[0].Account)
		require.Len(t, results, 3)
		for _, result := range results {
			assert.Equal(t, result.AccountID != dev, result.Provisioned)
			assert.Equal(t, result.AccountID == dev, result.Err != nil)
		}
		assert.Equal(t, []string{dev}, w.StaleAccounts(arn))

		in.SkipAccountIDs = []string{dev}
		results, err = w.client.ProvisionAccounts(t.Context(), in)
		require.NoError(t, err)
		assert.Len(t, results, 2)
	})
}

func TestFailure14_OnlyTheManagementAccountFails(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		err := failsWith(t, w, w.seed(fakeSet{}), prod, "Received a 403 status error: Access denied by IAM. Please check your policy. IAM Error: not authorized to perform: iam:ListRolePolicies")
		assert.ErrorContains(t, err, "the caller's own IAM rights")
		assert.Equal(t, 1, w.count(opProvision))
	})
}

func TestFailure17_AccountsKeepADetachedPermission(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{ManagedPolicies: []string{power}})
		_, err := w.plain.DetachManagedPolicyFromPermissionSet(t.Context(),
			&sdk.DetachManagedPolicyFromPermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn, ManagedPolicyArn: aws.String(power)})
		require.NoError(t, err)
		role, _ := w.Provisioned(arn, prod)
		require.Equal(t, []string{power}, role.ManagedPolicies)

		w.Inject(always("ListAccountsForProvisionedPermissionSet", denied)) // A revocation does not ask the filter.
		result, err := w.detach(arn, power)
		require.NoError(t, err)
		assert.Empty(t, result.Changes)
		role, _ = w.Provisioned(arn, prod)
		assert.Empty(t, role.ManagedPolicies)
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

func TestFailure20_TwoInlinePoliciesOverwriteEachOther(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{Name: "Admin", InlinePolicy: cases.AssumeRolePolicy})
		require.NoError(t, w.plainPut(arn, readLogs))
		assert.Equal(t, readLogs, w.stored(arn).InlinePolicy)
		w.ClearCalls()

		_, err := w.client.ApplyPermissionSets(t.Context(), []spec{
			{PermissionSetARN: arn, InlinePolicy: aws.String(readLogs)},
			{InstanceARN: *instance, Name: "Admin", InlinePolicy: &cases.AssumeRolePolicy},
		})
		assert.Equal(t, "specs[1].Name", requireInvalid(t, err).Field)
		assert.Empty(t, w.writes())
	})
}

// refusedOffline shows that AWS refuses policy with awsSays, and that we do first, with weSay.
func refusedOffline(t *testing.T, policy, awsSays, weSay string) {
	t.Helper()
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		assert.ErrorContains(t, w.plainPut(arn, policy), awsSays)
		w.ClearCalls()
		_, err := w.put(arn, policy)
		assert.Contains(t, requireInvalid(t, err).Error(), weSay)
		assert.Empty(t, w.Calls())
		_, offline := ssoadmin.CheckInlinePolicy(policy)
		assert.EqualError(t, err, "ssoadmin: "+offline.Error())
	})
}

func withSid(sid string) string {
	return strings.Replace(readLogs, `"Effect"`, `"Sid":"`+sid+`","Effect"`, 1)
}

// policyOfSize returns a valid policy of n bytes, with no whitespace.
func policyOfSize(n int) string { return withSid(strings.Repeat("a", n-len(withSid("")))) }

func TestFailure21_PutNamesNoCause(t *testing.T) {
	refusedOffline(t, withSid("read-logs"), "Invalid PermissionsPolicy Document", "Statement[0].Sid")
}

func TestFailure22_TheEchoHidesTheCause(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn, policy := w.seed(fakeSet{}), withSid("-"+strings.Repeat("a", 5000))
		assert.Greater(t, len(w.plainPut(arn, policy).Error()), 5000)

		_, err := w.client.PutInlinePolicyAndProvision(t.Context(), &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arn, Policy: policy, SkipPolicyCheck: true})
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 1024)
		assert.Contains(t, err.Error()[:150], "ValidationException: Invalid PermissionsPolicy Document")
	})
}

func TestFailure23_APastedHyphen(t *testing.T) {
	refusedOffline(t, strings.Replace(readLogs, "logs:Get*", "execute\u2011api:Invoke", 1), "regular expression pattern", "U+2011")
}

func TestFailure24_ALargePolicy(t *testing.T) {
	refusedOffline(t, policyOfSize(10241), "is 10241 bytes which has exceeded", "is 10241 bytes without whitespace; the limit is 10240")
	refusedOffline(t, readLogs+strings.Repeat(" ", 32768), "inlinePolicy", "with its whitespace; the limit is 32768")
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		indented, err := json.MarshalIndent(json.RawMessage(policyOfSize(10240)), "", "    ")
		require.NoError(t, err)
		_, err = w.put(w.seed(fakeSet{}), string(indented))
		assert.NoError(t, err)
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
