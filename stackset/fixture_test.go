package stackset_test

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
	"github.com/awsteady/awsteady/waiter"
)

// The organisation: root > prod (a1, a2) > team (a3); root > dev (b1, b2); root > vacant.
const (
	name = "TestStackSet"

	root, prod, team, dev, vacant = "r-1abc", "ou-1abc-abcdefg1", "ou-1abc-teamteam", "ou-1abc-devdevde", "ou-1abc-vacant00"
	a1, a2, a3, b1, b2            = "100000000001", "100000000002", "100000000003", "200000000001", "200000000002"
	east, west                    = "us-east-1", "eu-west-1"

	secret = "hunter2-correct-horse"
	body   = `Parameters:
  Env: {Type: String}
  Size: {Type: String, Default: small}
  Password: {Type: String, NoEcho: true}
Resources:
  Role: {Type: "AWS::IAM::Role"}
`

	intersection = types.AccountFilterTypeIntersection
	difference   = types.AccountFilterTypeDifference
	union        = types.AccountFilterTypeUnion
)

type (
	strs   = []string
	values = map[string]string

	createInput = stackset.CreateStackInstancesInput
	updateInput = stackset.UpdateStackInstancesInput
	deleteInput = stackset.DeleteStackInstancesInput
	syncInput   = stackset.SyncStackInstancesInput
	setInput    = stackset.UpdateStackSetInput
)

var (
	setName = aws.String(name)
	destroy = aws.Bool(false)
	iam     = []types.Capability{types.CapabilityCapabilityIam}
)

func delegated(o *stacksettest.Options) { o.DelegatedAdmin = true }

// otherWay settles every unknown fact against the best guess.
func otherWay(o *stacksettest.Options) { o.Contrary = true }

func dryRun(o *stackset.Options) { o.DryRun = true }

func selfManaged() stacksettest.StackSet {
	return stacksettest.StackSet{
		Name: name, TemplateBody: body, Parameters: values{"Env": "prod", "Size": "large", "Password": secret},
		Tags: values{"team": "platform", "cost": "42"}, Description: "baseline", Capabilities: []types.Capability{types.CapabilityCapabilityIam},
		AdministrationRoleARN: "arn:aws:iam::111122223333:role/CustomAdmin", ExecutionRoleName: "CustomExec",
	}
}

func serviceManaged() stacksettest.StackSet {
	set := selfManaged()
	set.ServiceManaged, set.AdministrationRoleARN, set.ExecutionRoleName = true, "", ""
	return set
}

// env is a fake with one set, our Client, and the plain SDK's.
type env struct {
	*stacksettest.Fake
	client *stackset.Client
	sdk    *cloudformation.Client
	// inventory is the Organization of a conformance row's Clients, if they have one.
	inventory awsteady.Organization
}

// organizationFunc is an Organization that answers from a function.
type organizationFunc func(targets []string) (*awsteady.OrgTree, error)

func (read organizationFunc) ReadOrganization(_ context.Context, targets []string) (*awsteady.OrgTree, error) {
	return read(targets)
}

// wholeOrganization gives the fixture's organization as it is at first, whatever it is asked.
func wholeOrganization() organizationFunc {
	return func([]string) (*awsteady.OrgTree, error) {
		return &awsteady.OrgTree{
			ManagementAccount: stacksettest.ManagementAccount,
			OUs:               map[string]awsteady.OrgUnit{root: {}, prod: {Parent: root}, team: {Parent: prod}, dev: {Parent: root}, vacant: {Parent: root}},
			Accounts:          map[string]awsteady.OrgAccount{a1: {Parent: prod}, a2: {Parent: prod}, a3: {Parent: team}, b1: {Parent: dev}, b2: {Parent: dev}},
		}, nil
	}
}

func newEnv(set stacksettest.StackSet, optFns ...func(*stacksettest.Options)) *env {
	fake := stacksettest.New(optFns...)
	fake.AddOU(root, "")
	fake.AddOU(prod, root, a1, a2)
	fake.AddOU(team, prod, a3)
	fake.AddOU(dev, root, b1, b2)
	fake.AddOU(vacant, root)
	if set.Name != "" {
		fake.AddStackSet(set)
	}
	return &env{Fake: fake, client: stackset.NewFromConfig(fake.Config()), sdk: cloudformation.NewFromConfig(fake.Config())}
}

// twin returns a second, equal environment, in which the plain SDK can do its harm.
func twin(set stacksettest.StackSet, seed func(*env)) *env {
	e := newEnv(set, func(o *stacksettest.Options) { o.Instant = true })
	seed(e)
	return e
}

// bothWays runs a test in virtual time, with the unknown facts settled each way.
func bothWays(t *testing.T, set stacksettest.StackSet, test func(*testing.T, *env), optFns ...func(*stacksettest.Options)) {
	t.Helper()
	for way, option := range map[string]func(*stacksettest.Options){"BestGuess": nil, "OtherWay": otherWay} {
		t.Run(way, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, newEnv(set, append(slices.Clip(optFns), option)...)) })
		})
	}
}

// bestGuess runs a test in virtual time, on the default fake.
func bestGuess(t *testing.T, set stacksettest.StackSet, test func(*testing.T, *env), optFns ...func(*stacksettest.Options)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newEnv(set, optFns...)) })
}

// withOrganization is [bothWays] for a Client that has an Organization.
func withOrganization(t *testing.T, set stacksettest.StackSet, test func(*testing.T, *env), optFns ...func(*stacksettest.Options)) {
	t.Helper()
	bothWays(t, set, func(t *testing.T, e *env) {
		e.client = stackset.NewFromConfig(e.Config(), e.organization)
		test(t, e)
	}, optFns...)
}

func (e *env) organization(o *stackset.Options) {
	o.Organization = organization.NewFromConfig(e.Config())
}

// seed adds an instance for each account, through the OU.
func (e *env) seed(ou, region string, overrides values, accounts ...string) {
	var instances []stacksettest.Instance
	for _, account := range accounts {
		instances = append(instances, stacksettest.Instance{Account: account, Region: region, OU: ou, Overrides: overrides})
	}
	e.AddInstances(name, instances...)
}

func at(region string, accounts ...string) []string {
	var places []string
	for _, account := range accounts {
		places = append(places, account+"/"+region)
	}
	return places
}

func (e *env) places() (places []string) {
	for _, in := range e.Instances(name) {
		places = append(places, in.Account+"/"+in.Region)
	}
	return places
}

// touched returns each place that an operation selected, as often as it was selected.
func (e *env) touched() (places []string) {
	for _, op := range e.Operations(name) {
		places = append(places, op.Instances...)
	}
	return places
}

// overrides returns those of the one region's instances, by account.
func (e *env) overrides() map[string]values {
	byAccount := map[string]values{}
	for _, in := range e.Instances(name) {
		if len(in.Overrides) > 0 {
			byAccount[in.Account] = in.Overrides
		}
	}
	return byAccount
}

func (e *env) definition() stacksettest.StackSet {
	set, _ := e.StackSet(name)
	return set
}

// sent returns the forms of the requests to an action.
func (e *env) sent(action string) (forms []url.Values) {
	for _, call := range e.Calls().To(action) {
		form, _ := url.ParseQuery(call.Body)
		forms = append(forms, form)
	}
	return forms
}

func lines(changes []awsteady.Change) (text []string) {
	for _, change := range changes {
		text = append(text, change.String())
	}
	return text
}

// done returns a function that requires a call to have finished its job.
func done(t *testing.T) func(*stackset.Result, error) *stackset.Result {
	return func(result *stackset.Result, err error) *stackset.Result {
		t.Helper()
		require.NoError(t, err)
		require.True(t, result.Done)
		return result
	}
}

func (e *env) requireRefused(t *testing.T, err error, field, text string) {
	t.Helper()
	var invalid *awsteady.InvalidInputError
	require.ErrorAs(t, err, &invalid)
	assert.Equal(t, field, invalid.Field)
	assert.ErrorContains(t, err, text)
	assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	assert.Empty(t, e.Calls().Writes().Operations())
}

func requireFailed(t *testing.T, err error) *waiter.FailedError {
	t.Helper()
	var failed *waiter.FailedError
	require.ErrorAs(t, err, &failed)
	return failed
}

func tolerant() stackset.Run {
	return stackset.Run{Preferences: &types.StackSetOperationPreferences{FailureTolerancePercentage: aws.Int32(100)}}
}

func manyAccounts(n int) []string {
	accounts := make([]string, n)
	for i := range accounts {
		accounts[i] = fmt.Sprintf("3%011d", i)
	}
	return accounts
}

func autoDeploying() stacksettest.StackSet {
	set := serviceManaged()
	set.AutoDeployment = true
	return set
}

func queueing() stacksettest.StackSet {
	set := selfManaged()
	set.ManagedExecution = true
	return set
}

func lagging(o *stacksettest.Options) { o.ReadLag = 4 * time.Second }

func lasting(d time.Duration) func(*stacksettest.Options) {
	return func(o *stacksettest.Options) { o.OperationTime = d }
}

// inEast is a group in one region.
func inEast(overrides values, targets ...string) stackset.Group {
	return stackset.Group{Targets: targets, Regions: strs{east}, SetOverrides: overrides}
}

func syncOf(groups ...stackset.Group) *syncInput {
	return &syncInput{StackSetName: name, Groups: groups}
}

func pruneTo(groups ...stackset.Group) *syncInput {
	return &syncInput{StackSetName: name, Groups: groups, Prune: true, RetainStacks: destroy}
}

func createOf(targets ...string) *createInput {
	return &createInput{StackSetName: name, Targets: targets, Regions: strs{east}}
}

func updateOf(overrides values, targets ...string) *updateInput {
	return &updateInput{StackSetName: name, Targets: targets, Regions: strs{east}, SetOverrides: overrides}
}

func deleteOf(targets ...string) *deleteInput {
	return &deleteInput{StackSetName: name, Targets: targets, Regions: strs{east}, RetainStacks: destroy}
}

// deleted returns each place that a delete has worked on.
func (e *env) deleted() (places []string) {
	for _, op := range e.Operations(name) {
		if op.Action == types.StackSetOperationActionDelete {
			places = append(places, op.Instances...)
		}
	}
	return places
}

// emptyFor makes an action's list come back empty from now until d has passed.
func (e *env) emptyFor(action string, d time.Duration) {
	rows, until := regexp.MustCompile(`(?s)<Summaries>.*</Summaries>`), time.Now().Add(d)
	e.Inject(awstest.Fault{
		Operation: action, Times: awstest.Always, Effect: awstest.Rewrite,
		When:    func(call awstest.Call) bool { return call.Time.Before(until) },
		Rewrite: func(body string) string { return rows.ReplaceAllString(body, "<Summaries/>") },
	})
}
