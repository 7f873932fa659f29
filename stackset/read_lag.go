package stackset

import (
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// AWS's lists of instances and targets may lag behind an operation. So for a short time after one of the Client's has
// ended, a list is held against that operation's results, and is read again if it does not show them.

// errBehind is retried until the read shows the operation, or for as long as reads are taken to lag.
var errBehind = retry.Mark(errors.New("AWS's reads do not yet show an operation that has ended"), retry.Busy)

// recentWrites returns the Client's operations on the set that a read may not show yet, the newest first.
func (c *call) recentWrites() []*written {
	var recent []*written
	for _, entry := range slices.Backward(c.log.Of(c.name)) {
		w := entry.Value()
		if time.Since(w.endedAt) < readLag && !w.unverifiable && w.Step.Action != types.StackSetOperationActionDetectDrift {
			recent = append(recent, w)
		}
	}
	return recent
}

// instancesShow reports whether a list of instances shows the outcome of the operations, which are the newest first.
func instancesShow(writes []*written, only listing, summaries []types.StackInstanceSummary) bool {
	listed := make(map[plan.Place]*plan.Instance, len(summaries))
	for _, summary := range summaries {
		in := plan.NewInstance(summary)
		listed[in.Place] = in
	}
	checked := map[plan.Place]bool{}
	for _, w := range writes {
		// A change of the definition can leave its mark on instances that its results do not name.
		vouched := w.Step.Definition == nil || len(listed) == 0
		for _, item := range w.Step.Items {
			// Only the instance tells whether a place with no result was skipped or passed over.
			if item.Kind != plan.Work || w.Results[item.Place] != "" || !only.has(item.Place) || checked[item.Place] {
				continue
			}
			if in := listed[item.Place]; in == nil || in.LastOperation != w.ID {
				vouched = false
			} else if in.InFlight() {
				return false
			}
		}
		for place, status := range w.Results {
			if !only.has(place) {
				continue
			}
			in, gone := listed[place], w.Step.Action == actionDelete && status == succeeded
			if shown := in == nil == gone && (gone || in.LastOperation == w.ID && !in.InFlight()); !shown && !checked[place] {
				return false
			}
			checked[place], vouched = true, true
		}
		if !w.Whole || !vouched {
			return false
		}
	}
	return true
}

// targetsShow reports whether a list of targets shows the outcome of the operations, which are the newest first.
func targetsShow(writes []*written, targets map[plan.Place]bool) bool {
	checked := map[plan.Place]bool{}
	for _, w := range writes {
		st := w.Step
		for _, ou := range st.OUs {
			for _, region := range st.Regions {
				target := plan.Place{Account: ou, Region: region}
				made, ended := st.Action == actionCreate, st.Action == actionDelete && st.Filter == plan.None
				if !checked[target] && (made && !targets[target] || ended && targets[target]) {
					return false
				}
				checked[target] = checked[target] || st.Action != actionUpdate
			}
		}
	}
	return true
}
