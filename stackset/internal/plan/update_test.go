package plan_test

import (
	"testing"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

func TestUpdate(t *testing.T) {
	of := func(text, edit string) plan.Update {
		return plan.Update{Selection: selection(text), Overrides: editOf(edit)}
	}
	instances := strs{"A/e ou-x-parent Tier=x", "B/e ou-x-child", "D/e ou-x-other", "D/w ou-x-other", "E/e ou-x-other"}
	exact, unknown := situation{instances: instances}, situation{instances: instances, noOrganization: true}
	check(t, []planCase{
		{"EachListOfOverridesTakesAStep", exact, of("ou-x-parent in e", "Days=1"),
			strs{"UPDATE B in e with Days=1", "UPDATE A in e with Days=1 Tier"}, ""},
		{"AWholeListTakesOne", exact, of("ou-x-parent in e", "only"), strs{"UPDATE A B in e with"}, ""},
		{"NoPairWithoutAnInstanceIsNamed", exact, of("ou-x-other in e w", ""), strs{"UPDATE E in e", "UPDATE D in e w"},
			"E/w: no instance to update"},
		{"AnAccountWithNoInstance", exact, of("C in e", ""), nil, "C: no instance"},
		{"AnOUWithNoInstance", exact, of("ou-x-empty in e", ""), nil, "not a target"},
		{"WithNoOrganizationAnOUAsGiven", unknown, of("ou-x-parent in e", ""), strs{"UPDATE ou-x-parent in e"}, ""},
		{"UnlessThatCouldResetAnOverride", unknown, of("ou-x-parent in e", "Days=1"),
			strs{"UPDATE ou-x-parent INTERSECTION A in e with Days=1 Tier"}, "are left as they are"},
	})
}
