//go:build live

package ssoadmin_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/internal/testing/live"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	instanceSetting = "AWSTEADY_LIVE_SSO_INSTANCE"
	accountSetting  = "AWSTEADY_LIVE_ACCOUNT"   // a member account that may get a throwaway role
	groupSetting    = "AWSTEADY_LIVE_SSO_GROUP" // the ID of a group with no members

	denyAll = `{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "*", "Resource": "*"}]}`
)

// inquiry is a throwaway permission set, with the plain SDK to question it and our client to tidy up.
type inquiry struct {
	*live.Session
	api           *sdk.Client
	instance, arn *string
	name          string
}

func ask(t *testing.T, question string, find func(ctx context.Context, q *inquiry) string) {
	t.Helper()
	fake := func(otherWay bool) (aws.Config, map[string]string) {
		return ssoadmintest.New(func(o *fakeOptions) { o.Contrary = otherWay }).Config(),
			map[string]string{instanceSetting: ssoadmintest.InstanceARN, accountSetting: prod, groupSetting: alice}
	}
	live.Ask(t, question, fake, func(s *live.Session) string {
		q := &inquiry{Session: s, api: sdk.NewFromConfig(s.Config), instance: aws.String(s.Setting(instanceSetting)), name: s.Name()}
		var err error
		q.arn, err = q.create(s.T.Context(), q.name)
		require.NoError(s.T, err)
		return find(s.T.Context(), q)
	})
}

// client returns a Client that remembers nothing, so that it hides nothing of AWS's.
func (q *inquiry) client() *ssoadmin.Client { return ssoadmin.New(q.api) }

func (q *inquiry) create(ctx context.Context, name string) (*string, error) {
	out, err := q.api.CreatePermissionSet(ctx, &sdk.CreatePermissionSetInput{
		InstanceArn: q.instance, Name: &name, Description: aws.String("throwaway"), RelayState: aws.String("https://example.com/"), SessionDuration: aws.String("PT120M"),
	})
	if err != nil {
		return nil, err
	}
	q.Remove("permission set "+name, func(ctx context.Context) error {
		_, err := q.client().DeletePermissionSet(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: *out.PermissionSet.PermissionSetArn})
		return err
	})
	return out.PermissionSet.PermissionSetArn, nil
}

// grant returns the throwaway assignment, and has it removed at the end.
func (q *inquiry) grant() *ssoadmin.AssignmentsInput {
	in := &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{{
		PermissionSetARN: *q.arn, AccountID: q.Setting(accountSetting), PrincipalID: q.Setting(groupSetting), PrincipalType: types.PrincipalTypeGroup,
	}}}
	q.Remove("the assignment of "+q.name, func(ctx context.Context) error {
		_, err := q.client().UnassignAccounts(ctx, in)
		return err
	})
	return in
}

func (q *inquiry) assign(ctx context.Context) {
	_, err := q.client().AssignAccounts(ctx, q.grant())
	require.NoError(q.T, err)
}

func (q *inquiry) put(ctx context.Context, policy string) error {
	_, err := q.api.PutInlinePolicyToPermissionSet(ctx, &sdk.PutInlinePolicyToPermissionSetInput{InstanceArn: q.instance, PermissionSetArn: q.arn, InlinePolicy: &policy})
	return err
}

func (q *inquiry) get(ctx context.Context) *spec {
	got, err := q.client().GetPermissionSet(ctx, &ssoadmin.GetPermissionSetInput{PermissionSetARN: *q.arn})
	require.NoError(q.T, err)
	return got
}

func (q *inquiry) submit(ctx context.Context) (id string, err error) {
	out, err := q.api.ProvisionPermissionSet(ctx, &sdk.ProvisionPermissionSetInput{
		InstanceArn: q.instance, PermissionSetArn: q.arn, TargetType: types.ProvisionTargetTypeAllProvisionedAccounts,
	})
	if err != nil {
		return "", err
	}
	return *out.PermissionSetProvisioningStatus.RequestId, nil
}

func (q *inquiry) stale(ctx context.Context) bool {
	accounts, err := paging.Collect(q.client().ListStaleAccounts(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: *q.arn}))
	require.NoError(q.T, err)
	return len(accounts) > 0
}

// timeUntil returns how long it takes for seen to hold, which must be within limit.
func (q *inquiry) timeUntil(limit time.Duration, seen func() bool) time.Duration {
	start := time.Now()
	for !seen() {
		require.Less(q.T, time.Since(start), limit, "longer than the library allows for")
		time.Sleep(250 * time.Millisecond)
	}
	return time.Since(start).Round(10 * time.Millisecond)
}

// outcome names an answer, which must be success or one of the given codes.
func (q *inquiry) outcome(err error, allowed ...string) string {
	if err == nil {
		return "success"
	}
	require.Contains(q.T, allowed, retry.Code(err), "%v", err)
	return retry.Code(err)
}

func TestLiveNameCase(t *testing.T) {
	ask(t, "May two names differ only in case?", func(ctx context.Context, q *inquiry) string {
		_, err := q.create(ctx, strings.ToUpper(q.name))
		return q.outcome(err, conflict)
	})
}

func TestLiveUpdateOmissions(t *testing.T) {
	ask(t, "What does an update do to the attributes that it omits?", func(ctx context.Context, q *inquiry) string {
		_, err := q.api.UpdatePermissionSet(ctx, &sdk.UpdatePermissionSetInput{InstanceArn: q.instance, PermissionSetArn: q.arn})
		require.NoError(q.T, err)
		q.timeUntil(10*time.Second, func() bool { return q.get(ctx).RelayState == nil })
		got := q.get(ctx)
		return fmt.Sprintf("the relay state is cleared, the description is %q, and a duration of 2h is %s", aws.ToString(got.Description), got.SessionDuration)
	})
}

func TestLiveInlinePolicyRoundTrip(t *testing.T) {
	ask(t, "How soon does an inline policy come back, and byte for byte?", func(ctx context.Context, q *inquiry) string {
		require.NoError(q.T, q.put(ctx, denyAll))
		took := q.timeUntil(10*time.Second, func() bool { return iampolicy.Equal(aws.ToString(q.get(ctx).InlinePolicy), denyAll) })
		return fmt.Sprint("within ", took, "; byte for byte: ", *q.get(ctx).InlinePolicy == denyAll)
	})
}

func TestLiveSpacesInStrings(t *testing.T) {
	ask(t, "Is a policy accepted that is over 10,240 bytes only with the spaces inside its strings?", func(ctx context.Context, q *inquiry) string {
		return q.outcome(q.put(ctx, strings.Replace(denyAll, `"Resource": "*"`, `"Resource": "arn:aws:s3:::b/`+strings.Repeat("a ", 6000)+`z"`, 1)), "ValidationException")
	})
}

func TestLiveDeletingWhatIsAbsent(t *testing.T) {
	ask(t, "What does deleting an absent inline policy or boundary give?", func(ctx context.Context, q *inquiry) string {
		_, inline := q.api.DeleteInlinePolicyFromPermissionSet(ctx, &sdk.DeleteInlinePolicyFromPermissionSetInput{InstanceArn: q.instance, PermissionSetArn: q.arn})
		_, boundary := q.api.DeletePermissionsBoundaryFromPermissionSet(ctx, &sdk.DeletePermissionsBoundaryFromPermissionSetInput{InstanceArn: q.instance, PermissionSetArn: q.arn})
		return q.outcome(inline, notFound) + "; " + q.outcome(boundary, notFound)
	})
}

func TestLiveBoundaryIsReplaced(t *testing.T) {
	ask(t, "Does a put replace a boundary, and does a set with no accounts provision?", func(ctx context.Context, q *inquiry) string {
		partition := strings.Split(*q.instance, ":")[1]
		for _, name := range []string{"ReadOnlyAccess", "AWSDenyAll"} {
			policy := "arn:" + partition + ":iam::aws:policy/" + name
			_, err := q.client().ApplyPermissionSet(ctx, &spec{PermissionSetARN: *q.arn, Boundary: &types.PermissionsBoundary{ManagedPolicyArn: &policy}})
			require.NoError(q.T, err)
			require.Equal(q.T, policy, aws.ToString(q.get(ctx).Boundary.ManagedPolicyArn))
		}
		return "yes to both"
	})
}

func TestLiveStaleFilter(t *testing.T) {
	ask(t, "How soon does the stale filter show each kind of write?", func(ctx context.Context, q *inquiry) string {
		q.assign(ctx)
		policy := "arn:" + strings.Split(*q.instance, ":")[1] + ":iam::aws:policy/AWSDenyAll"
		var answers []string
		for kind, edit := range map[string]spec{
			"inline policy": {InlinePolicy: aws.String(denyAll)}, "managed policy": {ManagedPolicies: managed{Attach: []string{policy}}},
			"duration": {SessionDuration: 3 * time.Hour}, "boundary": {Boundary: &types.PermissionsBoundary{ManagedPolicyArn: &policy}},
		} {
			q.timeUntil(5*time.Minute, func() bool { return !q.stale(ctx) })
			edit.PermissionSetARN, edit.SkipProvision = *q.arn, true
			_, err := q.client().ApplyPermissionSet(ctx, &edit)
			require.NoError(q.T, err)
			answers = append(answers, fmt.Sprint(kind, " ", q.timeUntil(5*time.Minute, func() bool { return q.stale(ctx) })))
			_, err = q.client().Provision(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: *q.arn})
			require.NoError(q.T, err)
		}
		slices.Sort(answers)
		return strings.Join(answers, ", ")
	})
}

func TestLiveStaleAfterFailure(t *testing.T) {
	ask(t, "Is an account still stale after a failed provisioning?", func(ctx context.Context, q *inquiry) string {
		q.assign(ctx)
		_, err := q.client().PutInlinePolicyAndProvision(ctx, &ssoadmin.PutInlinePolicyInput{PermissionSetARN: *q.arn, Policy: fixtures.BadBucketPolicy, SkipPolicyCheck: true})
		reason := requireFailed(q.T, err).FailureReason
		require.True(q.T, q.stale(ctx), "a rerun would report success")
		return "yes, after: " + reason
	})
}

func TestLiveDuringAProvisioning(t *testing.T) {
	ask(t, "Just after a submit, what do a poll, a write and a second submit give?", func(ctx context.Context, q *inquiry) string {
		q.assign(ctx)
		id, err := q.submit(ctx)
		require.NoError(q.T, err)
		_, poll := q.api.DescribePermissionSetProvisioningStatus(ctx, &sdk.DescribePermissionSetProvisioningStatusInput{InstanceArn: q.instance, ProvisionPermissionSetRequestId: &id})
		write := q.put(ctx, denyAll)
		_, second := q.submit(ctx)
		_, err = q.client().WaitForProvisioning(ctx, &ssoadmin.WaitForProvisioningInput{PermissionSetARN: *q.arn, RequestID: id})
		require.NoError(q.T, err)
		return strings.Join([]string{q.outcome(poll, notFound), q.outcome(write, conflict, throttle), q.outcome(second, conflict, throttle)}, "; ")
	})
}

func TestLiveDuringAnAssignment(t *testing.T) {
	ask(t, "Which lists show an assignment that is in progress?", func(ctx context.Context, q *inquiry) string {
		a := q.grant().Assignments[0]
		out, err := q.api.CreateAccountAssignment(ctx, &sdk.CreateAccountAssignmentInput{
			InstanceArn: q.instance, PermissionSetArn: q.arn, TargetType: types.TargetTypeAwsAccount, TargetId: &a.AccountID, PrincipalType: a.PrincipalType, PrincipalId: &a.PrincipalID,
		})
		require.NoError(q.T, err)
		id := *out.AccountAssignmentCreationStatus.RequestId
		listed, err := paging.Collect(q.client().ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{PermissionSetARN: *q.arn, AccountID: a.AccountID}))
		require.NoError(q.T, err)
		running, err := q.api.ListAccountAssignmentCreationStatus(ctx, &sdk.ListAccountAssignmentCreationStatusInput{
			InstanceArn: q.instance, Filter: &types.OperationStatusFilter{Status: types.StatusValuesInProgress},
		})
		require.NoError(q.T, err)
		_, err = q.client().WaitForAssignment(ctx, &ssoadmin.WaitForAssignmentInput{PermissionSetARN: *q.arn, RequestID: id})
		require.NoError(q.T, err)
		return fmt.Sprint("the assignments: ", len(listed) > 0, "; the operations in progress: ", slices.ContainsFunc(running.AccountAssignmentsCreationStatus,
			func(row types.AccountAssignmentOperationStatusMetadata) bool {
				return aws.ToString(row.RequestId) == id
			}))
	})
}

func TestLivePrincipalsAssignments(t *testing.T) {
	ask(t, "What does ListAccountAssignmentsForPrincipal answer this caller, and about an unknown principal?", func(ctx context.Context, q *inquiry) string {
		q.assign(ctx)
		var answers []string
		for _, id := range []string{q.Setting(groupSetting), "00000000-0000-4000-8000-00000000dead"} {
			out, err := q.api.ListAccountAssignmentsForPrincipal(ctx,
				&sdk.ListAccountAssignmentsForPrincipalInput{InstanceArn: q.instance, PrincipalId: &id, PrincipalType: types.PrincipalTypeGroup})
			answer := q.outcome(err, denied, notFound, "ValidationException")
			if err == nil {
				answer = fmt.Sprint(len(out.AccountAssignments), " rows")
			}
			answers = append(answers, answer)
		}
		return strings.Join(answers, "; ")
	})
}

func TestLiveAnotherRegion(t *testing.T) {
	ask(t, "What does a region that is not the instance's say of a set, and of the list of sets?", func(ctx context.Context, q *inquiry) string {
		elsewhere := func(o *sdk.Options) {
			if o.Region == "eu-west-1" {
				o.Region = "us-east-1"
			} else {
				o.Region = "eu-west-1"
			}
		}
		_, one := q.api.DescribePermissionSet(ctx, &sdk.DescribePermissionSetInput{InstanceArn: q.instance, PermissionSetArn: q.arn}, elsewhere)
		_, all := q.api.ListPermissionSets(ctx, &sdk.ListPermissionSetsInput{InstanceArn: q.instance}, elsewhere)
		if retry.Code(one) == notFound {
			require.Equal(q.T, notFound, retry.Code(all), "the library tells a wrong region from a missing set by the list")
		}
		return q.outcome(one, notFound, denied, "ValidationException") + "; " + q.outcome(all, notFound, denied, "ValidationException")
	})
}

func TestLiveRevokingWhatIsAbsent(t *testing.T) {
	ask(t, "How does AWS answer the removal of an assignment that does not exist?", func(ctx context.Context, q *inquiry) string {
		a := q.grant().Assignments[0]
		out, err := q.api.DeleteAccountAssignment(ctx, &sdk.DeleteAccountAssignmentInput{
			InstanceArn: q.instance, PermissionSetArn: q.arn, TargetType: types.TargetTypeAwsAccount,
			TargetId: &a.AccountID, PrincipalType: a.PrincipalType, PrincipalId: &a.PrincipalID,
		})
		if err != nil {
			return q.outcome(err, notFound)
		}
		_, err = q.client().WaitForAssignment(ctx, &ssoadmin.WaitForAssignmentInput{
			PermissionSetARN: *q.arn, RequestID: *out.AccountAssignmentDeletionStatus.RequestId, Unassign: true,
		})
		if err == nil {
			return "success"
		}
		return requireFailed(q.T, err).FailureReason
	})
}
