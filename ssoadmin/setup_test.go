package ssoadmin_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/waiter"
)

const (
	readOnly = fixtures.ReadOnlyAccess
	billing  = "arn:aws:iam::aws:policy/job-function/Billing"
	power    = "arn:aws:iam::aws:policy/PowerUserAccess"

	prod, dev, sandbox = "111122223333", "444455556666", "777788889999"
	alice, bob         = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6", "0123456789-b81d4fae-7dec-11d0-a765-00a0c91e6bf6"

	missingSet = "arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-ffffffffffffffff"
	readLogs   = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"logs:Get*","Resource":"*"}]}`

	opAttach    = "AttachManagedPolicyToPermissionSet"
	opDetach    = "DetachManagedPolicyFromPermissionSet"
	opPut       = "PutInlinePolicyToPermissionSet"
	opProvision = "ProvisionPermissionSet"
	opPoll      = "DescribePermissionSetProvisioningStatus"
	opDescribe  = "DescribePermissionSet"
	opCreate    = "CreatePermissionSet"
	opAssign    = "CreateAccountAssignment"
	opUnassign  = "DeleteAccountAssignment"

	conflict, throttle, denied, notFound = "ConflictException", "ThrottlingException", "AccessDeniedException", "ResourceNotFoundException"
)

type (
	fakeOptions = ssoadmintest.Options
	fakeSet     = ssoadmintest.PermissionSet
	spec        = ssoadmin.PermissionSetSpec
	managed     = ssoadmin.Attachments[string]
	reference   = types.CustomerManagedPolicyReference
	customer    = ssoadmin.Attachments[reference]
)

var instance = aws.String(ssoadmintest.InstanceARN)

// harness is a fake, with our client and the plain SDK's in front of it.
type harness struct {
	*ssoadmintest.Fake
	t      *testing.T
	client *ssoadmin.Client
	plain  *sdk.Client
}

func newHarness(t *testing.T, opts fakeOptions) *harness {
	fake := ssoadmintest.New(func(o *fakeOptions) { *o = opts })
	return &harness{Fake: fake, t: t, client: ssoadmin.NewFromConfig(fake.Config()), plain: sdk.NewFromConfig(fake.Config())}
}

// inVirtualTime runs test in virtual time.
func inVirtualTime(t *testing.T, opts fakeOptions, test func(*testing.T, *harness)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newHarness(t, opts)) })
}

// bothWays runs test with the unknown facts about AWS settled each way.
func bothWays(t *testing.T, opts fakeOptions, test func(*testing.T, *harness)) {
	t.Helper()
	for _, opts.Contrary = range []bool{false, true} {
		t.Run(fmt.Sprint("Contrary=", opts.Contrary), func(t *testing.T) { inVirtualTime(t, opts, test) })
	}
}

// seed adds a set, in two accounts unless it names its own.
func (w *harness) seed(set fakeSet) string {
	if set.Accounts == nil {
		set.Accounts = []string{prod, dev}
	}
	return w.AddPermissionSet(set)
}

func (w *harness) seedMany(n int) []string {
	arns := make([]string, n)
	for i := range arns {
		arns[i] = w.seed(fakeSet{})
	}
	return arns
}

// live returns the set's definition, which must be in force in all its accounts.
func (w *harness) live(arn string) fakeSet {
	w.t.Helper()
	set, ok := w.PermissionSet(arn)
	require.True(w.t, ok, "the set exists")
	assert.Empty(w.t, w.StaleAccounts(arn), "stale accounts")
	return set
}

func (w *harness) stored(arn string) fakeSet {
	set, _ := w.PermissionSet(arn)
	return set
}

func (w *harness) count(operation string) int { return len(w.Calls().To(operation)) }

func (w *harness) started(operation string) int { return len(w.Calls().To(operation).Applied()) }

func (w *harness) writes() []string { return w.Calls().Writes().Operations() }

func (w *harness) attach(arn, policy string, optFns ...func(*ssoadmin.Options)) (*ssoadmin.Result, error) {
	return w.client.AttachManagedPolicy(w.t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy}, optFns...)
}

func (w *harness) detach(arn, policy string) (*ssoadmin.Result, error) {
	return w.client.DetachManagedPolicy(w.t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy})
}

func (w *harness) put(arn, policy string) (*ssoadmin.Result, error) {
	return w.client.PutInlinePolicyAndProvision(w.t.Context(), &ssoadmin.PutInlinePolicyInput{PermissionSetARN: arn, Policy: policy})
}

func (w *harness) apply(s spec, optFns ...func(*ssoadmin.Options)) (*ssoadmin.Result, error) {
	return w.client.ApplyPermissionSet(w.t.Context(), &s, optFns...)
}

func (w *harness) mustApply(s spec, optFns ...func(*ssoadmin.Options)) *ssoadmin.Result {
	w.t.Helper()
	result, err := w.apply(s, optFns...)
	require.NoError(w.t, err)
	return result
}

func (w *harness) assign(items ...ssoadmin.Assignment) ([]ssoadmin.Result, error) {
	return w.client.AssignAccounts(w.t.Context(), &ssoadmin.AssignmentsInput{Assignments: items})
}

func (w *harness) unassign(items ...ssoadmin.Assignment) ([]ssoadmin.Result, error) {
	return w.client.UnassignAccounts(w.t.Context(), &ssoadmin.AssignmentsInput{Assignments: items})
}

func user(arn, account, id string) ssoadmin.Assignment {
	return ssoadmin.Assignment{PermissionSetARN: arn, AccountID: account, PrincipalID: id, PrincipalType: types.PrincipalTypeUser}
}

func asFake(a ssoadmin.Assignment) ssoadmintest.Assignment {
	return ssoadmintest.Assignment{PermissionSetARN: a.PermissionSetARN, AccountID: a.AccountID, PrincipalID: a.PrincipalID, PrincipalType: string(a.PrincipalType)}
}

func inManyAccounts(arn string, n int) []ssoadmin.Assignment {
	items := make([]ssoadmin.Assignment, n)
	for i := range items {
		items[i] = user(arn, fmt.Sprintf("%012d", i+1), alice)
	}
	return items
}

func (w *harness) plainAttach(arn, policy string) error {
	_, err := w.plain.AttachManagedPolicyToPermissionSet(w.t.Context(),
		&sdk.AttachManagedPolicyToPermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn, ManagedPolicyArn: &policy})
	return err
}

func (w *harness) plainPut(arn, policy string) error {
	_, err := w.plain.PutInlinePolicyToPermissionSet(w.t.Context(),
		&sdk.PutInlinePolicyToPermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn, InlinePolicy: &policy})
	return err
}

func (w *harness) plainSubmit(arn string) (*sdk.ProvisionPermissionSetOutput, error) {
	return w.plain.ProvisionPermissionSet(w.t.Context(),
		&sdk.ProvisionPermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn, TargetType: types.ProvisionTargetTypeAllProvisionedAccounts})
}

// plainProvision provisions with the plain SDK, and returns the final status.
func (w *harness) plainProvision(arn string) *types.PermissionSetProvisioningStatus {
	w.t.Helper()
	submitted, err := w.plainSubmit(arn)
	require.NoError(w.t, err)
	require.Equal(w.t, types.StatusValuesInProgress, submitted.PermissionSetProvisioningStatus.Status)
	time.Sleep(5 * time.Second)
	out, err := w.plain.DescribePermissionSetProvisioningStatus(w.t.Context(), &sdk.DescribePermissionSetProvisioningStatusInput{
		InstanceArn: instance, ProvisionPermissionSetRequestId: submitted.PermissionSetProvisioningStatus.RequestId,
	})
	require.NoError(w.t, err)
	return out.PermissionSetProvisioningStatus
}

func (w *harness) plainAssign(a ssoadmin.Assignment) error {
	_, err := w.plain.CreateAccountAssignment(w.t.Context(), &sdk.CreateAccountAssignmentInput{
		InstanceArn: instance, PermissionSetArn: &a.PermissionSetARN, TargetId: &a.AccountID, TargetType: types.TargetTypeAwsAccount,
		PrincipalId: &a.PrincipalID, PrincipalType: a.PrincipalType,
	})
	return err
}

func (w *harness) plainUnassign(a ssoadmin.Assignment) error {
	_, err := w.plain.DeleteAccountAssignment(w.t.Context(), &sdk.DeleteAccountAssignmentInput{
		InstanceArn: instance, PermissionSetArn: &a.PermissionSetARN, TargetId: &a.AccountID, TargetType: types.TargetTypeAwsAccount,
		PrincipalId: &a.PrincipalID, PrincipalType: a.PrincipalType,
	})
	return err
}

func (w *harness) plainDelete(arn string) error {
	_, err := w.plain.DeletePermissionSet(w.t.Context(), &sdk.DeletePermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn})
	return err
}

func dryRun(o *ssoadmin.Options) { o.DryRun = true }

func waitAtMost(d time.Duration) func(*ssoadmin.Options) {
	return func(o *ssoadmin.Options) { o.Wait.Timeout = d }
}

func always(operation, code string) awstest.Fault {
	return awstest.Fault{Operation: operation, Code: code, Times: awstest.Always}
}

func requireAs[E error](t *testing.T, err error) E {
	t.Helper()
	var target E
	require.ErrorAs(t, err, &target)
	return target
}

var (
	requireInvalid   = requireAs[*awsteady.InvalidInputError]
	requireFailed    = requireAs[*waiter.FailedError]
	requireTimeout   = requireAs[*waiter.TimeoutError]
	requireExhausted = requireAs[*retry.ExhaustedError]
)

func lines(changes []awsteady.Change) []string {
	var texts []string
	for _, change := range changes {
		texts = append(texts, strings.Replace(change.String(), " "+change.Resource, "", 1))
	}
	return texts
}

func (w *harness) assigned(a ssoadmin.Assignment) bool {
	return slices.Contains(w.Assignments(), asFake(a))
}

func (w *harness) seedGrant() ssoadmin.Assignment {
	grant := user(w.seed(fakeSet{}), prod, alice)
	w.AddAssignment(asFake(grant))
	return grant
}

// within returns a context that ends after d.
func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// requeue gives call five seconds, and runs it again after the pause for as long as it is pending.
func requeue(t *testing.T, pause time.Duration, call func(context.Context) error) error {
	t.Helper()
	for range 30 {
		if err := call(within(t, 5*time.Second)); !awsteady.Pending(err) {
			return err
		}
		time.Sleep(pause)
	}
	require.FailNow(t, "the call never ends")
	return nil
}

func batchOf(items ...ssoadmin.Assignment) *ssoadmin.AssignmentsInput {
	return &ssoadmin.AssignmentsInput{Assignments: items}
}

func accountIDs(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprintf("%012d", i+1)
	}
	return ids
}

func mentioning(text string) func(awstest.Call) bool {
	return func(call awstest.Call) bool { return strings.Contains(call.Body, text) }
}

// submits collects the submit events of a call.
func submits(events *[]awsteady.Event) func(*ssoadmin.Options) {
	return func(o *ssoadmin.Options) {
		o.OnProgress = func(event awsteady.Event) {
			if event.Kind == awsteady.EventSubmit {
				*events = append(*events, event)
			}
		}
	}
}

func approving(approve func([]awsteady.Change)) func(*ssoadmin.Options) {
	return func(o *ssoadmin.Options) {
		o.Approve = func(_ context.Context, changes []awsteady.Change) error {
			approve(changes)
			return nil
		}
	}
}

func fiveSeconds(o *ssoadmin.Options) { o.Retry.Timeout, o.Wait.Timeout = 5*time.Second, 5*time.Second }
