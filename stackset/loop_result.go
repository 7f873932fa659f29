package stackset

import (
	"fmt"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// intend puts the plan's changes to the call's approval, if it has one.
func (l *loop) intend() error {
	var changes []awsteady.Change
	var unlisted []string
	for _, st := range l.latest.Steps {
		changes, unlisted = append(changes, st.Listed()...), append(unlisted, st.Unlisted...)
	}
	const cannotList = "instances deployed through %s may be deleted too, and cannot be listed for approval; " +
		"give Options.Organization, or name the accounts"
	switch ous := collect.Some(collect.Unique(unlisted)); {
	case ous != "" && l.Previewing():
		return ident.Refuse("Targets", cannotList, ous)
	case ous != "" && l.Approved():
		return fmt.Errorf("%w: "+cannotList, awsteady.ErrPlanChanged, ous)
	}
	return l.Intend(changes...)
}

// listPlan ends a dry run. It reports whether there is nothing to do.
func (l *loop) listPlan() (done bool, err error) {
	steps := l.latest.Steps
	if len(steps) == 0 {
		return !slices.ContainsFunc(l.history, func(op plan.Operation) bool { return op.Running }), l.latest.Unfinished
	}
	for _, st := range steps {
		l.listStep(st)
	}
	l.result.addWarnings(l.latest.Doubts...)
	if l.latest.Unfinished != nil {
		l.result.warn("the call will fail after its operations: %v", l.latest.Unfinished)
	}
	return false, l.intend()
}

// listStep adds to the result what the step is known to change.
func (l *loop) listStep(st plan.Step) {
	l.result.Changes = append(l.result.Changes, st.Listed()...)
	l.result.addWarnings(st.Warnings...)
	if l.run.concurrencyIsCapped() {
		l.result.warn("AWS will work on at most one more account at a time than the failure tolerance; " +
			"for the concurrency that you gave, set Preferences.ConcurrencyMode to SOFT_FAILURE_TOLERANCE")
	}
}

// correctChanges takes out of the result the changes that the state shows were not made, and adds those that were.
func (l *loop) correctChanges(made plan.Plan) {
	notMade := map[string]bool{}
	for _, place := range made.NotMade {
		notMade[l.state.Resource(place)] = true
	}
	if slices.ContainsFunc(l.history, func(op plan.Operation) bool { return op.Origin == plan.ThisRun }) {
		l.result.Changes = slices.DeleteFunc(l.result.Changes, func(c awsteady.Change) bool { return notMade[c.Resource] })
		l.result.Changes = append(l.result.Changes, made.Made...)
	}
}

// conclude adds to the result what the last plan has to say.
func (l *loop) conclude(err error) {
	if op := l.unconfirmed; op != nil && err != nil {
		l.enter(op)
	}
	result := l.result
	result.addWarnings(l.latest.Warnings...)
	result.addSkipped(l.resultsOf(l.latest.Skipped, ""))
	result.warnSkipped()
	result.addSkipped(l.resultsOf(l.latest.Closed, ""))
	result.Outdated = collect.Unique(append(result.Outdated, l.resultsOf(l.latest.Outdated, "")...))
}
