package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// A plan is made in two stages. The first finds the tasks, each of which is the work that one place needs. The second,
// in this file, drops the tasks that the call has done, picks a route for each of the others, and joins them into steps.

// task is work that one place needs, before it is known which step will do it.
type task struct {
	Item
	groups    []int // those that it is for; none for a delete
	overrides []types.Parameter
	// routes are the ways to reach the account, in the order in which they are tried.
	routes []route
	// excuse is the warning that the place gets if no route reaches it. With none, that is a failure.
	excuse string
}

// route is one way to send a task.
type route struct {
	action Action
	// ous are sent beside the account, with INTERSECTION. With none, the account is sent alone.
	ous []string
	// shareable means that the account is known to be selected, so a step may have other OUs as well.
	shareable bool
}

// routeThrough returns the route through an OU that is thought to hold the account, or with none for "".
func (p *planner) routeThrough(action Action, ou string) route {
	if ou == "" {
		return route{action: action}
	}
	// AWS may refuse a whole update or delete for one OU that is not a target.
	return route{action: action, ous: []string{ou}, shareable: action == actionCreate || p.targetOUs[ou]}
}

// schedule returns the steps that do the tasks, but for those that the call's operations have dealt with.
// Tasks that need the same request share a step, whichever groups they are for.
func (p *planner) schedule(tasks []task, regionOrder []string) []Step {
	var todo []task
	for _, t := range tasks {
		if p.chooseRoute(&t) {
			todo = append(todo, t)
		}
	}
	var steps []Step
	for _, batch := range collect.GroupBy(todo, task.request) {
		first := batch[0]
		step := Step{Action: first.routes[0].action, Overrides: first.overrides}
		if first.through == "" {
			step.OUs = first.routes[0].ous
		}
		items := make([]Item, len(batch))
		for i, t := range batch {
			items[i] = t.Item
		}
		steps = append(steps, cover(step, items, regionOrder)...)
	}
	for i := range steps {
		p.assignPhase(&steps[i])
	}
	return steps
}

// assignPhase gives the step the phase that all its items have, or else the shared one.
func (p *planner) assignPhase(st *Step) {
	st.Phase = st.Items[0].phase
	if slices.ContainsFunc(st.Items, func(item Item) bool { return item.phase != st.Phase }) {
		st.Phase = p.sharedPhase()
	}
}

// chooseRoute drops the routes that have been tried, and reports whether the task is still to be sent.
func (p *planner) chooseRoute(t *task) bool {
	deletes := t.routes[0].action == actionDelete
	if p.reachedFor(deletes, t.groups, t.Place) {
		return false
	}
	var last *Operation
	for i, r := range t.routes {
		op := p.tried(deletes, t.Place, r.ous)
		switch {
		case op == nil:
			if i > 0 {
				t.phase = p.sharedPhase()
			}
			if t.routes = t.routes[i:]; r.shareable {
				t.through = r.ous[0]
			}
			return !p.ended[t.phase]
		case op.Refusal == Accepted && !p.wasPassedOver(t.Place, op):
			return false
		case last == nil || op.Refusal == Accepted:
			last = op
		}
		p.plan.NotMade = append(p.plan.NotMade, t.Place)
	}
	p.giveUp(t, last)
	return false
}

// wasPassedOver reports whether an operation that has no result for the place did no work there.
func (p *planner) wasPassedOver(at Place, op *Operation) bool {
	in := p.At(at)
	switch {
	case op.Running:
		return false
	case in == nil:
		return true
	case op.Step.Action == actionDelete:
		return !in.Suspended || op.Whole
	case in.LastOperation == op.ID:
		return false
	}
	return op.Whole || in.createFailed() || in.LastOperation != ""
}

// giveUp reports a task that no route reaches.
func (p *planner) giveUp(t *task, last *Operation) {
	reason := "AWS gave no result here, and the instance is not as it should be"
	switch {
	case t.Account == p.managementAccount() && p.ServiceManaged():
		reason = "a service-managed set never deploys to the management account"
	case t.excuse != "":
		p.passedOver[t.excuse] = append(p.passedOver[t.excuse], t.Place)
		return
	case last.Refusal != Accepted:
		p.unreachable = append(p.unreachable, t.Place)
		return
	case p.exact():
		reason = "AWS passed over this account, which has moved; run the call again, and if that fails too, " +
			"move the account into one of the set's target OUs"
	case len(last.Step.OUs) > 0:
		reason = "AWS passed over this account, which may have left the OU that it was deployed through, or the " +
			"organization; give Options.Organization, or name its present OU, with INTERSECTION"
	}
	p.plan.Missed = append(p.plan.Missed, Miss{Place: t.Place, Operation: last, Reason: reason})
}

// request returns what tasks must have in common to share a step.
func (t task) request() string {
	ous := "any"
	if t.through == "" {
		ous = strings.Join(t.routes[0].ous, " ")
	}
	return string(t.routes[0].action) + " " + listKey(t.overrides) + " " + ous
}

// listKey returns a text that is the same for equal lists of overrides.
func listKey(overrides []types.Parameter) string {
	if overrides == nil {
		return ""
	}
	key := []byte("list")
	for _, override := range overrides {
		key = strconv.AppendQuote(key, aws.ToString(override.ParameterKey))
		if override.ParameterValue != nil {
			key = strconv.AppendQuote(append(key, '='), *override.ParameterValue)
		}
	}
	return string(key)
}
