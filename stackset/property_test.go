package stackset_test

import (
	"context"
	"errors"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// Each test here makes one random call on a random organisation, and compares the outcome with what
// the call means by the true tree. Run more cases with -rapid.checks, and others with -rapid.seed.

var (
	deployFilters = []types.AccountFilterType{"", types.AccountFilterTypeNone, intersection, difference}
	allFilters    = append(slices.Clip(deployFilters), union)
)

type (
	instanceCall func(stackset.Run, ...func(*stackset.Options)) (*stackset.Result, error)
	byPlace      = map[string]stacksettest.Instance
)

// trial is one random call, and what came of it.
type trial struct {
	*randomOrg
	t      *rapid.T
	client *stackset.Client
	exact  bool // the Client has an Organization
	groups []stackset.Group

	before, after byPlace
	targetsBefore map[string][]string
	warnings      string
	err           error
}

// bubbled hides Deadline, which a test may not call in virtual time.
type bubbled struct{ testing.TB }

// forAll checks a property with an Organization and with none.
func forAll(t *testing.T, mostGroups int, filters []types.AccountFilterType, property func(*rapid.T, *trial)) {
	for name, quick := range map[string]string{"rapid.seed": "7", "rapid.checks": "25"} {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			require.NoError(t, flag.Set(name, quick))
		}
	}
	for label, exact := range map[string]bool{"WithOrganization": true, "WithNone": false} {
		t.Run(label, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				rapid.Check(bubbled{t}, func(t *rapid.T) {
					tr := &trial{randomOrg: drawOrg(t), t: t, exact: exact}
					tr.client = tr.newClient()
					for range rapid.IntRange(1, mostGroups).Draw(t, "groups") {
						tr.groups = append(tr.groups, tr.drawGroup(t, filters))
					}
					t.Logf("CASE groups %+v", tr.groups)
					property(t, tr)
				})
			})
		})
	}
}

func (tr *trial) newClient() *stackset.Client {
	return stackset.NewFromConfig(tr.Config(), func(o *stackset.Options) {
		if tr.exact {
			o.Organization = organization.NewFromConfig(tr.Config())
		}
	})
}

func (tr *trial) snapshot() byPlace {
	instances := byPlace{}
	for _, in := range tr.Instances(name) {
		instances[in.Account+"/"+in.Region] = in
	}
	return instances
}

// run makes the call as a dry run and then for real, at once or in steps with NoWait. It checks what holds
// for every call: a dry run and a refusal write nothing, and with an Organization the dry run is exact.
func (tr *trial) run(call instanceCall) {
	t := tr.t
	tr.before, tr.targetsBefore = tr.snapshot(), tr.Targets(name)
	plan, planErr := call(stackset.Run{}, dryRun)
	require.Empty(t, tr.Calls().Writes().Operations(), "the dry run")

	var run stackset.Run
	if chance(t, "NoWait", 3) {
		run = stackset.Run{NoWait: true, IdempotencyToken: rapid.SampledFrom(strs{"token", ""}).Draw(t, "token")}
	}
	var reviewed func(context.Context, []awsteady.Change) error
	if tr.exact && planErr == nil && chance(t, "Approve", 2) {
		reviewed = awsteady.Expect(plan.Changes)
	}
	var result *stackset.Result
	for calls := 0; tr.err == nil && (result == nil || !result.Done); calls++ {
		require.Less(t, calls, 40, "it never ends")
		if result, tr.err = call(run, func(o *stackset.Options) { o.Approve = reviewed }); result != nil {
			tr.warnings += strings.Join(result.Warnings, "\n")
		}
		time.Sleep(drawnLag)
	}
	tr.after = tr.snapshot()
	t.Logf("CASE run %+v gave error %v, warnings %q, operations %v", run, tr.err, tr.warnings, tr.Operations(name))

	if tr.refused() && !run.NoWait {
		require.Empty(t, tr.Calls().Writes().Applied().Operations(), "a refusal")
	}
	if result != nil && !run.NoWait {
		tr.requireMade(result.Changes)
	}
	if tr.exact && tr.err == nil && !run.NoWait {
		require.NoError(t, planErr)
		require.Equal(t, lines(plan.Changes), lines(result.Changes), "the dry run and the real run")
	}
}

// requireMade checks that each instance that a call lists as added is there, and each that it lists as removed is not.
func (tr *trial) requireMade(changes []awsteady.Change) {
	for _, change := range changes {
		if place := strings.TrimPrefix(change.Resource, name+"/"); change.Path == "" && slices.Contains(tr.places(), place) {
			require.Equal(tr.t, change.Action != awsteady.Remove, tr.exists(place), "the call lists %q", change)
		}
	}
}

func (tr *trial) refused() bool { return errors.As(tr.err, new(*awsteady.InvalidInputError)) }

func (tr *trial) selected(place string) bool {
	return slices.ContainsFunc(tr.groups, func(g stackset.Group) bool { return tr.narrowness(g, place) != notSelected })
}

func (tr *trial) exists(place string) bool { return tr.after[place].Account != "" }

func (tr *trial) isClosed(place string) bool { return tr.closed[place[:len(a1)]] }

// moved reports whether a place's account has left an OU that one of its instances recorded before the call.
func (tr *trial) moved(place string) bool {
	account := place[:len(a1)]
	return slices.ContainsFunc(drawnRegions, func(region string) bool {
		ou := tr.before[account+"/"+region].OU
		return ou != "" && !slices.Contains(tr.above(account), ou)
	})
}

// workedOn reports whether an operation with one of the actions selected the place.
func (tr *trial) workedOn(place string, actions ...types.StackSetOperationAction) bool {
	return slices.ContainsFunc(tr.Operations(name), func(op stacksettest.Operation) bool {
		return slices.Contains(actions, op.Action) && slices.Contains(op.Instances, place)
	})
}

// namesAnOddAccount reports whether a group names a closed account, or one outside the OUs that it is to be in.
// Such a group may be refused.
func (tr *trial) namesAnOddAccount() bool {
	for _, g := range tr.groups {
		for _, account := range tr.accounts {
			outside := g.AccountFilter == intersection && tr.narrowness(g, account+"/"+g.Regions[0]) == notSelected
			if slices.Contains(g.Targets, account) && (tr.closed[account] || outside) {
				return true
			}
		}
	}
	return false
}

func (tr *trial) requireUntouched(place string) {
	require.False(tr.t, tr.workedOn(place, "CREATE", "UPDATE", "DELETE"), "%s is outside the targets", place)
	require.Equal(tr.t, tr.before[place], tr.after[place], "%s is outside the targets", place)
}

// requireDeployed checks a wanted place. Whatever became of the call, it has lost nothing.
func (tr *trial) requireDeployed(place string) {
	t, got := tr.t, tr.after[place].Overrides
	require.False(t, tr.workedOn(place, "DELETE"), "%s is wanted", place)
	for key, value := range tr.before[place].Overrides {
		edits := func(g stackset.Group) bool { return g.ReplaceOverrides || g.SetOverrides[key] != "" }
		if !slices.ContainsFunc(tr.groups, edits) {
			require.Equal(t, value, got[key], "%s lost its override of %s", place, key)
		}
	}
	if tr.err != nil || tr.isClosed(place) {
		return
	}
	want, _, ambiguous := tr.layered(tr.groups, place, tr.before[place].Overrides)
	asWanted := tr.after[place].Current() && maps.Equal(want, got)
	if tr.exact {
		require.False(t, ambiguous, "equally narrow groups disagree on %s", place)
		require.True(t, asWanted, "%s is %+v, and should be current with %v", place, tr.after[place], want)
		return
	}
	// With no Organization, a call cannot see that groups overlap, or that an account has moved.
	require.True(t, tr.exists(place), "%s is missing", place)
	if len(tr.groups) == 1 && !tr.moved(place) {
		require.True(t, asWanted || tr.warnings != "", "%s is %+v in silence, and not %v", place, tr.after[place], want)
	}
}

// requireDeleted checks an unwanted place. It may stay only if the call says so.
func (tr *trial) requireDeleted(place string) {
	t, account := tr.t, place[:len(a1)]
	require.False(t, tr.workedOn(place, "CREATE") && tr.before[place].Account == "", "%s is not wanted", place)
	switch {
	case !tr.exists(place) || tr.err != nil:
	case tr.isClosed(place) && tr.exact:
		require.Contains(t, tr.warnings, account, "%s stays in silence", place)
	case tr.exact:
		require.Fail(t, "an unwanted instance stays", place)
	case !tr.moved(place):
		require.NotEmpty(t, tr.warnings, "%s stays in silence", place)
	}
}

// requireGoodReason checks that a call with an Organization fails only where AWS leaves it no way: to delete
// the instance of an account that has moved, or is closed.
func (tr *trial) requireGoodReason(mayRefuse bool, unwanted func(place string) bool) {
	if !tr.exact || tr.err == nil || tr.refused() && (mayRefuse || tr.namesAnOddAccount()) {
		return
	}
	for place, in := range tr.after {
		if unwanted(place) && (tr.moved(place) || tr.isClosed(place)) && strings.Contains(tr.err.Error(), in.Account) {
			return
		}
	}
	require.NoError(tr.t, tr.err)
}

func nothing(string) bool { return false }

// groupsHold reports whether a group names the OU, or one above it, in the region.
func (tr *trial) groupsHold(ou, region string, above ...string) bool {
	return slices.ContainsFunc(tr.groups, func(g stackset.Group) bool {
		named := func(id string) bool { return slices.Contains(g.Targets, id) }
		return slices.Contains(g.Regions, region) && (named(ou) || slices.ContainsFunc(above, named))
	})
}

// parentOfNamed reports whether a group names, with no OU, an account that is directly in this one.
func (tr *trial) parentOfNamed(ou, region string) bool {
	return slices.ContainsFunc(tr.groups, func(g stackset.Group) bool {
		return g.AccountFilter == types.AccountFilterTypeNone && slices.Contains(g.Regions, region) &&
			slices.ContainsFunc(g.Targets, func(account string) bool { return tr.parent[account] == ou })
	})
}

// eachTarget calls check for every OU and region, with whether it was and is a target of auto-deployment.
func (tr *trial) eachTarget(check func(ou, region string, was, is bool)) {
	if !tr.exact || !tr.set.AutoDeployment || tr.err != nil {
		return
	}
	now := tr.Targets(name)
	for _, ou := range tr.ous {
		for _, region := range drawnRegions {
			check(ou, region, slices.Contains(tr.targetsBefore[ou], region), slices.Contains(now[ou], region))
		}
	}
}

// requireTargets checks that a create or a sync made its groups' OUs targets, and no others.
func (tr *trial) requireTargets(prune bool) {
	tr.eachTarget(func(ou, region string, was, is bool) {
		t, warned := tr.t, strings.Contains(tr.warnings, ou)
		switch {
		case tr.groupsHold(ou, region):
			require.True(t, is || was && warned, "%s is not a target in %s", ou, region)
		case tr.parentOfNamed(ou, region):
		case !was || !prune:
			require.Equal(t, was, is, "whether %s is a target in %s", ou, region)
		case !tr.groupsHold(ou, region, tr.above(ou)...):
			require.True(t, !is || warned, "%s stays a target in %s in silence", ou, region)
		}
	})
}

// requireNothingLeftToDo checks that a new Client finds no work, so that a pipeline can gate on the call.
func (tr *trial) requireNothingLeftToDo(call instanceCall) {
	if !tr.exact || tr.err != nil {
		return
	}
	tr.ClearCalls()
	tr.client = tr.newClient()
	again, err := call(stackset.Run{})
	require.NoError(tr.t, err, "the same call again")
	require.Empty(tr.t, tr.Calls().Writes().Operations(), "the same call again")
	require.Empty(tr.t, again.Changes, "the same call again")
	if len(tr.closed) == 0 && tr.warnings == "" {
		require.Empty(tr.t, again.Warnings, "the same call again")
	}
}

func TestPropertyCreateFillsItsTargetsAndNothingElse(t *testing.T) {
	forAll(t, 1, deployFilters, func(t *rapid.T, tr *trial) {
		g := tr.groups[0]
		call := func(run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
			return tr.client.CreateStackInstances(t.Context(), &createInput{
				StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions,
				SetOverrides: g.SetOverrides, Run: run,
			}, optFns...)
		}

		tr.run(call)

		tr.requireGoodReason(false, nothing)
		for _, place := range tr.places() {
			if tr.selected(place) {
				tr.requireDeployed(place)
			} else if tr.exact || !tr.moved(place) {
				tr.requireUntouched(place)
			}
		}
		tr.requireTargets(false)
		tr.requireNothingLeftToDo(call)
	})
}

func TestPropertyUpdateStaysInItsTargetsAndKeepsOverrides(t *testing.T) {
	forAll(t, 1, allFilters, func(t *rapid.T, tr *trial) {
		g := tr.groups[0]

		tr.run(func(run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
			return tr.client.UpdateStackInstances(t.Context(), &updateInput{
				StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions,
				SetOverrides: g.SetOverrides, Run: run,
			}, optFns...)
		})

		for _, place := range tr.places() {
			switch {
			case !tr.exact && tr.moved(place):
			case tr.selected(place) && tr.before[place].Account != "":
				tr.requireDeployed(place)
			default:
				tr.requireUntouched(place)
			}
		}
		tr.requireGoodReason(tr.hasATargetWithNoInstance(), nothing)
		tr.eachTarget(func(ou, region string, was, is bool) {
			require.Equal(t, was, is, "whether %s is a target in %s", ou, region)
		})
	})
}

// hasATargetWithNoInstance reports whether the group names an account or OU that has no instance in one of its regions.
func (tr *trial) hasATargetWithNoInstance() bool {
	g := tr.groups[0]
	for _, id := range g.Targets {
		for _, region := range g.Regions {
			deployed := func(account string) bool {
				place := account + "/" + region
				within := account == id || slices.Contains(tr.above(account), id)
				return within && tr.selected(place) && tr.before[place].Account != "" && !tr.closed[account]
			}
			if !slices.ContainsFunc(tr.accounts, deployed) {
				return true
			}
		}
	}
	return false
}

func TestPropertyDeleteEmptiesItsTargetsAndNothingElse(t *testing.T) {
	forAll(t, 1, allFilters, func(t *rapid.T, tr *trial) {
		g, retain := tr.groups[0], rapid.Bool().Draw(t, "RetainStacks")
		call := func(run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
			return tr.client.DeleteStackInstances(t.Context(), &deleteInput{
				StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions,
				RetainStacks: &retain, Run: run,
			}, optFns...)
		}

		tr.run(call)

		tr.requireGoodReason(false, tr.selected)
		for _, place := range tr.places() {
			if tr.selected(place) {
				tr.requireDeleted(place)
			} else if tr.exact || !tr.moved(place) {
				tr.requireUntouched(place)
			}
		}
		tr.eachTarget(func(ou, region string, was, is bool) {
			warned := strings.Contains(tr.warnings, ou)
			switch inGroup := tr.groupsHold(ou, region, tr.above(ou)...); {
			case !was:
				require.False(t, is, "%s has become a target in %s", ou, region)
			case !inGroup || g.AccountFilter == intersection:
				require.True(t, is || warned, "%s has ended as a target in %s in silence", ou, region)
			case g.AccountFilter != difference:
				require.True(t, !is || warned, "%s stays a target in %s in silence", ou, region)
			}
		})
		tr.requireNothingLeftToDo(call)
	})
}

// requireSynced checks the outcome of a sync of the groups.
func (tr *trial) requireSynced(prune bool, call instanceCall) {
	disagree := slices.ContainsFunc(tr.places(), func(place string) bool {
		_, disagree, _ := tr.layered(tr.groups, place, nil)
		return disagree
	})
	tr.requireGoodReason(disagree || tr.disagreeOnAnOU(), func(place string) bool { return prune && !tr.selected(place) })
	for _, place := range tr.places() {
		switch {
		case tr.selected(place):
			tr.requireDeployed(place)
		case !tr.exact && tr.moved(place):
		case prune:
			tr.requireDeleted(place)
		default:
			tr.requireUntouched(place)
		}
	}
	tr.requireTargets(prune)
	tr.requireNothingLeftToDo(call)
}

// disagreeOnAnOU reports whether two groups give one OU different values. That may be refused even if it is empty.
func (tr *trial) disagreeOnAnOU() bool {
	given := values{}
	for _, g := range tr.groups {
		for _, id := range g.Targets {
			for key, value := range g.SetOverrides {
				if other, ok := given[id+key]; ok && other != value && slices.Contains(tr.ous, id) {
					return true
				}
				given[id+key] = value
			}
		}
	}
	return false
}

func TestPropertySyncEndsAsWantedAndNeverDeletesWhatIs(t *testing.T) {
	forAll(t, 3, deployFilters, func(t *rapid.T, tr *trial) {
		in := syncInput{StackSetName: name, Groups: tr.groups}
		if in.Prune = !chance(t, "no Prune", 4); in.Prune {
			in.RetainStacks = aws.Bool(rapid.Bool().Draw(t, "RetainStacks"))
		}
		if len(tr.groups) == 1 {
			tr.groups[0].ReplaceOverrides = chance(t, "ReplaceOverrides", 3)
		}
		t.Logf("CASE Prune %t, RetainStacks %t", in.Prune, aws.ToBool(in.RetainStacks))
		call := func(run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Result, error) {
			in.Run = run
			return tr.client.SyncStackInstances(t.Context(), &in, optFns...)
		}

		tr.run(call)

		tr.requireSynced(in.Prune, call)
	})
}

// An account joins the organisation, or moves in it, between two of a sync's requests.
func TestPropertyPruneSparesAnAccountThatIsWantedBeforeAndAfterAMove(t *testing.T) {
	forAll(t, 2, deployFilters, func(t *rapid.T, tr *trial) {
		const newcomer = "500000000001"
		account := rapid.SampledFrom(append(strs{newcomer}, tr.accounts...)).Draw(t, "account")
		to, countdown := rapid.SampledFrom(tr.ous).Draw(t, "to"), rapid.IntRange(1, 20).Draw(t, "at request")
		t.Logf("CASE %s moves to %s at request %d", account, to, countdown)
		tr.Inject(awstest.Fault{When: func(awstest.Call) bool {
			if countdown--; countdown == 0 {
				tr.MoveAccount(account, to)
			}
			return false
		}})
		wanted := slices.DeleteFunc(tr.places(), func(place string) bool { return !tr.selected(place) })
		wanted = append(wanted, at(east, newcomer)[0], at(west, newcomer)[0])

		_, err := tr.client.SyncStackInstances(t.Context(),
			&syncInput{StackSetName: name, Groups: tr.groups, Prune: true, RetainStacks: aws.Bool(false)})

		t.Logf("CASE error %v, operations %v", err, tr.Operations(name))
		if countdown <= 0 {
			tr.parent[account] = to
		}
		for _, op := range tr.Operations(name) {
			if op.Action != types.StackSetOperationActionDelete || !strings.HasPrefix(op.ID, "awsteady-") {
				continue // The others are auto-deployment's.
			}
			for _, place := range op.Instances {
				require.False(t, slices.Contains(wanted, place) && tr.selected(place), "%s is wanted", place)
			}
		}
	})
}

func TestPropertyPruneWaitsForEveryCreateToSucceed(t *testing.T) {
	forAll(t, 2, deployFilters, func(t *rapid.T, tr *trial) {
		const reason = "the region is not enabled"
		tr.FailAccount(rapid.SampledFrom(tr.accounts).Draw(t, "failing"), reason)
		in := &syncInput{StackSetName: name, Groups: tr.groups, Prune: true, RetainStacks: aws.Bool(true)}
		if rapid.Bool().Draw(t, "tolerant") {
			in.Run = tolerant()
			in.Run.AllowPartialFailure = rapid.Bool().Draw(t, "AllowPartialFailure")
		}

		_, err := tr.client.SyncStackInstances(t.Context(), in)

		t.Logf("CASE error %v, operations %v", err, tr.Operations(name))
		if !slices.ContainsFunc(tr.Instances(name), func(in stacksettest.Instance) bool { return in.Reason == reason }) {
			return
		}
		if !in.Run.AllowPartialFailure {
			require.ErrorContains(t, err, reason)
		}
		for _, place := range tr.places() {
			require.False(t, tr.workedOn(place, "DELETE"), "%s was pruned after a failure", place)
		}
	})
}
