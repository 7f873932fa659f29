package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// The organization is that of the package's doc, with an empty OU and the management account M:
//
//	root (M) > parent (A) > child (B, C); root > other (D, E); root > empty
const root, parent, child, other, empty = "r-x", "ou-x-parent", "ou-x-child", "ou-x-other", "ou-x-empty"

type (
	strs   = []string
	values = map[string]string
)

// situation is a state, written out briefly.
type situation struct {
	// instances are "account/region ou", then any of Key=value, OUTDATED, FAILED, SUSPENDED and INOPERABLE.
	instances strs
	// targets are "ou/region", besides those that the instances record.
	targets strs
	// moved gives an account another parent. "" takes it out of the organization, and "CLOSED" closes it.
	moved                            values
	autoDeploys, noOrganization, own bool // own makes the set self-managed
	history                          []plan.Operation
	regionOrder                      strs
}

func placeOf(text string) plan.Place {
	account, region, _ := strings.Cut(text, "/")
	return plan.Place{Account: account, Region: region}
}

func instanceOf(text string) *plan.Instance {
	words := strings.Fields(text)
	in := &plan.Instance{
		Place: placeOf(words[0]), Status: types.StackInstanceStatusCurrent, HasStack: true, Overrides: values{},
	}
	for _, word := range words[1:] {
		switch key, value, isOverride := strings.Cut(word, "="); {
		case isOverride:
			in.Overrides[key] = value
		case word != strings.ToUpper(word):
			in.OU = word
		default:
			in.Status, in.HasStack, in.Suspended = types.StackInstanceStatusOutdated, word != "FAILED", word == "SUSPENDED"
			if word != "OUTDATED" {
				in.Detail = types.StackInstanceDetailedStatus(word)
			}
		}
	}
	return in
}

func (s situation) tree() *awsteady.OrgTree {
	tree := &awsteady.OrgTree{
		ManagementAccount: "M",
		OUs: map[string]awsteady.OrgUnit{
			root: {}, parent: {Parent: root}, child: {Parent: parent}, other: {Parent: root}, empty: {Parent: root},
		},
		Accounts: map[string]awsteady.OrgAccount{
			"M": {Parent: root}, "A": {Parent: parent}, "B": {Parent: child}, "C": {Parent: child}, "D": {Parent: other},
			"E": {Parent: other},
		},
	}
	for account, to := range s.moved {
		switch to {
		case "":
			delete(tree.Accounts, account)
		case "CLOSED":
			tree.Accounts[account] = awsteady.OrgAccount{Parent: tree.Accounts[account].Parent, State: to}
		default:
			tree.Accounts[account] = awsteady.OrgAccount{Parent: to}
		}
	}
	return tree
}

func (s situation) state() *plan.State {
	set := &types.StackSet{
		PermissionModel: types.PermissionModelsServiceManaged, OrganizationalUnitIds: strs{},
		AutoDeployment: &types.AutoDeployment{Enabled: &s.autoDeploys},
		Parameters:     plan.ParameterList(values{"Days": "7", "Tier": "basic"}, nil),
	}
	if s.own {
		set.PermissionModel = types.PermissionModelsSelfManaged
	}
	state := plan.NewState("set", set)
	state.History, state.RegionOrder, state.Targets, state.TargetsAsked = s.history, s.regionOrder, map[plan.Place]bool{}, true
	var instances []*plan.Instance
	for _, text := range s.instances {
		in := instanceOf(text)
		if instances = append(instances, in); in.OU != "" {
			state.Targets[plan.Place{Account: in.OU, Region: in.Region}] = true
		}
	}
	for _, text := range s.targets {
		state.Targets[placeOf(text)] = true
	}
	for target := range state.Targets {
		set.OrganizationalUnitIds = append(set.OrganizationalUnitIds, target.Account)
	}
	set.OrganizationalUnitIds = slices.Compact(slices.Sorted(slices.Values(set.OrganizationalUnitIds)))
	state.SetInstances(instances)
	if !s.noOrganization && !s.own {
		state.SetOrganization(s.tree(), map[string]bool{})
	}
	return state
}

type goal interface {
	Plan(*plan.State) (plan.Plan, error)
	Phases() []plan.Phase
}

// planFor plans as the loop does, with an organization that has nothing more to say when it is asked.
func (s situation) planFor(g goal) (plan.Plan, error) {
	state := s.state()
	for {
		made, err := g.Plan(state)
		if len(made.Needs.Organization) == 0 {
			made.Steps = plan.Arrange(made.Steps, g.Phases(), s.regionOrder)
			return made, err
		}
		for _, id := range made.Needs.Organization {
			state.Asked[id] = true
		}
	}
}

// selection reads "targets [FILTER] in regions".
func selection(text string) plan.Selection {
	targets, regions, _ := strings.Cut(text, " in ")
	sel := plan.Selection{Filter: plan.None, Regions: strings.Fields(regions)}
	for _, word := range slices.Sorted(strings.FieldsSeq(targets)) {
		switch {
		case word != strings.ToUpper(word):
			sel.OUs = append(sel.OUs, word)
		case len(word) > 1:
			sel.Filter = types.AccountFilterType(word)
		default:
			sel.Accounts = append(sel.Accounts, word)
		}
	}
	return sel
}

// describe writes steps as "ACTION ous FILTER accounts in regions with overrides". A kept override has no value.
func describe(steps []plan.Step) (lines strs) {
	for _, st := range steps {
		words := slices.Concat(strs{string(st.Action)}, st.OUs)
		if st.Filter != "" && st.Filter != plan.None {
			words = append(words, string(st.Filter))
		}
		words = slices.Concat(words, st.Accounts, strs{"in"}, st.Regions)
		if st.Overrides != nil {
			words = append(words, "with")
		}
		for _, p := range st.Overrides {
			words = append(words, strings.TrimSuffix(*p.ParameterKey+"="+aws.ToString(p.ParameterValue), "="))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

// planCase is one row of a table. says is a part of the plan's error, warnings or failures; with none, it must have none.
type planCase struct {
	name  string
	given situation
	goal  goal
	steps strs
	says  string
}

func check(t *testing.T, cases []planCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			made, err := c.given.planFor(c.goal)
			require.False(t, made.Needs.Any())
			assert.Equal(t, c.steps, describe(made.Steps))
			said := made.Warnings
			for _, err := range []error{err, made.Unfinished} {
				if err != nil {
					said = append(said, "error: "+err.Error())
				}
			}
			for _, miss := range made.Missed {
				said = append(said, fmt.Sprintf("missed %s: %s", miss.Place, miss.Reason))
			}
			if c.says == "" {
				assert.Empty(t, said)
			}
			assert.Contains(t, strings.Join(said, "\n"), c.says)
		})
	}
}

// ran returns the situation after the goal's first step has run, and has had whole results for just the given places.
// The instances are then as given, or else as they were.
func (s situation) ran(t *testing.T, g goal, results string, instances ...string) situation {
	t.Helper()
	made, err := s.planFor(g)
	require.NoError(t, err)
	require.NotEmpty(t, made.Steps)
	op := plan.Operation{
		ID: fmt.Sprint("op", len(s.history)), Step: made.Steps[0], Whole: true,
		Results: map[plan.Place]types.StackInstanceDetailedStatus{},
	}
	for text := range strings.FieldsSeq(results) {
		op.Results[placeOf(text)] = types.StackInstanceDetailedStatusSucceeded
	}
	s.history = append(slices.Clone(s.history), op)
	if instances != nil {
		s.instances = instances
	}
	return s
}

// butLast returns the situation with its last operation changed.
func (s situation) butLast(change func(*plan.Operation)) situation {
	s.history = slices.Clone(s.history)
	last := &s.history[len(s.history)-1]
	last.Results = maps.Clone(last.Results)
	change(last)
	return s
}
