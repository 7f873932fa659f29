package stackset

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// DeleteStackInstancesInput selects instances to delete.
type DeleteStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs. An entry may join several with "/".
	Targets []string
	// AccountFilter is required when Targets mixes OUs and accounts. Otherwise it is empty or NONE.
	// DIFFERENCE deletes every instance in the OUs but the accounts'.
	AccountFilter types.AccountFilterType
	Regions       []string

	// RetainStacks is required. False deletes the stacks and their resources; true only takes them out of the set.
	RetainStacks *bool

	Run Run
}

// DeleteStackInstances deletes the instances of the targets in the regions, and ends auto-deployment to the OUs there.
// An instance, or a set, that is gone already is success.
//
// An OU includes the OUs beneath it, even those that the set targets on their own. With no [Options.Organization] their
// instances cannot be listed, so if there may be any, a dry run warns and a call under Approve is refused.
func (c *Client) DeleteStackInstances(
	ctx context.Context, in *DeleteStackInstancesInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "DeleteStackInstances", in, optFns, (*call).deleteInstances, (*Result).changes)
}

func (c *call) deleteInstances(ctx context.Context, in *DeleteStackInstancesInput, result *Result) error {
	sel, selErr := parseWriteSelection("", in.Targets, in.AccountFilter, in.Regions)
	retain, retainErr := parseRetain(in.RetainStacks)
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), selErr, retainErr, runErr); err != nil {
		return err
	}
	desired := plan.Delete{Selection: sel, RetainStacks: retain}
	err := c.execute(ctx, result, run, c.deleteWork("DeleteStackInstances", desired, run))
	if isMissing(err) && !c.Wrote() {
		c.alreadyGone(result)
		return nil
	}
	return err
}

// deleteWork deletes instances and targets. callName goes into the operation IDs.
func (c *call) deleteWork(callName string, desired plan.Delete, run Run) work {
	return work{
		ids: newOperationIDs(run.IdempotencyToken, callName, c.name,
			identityOfSelection(desired.Selection), desired.RetainStacks, identityOfPreferences(run.Preferences)),
		phases:             desired.Phases(),
		listing:            listingOf(desired.Selection),
		plan:               desired.Plan,
		conflictingActions: []types.StackSetOperationAction{actionCreate, actionDelete},
	}
}

func parseRetain(retain *bool) (bool, error) {
	if retain == nil {
		return false, ident.Refuse("RetainStacks",
			"is nil; say false to delete the stacks and their resources, or true to keep them")
	}
	return *retain, nil
}

// alreadyGone makes the result that of a delete whose set does not exist.
func (c *call) alreadyGone(result *Result) {
	c.forgetSet()
	result.Done = true
	if c.Wrote() {
		return // Somebody has deleted it during the call.
	}
	*result = Result{Done: true}
	if c.callAs != types.CallAsDelegatedAdmin {
		result.warn("there is no stack set %s; %s", c.name, callAsHint)
	}
}
