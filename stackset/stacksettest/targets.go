package stacksettest

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// target is an OU and a region to which a set deploys automatically, if auto-deployment is on.
type target struct{ ou, region string }

// AddTargets seeds OUs as auto-deployment targets of a set in a region, with no instances.
// It panics if there is no such set.
func (f *Fake) AddTargets(setName, region string, ous ...string) {
	defer f.enter()()
	f.mustFind(setName).addTargets(ous, []string{region})
	for _, ou := range ous {
		f.org.ensureOU(ou)
	}
	f.forgetHistory()
}

// Targets returns the OUs that are a set's auto-deployment targets, each with its regions in order.
// A create makes each OU that it names a target, whatever its account filter, and only a delete ends one.
func (f *Fake) Targets(setName string) map[string][]string {
	defer f.enter()()
	set, ok := f.sets[setName]
	if !ok {
		return nil
	}
	return set.targetRegions()
}

func (s *stackSet) addTargets(ous, regions []string) {
	for _, ou := range ous {
		for _, region := range regions {
			s.targets[target{ou, region}] = true
		}
	}
}

// endTargets ends the targets of a delete that has succeeded.
func (f *Fake) endTargets(set *stackSet, s selection) {
	if !s.wholeOUs() && !f.facts.FilteredDeleteEndsTarget {
		return
	}
	nestedToo := s.wholeOUs() && f.facts.DeleteEndsNestedTargets
	maps.DeleteFunc(set.targets, func(t target, _ bool) bool {
		reached := slices.Contains(s.ous, t.ou) || nestedToo && f.org.firstHolding(s.ous, t.ou) != ""
		return reached && slices.Contains(s.regions, t.region)
	})
}

func (s *stackSet) targetRegions() map[string][]string {
	regions := map[string][]string{}
	for t := range s.targets {
		regions[t.ou] = append(regions[t.ou], t.region)
		slices.Sort(regions[t.ou])
	}
	return regions
}

// knownOUs returns the set's targets, and the OUs that its instances record, in order.
func (s *stackSet) knownOUs() []string {
	ous := map[string]bool{}
	for t := range s.targets {
		ous[t.ou] = true
	}
	for _, in := range s.instances {
		ous[in.OU] = true
	}
	delete(ous, "")
	return slices.Sorted(maps.Keys(ous))
}

func (f *Fake) listTargets(set *stackSet, q form) (markup, error) {
	regions := f.behind(set, f.opts.ReadLag).targetRegions()
	return page(f, q, slices.Sorted(maps.Keys(regions)), func(ou string) markup {
		return text("OrganizationalUnitId", ou) + list("Regions", regions[ou], escape)
	})
}

// targetsHolding returns, by region, the nearest of the set's targets above an account or OU.
func (f *Fake) targetsHolding(set *stackSet, id string) map[string]string {
	nearest := map[string]string{}
	for t := range set.targets {
		if f.org.holds(t.ou, id) && (nearest[t.region] == "" || f.org.holds(nearest[t.region], t.ou)) {
			nearest[t.region] = t.ou
		}
	}
	return nearest
}

// autoDeploy starts the operations for an account that has moved from one OU to another. They queue
// behind whatever runs, and ignore the account filters, overrides and preferences of earlier creates.
func (f *Fake) autoDeploy(set *stackSet, account, from, to string) {
	before, after := f.targetsHolding(set, from), f.targetsHolding(set, to)
	var leave, enter []result
	for _, region := range slices.Sorted(maps.Keys(before)) {
		if after[region] == "" || f.facts.MoveRemakesStack && !f.org.holds(before[region], to) {
			leave = append(leave, result{place: place{account, region}, ou: before[region]})
			delete(before, region)
		}
	}
	for _, region := range slices.Sorted(maps.Keys(after)) {
		p := place{account, region}
		_, exists := set.instances[p]
		if before[region] == "" || !exists && before[region] != after[region] {
			enter = append(enter, result{place: p, ou: after[region]})
		}
	}
	run := func(action types.StackSetOperationAction, results []result) {
		if len(results) > 0 {
			op := f.newOperation(action, submission{})
			op.results, op.retain = results, action == actionDelete && set.RetainStacksOnAccountRemoval
			f.start(set, op)
		}
	}
	run(actionDelete, leave)
	run(actionCreate, enter)
}
