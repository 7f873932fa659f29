package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// planner makes one plan.
type planner struct {
	*State
	progress
	plan   Plan
	phases []Phase

	byOU, byAccount map[string][]*Instance
	targetOUs       map[string]bool     // the OUs that the set is deployed to, in any region
	usedIn          map[Place]bool      // the OUs and regions that instances have come through
	children        map[string][]string // the OUs and accounts directly in each OU
	passedOver      map[string][]Place  // by the warning that they get
	unreachable     []Place             // those to which AWS refuses every route
	unfinished      []string
	lastResorts     []route // see anyTargetRoutes
}

func newPlanner(s *State, phases []Phase) *planner {
	p := &planner{
		State:      s,
		progress:   newProgress(s, phases),
		phases:     phases,
		byOU:       map[string][]*Instance{},
		byAccount:  map[string][]*Instance{},
		targetOUs:  collect.SetOf(s.Set.OrganizationalUnitIds),
		usedIn:     map[Place]bool{},
		passedOver: map[string][]Place{},
	}
	for _, in := range s.Instances {
		p.byAccount[in.Account] = append(p.byAccount[in.Account], in)
		if in.OU != "" {
			p.byOU[in.OU] = append(p.byOU[in.OU], in)
			p.usedIn[Place{in.OU, in.Region}] = true
			// An instance can outlast its target.
			p.targetOUs[in.OU] = p.targetOUs[in.OU] || s.Set.OrganizationalUnitIds == nil
		}
	}
	p.indexOrganization()
	return p
}

// sharedPhase returns the phase of the steps that belong to no other, which is always the last.
func (p *planner) sharedPhase() int { return len(p.phases) - 1 }

// finish returns the plan. A refusal that rests on a part of the state counts for nothing.
func (p *planner) finish(err error) (Plan, error) {
	if p.plan.Needs.Any() {
		return Plan{Needs: p.plan.Needs}, nil
	}
	for _, why := range collect.SortedKeys(p.passedOver) {
		p.warn("%s: %s", names(p.passedOver[why]), why)
	}
	if len(p.unreachable) > 0 {
		p.leaveUnfinished("%s: AWS refuses each OU that could reach it, for not being a target of %s; "+
			"move the account into a target, or name the OU that it was deployed through",
			names(p.unreachable), p.Name)
	}
	if len(p.unfinished) > 0 {
		p.plan.Unfinished = errors.New(strings.Join(p.unfinished, "; "))
	}
	return p.plan, err
}

func (p *planner) warn(format string, args ...any) {
	p.plan.Warnings = append(p.plan.Warnings, fmt.Sprintf(format, args...))
}

func (p *planner) doubt(format string, args ...any) {
	p.plan.Doubts = append(p.plan.Doubts, fmt.Sprintf(format, args...))
}

func (p *planner) leaveUnfinished(format string, args ...any) {
	p.unfinished = append(p.unfinished, fmt.Sprintf(format, args...))
}

// hasOverrides reports whether the instance's overrides have been read, and asks for them if they have not.
func (p *planner) hasOverrides(in *Instance) bool {
	if in.Overrides == nil {
		p.plan.Needs.Overrides = append(p.plan.Needs.Overrides, in)
	}
	return in.Overrides != nil
}

// add appends the steps to the plan, in the order of their phases.
func (p *planner) add(steps ...[]Step) {
	all := slices.Concat(steps...)
	slices.SortStableFunc(all, func(a, b Step) int { return a.Phase - b.Phase })
	p.plan.Steps = append(p.plan.Steps, all...)
}
