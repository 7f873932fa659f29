package stackset

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
)

// maxSteps ends a phase that an odd server would keep going for ever.
const maxSteps = 10_000

// follow sees an operation to its end, and enters its outcome. With NoWait it may find it unfinished.
func (r *loop) follow(ctx context.Context, sub *submitted) (finished bool, err error) {
	if sub.step == nil && r.unsure != nil && r.unsure.id == sub.id {
		sub.step = r.unsure.step
	}
	if r.state == nil {
		r.hide(func(string) bool { return true }) // Nothing has said which are NoEcho.
	}
	r.accept(sub)
	ph, op := r.phases[sub.phase], sub.seen
	name := r.operationName(ph.action, sub.id)
	if ph.wholeSet {
		name.Name = "update"
	}
	if !r.run.NoWait && (op == nil || !ended(op.Status)) {
		op, err = r.await(ctx, name)
	}
	if op != nil {
		r.result.Operations[len(r.result.Operations)-1].Status = op.Status
	}
	if err != nil || op == nil || !ended(op.Status) {
		return false, err
	}

	asked := setOf(sub.places())
	out := &outcome{name: name, operation: op}
	err = r.readOutcome(ctx, out, func(in *instance) bool { return asked[in.place] || ph.wholeSet && sub.step != nil })
	if err == nil {
		err = r.accountFor(ctx, sub, out)
	}
	r.enter(sub, out, err == nil)
	if r.steps[sub.phase] > maxSteps {
		return false, fmt.Errorf("the work is not done after %d operations", maxSteps)
	}
	if err = out.verdict(&r.result, r.run.AllowPartialFailure, err); err != nil && ph.wholeSet {
		err = fmt.Errorf("%w; the set keeps its new definition", err)
	}
	return err == nil, err
}

func (sub *submitted) places() []place {
	if sub.step == nil {
		return nil
	}
	places := make([]place, len(sub.step.items))
	for i, it := range sub.step.items {
		places[i] = it.place
	}
	return places
}

// enter puts an outcome in the ledger and the result.
func (r *loop) enter(sub *submitted, out *outcome, complete bool) {
	ph := r.phases[sub.phase]
	r.steps[sub.phase]++
	r.closed[sub.phase] = sub.last
	r.result.Instances = append(r.result.Instances, out.instances...)
	r.result.Skipped = append(r.result.Skipped, out.skipped...)
	unchanged := map[string]bool{}
	for _, in := range slices.Concat(out.instances, out.skipped) {
		p := place{in.Account, in.Region}
		mark(r.ledger.reached, ph.group, p)
		unchanged[r.name+"/"+p.String()] = in.Status != succeeded
	}
	for _, p := range out.missed {
		unchanged[r.name+"/"+p.String()] = true
	}
	if len(out.missed) > 0 && ph.missWarning != "" {
		r.result.warn("%s: %s", some(distinct(out.missed, place.String)), ph.missWarning)
	}
	if sub.step == nil || !complete {
		return
	}
	own := r.result.Changes[r.listedFrom:]
	own = slices.DeleteFunc(own, func(c awsteady.Change) bool { return unchanged[c.Resource] })
	r.result.Changes = append(r.result.Changes[:r.listedFrom+len(own)], r.unforeseen(sub, out)...)
}

// unforeseen lists the changes in places that only AWS knew to be among the targets.
func (r *loop) unforeseen(sub *submitted, out *outcome) []awsteady.Change {
	ph := r.phases[sub.phase]
	if ph.wholeSet {
		return nil
	}
	planned, listed := setOf(sub.places()), setOf(distinct(sub.step.changes, func(c awsteady.Change) string { return c.Resource }))
	var changes []awsteady.Change
	for _, in := range out.instances {
		p := place{in.Account, in.Region}
		if planned[p] || in.Status != succeeded {
			continue
		}
		if ph.action == actionCreate {
			if r.state.at[p] != nil {
				changes = append(changes, sub.step.ifReached[p]...)
				continue
			}
			ous := sub.step.ous
			if ou := aws.ToString(out.rows[p].OrganizationalUnitId); slices.Contains(ous, ou) {
				ous = []string{ou}
			}
			if slices.ContainsFunc(ous, func(ou string) bool { return listed[r.state.resource(place{ou, p.region})] }) {
				continue // Its OU's change stands for it.
			}
		}
		changes = append(changes, awsteady.Change{Resource: r.state.resource(p), Action: changeActions[ph.action]})
	}
	return changes
}

var changeActions = map[types.StackSetOperationAction]awsteady.Action{
	actionCreate: awsteady.Add, actionUpdate: awsteady.Update, actionDelete: awsteady.Remove,
}

// reportSkipped adds the targeted instances that no operation was able to work on.
func (r *loop) reportSkipped() {
	told := map[place]bool{}
	r.result.Skipped = slices.DeleteFunc(r.result.Skipped, func(in InstanceResult) bool {
		repeat := told[place{in.Account, in.Region}]
		told[place{in.Account, in.Region}] = true
		return repeat
	})
	for _, in := range r.result.Instances {
		told[place{in.Account, in.Region}] = true
	}
	for _, in := range r.targeted {
		if in.skipped() && !told[in.place] {
			told[in.place] = true
			r.result.Skipped = append(r.result.Skipped, r.resultOf(in, ""))
		}
	}
	r.result.warnSkipped()
}
