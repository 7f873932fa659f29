package ssoadmin_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/cases"
	"github.com/awsteady/awsteady/internal/conformance"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	subject = "arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-00000000000000aa"
	unused  = "arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-00000000000000bb"

	noToken = "a provisioning has no token, and its status does not say which definition it carries"
)

type method[In, Out any] func(*ssoadmin.Client, context.Context, In, ...func(*ssoadmin.Options)) (Out, error)

func callOf[In, Out any](fake *ssoadmintest.Fake, do method[In, Out], in In) conformance.Call {
	return func(ctx context.Context, opts awsteady.Options) (conformance.Result, error) {
		return conformance.Outcome(do(ssoadmin.NewFromConfig(fake.Config(), func(o *ssoadmin.Options) { o.Options = opts }), ctx, in))
	}
}

// row runs a call against two seeded sets. No call mentions the subject's description, its Billing policy or its owner.
func row[In, Out any](name string, do method[In, Out], in In, adjust ...func(*conformance.Scenario, *ssoadmintest.Fake)) conformance.Row {
	return conformance.Row{Name: name, Setup: func(w conformance.World) conformance.Scenario {
		fake := ssoadmintest.New(func(o *fakeOptions) {
			// Short operations keep the polls, and so the cost of the suite, down.
			*o = fakeOptions{PageSize: w.PageSize, EmptyPages: w.EmptyPages, ReadLag: w.ReadLag, Contrary: w.OtherWay, OperationTime: 200 * time.Millisecond}
		})
		fake.AddPermissionSet(fakeSet{
			ARN: subject, Name: "Subject", Description: "kept", RelayState: "https://example.com/", InlinePolicy: readLogs, Boundary: power,
			ManagedPolicies: []string{billing, power}, CustomerManagedPolicies: []string{"/Old"},
			Tags: map[string]string{"owner": "platform", "old": "1"}, Accounts: []string{prod},
		})
		fake.AddPermissionSet(fakeSet{ARN: unused, Name: "Unused"})
		fake.AddAssignment(asFake(user(subject, dev, bob)))
		scenario := conformance.Scenario{
			Server: fake.Server, Call: callOf(fake, do, in), Input: in, ThrottleCode: throttle, BusyCode: conflict,
			RepeatsAfterLostReply: noToken, RepeatsAfterRerun: noToken,
			State: func() string { return describeFake(fake) },
			Kept: func() string {
				set, _ := fake.PermissionSet(subject)
				return fmt.Sprint(set.Description, set.Tags["owner"], slices.Contains(set.ManagedPolicies, billing), slices.Contains(set.Accounts, prod))
			},
			Pending: func() (stale string) {
				for _, set := range fake.PermissionSets() {
					for _, account := range fake.StaleAccounts(set.ARN) {
						stale += set.Name + " in " + account + ";"
					}
				}
				return stale
			},
			Started: func() int {
				return len(fake.Calls().Applied().Where(func(c awstest.Call) bool {
					return c.Operation == opProvision || c.Operation == opAssign || c.Operation == opUnassign
				}))
			},
		}
		for _, fn := range adjust {
			fn(&scenario, fake)
		}
		return scenario
	}}
}

func describeFake(fake *ssoadmintest.Fake) string {
	sets := fake.PermissionSets()
	for i := range sets {
		if iampolicy.Equal(sets[i].InlinePolicy, cases.AssumeRolePolicy) {
			sets[i].InlinePolicy = "assume role"
		}
		duration, _ := time.ParseDuration(strings.ToLower(sets[i].SessionDuration[len("PT"):]))
		sets[i].SessionDuration = duration.String()
		slices.Sort(sets[i].ManagedPolicies)
	}
	return fmt.Sprintf("%+v %+v", sets, fake.Assignments())
}

func TestConformance(t *testing.T) {
	type client = ssoadmin.Client
	var (
		set      = &ssoadmin.PermissionSetInput{PermissionSetARN: subject}
		fresh    = spec{InstanceARN: *instance, Name: "Fresh", Description: aws.String("new"), SetTags: map[string]string{"a": "b"}, ManagedPolicies: managed{Attach: []string{readOnly}}}
		noChange = func(s *conformance.Scenario, _ *ssoadmintest.Fake) { s.NoChanges = "provisioning is not a change" }
		exactly  = func(s *conformance.Scenario, _ *ssoadmintest.Fake) {
			s.RepeatsAfterLostReply, s.RepeatsAfterRerun = "", ""
		}
		assignments = func(items ...ssoadmin.Assignment) *ssoadmin.AssignmentsInput {
			return &ssoadmin.AssignmentsInput{Assignments: items}
		}
	)
	conformance.Run(t, []conformance.Row{
		row("AttachManagedPolicy", (*client).AttachManagedPolicy, &ssoadmin.ManagedPolicyInput{PermissionSetARN: subject, PolicyARN: readOnly}),
		row("DetachManagedPolicy", (*client).DetachManagedPolicy, &ssoadmin.ManagedPolicyInput{PermissionSetARN: subject, PolicyARN: power}),
		row("AttachCustomerManagedPolicy", (*client).AttachCustomerManagedPolicy,
			&ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: subject, Policy: reference{Name: aws.String("New")}}),
		row("DetachCustomerManagedPolicy", (*client).DetachCustomerManagedPolicy,
			&ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: subject, Policy: reference{Name: aws.String("Old")}}),
		row("PutInlinePolicyAndProvision", (*client).PutInlinePolicyAndProvision, &ssoadmin.PutInlinePolicyInput{PermissionSetARN: subject, Policy: cases.AssumeRolePolicy}),
		row("DeleteInlinePolicyAndProvision", (*client).DeleteInlinePolicyAndProvision, set),
		row("Provision", (*client).Provision, set, noChange),
		row("ProvisionAccounts", (*client).ProvisionAccounts, &ssoadmin.ProvisionAccountsInput{PermissionSetARN: subject, AccountIDs: []string{prod}}, noChange),
		row("ApplyPermissionSet/Update", (*client).ApplyPermissionSet, &spec{
			PermissionSetARN: subject, SessionDuration: 4 * time.Hour, SetTags: map[string]string{"new": "2"}, RemoveTags: []string{"old"},
			Boundary: &types.PermissionsBoundary{ManagedPolicyArn: aws.String(readOnly)},
		}),
		row("ApplyPermissionSet/Remove", (*client).ApplyPermissionSet, &spec{PermissionSetARN: subject, RemoveBoundary: true, RemoveRelayState: true}),
		row("ApplyPermissionSets", (*client).ApplyPermissionSets, []spec{fresh, {PermissionSetARN: subject, CustomerManagedPolicies: customer{Prune: true}}}),
		row("CreatePermissionSet", (*client).CreatePermissionSet, &fresh, func(s *conformance.Scenario, fake *ssoadmintest.Fake) {
			s.Again = callOf(fake, (*client).ApplyPermissionSet, &fresh)
		}),
		row("DeletePermissionSet", (*client).DeletePermissionSet, &ssoadmin.PermissionSetInput{PermissionSetARN: unused}),
		row("AssignAccounts", (*client).AssignAccounts, assignments(user(subject, sandbox, alice)), exactly),
		row("UnassignAccounts", (*client).UnassignAccounts, assignments(user(subject, dev, bob)), exactly),
	})
}
