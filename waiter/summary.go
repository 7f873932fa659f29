package waiter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	shownGroups = 5
	shownPlaces = 6
	shownReason = 500
)

// group is the failures that share a status and a reason.
type group struct {
	status, reason string
	failures       []Failure
}

func summarize(failures []Failure) string {
	groups := groupByReason(failures)
	var parts []string
	left := len(failures)
	for _, g := range groups[:min(len(groups), shownGroups)] {
		parts = append(parts, g.String())
		left -= len(g.failures)
	}
	if left > 0 {
		parts = append(parts, fmt.Sprintf("and %d more, of %d in all", left, len(failures)))
	}
	return strings.Join(parts, "; ")
}

// groupByReason returns causes before cancellations, and larger groups first.
func groupByReason(failures []Failure) []group {
	var groups []group
	index := map[[2]string]int{}
	for _, f := range failures {
		// AWS writes the account into many reasons that are otherwise the same.
		reason := f.Reason
		if f.Account != "" {
			reason = strings.ReplaceAll(reason, f.Account, "<account>")
		}
		key := [2]string{f.Status, reason}
		i, ok := index[key]
		if !ok {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, group{status: f.Status, reason: f.Reason})
		}
		groups[i].failures = append(groups[i].failures, f)
	}
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(a.rank()-b.rank(), len(b.failures)-len(a.failures))
	})
	return groups
}

func (g group) rank() int {
	if g.status == "CANCELLED" {
		return 1
	}
	return 0
}

// String gives the reason in the words of the group's first failure.
func (g group) String() string {
	var places []string
	for _, f := range g.failures[:min(len(g.failures), shownPlaces)] {
		places = append(places, cmp.Or(strings.Trim(f.Account+"/"+f.Region, "/"), "an unnamed place"))
	}
	text := cmp.Or(g.status, "failed") + " in " + strings.Join(places, ", ")
	if more := len(g.failures) - len(places); more > 0 {
		text += fmt.Sprintf(" and %d more (%d in all)", more, len(g.failures))
	}
	if g.reason != "" {
		text += ": " + oneline.Clip(g.reason, shownReason)
	}
	return oneline.Escape(text)
}
