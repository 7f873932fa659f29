package plan

import (
	"slices"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// prune deletes the instances that are known to be unwanted, after every other step.
func (p *deployer) prune() {
	divide := p.proveUnwanted
	if p.exact() {
		divide = p.confirmUnwanted
	}
	unwanted, unproven := divide(p.pruneCandidates())
	ends := p.unwantedTargets()
	if failed := p.failedDeployments(); len(failed) > 0 && len(unwanted)+len(unproven)+len(ends) > 0 {
		p.leaveUnfinished("nothing was pruned, because the deployment failed in %s", names(failed))
		p.plan.Steps = slices.DeleteFunc(p.plan.Steps, func(st Step) bool { return st.Phase == p.layout.probe })
		return
	}

	r := removal{retain: p.RetainStacks, targets: ends, phase: p.layout.prune}
	for _, in := range unwanted {
		r.add(in, p.deleteRoutes(in), "")
	}
	if len(unproven) > 0 && !p.ended[p.layout.prune] {
		r.phase = p.sharedPhase() // A rerun with the same token must come to this failure too.
		p.reportUnproven(unproven)
	}
	p.remove(r)
	p.checkTargetsAfterDeletes(p.wantsTarget)
}

// pruneCandidates returns the instances that no group is known to want.
func (p *deployer) pruneCandidates() []*Instance {
	return collect.Where(p.Instances, func(in *Instance) bool {
		return p.claims[in.Place] == nil && !p.SeenWanted[in.Place] && !p.shownWanted[in.Place]
	})
}

// confirmUnwanted divides the candidates into those to prune and those that must be kept. An account that a group's OUs
// could hold is pruned only if the organization shows it to be somewhere else.
func (p *deployer) confirmUnwanted(candidates []*Instance) (unwanted, unproven []*Instance) {
	return collect.Split(candidates, func(in *Instance) bool {
		return p.placed(in.Account) || every(p.groups, func(g group) bool { return !g.mayHold(in.Place) })
	})
}

// failedDeployments returns the wanted places where the call has failed. AllowPartialFailure lets it go on after that,
// but the stacks to be pruned may be all that is left to do the job.
func (p *deployer) failedDeployments() []Place {
	var failed []Place
	for _, op := range p.History {
		for place, status := range op.Results {
			if status != succeeded && status != suspended && op.Step.Action != actionDelete {
				failed = append(failed, place)
			}
		}
	}
	for _, miss := range p.plan.Missed {
		failed = append(failed, miss.Place)
	}
	return failed
}

func (p *deployer) reportUnproven(instances []*Instance) {
	if p.exact() {
		p.leaveUnfinished("%s: not pruned, because the organization does not show where the account is; "+
			"if it has left, delete the instance by name with DeleteStackInstances", names(instances))
		return
	}
	p.leaveUnfinished("%s: not pruned, because nothing proves that the account is outside the wanted OUs; "+
		"give Options.Organization, or delete the instance by name with DeleteStackInstances", names(instances))
}

// unwantedTargets returns the targets through which a new account would get an instance that no group wants.
func (p *deployer) unwantedTargets() []Place {
	if !p.exact() || !p.AutoDeploys() {
		return nil
	}
	return collect.Where(p.allTargets(), func(target Place) bool { return !p.wantsTarget(target) })
}

// wantsTarget reports whether the target is a group's OU, is beneath one, or is the parent of an account named alone.
func (p *deployer) wantsTarget(target Place) bool {
	grouped := func(ou string) bool { return p.groupTargets[Place{ou, target.Region}] }
	named := func(account string) bool { return p.claims[Place{account, target.Region}] != nil }
	return slices.ContainsFunc(p.lineage(target.Account), grouped) || slices.ContainsFunc(p.children[target.Account], named)
}
