package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// SyncStackInstancesInput says where a set must have instances.
type SyncStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	Groups       []Group // at least one

	// Prune deletes the set's instances, in every region, that no group wants.
	Prune bool
	// RetainStacks is required with Prune. False deletes the stacks and their resources;
	// true only takes them out of the set.
	RetainStacks *bool

	Run Run
}

// Group is targets that must have an instance in each of some regions.
// Its fields mean what they do in [CreateStackInstancesInput].
type Group struct {
	Targets       []string
	AccountFilter types.AccountFilterType
	Regions       []string
	SetOverrides  map[string]string
}

// SyncStackInstances does what [Client.CreateStackInstances] does for each group. Then,
// with Prune, it deletes what is left over, account by account. Taking an account off
// a DIFFERENCE list creates its instances, and putting one on prunes them.
//
// An instance that came through a dropped OU is kept if the create shows that a wanted
// OU holds its account. A dry run cannot know that, so it lists the removal and warns.
func (c *Client) SyncStackInstances(ctx context.Context, in *SyncStackInstancesInput, optFns ...func(*Options)) (*Result, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
	groups, groupsErr := parseGroups(in.Groups)
	run, runErr := in.Run.clean()
	if runErr == nil && in.Prune {
		runErr = checkRetain(in.RetainStacks)
	}
	if err := cmp.Or(setErr, groupsErr, runErr); err != nil {
		return nil, s.fail(err)
	}

	j := s.deployWork(groups, listing{}, nil)
	if in.Prune {
		j = s.pruneWork(groups, *in.RetainStacks)
	}
	j.run, j.ids = run, newOperationIDs(run.IdempotencyToken, "SyncStackInstances", s.name, groupsIdentity(groups), j.retain, identityOfPreferences(run.Preferences))
	result, err := s.execute(ctx, j)
	return result, s.fail(err)
}

func parseGroups(given []Group) ([]group, error) {
	if len(given) == 0 {
		return nil, ident.Refuse("Groups", "is empty; to delete every instance, name them to DeleteStackInstances")
	}
	groups := make([]group, len(given))
	for i, g := range given {
		var err error
		if groups[i], err = parseGroup(fmt.Sprintf("Groups[%d].", i), g); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func (s *call) pruneWork(groups []group, retain bool) work {
	j := s.deployWork(groups, listing{}, func(w *state) []*instance { return unwanted(w, groups, nil) })
	j.retain, j.needsIdleSet, j.conflictingActions = aws.Bool(retain), true, append(j.conflictingActions, actionCreate)
	checkGroups := j.check
	j.check = func(ctx context.Context, w *state, result *Result) ([]*instance, error) {
		targeted, err := checkGroups(ctx, w, result)
		return append(targeted, where(unwanted(w, groups, nil), func(in *instance) bool { return undecidable(in, groups) })...), err
	}
	j.phases = append(j.phases, phase{action: actionDelete, group: len(groups), strict: true, plan: func(w *state, done progress) []step {
		return planPrune(w, groups, retain, done)
	}})
	return j
}

// unwanted returns the instances that no group is known to want. reached has, by group,
// the places where AWS has worked, which shows their accounts to be in the group.
// One instance never vouches for another, since the prune may delete it first.
func unwanted(w *state, groups []group, reached map[int]map[place]bool) []*instance {
	wanted := map[*instance]bool{}
	for i, g := range groups {
		members := setOf(g.wanted())
		for p := range reached[i] {
			members[p.account] = true
		}
		ous, everyone := setOf(g.OUs), slices.ContainsFunc(g.OUs, isRoot)
		for _, in := range w.instances {
			if g.inRegions(in) && !g.excludes(in.account) && (members[in.account] || g.open() && (everyone || ous[in.ou])) {
				wanted[in] = true
			}
		}
	}
	return where(w.instances, func(in *instance) bool { return !wanted[in] })
}

// undecidable reports whether a wanted OU may hold the instance with no create able to show it.
func undecidable(in *instance, groups []group) bool {
	return in.skipped() && slices.ContainsFunc(groups, func(g group) bool { return g.open() && g.inRegions(in) && !g.excludes(in.account) })
}

// planPrune never deletes by OU: a dropped OU may hold one that is wanted.
func planPrune(w *state, groups []group, retain bool, done progress) []step {
	surplus := where(done.remaining(unwanted(w, groups, done.reached)), func(in *instance) bool { return !undecidable(in, groups) })
	steps := exactSteps(removals(w, surplus, retain), nil, nil)
	if len(steps) == 0 {
		return nil
	}
	var wantedOUs []string
	for _, g := range groups {
		wantedOUs = append(wantedOUs, g.OUs...)
	}
	dropped := where(distinct(surplus, ouOf), func(ou string) bool { return ou != "" && !slices.Contains(wantedOUs, ou) })
	if len(dropped) > 0 && slices.ContainsFunc(groups, group.open) {
		steps[0].warnings = append(steps[0].warnings, "instances deployed through "+some(dropped)+" are pruned unless the create shows their accounts to be in a wanted OU")
	}
	if w.autoDeploys() {
		steps[0].warnings = append(steps[0].warnings, "pruned OUs and regions may remain targets of auto-deployment; to end that, give them to DeleteStackInstances")
	}
	return steps
}
