package plan

import (
	"slices"
	"time"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// With no organization, only the results of a create tell whether an instance that came through a dropped OU is in a
// wanted one. A result for its account shows that it is. Silence shows that it is not, but only if the results are
// whole and name an instance that was CURRENT before, since AWS may pass over those without a word.
// Accounts move, so silence is also proof only while it is fresh. Where it is not, a probe asks again.

const (
	// maxControls is how many instances a probe names to show that AWS names them. One may have left the OU that it records.
	maxControls = 3
	// proofLimit is for how long an operation's silence is taken to show where an account is.
	proofLimit = 2 * time.Minute
	// maxStaleProbes is how many probes a call may come back too late for, before it gives up.
	maxStaleProbes = 3
)

// learnFromResults notes as wanted each place whose account a create has shown to be in a group that has that region.
func (p *deployer) learnFromResults() {
	if !p.Prune {
		return
	}
	p.shownWanted = map[Place]bool{}
	byIndex := map[int]*group{}
	for i := range p.groups {
		g := &p.groups[i]
		byIndex[g.index] = g
		if g.Open() && g.root() != "" {
			for _, in := range p.Instances {
				p.shownWanted[in.Place] = p.shownWanted[in.Place] || g.mayHold(in.Place)
			}
		}
	}
	for _, op := range p.History {
		if op.Step.Action != actionCreate {
			continue
		}
		g := byIndex[p.phases[op.Step.Phase].Group]
		for _, at := range p.workedOn(op) {
			p.shownWanted[at] = true
			if g != nil && g.Open() {
				for _, sibling := range placesOf(at.Account, g.Regions) {
					p.shownWanted[sibling] = true
				}
			}
		}
	}
}

// workedOn returns the places that the operation's results name, and those whose instances name the operation.
func (p *deployer) workedOn(op Operation) []Place {
	if p.byLastOperation == nil {
		p.byLastOperation = map[string][]Place{}
		for _, in := range p.Instances {
			p.byLastOperation[in.LastOperation] = append(p.byLastOperation[in.LastOperation], in.Place)
		}
		delete(p.byLastOperation, "")
	}
	places := slices.Clone(p.byLastOperation[op.ID])
	for place := range op.Results {
		places = append(places, place)
	}
	return places
}

// outside is the fact that an account is not in an OU.
type outside struct{ account, ou string }

// isFresh reports whether the operation's silence can be taken to show where an account is now.
//
// A create picks its accounts when it starts, so it counts only in the run that has just submitted it. A probe is
// followed at once by the deletes, and its run waits for it. Only a run that was cut off leaves one to the next, which
// must accept it for a short time, or a call that is always given little time could never prune.
func (p *deployer) isFresh(op Operation) bool {
	if op.Step.Phase != p.layout.probe {
		return op.Origin == ThisRun && p.Now.Sub(op.Submitted) <= proofLimit
	}
	return op.Origin == ThisRun || p.Now.Sub(op.Ended) <= proofLimit
}

// staleProbes counts the probes since the last delete that are no longer fresh.
func (p *deployer) staleProbes() (n int) {
	for _, op := range p.History {
		if op.Step.Action == actionDelete {
			n = 0
		} else if op.Step.Phase == p.layout.probe && !p.isFresh(op) {
			n++
		}
	}
	return n
}

// proofs returns what the silence of the call's creates has proved, and which places a probe has asked about.
func (p *deployer) proofs() (proved map[outside]bool, probed map[Place][]string) {
	proved, probed = map[outside]bool{}, map[Place][]string{}
	for _, op := range p.History {
		if !p.isFresh(op) {
			continue
		}
		isProbe := op.Step.Phase == p.layout.probe
		// A probe names only instances that exist, so any result of another Client's probe is for one of those.
		namesExisting := isProbe && op.Step.Items == nil && len(op.Results) > 0
		for _, item := range op.Step.Items {
			_, heard := op.Results[item.Place]
			namesExisting = namesExisting || heard && item.current
		}
		heard := collect.SetOf(collect.Distinct(p.workedOn(op), func(at Place) string { return at.Account }))
		for _, item := range op.silent() {
			at := item.Place
			if isProbe {
				probed[at] = append(probed[at], op.Step.OUs...)
			}
			if op.Step.Action != actionCreate || !op.Whole || !namesExisting || heard[at.Account] {
				continue
			}
			for _, ou := range op.Step.OUs {
				proved[outside{at.Account, ou}] = true
			}
		}
	}
	return proved, probed
}

// proveUnwanted divides the candidates into those to prune and those that must be kept for lack of proof.
// While a create may yet give the proof, they are all among the first, in steps that come after that create.
func (p *deployer) proveUnwanted(candidates []*Instance) (unwanted, unproven []*Instance) {
	p.warnOfConditions()
	proved, probed := p.proofs()
	open := collect.Where(p.groups, group.Open)
	undecided := map[*Instance][]string{}
	for _, in := range candidates {
		if p.reachedFor(true, nil, in.Place) || p.tried(true, in.Place, []string{in.OU}) != nil {
			continue // The call has sent its delete, on a proof that may have gone stale since.
		}
		for _, g := range open {
			for _, ou := range g.OUs {
				if g.mayHold(in.Place) && !proved[outside{in.Account, ou}] {
					undecided[in] = append(undecided[in], ou)
				}
			}
		}
	}
	unproven, unwanted = collect.Split(candidates, func(in *Instance) bool { return undecided[in] != nil })

	// A create passes over a skipped instance wherever it is, and would deploy to one that is held back.
	provable, hopeless := collect.Split(unproven, func(in *Instance) bool { return !in.Skipped() && !p.heldBack(in) })
	running := slices.ContainsFunc(p.History, func(op Operation) bool { return op.Running })
	if len(p.plan.Steps) == 0 && !running && !p.ended[p.layout.prune] && p.staleProbes() < maxStaleProbes {
		p.add(p.probe(provable, func(in *Instance) []string {
			asked := slices.Concat(probed[in.Place], probed[Place{in.Account, anyRegion}])
			return collect.Where(collect.Unique(undecided[in]), func(ou string) bool { return !slices.Contains(asked, ou) })
		}))
	}
	if len(p.plan.Steps) == 0 && !running {
		return unwanted, unproven
	}
	if len(provable) > 0 {
		p.doubt("instances deployed through %s are pruned unless the create shows their accounts to be in a wanted OU; "+
			"with Options.Organization a dry run knows", otherOUs(provable))
	}
	return append(unwanted, provable...), hopeless
}

// warnOfConditions names the instances that are kept because an INTERSECTION names their accounts, in its OUs or not.
func (p *deployer) warnOfConditions() {
	kept := collect.Where(p.Instances, func(in *Instance) bool {
		sure := func(c claim) bool { return !c.conditional || c.ou != "" || c.group.root() != "" }
		return p.claims[in.Place] != nil && !slices.ContainsFunc(p.claims[in.Place], sure) && !p.shownWanted[in.Place]
	})
	if len(kept) > 0 {
		p.warn("%s: kept, since a group names the account; "+
			"only with Options.Organization is it known whether it is in that group's OUs", names(kept))
	}
}

// probe returns a create that changes nothing, and asks AWS whether some of the instances are in wanted OUs.
// Beside them it names instances that are known to be in those, as a control.
func (p *deployer) probe(instances []*Instance, undecided func(*Instance) []string) []Step {
	for _, first := range instances {
		ous := undecided(first)
		if len(ous) == 0 {
			continue
		}
		ous = ous[:min(len(ous), maxOUs-maxControls)]
		asked := collect.Where(instances, func(in *Instance) bool {
			return in.Region == first.Region && hasAll(undecided(in), ous)
		})
		controls := p.controls(first.Region, ous)
		if len(controls) == 0 {
			continue
		}
		st := Step{Action: actionCreate, Phase: p.layout.probe, Filter: Intersection, Awaited: true}
		st.Regions = []string{first.Region}
		for _, in := range slices.Concat(asked, controls) {
			st.Items = append(st.Items, p.offer(Edit{}, in.Place))
		}
		controlOUs := collect.Distinct(controls, func(in *Instance) string { return p.controlOU(in, ous) })
		st.OUs = collect.Unique(slices.Concat(ous, controlOUs))
		st.Accounts = collect.Distinct(st.Items, itemAccount)
		return []Step{st}
	}
	return nil
}

// controls returns a few CURRENT instances that a probe through the OUs is sure to select.
func (p *deployer) controls(region string, ous []string) []*Instance {
	var controls []*Instance
	for _, in := range p.Instances {
		if len(controls) < maxControls && in.Region == region && in.Current() && p.controlOU(in, ous) != "" {
			controls = append(controls, in)
		}
	}
	return controls
}

// controlOU returns a wanted OU that holds the instance's account, and that a probe through the OUs may name as well.
func (p *deployer) controlOU(in *Instance, ous []string) string {
	for _, c := range p.claims[in.Place] {
		if c.ou != "" && (slices.Contains(ous, c.ou) || c.group.Filter == None) {
			return c.ou
		}
	}
	// An earlier create of the call has named it, so it is in the wanted OUs although it records another.
	if p.shownWanted[in.Place] {
		return ous[0]
	}
	return ""
}
