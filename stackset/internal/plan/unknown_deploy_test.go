package plan_test

import (
	"testing"
)

func TestDeployWithNoOrganization(t *testing.T) {
	given := func(instances ...string) situation { return situation{noOrganization: true, instances: instances} }
	check(t, []planCase{
		{"KnownAccountsAreLeftOutOfTheCreate", given("D/e ou-x-other"), syncTo("ou-x-other in e w"),
			strs{"CREATE ou-x-other DIFFERENCE D in e w", "CREATE ou-x-other INTERSECTION D in w"}, ""},
		{"AlikeOUsShareIt", given(), syncTo("ou-x-other in e", "ou-x-child in e", "ou-x-empty in w"),
			strs{"CREATE ou-x-child ou-x-other in e", "CREATE ou-x-empty in w"}, ""},
		{"AnotherOUsOverridesAreShielded", given("B/e ou-x-child Tier=x"), syncTo("ou-x-parent in e with Days=1"),
			strs{"CREATE ou-x-parent DIFFERENCE B in e with Days=1"}, "ou-x-child are left as they are"},
		{"WhatCameThroughTheRootIsOffered", given("B/e r-x Tier=x", "D/e r-x"), syncTo("ou-x-parent in e with Days=1"),
			strs{"CREATE ou-x-parent DIFFERENCE B in e with Days=1", "CREATE ou-x-parent INTERSECTION B in e with Days=1 Tier"},
			""},
		{"IntersectionsAreNotPooled", given(), syncTo("ou-x-child INTERSECTION B in e", "ou-x-other INTERSECTION D in e"),
			strs{"CREATE ou-x-child INTERSECTION B in e", "CREATE ou-x-other INTERSECTION D in e"}, ""},
		{"AnAccountNeedsAnOU", given(), syncTo("B in e"), nil, "add the OU"},
	})
}
