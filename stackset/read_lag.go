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
		if time.Since(w.endedAt) < readLag && !w.unverifiable && w.Step.Action != actionDetect {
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
		if !w.shownBy(listed, only, checked) {
			return false
		}
	}
	return true
}

// shownBy reports whether the listed instances show the operation's outcome. checked has the places that a later
// operation has worked on, and gains this one's.
func (w *written) shownBy(listed map[plan.Place]*plan.Instance, only listing, checked map[plan.Place]bool) bool {
	// Some operations leave a mark where they have no result: a change of the definition, and a skip of a suspended account.
	// A list shows that only if it shows one of the results.
	needsWitness := w.Step.Definition != nil && len(listed) > 0
	for _, item := range w.Step.Items {
		if item.Kind != plan.Work || w.Results[item.Place] != "" || !only.has(item.Place) || checked[item.Place] {
			continue
		}
		if in := listed[item.Place]; in == nil || in.LastOperation != w.ID {
			needsWitness = true
		} else if in.InFlight() {
			return false
		}
	}
	for place := range w.Results {
		if !only.has(place) {
			continue
		}
		if !checked[place] && !w.shownAt(place, listed[place]) {
			return false
		}
		checked[place], needsWitness = true, false
	}
	return w.Whole && !needsWitness
}

// shownAt reports whether an instance, or its absence, is what the operation's result for the place says.
func (w *written) shownAt(place plan.Place, in *plan.Instance) bool {
	if w.Step.Action == actionDelete && w.Results[place] == succeeded {
		return in == nil
	}
	return in != nil && in.LastOperation == w.ID && !in.InFlight()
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
