package ssoadmin_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
)

// offlineClient fails the test at any request.
func offlineClient(t *testing.T) *ssoadmin.Client {
	return ssoadmin.NewFromConfig(awstest.NewStub(t).Config())
}

func TestBadSpecsAreRefusedByField(t *testing.T) {
	text := aws.String
	for _, tt := range []struct {
		field, reason string
		spec          spec
	}{
		{"PermissionSetARN", "want a permission set's ARN", spec{PermissionSetARN: subject[:len(subject)-1]}},
		{"PermissionSetARN", "want a permission set's ARN", spec{PermissionSetARN: *instance}},
		{"PermissionSetARN", "the limit is 2048", spec{PermissionSetARN: strings.Repeat("a", 1<<20)}},
		{"InstanceARN", "is not the instance of", spec{InstanceARN: strings.Replace(*instance, "0123", "3210", 1)}},
		{"Name", "1 to 32", spec{Name: "two words"}},
		{"Description", "701 characters", spec{Description: text(strings.Repeat("é", 701))}},
		{"RelayState", "RemoveRelayState", spec{RelayState: text(" ")}},
		{"RemoveRelayState", "contradicts", spec{RelayState: text("x"), RemoveRelayState: true}},
		{"SessionDuration", "1 to 12 hours", spec{SessionDuration: 3600}},
		{"SessionDuration", "1 to 12 hours", spec{SessionDuration: 13 * time.Hour}},
		{"InlinePolicy", "is empty", spec{InlinePolicy: text("\ufeff\n"), SkipPolicyCheck: true}},
		{"InlinePolicy", "line 1", spec{InlinePolicy: text(`{"Statement":[],}`)}},
		{"RemoveInlinePolicy", "contradicts", spec{InlinePolicy: text(readLogs), RemoveInlinePolicy: true}},
		{"ManagedPolicies.Attach[1]", "want the ARN", spec{ManagedPolicies: managed{Attach: []string{readOnly, "ReadOnlyAccess"}}}},
		{"ManagedPolicies.Attach[0]", "is required", spec{ManagedPolicies: managed{Attach: []string{""}, Prune: true}}},
		{"ManagedPolicies.Attach[0]", "customer managed", spec{ManagedPolicies: managed{Attach: []string{"arn:aws:iam::" + prod + ":policy/Mine"}}}},
		{"ManagedPolicies.Detach[0]", "partition", spec{ManagedPolicies: managed{Detach: []string{"arn:aws-cn:iam::aws:policy/X"}}}},
		{"ManagedPolicies.Detach[0]", "in Attach too", spec{ManagedPolicies: managed{Attach: []string{power}, Detach: []string{power + " "}}}},
		{"CustomerManagedPolicies.Attach[0].Name", "1 to 128", spec{CustomerManagedPolicies: customer{Attach: []reference{{}}}}},
		{"CustomerManagedPolicies.Detach[0].Path", "starts and ends", spec{CustomerManagedPolicies: customer{Detach: []reference{{Name: text("a"), Path: text("team")}}}}},
		{"Boundary", "RemoveBoundary", spec{Boundary: &types.PermissionsBoundary{}}},
		{"Boundary", "two policies", spec{Boundary: &types.PermissionsBoundary{ManagedPolicyArn: text(power), CustomerManagedPolicyReference: &reference{}}}},
		{"SetTags", "cannot be empty", spec{SetTags: map[string]string{"": "x"}}},
		{`SetTags["a"]`, "U+002C", spec{SetTags: map[string]string{"a": "x,y"}}},
		{"RemoveTags[0]", "in SetTags too", spec{SetTags: map[string]string{"a": ""}, RemoveTags: []string{"a"}}},
		{"SkipProvision", "contradicts", spec{SkipProvision: true, ForceProvision: true}},
	} {
		if tt.spec.PermissionSetARN == "" {
			tt.spec.PermissionSetARN = subject
		}
		_, err := offlineClient(t).ApplyPermissionSet(t.Context(), &tt.spec)
		assert.Equal(t, tt.field, requireInvalid(t, err).Field)
		assert.ErrorContains(t, err, tt.reason)
	}
}

func TestBadAssignmentsAreAllNamed(t *testing.T) {
	_, err := offlineClient(t).AssignAccounts(t.Context(), &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{
		user(subject, prod, alice), user(subject, "11122223333", alice), user(subject, prod, "alice"), {PermissionSetARN: subject, AccountID: prod, PrincipalID: alice},
	}})
	for _, want := range []string{"Assignments[1].AccountID", "leading zero", "Assignments[2].PrincipalID", "Assignments[3].PrincipalType"} {
		assert.ErrorContains(t, err, want)
	}
}

// everyCall makes each call with a nil input, or else a zero one, and returns the errors.
func everyCall(t *testing.T, c *ssoadmin.Client, zero bool) []error {
	type client = ssoadmin.Client
	errs := []error{
		try(t, c, zero, (*client).AttachManagedPolicy), try(t, c, zero, (*client).DetachManagedPolicy), try(t, c, zero, (*client).HasManagedPolicy),
		try(t, c, zero, (*client).AttachCustomerManagedPolicy), try(t, c, zero, (*client).DetachCustomerManagedPolicy),
		try(t, c, zero, (*client).PutInlinePolicyAndProvision), try(t, c, zero, (*client).DeleteInlinePolicyAndProvision),
		try(t, c, zero, (*client).Provision), try(t, c, zero, (*client).ProvisionAccounts),
		try(t, c, zero, (*client).ApplyPermissionSet), try(t, c, zero, (*client).CreatePermissionSet),
		try(t, c, zero, (*client).GetPermissionSet), try(t, c, zero, (*client).DeletePermissionSet),
		try(t, c, zero, (*client).WaitForProvisioning), try(t, c, zero, (*client).WaitForAssignment),
		try(t, c, false, (*client).AssignAccounts), try(t, c, false, (*client).UnassignAccounts),
	}
	_, sets := paging.Collect(c.ListPermissionSets(t.Context(), input[ssoadmin.ListPermissionSetsInput](zero)))
	_, grants := paging.Collect(c.ListAssignments(t.Context(), input[ssoadmin.ListAssignmentsInput](zero)))
	_, stale := paging.Collect(c.ListStaleAccounts(t.Context(), input[ssoadmin.PermissionSetInput](zero)))
	_, batch := c.ApplyPermissionSets(t.Context(), []spec{{}})
	return append(errs, sets, grants, stale, batch)
}

func input[In any](zero bool) *In {
	if zero {
		return new(In)
	}
	return nil
}

func try[In, Out any](t *testing.T, c *ssoadmin.Client, zero bool, do method[*In, Out]) error {
	_, err := do(c, t.Context(), input[In](zero), nil)
	return err
}

func TestNilAndZeroInputsAreRefused(t *testing.T) {
	for _, err := range append(everyCall(t, offlineClient(t), false), everyCall(t, offlineClient(t), true)...) {
		_ = requireInvalid(t, err)
		assert.ErrorContains(t, err, "ssoadmin: invalid ")
	}
}

func TestAClientWithNoSDKClientFails(t *testing.T) {
	for _, client := range []*ssoadmin.Client{nil, {}, ssoadmin.New(nil, nil)} {
		for _, err := range everyCall(t, client, true) {
			assert.ErrorContains(t, err, "no SDK client")
		}
	}
}

func TestEmptyBatchesSucceed(t *testing.T) {
	_, sets := offlineClient(t).ApplyPermissionSets(t.Context(), nil)
	_, grants := offlineClient(t).UnassignAccounts(t.Context(), &ssoadmin.AssignmentsInput{})
	assert.NoError(t, errors.Join(sets, grants))
}

func TestAnUntidyPolicyIsSentClean(t *testing.T) {
	for _, untidy := range []string{"\ufeff" + readLogs, url.QueryEscape(readLogs), "\xff\xfe" + strings.Join(strings.Split(readLogs, ""), "\x00") + "\x00"} {
		inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
			arn := w.seed(fakeSet{})
			_, err := w.put(arn, untidy)
			require.NoError(t, err)
			assert.JSONEq(t, readLogs, w.live(arn).InlinePolicy)
		})
	}
}

func TestDoubtsAreWarnings(t *testing.T) {
	spaced := strings.Replace(policyOfSize(10200), `"*"`, `"arn:aws:s3:::b/`+strings.Repeat(" ", 100)+`x"`, 1)
	for policy, want := range map[string]string{strings.Replace(readLogs, `"Version":"2012-10-17",`, "", 1): "Version", spaced: "spaces inside strings"} {
		inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
			result, err := w.put(w.seed(fakeSet{}), policy)
			require.NoError(t, err)
			require.Len(t, result.Warnings, 1)
			assert.Contains(t, result.Warnings[0], want)
		})
	}
}
