package stackset

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// CreateStackInstancesInput selects accounts and regions that must have an instance.
type CreateStackInstancesInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs
	// Targets are account, OU and root IDs. An entry may join several with "/". In a
	// service-managed set, an account that has no instance yet needs its OU beside it, with INTERSECTION.
	Targets []string
	// AccountFilter is INTERSECTION or DIFFERENCE when Targets mixes OUs and accounts,
	// and refused, NONE aside, when it does not.
	AccountFilter types.AccountFilterType
	Regions       []string

	// SetOverrides are for every targeted instance, new or not. Other overrides stay.
	SetOverrides map[string]string

	Run Run
}

// CreateStackInstances creates the instances that are missing. One that exists is left
// alone, unless it is not current or lacks the given overrides.
//
// Only AWS knows an OU's accounts, so a call for an OU always runs an operation, which
// leaves out the accounts known to have their instances and may find nothing to do.
func (c *Client) CreateStackInstances(ctx context.Context, in *CreateStackInstancesInput, optFns ...func(*Options)) (*Result, error) {
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
	g, groupErr := parseGroup("", Group{Targets: in.Targets, AccountFilter: in.AccountFilter, Regions: in.Regions, SetOverrides: in.SetOverrides})
	run, runErr := in.Run.clean()
	if err := cmp.Or(setErr, groupErr, runErr); err != nil {
		return nil, s.fail(err)
	}
	only := g.listing()
	if len(g.OUs) == 0 {
		only.region = "" // An account's instances elsewhere tell its OU.
	}
	j := s.deployWork([]group{g}, only, nil)
	j.run, j.ids = run, newOperationIDs(run.IdempotencyToken, "CreateStackInstances", s.name, g.identity(), identityOfPreferences(run.Preferences))
	result, err := s.execute(ctx, j)
	return result, s.fail(err)
}

// deployWork gives each group its instances.
func (s *call) deployWork(groups []group, only listing, leaving pruneCandidates) work {
	declared := &declarations{call: s}
	j := work{read: readInstances(only), conflictingActions: []types.StackSetOperationAction{actionDelete}}
	for i, g := range groups {
		j.values = append(j.values, g.Overrides)
		j.needsIdleSet = j.needsIdleSet || len(g.Overrides) > 0
		j.phases = append(j.phases, g.phases(i, leaving)...)
	}
	j.check = func(ctx context.Context, w *state, result *Result) ([]*instance, error) {
		var targeted []*instance
		gone := leaving.in(w)
		for _, g := range groups {
			sc := g.in(w)
			if err := g.check(w, sc, gone, result); err != nil {
				return nil, err
			}
			if err := declared.checkOverrides(ctx, w, g.field+"SetOverrides", g.Overrides); err != nil {
				return nil, err
			}
			targeted = append(targeted, sc.inside...)
		}
		return targeted, checkAgreement(w, groups)
	}
	j.overridesOf = func(w *state) []*instance {
		var needed []*instance
		gone := leaving.in(w)
		for _, g := range groups {
			sc := g.in(w)
			needed = append(needed, where(sc.inside, func(in *instance) bool { return !in.skipped() && (len(g.Overrides) > 0 || createFailed(in)) })...)
			if len(g.Overrides) > 0 {
				needed = append(needed, sc.candidates(gone)...)
			}
		}
		return needed
	}
	return j
}
