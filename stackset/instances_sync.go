package stackset

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// SyncStackInstancesInput says where a set must have instances.
type SyncStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	Groups       []Group // at least one

	// Prune deletes the set's instances, in every region, that no group wants.
	Prune bool
	// RetainStacks is required with Prune.
	// False deletes the stacks and their resources; true only takes them out of the set.
	RetainStacks *bool
	// LeaveOutdated is as in [CreateStackInstancesInput].
	LeaveOutdated bool

	Run Run
}

// Group is targets that must have an instance in each of some regions.
// Its fields mean what they do in [CreateStackInstancesInput].
//
// With an [Options.Organization], groups that overlap are laid over an account from the widest to the narrowest: the
// root, then deeper OUs, then the account by name. Equally narrow groups that disagree are refused.
type Group struct {
	Targets       []string
	AccountFilter types.AccountFilterType
	Regions       []string
	SetOverrides  map[string]string
	// ReplaceOverrides makes SetOverrides the whole list, even if it is empty. It removes every other override, those of
	// wider groups included. A narrower group can still add to it.
	ReplaceOverrides bool
}

// SyncStackInstances does what [Client.CreateStackInstances] does for each group, and groups that need the same request
// share an operation. Then, with Prune, and only if every create has succeeded, it deletes what is left over.
//
// With no [Options.Organization], an instance that came through a dropped OU may be in a wanted one. It is pruned only if
// the results of a create prove that it is not. Without that proof it is kept, and the call fails and names it.
// A create that is sent only for that proof is waited for even with NoWait.
func (c *Client) SyncStackInstances(
	ctx context.Context, in *SyncStackInstancesInput, optFns ...func(*Options),
) (*Result, error) {
	return request.Apply(ctx, c.frame(), "SyncStackInstances", in, optFns, (*call).syncInstances, (*Result).changes)
}

func (c *call) syncInstances(ctx context.Context, in *SyncStackInstancesInput, result *Result) error {
	desired, syncErr := parseSync(in.Groups, in.Prune, in.RetainStacks)
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), syncErr, runErr); err != nil {
		return err
	}
	desired.LeaveOutdated = in.LeaveOutdated
	return c.execute(ctx, result, run, c.deployWork("SyncStackInstances", desired, run))
}

func parseSync(groups []Group, prune bool, retainStacks *bool) (plan.Deploy, error) {
	desired := plan.Deploy{Sync: true, Prune: prune, Groups: make([]plan.Group, len(groups))}
	if len(groups) == 0 {
		return desired, ident.Refuse("Groups",
			"is empty; to delete every instance, use RetireStackSet, or name them to DeleteStackInstances")
	}
	var err error
	for i, g := range groups {
		if desired.Groups[i], err = parseGroup(fmt.Sprintf("Groups[%d].", i), g); err != nil {
			return desired, err
		}
	}
	if prune {
		desired.RetainStacks, err = parseRetain(retainStacks)
	}
	return desired, err
}
