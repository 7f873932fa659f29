package plan_test

import (
	"testing"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func TestDelete(t *testing.T) {
	of := func(text string) plan.Delete { return plan.Delete{Selection: selection(text)} }
	instances := strs{"A/e ou-x-parent", "B/e ou-x-child", "C/e r-x", "D/e ou-x-other", "D/w ou-x-other"}
	exact, unknown := situation{instances: instances}, situation{instances: instances, noOrganization: true}
	refused := func(s situation, goal plan.Delete, why plan.Refusal) situation {
		return s.ran(t, goal, "").butLast(func(op *plan.Operation) { op.Refusal = why })
	}
	lost := situation{instances: strs{"D/e ou-x-other", "E/e r-x"}, autoDeploys: true}.ran(t, of("D in e"), "D/e", "E/e r-x")

	check(t, []planCase{
		{"AnOUAndAllBeneathIt", exact, of("ou-x-parent in e"),
			strs{"DELETE r-x INTERSECTION C in e", "DELETE ou-x-child ou-x-parent in e"}, ""},
		{"NotAsAWholeIfAnAccountHasLeft",
			situation{instances: strs{"D/e ou-x-other", "E/e ou-x-other"}, moved: values{"E": empty}},
			of("ou-x-other in e"), strs{"DELETE ou-x-other INTERSECTION D in e"}, ""},
		{"NotAnAccountThatIsNowhereToBeSeen", situation{instances: strs{"E/e ou-x-other"}, moved: values{"E": ""}},
			of("ou-x-other in e"), nil, "error: E/e: not deleted"},
		{"SuchAnAccountByName", situation{instances: strs{"E/e ou-x-other"}, moved: values{"E": ""}},
			of("E in e"), strs{"DELETE ou-x-other INTERSECTION E in e"}, ""},
		{"DifferenceEndsNoTarget", exact, of("ou-x-parent DIFFERENCE A in e"),
			strs{"DELETE ou-x-child r-x INTERSECTION B C in e"}, ""},
		{"IntersectionOnlyWhatIsInTheOU", exact, of("ou-x-child INTERSECTION B D in e"),
			strs{"DELETE ou-x-child INTERSECTION B in e"}, "D: passed over"},
		{"ByAccountOnceAWholeOUIsRefused", refused(exact, of("ou-x-other in w"), plan.NoInstance), of("ou-x-other in w"),
			strs{"DELETE ou-x-other INTERSECTION D in w"}, ""},
		{"ALostTargetIsRestored", lost, of("D in e"), strs{"CREATE ou-x-other DIFFERENCE D E in e"}, ""},
		{"Everything", situation{instances: instances, targets: strs{"ou-x-empty/e"}, noOrganization: true},
			plan.Delete{All: true},
			strs{"DELETE ou-x-child ou-x-empty ou-x-parent r-x in e", "DELETE ou-x-other in e w"}, ""},

		{"WithNoOrganizationAnOUAsGiven", unknown, of("ou-x-parent in e"), strs{"DELETE ou-x-parent in e"}, ""},
		{"WithNoOrganizationTheRootIsExact", situation{instances: instances[:2], noOrganization: true}, of("r-x in e"),
			strs{"DELETE ou-x-child ou-x-parent in e"}, ""},
		{"WithNoOrganizationAnotherRootIsNot", situation{instances: instances[:2], noOrganization: true}, of("r-y in e"),
			strs{"DELETE r-y in e"}, ""},
		{"WithNoOrganizationANonTargetGoesApart", unknown, of("ou-x-empty ou-x-other in e"),
			strs{"DELETE ou-x-empty in e", "DELETE ou-x-other in e"}, ""},
		{"AndItsRefusalFailsBeneathARoot", refused(unknown, of("ou-x-empty in e"), plan.NoTarget), of("ou-x-empty in e"), nil,
			"error: ou-x-empty is not a target"},
	})
}
