package stackset

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// CreateStackInstancesInput selects accounts and regions that must have an instance.
type CreateStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs. An entry may join several with "/". With no [Options.Organization], an
	// account of a service-managed set that has no instance yet needs its OU beside it, with INTERSECTION.
	Targets []string
	// AccountFilter is INTERSECTION or DIFFERENCE when Targets mixes OUs and accounts. Otherwise it is empty or NONE.
	AccountFilter types.AccountFilterType
	Regions       []string

	// SetOverrides are for every targeted instance, new or not. Other overrides stay.
	SetOverrides map[string]string
	// LeaveOutdated does not end a staged rollout: an instance that has a stack and is not current is left as it is,
	// overrides and all, and listed in [Result.Outdated]. A new instance gets the set's present definition.
	LeaveOutdated bool

	Run Run
}

// CreateStackInstances creates the instances that are missing. One that exists is left alone, unless it is not current
// or lacks the given overrides. A create that fails because an IAM role is too new is submitted again for two minutes.
//
// With no [Options.Organization], only AWS knows an OU's accounts. A call for an OU then always runs an operation,
// which may find nothing to do.
func (c *Client) CreateStackInstances(
	ctx context.Context, in *CreateStackInstancesInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "CreateStackInstances", in, optFns, (*call).createInstances, (*Result).changes)
}

func (c *call) createInstances(ctx context.Context, in *CreateStackInstancesInput, result *Result) error {
	g, groupErr := parseGroup("", Group{
		Targets: in.Targets, AccountFilter: in.AccountFilter, Regions: in.Regions, SetOverrides: in.SetOverrides,
	})
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), groupErr, runErr); err != nil {
		return err
	}
	desired := plan.Deploy{Groups: []plan.Group{g}, LeaveOutdated: in.LeaveOutdated}
	return c.execute(ctx, result, run, c.deployWork("CreateStackInstances", desired, run))
}

func parseGroup(field string, g Group) (plan.Group, error) {
	sel, selErr := parseWriteSelection(field, g.Targets, g.AccountFilter, g.Regions)
	overrides, overridesErr := parseParameters(field+"SetOverrides", g.SetOverrides, "", nil)
	overrides.Replace = g.ReplaceOverrides
	if selErr == nil && sel.Filter == plan.Union {
		selErr = ident.Refuse(field+"AccountFilter", "AWS cannot create with UNION; give the OUs and the accounts separately")
	}
	return plan.Group{Selection: sel, Overrides: overrides}, cmp.Or(selErr, overridesErr)
}

// deployWork gives each group its instances. callName goes into the operation IDs.
func (c *call) deployWork(callName string, desired plan.Deploy, run Run) work {
	identity := append([]any{callName, c.name}, identityOfDeploy(desired, run.Preferences)...)
	w := work{
		ids:                newOperationIDs(run.IdempotencyToken, identity...),
		phases:             desired.Phases(),
		plan:               desired.Plan,
		needsIdleSet:       desired.Prune || desired.LeaveOutdated,
		conflictingActions: []types.StackSetOperationAction{actionDelete},
		read:               checkOverrides(desired.Groups, nil),
	}
	var selections []plan.Selection
	for _, g := range desired.Groups {
		w.values = append(w.values, g.Overrides.Set)
		w.needsIdleSet = w.needsIdleSet || !g.Overrides.Empty()
		if len(g.OUs) == 0 {
			g.Regions = nil // An account's instances in other regions tell its OU.
		}
		selections = append(selections, g.Selection)
	}
	w.listing = listingOf(selections...)
	if desired.Prune {
		w.listing = &listing{}
	}
	return w
}

// checkOverrides returns a read that hides the secret overrides, and refuses those that the template does not declare.
// If parameters is nil it reads them from the set's template, but only for a key that the set does not list.
func checkOverrides(groups []plan.Group, parameters declared) func(context.Context, *loop, *plan.State) error {
	return func(ctx context.Context, l *loop, state *plan.State) error {
		l.hide(state.Secret)
		for _, g := range groups {
			unlisted := state.Unlisted(g.Overrides.Set)
			if len(unlisted) > 0 && parameters == nil {
				summary, err := l.summarize(ctx, template{})
				if err != nil {
					return err
				}
				parameters = declaredBy(summary)
			}
			if err := parameters.checkKeys(g.Field+"SetOverrides", unlisted); err != nil {
				return err
			}
		}
		return nil
	}
}
