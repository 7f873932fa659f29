package stackset

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// UpdateStackInstancesInput selects existing instances, and says how their overrides change.
type UpdateStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs. An entry may join several with "/".
	Targets []string
	// AccountFilter is required when Targets mixes OUs and accounts. Otherwise it is empty or NONE.
	AccountFilter types.AccountFilterType
	Regions       []string

	SetOverrides    map[string]string // other overrides stay
	RemoveOverrides []string          // these return to the set's values
	// ReplaceOverrides makes SetOverrides the whole list, even if it is empty. It saves reading each instance.
	ReplaceOverrides bool

	Run Run
}

// UpdateStackInstances deploys the set's definition to existing instances, and edits their overrides.
// An update that changes no override is still sent.
//
// It refuses an account that has no instance in any of the regions, and an OU that is neither one of the set's targets
// nor known to hold an instance: an update cannot add them.
func (c *Client) UpdateStackInstances(
	ctx context.Context, in *UpdateStackInstancesInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateStackInstances", in, optFns, (*call).updateInstances, (*Result).changes)
}

func (c *call) updateInstances(ctx context.Context, in *UpdateStackInstancesInput, result *Result) error {
	sel, selErr := parseWriteSelection("", in.Targets, in.AccountFilter, in.Regions)
	edit, editErr := parseParameters("SetOverrides", in.SetOverrides, "RemoveOverrides", in.RemoveOverrides)
	run, runErr := in.Run.clean()
	edit.Replace = in.ReplaceOverrides
	if editErr == nil && edit.Replace && len(edit.Remove) > 0 {
		editErr = ident.Refuse("RemoveOverrides",
			"has no meaning beside ReplaceOverrides, which removes all that SetOverrides lacks")
	}
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), selErr, editErr, runErr); err != nil {
		return err
	}

	desired := plan.Update{Selection: sel, Overrides: edit}
	return c.execute(ctx, result, run, work{
		ids: newOperationIDs(run.IdempotencyToken, "UpdateStackInstances", c.name, identityOfSelection(sel),
			overrideEditIdentity{identityOfEdit(edit), edit.Replace}, identityOfPreferences(run.Preferences)),
		phases:             desired.Phases(),
		values:             []map[string]string{edit.Set},
		listing:            listingOf(sel),
		read:               checkOverrides([]plan.Group{{Selection: sel, Overrides: edit}}, nil),
		plan:               desired.Plan,
		needsIdleSet:       edit.Merges(),
		conflictingActions: []types.StackSetOperationAction{actionCreate, actionDelete},
	})
}
