package stacksettest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// The organisation: root > prod (inProd) > team (inTeam); root > dev (inDev); root > vacant.
const (
	name = "baseline"

	root, prod, team      = "r-ab12", "ou-ab12-prodprod", "ou-ab12-teamteam"
	dev, vacant           = "ou-ab12-devdevde", "ou-ab12-vacant00"
	inProd, inTeam, inDev = "200000000001", "200000000002", "200000000003"
	newcomer              = "200000000004"
	east, west            = "us-east-1", "eu-west-1"

	operationTime = time.Minute
)

type (
	strs   = []string
	values = map[string]string
)

var (
	setName        = aws.String(name)
	selfManaged    = stacksettest.StackSet{}
	serviceManaged = stacksettest.StackSet{ServiceManaged: true}
	automatic      = stacksettest.StackSet{ServiceManaged: true, AutoDeployment: true}
	queueing       = stacksettest.StackSet{ServiceManaged: true, ManagedExecution: true}
)

// env is a fake with the organisation and one set, and the plain SDK client for it.
type env struct {
	*stacksettest.Fake
	t        *testing.T
	api      *cfn.Client
	contrary bool
}

// bothWays runs a test in virtual time, without Contrary and with it.
func bothWays(t *testing.T, set stacksettest.StackSet, test func(*testing.T, *env), optFns ...func(*stacksettest.Options)) {
	t.Helper()
	set.Name, set.Parameters = name, values{"Days": "7"}
	for way, contrary := range map[string]bool{"Default": false, "Contrary": true} {
		t.Run(way, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				base := func(o *stacksettest.Options) { o.OperationTime, o.Contrary = operationTime, contrary }
				fake := stacksettest.New(append([]func(*stacksettest.Options){base}, optFns...)...)
				fake.AddOU(root, "")
				fake.AddOU(prod, root, inProd)
				fake.AddOU(team, prod, inTeam)
				fake.AddOU(dev, root, inDev)
				fake.AddOU(vacant, root)
				fake.AddStackSet(set)
				api := cfn.NewFromConfig(fake.Config(), func(o *cfn.Options) { o.Retryer = aws.NopRetryer{} })
				test(t, &env{Fake: fake, t: t, api: api, contrary: contrary})
			})
		})
	}
}

// either returns what a test expects of the default fake, or of the contrary one.
func either[T any](e *env, byDefault, contrary T) T {
	if e.contrary {
		return contrary
	}
	return byDefault
}

func ous(ids ...string) *types.DeploymentTargets {
	return &types.DeploymentTargets{OrganizationalUnitIds: ids}
}

func only(ou string, accounts ...string) *types.DeploymentTargets {
	return &types.DeploymentTargets{
		OrganizationalUnitIds: strs{ou}, Accounts: accounts, AccountFilterType: types.AccountFilterTypeIntersection,
	}
}

func accounts(ids ...string) *types.DeploymentTargets { return &types.DeploymentTargets{Accounts: ids} }

func days(value string) []types.Parameter {
	return []types.Parameter{{ParameterKey: aws.String("Days"), ParameterValue: &value}}
}

func (e *env) seed(ou string, accounts ...string) {
	for _, account := range accounts {
		e.AddInstances(name, stacksettest.Instance{Account: account, Region: east, OU: ou})
	}
}

// submit starts a create in the east, and returns the operation's ID.
func (e *env) submit(targets *types.DeploymentTargets, overrides ...types.Parameter) *string {
	out, err := e.api.CreateStackInstances(e.t.Context(), &cfn.CreateStackInstancesInput{
		StackSetName: setName, DeploymentTargets: targets, Regions: strs{east}, ParameterOverrides: overrides,
	})
	require.NoError(e.t, err)
	return out.OperationId
}

// create is submit, and lets the operation end.
func (e *env) create(targets *types.DeploymentTargets, overrides ...types.Parameter) *string {
	defer time.Sleep(operationTime)
	return e.submit(targets, overrides...)
}

// remove deletes in the east, and lets the operation end.
func (e *env) remove(targets *types.DeploymentTargets) {
	_, err := e.api.DeleteStackInstances(e.t.Context(), &cfn.DeleteStackInstancesInput{
		StackSetName: setName, DeploymentTargets: targets, Regions: strs{east}, RetainStacks: aws.Bool(false),
	})
	require.NoError(e.t, err)
	time.Sleep(operationTime)
}

func (e *env) describe(id *string) *types.StackSetOperation {
	out, err := e.api.DescribeStackSetOperation(e.t.Context(),
		&cfn.DescribeStackSetOperationInput{StackSetName: setName, OperationId: id})
	require.NoError(e.t, err)
	return out.StackSetOperation
}

// results returns the status of each row of an operation, by account.
func (e *env) results(id *string) values {
	out, err := e.api.ListStackSetOperationResults(e.t.Context(),
		&cfn.ListStackSetOperationResultsInput{StackSetName: setName, OperationId: id})
	require.NoError(e.t, err)
	rows := values{}
	for _, row := range out.Summaries {
		rows[*row.Account] = string(row.Status)
	}
	return rows
}

func (e *env) list(filters ...types.StackInstanceFilter) []types.StackInstanceSummary {
	out, err := e.api.ListStackInstances(e.t.Context(), &cfn.ListStackInstancesInput{StackSetName: setName, Filters: filters})
	require.NoError(e.t, err)
	return out.Summaries
}

// statuses returns each listed instance's Status and DetailedStatus, by account.
func (e *env) statuses(filters ...types.StackInstanceFilter) values {
	statuses := values{}
	for _, in := range e.list(filters...) {
		statuses[*in.Account] = string(in.Status) + "/" + string(in.StackInstanceStatus.DetailedStatus)
	}
	return statuses
}

func (e *env) deployedAccounts() (accounts strs) {
	for _, in := range e.Instances(name) {
		accounts = append(accounts, in.Account)
	}
	return accounts
}
