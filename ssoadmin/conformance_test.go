package ssoadmin_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/conformance"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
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

func connect[In, Out any](fake *ssoadmintest.Fake, do method[In, Out], in In) func() conformance.Call {
	return conformance.Connect(ssoadmin.NewFromConfig, fake.Config(), do, in)
}

// row runs a call against two seeded sets. mentions lists parts of the lines of state that it may change.
func row[In, Out any](name string, do method[In, Out], in In, mentions string, adjust ...func(*conformance.Scenario, *ssoadmintest.Fake)) conformance.Row {
	return conformance.Row{Name: name, Setup: func(w conformance.World) conformance.Scenario {
		fake := ssoadmintest.New(func(o *fakeOptions) {
			o.PageSize, o.EmptyPages, o.ReadLag = w.PageSize, w.EmptyPages, w.ReadLag
			o.Contrary, o.OperationTime = w.OtherWay, w.OperationTime
		})
		fake.AddPermissionSet(fakeSet{
			ARN: subject, Name: "Subject", Description: "kept", SessionDuration: "PT2H", RelayState: "https://example.com/", InlinePolicy: readLogs, Boundary: power,
			ManagedPolicies: []string{billing, power}, CustomerManagedPolicies: []string{"/Old"},
			Tags: map[string]string{"owner": "platform", "old": "1"}, Accounts: []string{prod},
		})
		fake.AddPermissionSet(fakeSet{ARN: unused, Name: "Unused"})
		fake.AddAssignment(asFake(user(subject, dev, bob)))
		scenario := conformance.Scenario{
			Server: fake.Server, Connect: connect(fake, do, in), Input: in, ThrottleCode: throttle, BusyCode: conflict,
			RepeatsAfterLostReply: noToken, RepeatsAfterRerun: noToken,
			State: func() []string { return stateOf(fake) }, Mentions: strings.Split(mentions, ", "),
			Pending: func() (stale string) {
				for _, set := range fake.PermissionSets() {
					for _, account := range fake.StaleAccounts(set.ARN) {
						stale += set.Name + " in " + account + ";"
					}
				}
				return stale
			},
			FailOperations: func(reason string) {
				fake.FailOperations(ssoadmintest.Failure{Reason: reason, Times: awstest.Always})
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

// moving has another writer edit the subject, in such a way that the row's plan changes.
func moving(edit func(*fakeSet)) func(*conformance.Scenario, *ssoadmintest.Fake) {
	return func(s *conformance.Scenario, fake *ssoadmintest.Fake) {
		s.Move = func() {
			set, _ := fake.PermissionSet(subject)
			edit(&set)
			fake.AddPermissionSet(set)
		}
	}
}

func stateOf(fake *ssoadmintest.Fake) []string {
	state := conformance.Lines("Assignments", fake.Assignments())
	for _, set := range fake.PermissionSets() {
		if iampolicy.Equal(set.InlinePolicy, fixtures.AssumeRolePolicy) {
			set.InlinePolicy = "assume role"
		}
		duration, _ := time.ParseDuration(strings.ToLower(set.SessionDuration[len("PT"):]))
		set.SessionDuration = duration.String()
		state = append(state, conformance.Lines(set.Name, set)...)
	}
	return state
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
	otherInline := moving(func(set *fakeSet) { set.InlinePolicy = withSid("Theirs") })
	otherBoundary := moving(func(set *fakeSet) { set.Boundary = "/Theirs" })
	otherPolicy := moving(func(set *fakeSet) { set.CustomerManagedPolicies = []string{"/Old", "/Theirs"} })
	const nothing = "(nothing)"
	conformance.Run(t, []conformance.Row{
		row("AttachManagedPolicy", (*client).AttachManagedPolicy, &ssoadmin.ManagedPolicyInput{PermissionSetARN: subject, PolicyARN: readOnly},
			"Subject.ManagedPolicies = "+readOnly),
		row("DetachManagedPolicy", (*client).DetachManagedPolicy, &ssoadmin.ManagedPolicyInput{PermissionSetARN: subject, PolicyARN: power},
			"Subject.ManagedPolicies = "+power),
		row("AttachCustomerManagedPolicy", (*client).AttachCustomerManagedPolicy,
			&ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: subject, Policy: reference{Name: aws.String(" New")}}, "= /New"),
		row("DetachCustomerManagedPolicy", (*client).DetachCustomerManagedPolicy,
			&ssoadmin.CustomerManagedPolicyInput{PermissionSetARN: subject, Policy: reference{Name: aws.String("Old")}}, "= /Old"),
		row("PutInlinePolicyAndProvision", (*client).PutInlinePolicyAndProvision,
			&ssoadmin.PutInlinePolicyInput{PermissionSetARN: subject, Policy: fixtures.AssumeRolePolicy}, "Subject.InlinePolicy", otherInline),
		row("DeleteInlinePolicyAndProvision", (*client).DeleteInlinePolicyAndProvision, set, "Subject.InlinePolicy", otherInline),
		row("Provision", (*client).Provision, set, nothing, noChange),
		row("ProvisionAccounts", (*client).ProvisionAccounts,
			&ssoadmin.ProvisionAccountsInput{PermissionSetARN: subject, AccountIDs: []string{prod + " "}}, nothing, noChange),
		row("ApplyPermissionSet/Update", (*client).ApplyPermissionSet, &spec{
			PermissionSetARN: subject, SessionDuration: 4 * time.Hour, SetTags: map[string]string{"new": "2"}, RemoveTags: []string{"old", "absent", "old"},
			Boundary: &types.PermissionsBoundary{ManagedPolicyArn: aws.String(readOnly)},
		}, "Subject.SessionDuration, Tags.new, Tags.old, Subject.Boundary", otherBoundary),
		row("ApplyPermissionSet/Remove", (*client).ApplyPermissionSet, &spec{PermissionSetARN: subject, RemoveBoundary: true, RemoveRelayState: true},
			"Subject.Boundary, Subject.RelayState", otherBoundary),
		row("ApplyPermissionSet/Exact", (*client).ApplyPermissionSet, &spec{
			PermissionSetARN: subject, Exact: true, RelayState: aws.String("https://example.com/"), InlinePolicy: aws.String(readLogs),
			ManagedPolicies: managed{Attach: []string{billing, power}}, SetTags: map[string]string{"owner": "platform"},
		}, "Subject.Boundary, = /Old, Tags.old", otherPolicy),
		row("ApplyPermissionSets", (*client).ApplyPermissionSets, []spec{fresh, {PermissionSetARN: subject, CustomerManagedPolicies: customer{Prune: true}}},
			"Fresh., = /Old", otherPolicy),
		row("CreatePermissionSet", (*client).CreatePermissionSet, &fresh, "Fresh.", func(s *conformance.Scenario, fake *ssoadmintest.Fake) {
			s.Again = func(ctx context.Context, opts awsteady.Options) (conformance.Result, error) {
				return connect(fake, (*client).ApplyPermissionSet, &fresh)()(ctx, opts)
			}
		}),
		row("DeletePermissionSet", (*client).DeletePermissionSet, &ssoadmin.PermissionSetInput{PermissionSetARN: unused}, "Unused."),
		row("AssignAccounts", (*client).AssignAccounts, assignments(user(subject, sandbox, strings.ToUpper(alice))), sandbox, exactly),
		row("UnassignAccounts", (*client).UnassignAccounts, assignments(user(subject, dev, bob)), dev, exactly),
	})
}
