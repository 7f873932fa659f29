package plan

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// The phases of a change to a set's definition.
const (
	DefinitionPhase = iota
	// ManagedExecutionPhase is apart because AWS refuses that change beside a template or parameters, even unchanged ones.
	ManagedExecutionPhase
	// wavePhase carries a stored definition to instances. Only a [Stage] has it.
	wavePhase
)

// DefinitionPhases returns the phases of a change that is deployed to every instance.
func DefinitionPhases() []Phase { return []Phase{{Single: true}, {Single: true}} }

// Stage deploys a set's definition to some of its instances, and leaves the others OUTDATED.
type Stage struct {
	Selection
	// Definition is the request that stores a new definition, and Changes is what it changes.
	// It is nil if the set has the wanted definition already.
	Definition *cloudformation.UpdateStackSetInput
	Changes    []awsteady.Change
	// MayLackInstances lets the selection name instances that do not exist yet, unless there is a new definition to try.
	MayLackInstances bool
}

// Phases returns the phases of the call.
func (Stage) Phases() []Phase {
	return append(DefinitionPhases(), Phase{Group: AllGroups, Shared: true})
}

// Plan sends the definition with its first step alone. AWS marks every instance OUTDATED each time that it is sent a
// template or parameters, so any other step is an update of instances, which marks none.
func (g Stage) Plan(s *State) (Plan, error) {
	selected, err := Select(s, g.Selection)
	if err != nil || selected.Needs.Any() {
		return Plan{Needs: selected.Needs}, err
	}
	if len(g.OUs)+len(g.Accounts) == 0 {
		selected.Inside = collect.Where(s.Instances, func(in *Instance) bool { return g.InRegion(in.Region) })
	}
	p := newPlanner(s, g.Phases())
	skipped, inside := collect.Split(selected.Inside, (*Instance).Skipped)
	if g.Definition != nil || len(s.History) == 0 && !g.MayLackInstances {
		if err := p.checkStage(g.Selection, inside, skipped); err != nil {
			return Plan{}, err
		}
	}

	todo, reached := inside, map[Place]bool{}
	if g.Definition == nil {
		todo, reached = p.stillOutdated(inside)
	}
	for _, in := range todo {
		reached[in.Place] = true
	}
	leftOutdated := func(in *Instance) bool {
		return !reached[in.Place] && !in.Skipped() && (g.Definition != nil || !in.Current())
	}
	p.plan.Skipped, p.plan.Outdated = skipped, collect.Where(s.Instances, leftOutdated)

	storedByCall := g.Definition != nil || s.Ran(DefinitionPhase, ThisRun)
	if storedByCall { // It grows if AWS has found more instances beneath an OU.
		p.plan.Reach = len(reached)
	}
	p.plan.Steps = p.waveSteps(g.Selection, todo, collect.Where(selected.Unknown, leftOutdated))
	for i := range p.plan.Steps {
		for j := range p.plan.Steps[i].Items {
			// A change of the definition stands for its deployment to each instance.
			if item := &p.plan.Steps[i].Items[j]; !storedByCall {
				item.Changes = []awsteady.Change{s.Redeployment(s.At(item.Place))}
			}
		}
	}
	if g.Definition != nil {
		first := &p.plan.Steps[0]
		first.Phase, first.Definition, first.Changes = DefinitionPhase, g.Definition, g.Changes
	}
	return p.finish(nil)
}

// checkStage refuses a selection that would try the definition nowhere, or not where the caller expects.
func (p *planner) checkStage(sel Selection, inside, skipped []*Instance) error {
	selected := collect.SetOf(collect.Distinct(slices.Concat(inside, skipped), accountOf))
	bare := collect.Where(sel.Named(), func(account string) bool { return !selected[account] })
	hint := ""
	if !p.exact() && len(sel.OUs) > 0 {
		hint = "; with no Options.Organization, an OU is known only by the instances that were deployed through it"
	}
	switch {
	case len(bare) > 0:
		return ident.Refuse(sel.Field+"Targets", "%s: no instance of stack set %s is selected there%s", collect.Some(bare), p.Name, hint)
	case len(inside) == 0:
		return ident.Refuse("Only", "selects no instance of stack set %s that AWS can update%s", p.Name, hint)
	}
	return nil
}

// stillOutdated returns those of the instances that need the stored definition, and the places where the call's
// operations have worked.
func (p *planner) stillOutdated(instances []*Instance) (todo []*Instance, reached map[Place]bool) {
	reached = map[Place]bool{}
	passedOverBy := map[Place]*Operation{}
	for i := range p.History {
		op := &p.History[i]
		if op.Refusal != Accepted || op.Overtaken {
			continue
		}
		for place, status := range op.Results {
			// What a run with no token did stands only while the instance shows it.
			reached[place] = op.Origin != SameRequest || status != types.StackInstanceDetailedStatusSucceeded
		}
		for _, item := range op.silent() {
			passedOverBy[item.Place] = op
		}
	}
	for _, in := range instances {
		switch op := passedOverBy[in.Place]; {
		case in.Current() || reached[in.Place]:
		case op != nil && op.Running:
			reached[in.Place] = true
		case op != nil && op.byOU() || p.sentByOtherClient(in.OU):
			const why = "left OUTDATED by AWS, for not being in the OU that it was deployed through; name the account"
			p.passedOver[why] = append(p.passedOver[why], in.Place)
		case op != nil:
			p.plan.Missed = append(p.plan.Missed, Miss{in.Place, op, "AWS gave no result here, and the instance is not current"})
		default:
			todo = append(todo, in)
		}
	}
	return todo, reached
}

// sentByOtherClient reports whether an earlier run with the call's token has deployed to the whole OU.
func (p *planner) sentByOtherClient(ou string) bool {
	return slices.ContainsFunc(p.sentTo[ou], func(op *Operation) bool { return op.Origin == SameToken && op.Step.Items == nil })
}

// waveSteps returns updates that reach the instances and keep their overrides. They name the accounts alone, which
// reaches one that has moved. But where OUTDATED instances may lie in OUs beneath the selection's, which only AWS can
// tell, they name the OUs.
func (p *planner) waveSteps(sel Selection, todo, unknown []*Instance) []Step {
	byOU, byAccount := collect.Split(todo, func(in *Instance) bool {
		return len(unknown) > 0 && sel.Open() && has(sel.OUs, in.OU) && p.targetOUs[in.OU] && p.refusal(in.OU) == nil
	})
	wave := Step{Action: actionUpdate, Phase: wavePhase}
	var steps []Step
	for block := range slices.Chunk(collect.GroupBy(byOU, ouOf), maxOUs) {
		st, instances := wave, slices.Concat(block...)
		st.OUs, st.Filter, st.Items = collect.Distinct(instances, ouOf), None, waveItems(instances)
		st.Regions = inOrder(collect.Distinct(instances, func(in *Instance) string { return in.Region }), sel.Regions)
		if sel.Filter == Difference {
			st.Accounts, st.Filter = sel.Accounts, Difference
		}
		steps = append(steps, st)
	}

	sentByOU := func(op Operation) bool { return op.byOU() && op.Refusal == Accepted }
	if len(steps) == 0 && !slices.ContainsFunc(p.History, sentByOU) {
		p.warnLeftOut(collect.Distinct(unknown, ouOf), sel.OUs)
	}
	steps = append(steps, cover(wave, waveItems(byAccount), sel.Regions)...)
	return byRegion(steps, p.RegionOrder)
}

func waveItems(instances []*Instance) []Item {
	items := make([]Item, len(instances))
	for i, in := range instances {
		items[i] = Item{Place: in.Place, phase: wavePhase}
	}
	return items
}
