package plan

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// Group is a selection whose accounts must each have an instance in each of its regions.
type Group struct {
	Selection
	Overrides Edit
}

// Deploy is what a create or a sync wants.
type Deploy struct {
	Groups []Group
	// Sync keeps a plan that has no step free of advice, so that a pipeline can gate on it.
	Sync bool
	// Prune deletes the instances that no group wants.
	Prune, RetainStacks bool
	// LeaveOutdated keeps every step away from an instance that has a stack and is not current.
	LeaveOutdated bool
}

// targets returns each group's OUs and regions.
func (d Deploy) targets() map[Place]bool {
	targets := map[Place]bool{}
	for _, g := range d.Groups {
		maps.Copy(targets, collect.SetOf(g.targets()))
	}
	return targets
}

// deployer plans a Deploy.
type deployer struct {
	*planner
	Deploy
	layout deployPhases
	groups []group
	claims map[Place][]claim
	// inOpenStep has the places that a step for a whole OU will create.
	inOpenStep map[Place]bool
	// shownWanted has the places that the results of a create show to be wanted.
	shownWanted map[Place]bool
	// byLastOperation has the places of the instances. It is made when it is first needed.
	byLastOperation map[string][]Place
	// groupTargets has each group's OUs and regions.
	groupTargets map[Place]bool
	// newParents has the OUs and regions that an account named alone may have to be created through.
	newParents map[Place]bool
}

// group is a Group laid over the state.
type group struct {
	Group
	index   int
	members []member
	// merged has the indexes of the groups that it stands for, if there are several.
	merged []int
	// firstToName has the index of the first of those that names each OU. It is made when it is first needed.
	firstToName map[string]int
}

// Plan creates what is missing, updates what differs, and then prunes.
func (d Deploy) Plan(s *State) (Plan, error) {
	p := &deployer{Deploy: d, layout: d.layOut(), claims: map[Place][]claim{}, inOpenStep: map[Place]bool{}}
	p.groups, p.groupTargets = p.mergeAlike(s), d.targets()
	p.planner = newPlanner(s, p.layout.all)
	if err := p.check(); err != nil || p.plan.Needs.Any() {
		return p.finish(err)
	}
	wants, err := p.wants()
	if err != nil {
		return p.finish(err)
	}

	p.newParents = p.parentsOfNewInstances(wants)
	open := p.planOpenGroups()
	var tasks []task
	for _, w := range wants {
		tasks = p.appendTask(tasks, w)
	}
	p.add(open, p.schedule(tasks, p.regions()))
	p.makeTargets()
	if d.Prune {
		p.prune()
	}
	p.advise()
	return p.finish(nil)
}

// check finds the members of each group, and refuses the groups that cannot be deployed.
func (p *deployer) check() error {
	selections := make([]Selection, len(p.Groups))
	for i, g := range p.Groups {
		selections[i] = g.Selection
		if err := p.checkTargets(g.Selection, spareNone); err != nil {
			return err
		}
	}
	if p.plan.Needs.Any() {
		return nil
	}
	p.confirmMembers(selections...)
	for i := range p.groups {
		g := &p.groups[i]
		g.members = p.members(g.Selection)
		var existing []*Instance
		for _, m := range g.members {
			existing = append(existing, p.instancesOf(g.Selection, m)...)
			for _, region := range g.Regions {
				place := Place{m.account, region}
				p.claims[place] = append(p.claims[place], claim{m, g})
			}
		}
		if !g.Open() && len(existing) == len(g.Accounts)*len(g.Regions) {
			if err := checkOperable(g.Selection, existing); err != nil {
				return err
			}
		}
	}
	return p.checkWithoutOrganization()
}

// regions returns those of all the groups, in the order in which the caller gave them.
func (p *deployer) regions() []string {
	var regions []string
	for _, g := range p.Groups {
		regions = append(regions, g.Regions...)
	}
	return collect.Unique(regions)
}

// appendTask appends the work that a wanted place needs, if it needs any.
func (p *deployer) appendTask(tasks []task, w want) []task {
	t := task{Item: Item{Place: w.Place}}
	for _, c := range w.claims {
		t.groups = append(t.groups, c.group.index)
	}
	in := p.At(w.Place)
	if p.inOpenStep[w.Place] || p.leaveAlone(w, in) || p.reachedFor(false, t.groups, w.Place) {
		return tasks
	}
	if in != nil && (in.createFailed() || !w.edit.Empty()) && !p.hasOverrides(in) {
		return tasks
	}

	action := actionUpdate
	if lacks(w.edit, in) {
		action = actionCreate
		t.Changes, t.overrides = p.additions(w.Place, w.edit), w.edit.overrides(nil)
	} else {
		t.Changes, t.overrides = p.updates(in, w.edit), w.edit.overrides(in.Overrides)
	}
	if in != nil && in.Suspended {
		// The account may have been reopened, and only an operation can tell. That is worth it for a new override.
		p.plan.Skipped = append(p.plan.Skipped, in)
	}
	if len(t.Changes) == 0 {
		return tasks
	}
	t.routes, t.excuse = p.routesFor(w, action)
	t.phase = p.phaseFor(w, t.routes[0].action)
	return append(tasks, t)
}

// leaveAlone reports whether no step may work in the place, and notes why.
func (p *deployer) leaveAlone(w want, in *Instance) bool {
	closed := p.exact() && p.Organization.Accounts[w.Account].Closed()
	switch {
	case closed && in == nil && (p.Sync || !w.narrowest().named):
	case closed && in == nil:
		p.plan.Skipped = append(p.plan.Skipped, &Instance{Place: w.Place, Suspended: true, Reason: "the account is closed"})
	case closed && p.Sync:
		p.plan.Closed = append(p.plan.Closed, in)
	case in == nil:
		return false
	case closed, in.Inoperable(), in.Suspended && p.LeaveOutdated:
		p.plan.Skipped = append(p.plan.Skipped, in)
	case p.heldBack(in):
		p.plan.Outdated = append(p.plan.Outdated, in)
	default:
		return false
	}
	return true
}

// heldBack reports whether the instance is part of a staged rollout that the call must not end.
// Any operation that reached it would deploy the set's new definition.
func (p *deployer) heldBack(in *Instance) bool {
	return p.LeaveOutdated && !in.Current() && !in.createFailed()
}

// lacks reports whether a create is what the place needs. One that is sent to an existing instance replaces its
// overrides, so an instance with others to keep gets an update.
func lacks(edit Edit, in *Instance) bool {
	return in == nil || in.createFailed() && every(collect.SortedKeys(in.Overrides), edit.sets)
}

// additions lists a new instance, or a new target, and its overrides.
func (p *planner) additions(at Place, edit Edit) []awsteady.Change {
	resource := p.Resource(at)
	return append([]awsteady.Change{change.Add(resource, "", "")}, edit.Changes(resource, "Overrides", nil, p.Secret)...)
}

// updates lists what the instance needs to be current and to have the edit. Its overrides must have been read.
func (p *planner) updates(in *Instance, edit Edit) []awsteady.Change {
	changes := edit.Changes(p.Resource(in.Place), "Overrides", in.Overrides, p.Secret)
	if len(changes) == 0 && !in.Current() && !in.Skipped() {
		return []awsteady.Change{p.Redeployment(in)}
	}
	return changes
}

// Redeployment returns the change that deploying the set's definition makes to the instance.
func (s *State) Redeployment(in *Instance) awsteady.Change {
	if in.Current() {
		return change.Update(s.Resource(in.Place), "", "", "")
	}
	return change.Update(s.Resource(in.Place), "Status", string(in.Status), string(types.StackInstanceStatusCurrent))
}

// advise adds the warnings about input that may not do what the caller meant.
func (p *deployer) advise() {
	if p.Sync && len(p.plan.Steps) == 0 && len(p.History) == 0 {
		return
	}
	for _, g := range p.Groups {
		p.plan.Warnings = append(p.plan.Warnings, p.outsideWarning(g.Selection)...)
	}
	if p.AutoDeploys() && slices.ContainsFunc(p.Groups, func(g Group) bool { return len(g.Accounts) > 0 }) {
		p.warn("auto-deployment ignores account filters: an account that joins one of the set's OUs later gets an instance")
	}
}
