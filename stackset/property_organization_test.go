package stackset_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// This file draws the organisations of the property tests, and says what a group means in one.

var drawnRegions = strs{east, west}

const drawnLag = 3 * time.Second

// How narrowly a group selects an account. An OU counts as its depth, which for the root is 1.
const (
	notSelected = 0
	byName      = 100
)

// randomOrg is a fake with a random tree of OUs and one set, and the truth about that tree.
type randomOrg struct {
	*stacksettest.Fake
	set           stacksettest.StackSet
	ous, accounts strs              // the root is the last OU
	parent        map[string]string // of each OU and account
	closed        map[string]bool
}

// chance is true about once in n, and shrinks to false.
func chance(t *rapid.T, label string, n int) bool {
	return rapid.SampledFrom(append(make([]bool, n-1), true)).Draw(t, label)
}

func someOf(t *rapid.T, label string, from strs, most int) strs {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 1, most, rapid.ID).Draw(t, label)
}

func drawOverrides(t *rapid.T, keys ...string) values {
	return rapid.MapOfN(rapid.SampledFrom(keys), rapid.SampledFrom(strs{"one", "two"}), 0, 2).Draw(t, "overrides")
}

// drawFacts settles AWS's unknowns all by the best guess, all against it, or each by itself.
func drawFacts(t *rapid.T, o *stacksettest.Options) {
	way := rapid.SampledFrom(strs{"default", "contrary", "mixed"}).Draw(t, "facts")
	o.Instant, o.Contrary = true, way == "contrary"
	if chance(t, "reads lag", 4) {
		o.ReadLag = drawnLag
	}
	t.Logf("CASE %s, reads lag by %v", way, o.ReadLag)
	if way != "mixed" {
		return
	}
	facts, contrary := reflect.ValueOf(stackfacts.In(o)).Elem(), reflect.ValueOf(stackfacts.Contrary())
	for i := range facts.NumField() {
		if rapid.Bool().Draw(t, facts.Type().Field(i).Name) {
			facts.Field(i).Set(contrary.Field(i))
		}
	}
	t.Logf("CASE facts %s", strings.Join(slices.DeleteFunc(strings.Fields(fmt.Sprintf("%+v", facts)), func(fact string) bool {
		return strings.Contains(fact, ":false")
	}), " "))
}

func drawOrg(t *rapid.T) *randomOrg {
	o := &randomOrg{set: serviceManaged(), ous: strs{root}, parent: map[string]string{}, closed: map[string]bool{}}
	o.Fake = stacksettest.New(func(opts *stacksettest.Options) { drawFacts(t, opts) })
	if o.set.AutoDeployment = rapid.Bool().Draw(t, "auto-deployment"); chance(t, "self-managed", 8) {
		o.set = selfManaged()
	}
	o.AddStackSet(o.set)
	o.AddOU(root, "")
	for i := range rapid.IntRange(1, 5).Draw(t, "OUs") {
		ou := fmt.Sprintf("ou-1abc-%08d", i)
		o.parent[ou] = rapid.SampledFrom(o.ous).Draw(t, "parent")
		o.AddOU(ou, o.parent[ou])
		o.ous = append(o.ous, ou)
	}
	o.ous = append(o.ous[1:], root)
	managementHome := rapid.SampledFrom(o.ous).Draw(t, "management account")
	o.AddOU(managementHome, o.parent[managementHome], stacksettest.ManagementAccount)
	if o.set.ServiceManaged && chance(t, "a target with no instance", 4) {
		o.AddTargets(name, east, rapid.SampledFrom(o.ous).Draw(t, "target"))
	}
	o.accounts = manyAccounts(rapid.IntRange(1, 6).Draw(t, "accounts"))
	for _, account := range o.accounts {
		o.drawAccount(t, account)
	}
	t.Logf("CASE service-managed %t, auto-deployment %t, parents %v, closed %v, targets %v",
		o.set.ServiceManaged, o.set.AutoDeployment, o.parent, o.closed, o.Targets(name))
	return o
}

// drawAccount gives an account a home and instances. After that it may move, or be closed.
func (o *randomOrg) drawAccount(t *rapid.T, account string) {
	o.move(account, rapid.SampledFrom(o.ous).Draw(t, "home"))
	for _, region := range drawnRegions {
		if !rapid.Bool().Draw(t, "deployed") {
			continue
		}
		in := stacksettest.Instance{Account: account, Region: region, Overrides: drawOverrides(t, "Env", "Size", "Password")}
		if o.set.ServiceManaged {
			in.OU = rapid.SampledFrom(o.above(account)).Draw(t, "through")
		}
		if chance(t, "not current", 5) {
			statuses := []types.StackInstanceDetailedStatus{"SUCCEEDED", "FAILED", "CANCELLED", "PENDING"}
			if o.set.ServiceManaged {
				statuses = append(statuses, "SKIPPED_SUSPENDED_ACCOUNT")
			}
			in.Outdated, in.Status = true, rapid.SampledFrom(statuses).Draw(t, "status")
		}
		o.AddInstances(name, in)
		t.Logf("CASE instance %s/%s through %q, %v, outdated %t %s", account, region, in.OU, in.Overrides, in.Outdated,
			in.Status)
	}
	if chance(t, "moved", 4) {
		o.move(account, rapid.SampledFrom(o.ous).Draw(t, "new home"))
	}
	if o.set.ServiceManaged && chance(t, "closed", 6) {
		o.closed[account] = true
		o.CloseAccount(account)
	}
}

func (o *randomOrg) move(account, ou string) {
	o.parent[account] = ou
	o.AddOU(ou, o.parent[ou], account)
}

// drawGroup draws targets with one of the filters, where "" stands for OUs alone and NONE for accounts alone.
func (o *randomOrg) drawGroup(t *rapid.T, filters []types.AccountFilterType) stackset.Group {
	g := stackset.Group{Regions: someOf(t, "regions", drawnRegions, 2), SetOverrides: drawOverrides(t, "Env", "Size")}
	g.AccountFilter = types.AccountFilterTypeNone
	if o.set.ServiceManaged {
		g.AccountFilter = rapid.SampledFrom(filters).Draw(t, "filter")
	}
	if g.AccountFilter != types.AccountFilterTypeNone {
		g.Targets = someOf(t, "OUs", o.ous, 2)
	}
	if g.AccountFilter != "" {
		g.Targets = append(g.Targets, someOf(t, "accounts", o.accounts, 3)...)
	}
	return g
}

// above returns the OUs that hold an account or OU, from its parent to the root.
func (o *randomOrg) above(id string) (ous strs) {
	for ou := o.parent[id]; ou != ""; ou = o.parent[ou] {
		ous = append(ous, ou)
	}
	return ous
}

func (o *randomOrg) places() (places strs) {
	for _, region := range drawnRegions {
		places = append(places, at(region, o.accounts...)...)
	}
	return places
}

// narrowness says how narrowly a group selects a place, by the true tree.
func (o *randomOrg) narrowness(g stackset.Group, place string) int {
	account, region, _ := strings.Cut(place, "/")
	above, depth := o.above(account), notSelected
	if i := slices.IndexFunc(above, func(ou string) bool { return slices.Contains(g.Targets, ou) }); i >= 0 {
		depth = len(above) - i
	}
	switch named := slices.Contains(g.Targets, account); {
	case !slices.Contains(g.Regions, region),
		g.AccountFilter == intersection && (!named || depth == notSelected),
		g.AccountFilter == difference && named:
		return notSelected
	case named:
		return byName
	}
	return depth
}

// layered lays the groups' overrides over a place's own, from the widest group to the narrowest. It also
// reports whether two equally narrow groups disagree anywhere, and whether that decides a value.
func (o *randomOrg) layered(groups []stackset.Group, place string, own values) (want values, disagree, ambiguous bool) {
	want = values{}
	maps.Copy(want, own)
	undecided := map[string]bool{}
	for narrowness := 1; narrowness <= byName; narrowness++ {
		layer := values{}
		for _, g := range groups {
			if o.narrowness(g, place) != narrowness {
				continue
			}
			if g.ReplaceOverrides {
				clear(want)
			}
			for key, value := range g.SetOverrides {
				other, given := layer[key]
				undecided[key] = given && (undecided[key] || other != value)
				disagree = disagree || undecided[key]
				layer[key] = value
			}
		}
		maps.Copy(want, layer)
	}
	return want, disagree, slices.Contains(slices.Collect(maps.Values(undecided)), true)
}
