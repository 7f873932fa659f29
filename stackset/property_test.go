package stackset_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

var regions = strs{east, west, "ap-south-1"}

// organisation is a random tree of OUs, which the test knows and the library does not.
type organisation struct {
	*env
	ous, accounts []string
	above         map[string][]string // each account's OUs, up to the root
	managed       bool
}

func someOf(t *rapid.T, label string, from []string, most int) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 1, most, rapid.ID).Draw(t, label)
}

func drawOverrides(t *rapid.T) values {
	return rapid.MapOfN(rapid.SampledFrom(strs{"Env", "Size", "Password"}), rapid.SampledFrom(strs{"one", "two"}), 0, 2).Draw(t, "overrides")
}

func drawOrganisation(t *rapid.T) *organisation {
	o := &organisation{ous: strs{root}, above: map[string][]string{}, managed: rapid.IntRange(0, 5).Draw(t, "model") < 5}
	set := selfManaged()
	if o.managed {
		set = serviceManaged()
	}
	fake := stacksettest.New(func(opts *stacksettest.Options) {
		flip := func(label string) bool { return rapid.Bool().Draw(t, label) }
		opts.Instant = true
		*stackfacts.In(opts) = stackfacts.Facts{
			MaskOverrides: flip("mask"), AcceptNestedTargets: flip("nested"), RefuseAccountsWithNone: flip("refuse"), RelabelInstances: flip("relabel"),
		}
	})
	o.env = &env{Fake: fake, client: stackset.NewFromConfig(fake.Config())}
	o.AddStackSet(set)
	o.AddOU(root, "")
	chain := map[string][]string{root: {root}}
	for i := range rapid.IntRange(1, 5).Draw(t, "OUs") {
		ou, parent := fmt.Sprintf("ou-1abc-%08d", i), rapid.SampledFrom(o.ous).Draw(t, "parent")
		o.AddOU(ou, parent)
		o.ous, chain[ou] = append(o.ous, ou), append(strs{ou}, chain[parent]...)
	}
	o.accounts = manyAccounts(rapid.IntRange(2, 7).Draw(t, "accounts"))
	for _, account := range o.accounts {
		home := rapid.SampledFrom(o.ous[1:]).Draw(t, "home")
		o.AddOU(home, chain[home][1], account)
		o.above[account] = chain[home]
		for _, region := range regions {
			if rapid.IntRange(0, 3).Draw(t, "deployed") == 3 {
				continue
			}
			through := ""
			if o.managed {
				through = rapid.SampledFrom(chain[home]).Draw(t, "through")
			}
			o.seed(through, region, drawOverrides(t), account)
		}
	}
	return o
}

func (o *organisation) drawGroup(t *rapid.T) stackset.Group {
	g := stackset.Group{Regions: someOf(t, "regions", regions, 3), SetOverrides: drawOverrides(t)}
	kind := rapid.SampledFrom([]types.AccountFilterType{"OUs", "accounts", intersection, difference, union}).Draw(t, "kind")
	if o.managed && kind != "accounts" {
		g.Targets = someOf(t, "OUs", slices.Concat(o.ous[1:], o.ous[:1]), 2)
	}
	if !o.managed || kind != "OUs" {
		g.Targets = append(g.Targets, someOf(t, "accounts", o.accounts, 3)...)
	}
	if o.managed && kind != "OUs" && kind != "accounts" {
		g.AccountFilter = kind
	}
	return g
}

// selects is what the targets mean, by the true tree.
func (o *organisation) selects(g stackset.Group, place string) bool {
	account, region, _ := strings.Cut(place, "/")
	named := slices.Contains(g.Targets, account)
	inOUs := slices.ContainsFunc(o.above[account], func(ou string) bool { return slices.Contains(g.Targets, ou) })
	switch {
	case !slices.Contains(g.Regions, region):
		return false
	case g.AccountFilter == intersection:
		return inOUs && named
	case g.AccountFilter == difference:
		return inOUs && !named
	}
	return inOUs || named
}

func (o *organisation) snapshot() map[string]stacksettest.Instance {
	byPlace := map[string]stacksettest.Instance{}
	for _, in := range o.Instances(name) {
		byPlace[in.Account+"/"+in.Region] = in
	}
	return byPlace
}

// trial is one random call, and what came of it.
type trial struct {
	*organisation
	groups        []stackset.Group
	before, after map[string]stacksettest.Instance
	result        *stackset.Result
	err           error
}

// forAll makes a random call on random organisations. With a token it drives the call by NoWait.
func forAll(t *testing.T, groups int, call func(*rapid.T, *trial, stackset.Run) (*stackset.Result, error), check func(*rapid.T, *trial, string, bool)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "7"))
	}
	synctest.Test(t, func(t *testing.T) {
		rapid.Check(bubbled{t}, func(t *rapid.T) {
			tr := &trial{organisation: drawOrganisation(t)}
			for range rapid.IntRange(1, groups).Draw(t, "groups") {
				tr.groups = append(tr.groups, tr.drawGroup(t))
			}
			var run stackset.Run
			if rapid.Bool().Draw(t, "NoWait") {
				run = stackset.Run{IdempotencyToken: "token", NoWait: true}
			}
			tr.drive(t, func() (*stackset.Result, error) { return call(t, tr, run) })
			if errors.As(tr.err, new(*awsteady.InvalidInputError)) && !run.NoWait {
				assert.Empty(t, tr.Calls().Writes())
			}
			for _, account := range tr.accounts {
				for _, region := range regions {
					place := account + "/" + region
					check(t, tr, place, slices.ContainsFunc(tr.groups, func(g stackset.Group) bool { return tr.selects(g, place) }))
				}
			}
		})
	})
}

// drive calls until the job is done or fails, and keeps every call's warnings.
func (tr *trial) drive(t *rapid.T, call func() (*stackset.Result, error)) {
	tr.before = tr.snapshot()
	var warnings []string
	for calls := 0; tr.err == nil && (tr.result == nil || !tr.result.Done); calls++ {
		require.Less(t, calls, 40, "it never ends")
		if tr.result, tr.err = call(); tr.result != nil {
			warnings = append(warnings, tr.result.Warnings...)
			tr.result.Warnings = warnings
		}
	}
	tr.after = tr.snapshot()
}

// bubbled hides Deadline, which a test may not call in virtual time.
type bubbled struct{ testing.TB }

func (tr *trial) requireUntouched(t *rapid.T, place string) {
	require.NotContains(t, tr.touched(), place, "outside the targets")
	require.Equal(t, tr.before[place], tr.after[place])
}

func (tr *trial) requireOthersKept(t *rapid.T, place string) {
	for key, value := range tr.before[place].Overrides {
		if !slices.ContainsFunc(tr.groups, func(g stackset.Group) bool { return g.SetOverrides[key] != "" }) {
			require.Equal(t, value, tr.after[place].Overrides[key], "%s lost %s", place, key)
		}
	}
}

// hasOverrides allows for an instance that was left out with a warning.
func (tr *trial) hasOverrides(place string) bool {
	want := maps.Clone(tr.after[place].Overrides)
	if want == nil {
		want = values{}
	}
	maps.Copy(want, tr.groups[0].SetOverrides)
	return maps.Equal(want, tr.after[place].Overrides) || tr.warnedOf(place)
}

func (tr *trial) warnedOf(place string) bool {
	return slices.ContainsFunc(tr.result.Warnings, func(warning string) bool {
		return strings.Contains(warning, "not a target") || strings.Contains(warning, "left as they are") && strings.Contains(warning, tr.before[place].OU)
	})
}

func TestProperty_CreateFillsItsTargetsAndNothingElse(t *testing.T) {
	forAll(t, 1, func(t *rapid.T, tr *trial, run stackset.Run) (*stackset.Result, error) {
		g := tr.groups[0]
		return tr.client.CreateStackInstances(t.Context(), &createInput{StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions, SetOverrides: g.SetOverrides, Run: run})
	}, func(t *rapid.T, tr *trial, place string, targeted bool) {
		if !targeted {
			tr.requireUntouched(t, place)
			return
		}
		tr.requireOthersKept(t, place)
		if tr.err == nil {
			require.True(t, tr.after[place].Current(), place)
			require.True(t, tr.hasOverrides(place), place)
		} else {
			require.ErrorAs(t, tr.err, new(*awsteady.InvalidInputError))
		}
	})
}

func TestProperty_UpdateStaysInItsTargetsAndKeepsOverrides(t *testing.T) {
	forAll(t, 1, func(t *rapid.T, tr *trial, run stackset.Run) (*stackset.Result, error) {
		g := tr.groups[0]
		return tr.client.UpdateStackInstances(t.Context(), &updateInput{StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions, SetOverrides: g.SetOverrides, Run: run})
	}, func(t *rapid.T, tr *trial, place string, targeted bool) {
		if _, exists := tr.before[place]; !targeted || !exists {
			tr.requireUntouched(t, place)
			return
		}
		tr.requireOthersKept(t, place)
		if tr.err == nil {
			require.True(t, tr.hasOverrides(place), place)
			require.True(t, slices.Contains(tr.touched(), place) || tr.warnedOf(place), place)
		}
	})
}

func TestProperty_DeleteEmptiesItsTargetsAndNothingElse(t *testing.T) {
	forAll(t, 1, func(t *rapid.T, tr *trial, run stackset.Run) (*stackset.Result, error) {
		g := tr.groups[0]
		return tr.client.DeleteStackInstances(t.Context(), &deleteInput{StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions, RetainStacks: destroy, Run: run})
	}, func(t *rapid.T, tr *trial, place string, targeted bool) {
		if !targeted {
			tr.requireUntouched(t, place)
		} else if _, remains := tr.after[place]; remains && tr.err == nil {
			require.True(t, tr.warnedOf(place), "%s remains in silence: %q", place, tr.result.Warnings)
		}
	})
}

func TestProperty_SyncNeverDeletesWhatIsWanted(t *testing.T) {
	forAll(t, 3, func(t *rapid.T, tr *trial, run stackset.Run) (*stackset.Result, error) {
		return tr.client.SyncStackInstances(t.Context(), &syncInput{StackSetName: name, Groups: tr.groups, Prune: true, RetainStacks: destroy, Run: run})
	}, func(t *rapid.T, tr *trial, place string, wanted bool) {
		for _, op := range tr.Operations(name) {
			if slices.Contains(op.Instances, place) {
				require.Equal(t, wanted, op.Action != types.StackSetOperationActionDelete, "%s of %s", op.Action, place)
			}
		}
		// An account that an INTERSECTION names is kept, even if it is in another OU.
		account, _, _ := strings.Cut(place, "/")
		if wanted {
			tr.requireOthersKept(t, place)
		}
		named := slices.ContainsFunc(tr.groups, func(g stackset.Group) bool {
			return g.AccountFilter == intersection && slices.Contains(g.Targets, account)
		})
		if _, exists := tr.after[place]; tr.err == nil && (wanted || !named) {
			require.Equal(t, wanted, exists, place)
		}
	})
}
