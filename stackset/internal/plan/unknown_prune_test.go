package plan_test

import (
	"testing"
	"time"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func TestPruneWithNoOrganization(t *testing.T) {
	goal := pruneTo("ou-x-parent in e")
	withControl := situation{noOrganization: true, instances: strs{"A/e ou-x-parent", "B/e ou-x-child", "D/e ou-x-other"}}
	named, unnamed := withControl.ran(t, goal, "A/e B/e"), withControl.ran(t, goal, "")
	short := withControl.ran(t, goal, "A/e").butLast(func(op *plan.Operation) { op.Whole = false })
	fresh := situation{
		noOrganization: true, instances: strs{"D/e ou-x-other"},
	}.ran(t, goal, "A/e", "A/e ou-x-parent", "D/e ou-x-other")
	const probeBoth, pruneBoth = "CREATE ou-x-parent INTERSECTION A B D in e", "DELETE ou-x-child ou-x-other INTERSECTION B D in e"
	const pruneD = "DELETE ou-x-other INTERSECTION D in e"
	missed := named.ran(t, goal, "")
	for i := range missed.history {
		missed.history[i].Origin = plan.SameToken
	}
	toEmpty := pruneTo("ou-x-empty in e")

	check(t, []planCase{
		{"TheCreateComesFirstWithAControl", withControl, goal, strs{"CREATE ou-x-parent in e", pruneBoth}, ""},
		{"SilenceBesideTheControlIsProof", named, goal, strs{pruneD}, ""},
		{"SilenceOnTheControlIsNone", unnamed, goal, strs{probeBoth, pruneBoth}, ""},
		{"NorAreResultsThatMayBeShort", short, goal, strs{probeBoth, pruneBoth}, ""},
		{"NorIsANewInstanceAControl", fresh, goal, strs{"CREATE ou-x-parent INTERSECTION A D in e", pruneD}, ""},
		{"AProbeGivesProof", fresh.ran(t, goal, "A/e"), goal, strs{pruneD}, ""},
		{"OrTheCallFails", unnamed.ran(t, goal, ""), goal, nil, "error: B/e, D/e: not pruned"},
		{"AsItDoesWithNoInstanceForAControl", withControl.ran(t, toEmpty, ""), toEmpty, nil,
			"give Options.Organization, or delete the instance by name"},
		{"AnotherClientsCreateProvesNothing",
			named.butLast(func(op *plan.Operation) { op.Step.Items, op.Origin = nil, plan.SameToken }), goal,
			strs{"CREATE ou-x-parent INTERSECTION A B D in e", pruneD}, ""},
		{"NorDoesAnEarlierRuns", named.butLast(func(op *plan.Operation) { op.Origin = plan.SameRequest }), goal,
			strs{"CREATE ou-x-parent INTERSECTION A B D in e", pruneD}, ""},
		{"NorOneThatStartedLongAgo", named.butLast(func(op *plan.Operation) { op.Submitted = op.Submitted.Add(-time.Hour) }),
			goal, strs{"CREATE ou-x-parent INTERSECTION A B D in e", pruneD}, ""},
		{"ADeleteThatMissedIsReportedAfterItsProofIsStale", missed, goal, nil, "missed D/e"},
		{"NothingProvesWhereASuspendedAccountIs",
			situation{noOrganization: true, instances: strs{"A/e ou-x-parent", "D/e ou-x-other SUSPENDED"}}.ran(t, goal, "A/e"),
			goal, nil, "D/e: not pruned"},
		{"AnotherRegionNeedsNoProof", situation{noOrganization: true, instances: strs{"D/w ou-x-other"}}.ran(t, goal, ""), goal,
			strs{"DELETE ou-x-other INTERSECTION D in w"}, ""},
		{"TheRootWantsEverything", withControl.ran(t, pruneTo("r-x in e"), ""), pruneTo("r-x in e"), nil, ""},
	})
}
