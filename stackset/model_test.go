package stackset_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/model"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
	"github.com/awsteady/awsteady/waiter"
)

// In the model test, teams share one Client and one set, and each makes random calls on a goroutine of its own.
// The state is cut into cells, and each cell belongs to one team:
//
//   - the instances in the team's OU, each with the override "Own";
//   - one override, on each instance of an OU that all teams share;
//   - one parameter and one tag of the set.
//
// So a team always knows what its cells may hold, though its calls rewrite lists that hold the others' too.
// A call that succeeds leaves one possible value in each cell that it names. One that fails adds its value
// to those that were possible.

const (
	modelTeams         = 3
	modelOperationTime = 4 * time.Second
	sharedOU           = "ou-1abc-shared00"
	noInstance         = "no instance"
)

var sharedAccounts = strs{"400000000001", "400000000002"}

// cell is an instance's override, or with no account the set's parameter or tag.
type cell struct{ account, region, key string }

// sharedSet is one sequence's fake and Client.
type sharedSet struct {
	*stacksettest.Fake
	t       *testing.T
	client  *stackset.Client
	set     stacksettest.StackSet
	exact   bool        // the Client has an Organization
	stopped atomic.Bool // somebody has asked to stop operations, so any may fail
	start   time.Time
	teams   []*modelTeam
}

// modelTeam is one goroutine's part of the model.
type modelTeam struct {
	*sharedSet
	key      string // of its parameter, its tag and its override in the shared OU
	ou       string
	accounts strs
	possible map[cell]strs
	random   *rand.Rand
	calls    int
}

// modelCall is one call, and the value that it gives each cell.
type modelCall struct {
	what    string
	writes  map[cell]string
	send    func(context.Context, stackset.Run) (*stackset.Result, error)
	reaches func(stacksettest.Instance) bool // the instances that get the set's cells; nil for all
	excuse  func(error) bool                 // the errors that are right for this call
}

func TestRandomSequencesOfCalls(t *testing.T) {
	model.Run(t, 18, func(t *testing.T, s model.Sequence) {
		shared := newSharedSet(t, s)
		s.Disturb(shared.Server, "Throttling")
		// With fewer teams at work, fewer calls are cut off while they wait for their turn, and more after a write.
		atWork := 1 + s.Rand.IntN(modelTeams)
		makeCalls := func(n int) {
			s.Concurrently(atWork, func(worker int, random *rand.Rand) {
				team := shared.teams[worker]
				team.random = random
				for range n {
					team.try(team.draw())
					time.Sleep(model.Pick(random, 0, 0, time.Second, modelOperationTime))
				}
			})
		}
		makeCalls(6 / atWork)
		if s.Rand.IntN(3) == 0 {
			shared.prune()
			makeCalls(1)
		}
		if s.Rand.IntN(6) == 0 {
			shared.retire()
			return
		}
		time.Sleep(time.Hour) // Whatever was left running or queued ends.
		for _, team := range shared.teams {
			team.checkNothingMoved("in the end")
		}
	})
}

func newSharedSet(t *testing.T, s model.Sequence) *sharedSet {
	w := &sharedSet{t: t, start: time.Now(), exact: s.Rand.IntN(2) == 0}
	// A call that waits for whole results also outwaits the other reads, unless those lag more.
	listLag := model.Pick(s.Rand, s.ReadLag, time.Millisecond, time.Millisecond, 6*time.Second)
	w.Fake = stacksettest.New(func(o *stacksettest.Options) {
		o.OperationTime, o.ReadLag, o.Contrary = modelOperationTime, s.ReadLag, s.Contrary
		o.ListLag = listLag
	})
	w.set = stacksettest.StackSet{
		Name: name, Parameters: values{"Own": "default"}, Tags: values{},
		ServiceManaged: s.Rand.IntN(3) > 0, ManagedExecution: s.Rand.IntN(2) == 0,
	}
	w.set.AutoDeployment = w.set.ServiceManaged && s.Rand.IntN(2) == 0
	w.AddOU(root, "")
	w.AddOU(sharedOU, root, sharedAccounts...)
	for i, accounts := range slices.Collect(slices.Chunk(manyAccounts(2*modelTeams), 2)) {
		team := &modelTeam{sharedSet: w, key: fmt.Sprint("Team", i), ou: fmt.Sprint("ou-1abc-team000", i), accounts: accounts}
		team.random = s.Rand
		w.teams = append(w.teams, team)
		w.set.Parameters[team.key], w.set.Tags[team.key] = "first", "first"
		w.AddOU(team.ou, root, accounts...)
	}
	w.AddStackSet(w.set)
	w.seed(sharedOU, sharedAccounts...)
	for _, team := range w.teams {
		w.seed(team.ou, team.accounts[0])
	}
	for _, team := range w.teams {
		cells := slices.Concat(cellsAt(team.accounts, drawnRegions, "Own"), cellsAt(sharedAccounts, strs{east}, team.key))
		team.possible = map[cell]strs{}
		for _, c := range append(cells, team.parameter(), team.tag()) {
			team.possible[c] = strs{w.read(c)}
		}
	}
	w.client = stackset.NewFromConfig(w.Config(), func(o *stackset.Options) {
		o.Wait.MinDelay = 2 * time.Second // Polls would be most of the test's work.
		if w.exact {
			o.Organization = organization.NewFromConfig(w.Config())
		}
	})
	t.Logf("contrary %t, lags %v and %v, Organization %t, service-managed %t, auto-deployment %t, managed execution %t",
		s.Contrary, s.ReadLag, listLag, w.exact, w.set.ServiceManaged, w.set.AutoDeployment, w.set.ManagedExecution)
	t.Cleanup(func() {
		for _, op := range w.Operations(name) {
			t.Log(op.Action, op.Status, op.Instances, op.ID)
		}
	})
	return w
}

func (w *sharedSet) seed(ou string, accounts ...string) {
	if !w.set.ServiceManaged {
		ou = ""
	}
	for _, account := range accounts {
		w.AddInstances(name, stacksettest.Instance{Account: account, Region: east, OU: ou})
	}
}

func cellsAt(accounts, regions strs, key string) (cells []cell) {
	for _, account := range accounts {
		for _, region := range regions {
			cells = append(cells, cell{account, region, key})
		}
	}
	return cells
}

func allAre(value string, cells ...cell) map[cell]string {
	writes := map[cell]string{}
	for _, c := range cells {
		writes[c] = value
	}
	return writes
}

func (m *modelTeam) parameter() cell { return cell{key: m.key} }

func (m *modelTeam) tag() cell { return cell{region: "tags", key: m.key} }

// in returns a cell's value among a set's or a stack's parameters and tags.
func (c cell) in(parameters, tags values) string {
	if c.region == "tags" {
		return tags[c.key]
	}
	return parameters[c.key]
}

// read returns what AWS has stored for a cell.
func (w *sharedSet) read(c cell) string {
	if c.account == "" {
		set, _ := w.StackSet(name)
		return c.in(set.Parameters, set.Tags)
	}
	for _, in := range w.Instances(name) {
		if in.Account == c.account && in.Region == c.region {
			return in.Overrides[c.key]
		}
	}
	return noInstance
}

// group returns random instances of the team's, in one of the ways to name them, and their cells.
func (m *modelTeam) group(value string) (stackset.Group, []cell) {
	accounts := model.Pick(m.random, m.accounts[:1], m.accounts[1:], m.accounts)
	g := stackset.Group{
		Targets: accounts, Regions: model.Pick(m.random, strs{east}, strs{west}, drawnRegions),
		SetOverrides: values{"Own": value},
	}
	switch {
	case !m.set.ServiceManaged:
	case len(accounts) == len(m.accounts):
		g.Targets = strs{m.ou}
	default:
		g.Targets, g.AccountFilter = append(strs{m.ou}, accounts...), intersection
	}
	return g, cellsAt(accounts, g.Regions, "Own")
}

// draw returns a random call. Values repeat, so that a call often asks for what an earlier one did.
func (m *modelTeam) draw() modelCall {
	value := model.Pick(m.random, "one", "two", "three")
	return model.Pick(m.random,
		m.create, m.create, m.sync, m.remove, m.remove, m.override, m.override,
		m.updateSet, m.updateSet, m.stage, m.apply, m.interfere,
	)(value)
}

func (m *modelTeam) create(value string) modelCall {
	g, cells := m.group(value)
	return modelCall{
		what: fmt.Sprint("create ", g), writes: allAre(value, cells...),
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			return m.client.CreateStackInstances(ctx, &createInput{
				StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions,
				SetOverrides: g.SetOverrides, Run: run,
			})
		},
	}
}

func (m *modelTeam) sync(value string) modelCall {
	g, cells := m.group(value)
	return modelCall{
		what: fmt.Sprint("sync ", g), writes: allAre(value, cells...),
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			return m.client.SyncStackInstances(ctx, &syncInput{StackSetName: name, Groups: []stackset.Group{g}, Run: run})
		},
	}
}

func (m *modelTeam) remove(string) modelCall {
	g, cells := m.group("")
	return modelCall{
		what: fmt.Sprint("delete ", g), writes: allAre(noInstance, cells...),
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			return m.client.DeleteStackInstances(ctx, &deleteInput{
				StackSetName: name, Targets: g.Targets, AccountFilter: g.AccountFilter, Regions: g.Regions,
				RetainStacks: aws.Bool(false), Run: run,
			})
		},
	}
}

// override sets or removes the team's override in the shared OU.
func (m *modelTeam) override(value string) modelCall {
	accounts := model.Pick(m.random, sharedAccounts[:1], sharedAccounts[1:], sharedAccounts)
	in := updateInput{StackSetName: name, Targets: accounts, Regions: strs{east}, SetOverrides: values{m.key: value}}
	if m.set.ServiceManaged && len(accounts) == len(sharedAccounts) {
		in.Targets = strs{sharedOU}
	}
	if m.random.IntN(4) == 0 {
		value, in.SetOverrides, in.RemoveOverrides = "", nil, strs{m.key}
	}
	return modelCall{
		what:   fmt.Sprintf("override %v with %q", in.Targets, value),
		writes: allAre(value, cellsAt(accounts, in.Regions, m.key)...),
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			in.Run = run
			return m.client.UpdateStackInstances(ctx, &in)
		},
	}
}

// definition returns an update of the team's parameter or of its tag, and that cell.
func (m *modelTeam) definition(value string) (setInput, cell) {
	if m.random.IntN(2) == 0 {
		return setInput{StackSetName: name, SetTags: values{m.key: value}}, m.tag()
	}
	return setInput{StackSetName: name, SetParameters: values{m.key: value}}, m.parameter()
}

func (m *modelTeam) updateSet(value string) modelCall {
	in, c := m.definition(value)
	return modelCall{
		what: fmt.Sprint("update the set ", c, value), writes: allAre(value, c),
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			in.Run = run
			return m.client.UpdateStackSet(ctx, &in)
		},
	}
}

func (m *modelTeam) stage(value string) modelCall {
	in, c := m.definition(value)
	account := model.Pick(m.random, sharedAccounts...)
	in.Only = &stackset.Scope{Targets: strs{account}}
	return modelCall{
		what: fmt.Sprint("stage ", c, value, " to ", account), writes: allAre(value, c),
		reaches: func(instance stacksettest.Instance) bool { return instance.Account == account },
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			in.Run = run
			return m.client.UpdateStackSet(ctx, &in)
		},
	}
}

func (m *modelTeam) apply(value string) modelCall {
	update, c := m.definition(value)
	g, cells := m.group(value)
	return modelCall{
		what: fmt.Sprint("apply ", c, g), writes: allAre(value, append(cells, c)...),
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			update.Run = run
			return m.client.ApplyStackSet(ctx, &stackset.ApplyStackSetInput{
				UpdateStackSetInput: update, Groups: []stackset.Group{g},
			})
		},
	}
}

// interfere returns a call that changes no cell, but gets in the way of those that do.
func (m *modelTeam) interfere(string) modelCall {
	finished := &stackset.Result{Done: true}
	return model.Pick(m.random, modelCall{
		what: "somebody else's operation",
		send: func(context.Context, stackset.Run) (*stackset.Result, error) {
			m.StartOperation(name, modelOperationTime)
			return finished, nil
		},
	}, modelCall{
		what: "stop",
		send: func(ctx context.Context, _ stackset.Run) (*stackset.Result, error) {
			m.stopped.Store(true)
			_, err := m.client.StopOperation(ctx, &stackset.StopOperationInput{StackSetName: name, All: true})
			return finished, err
		},
	}, modelCall{
		what: "detect drift",
		// Another team may have added or deleted an instance since the detection began.
		excuse: func(err error) bool {
			return strings.Contains(err.Error(), "it may be newer") || strings.Contains(err.Error(), "deleted since")
		},
		send: func(ctx context.Context, _ stackset.Run) (*stackset.Result, error) {
			drift, err := m.client.DetectDrift(ctx, &stackset.DetectDriftInput{StackSetName: name})
			if err == nil {
				assert.Empty(m.t, drift.Instances)
			}
			return finished, err
		},
	})
}

// prune syncs the whole set to the shared OU and some instances of each team's, while the teams rest.
// Their last calls may have left operations running.
func (w *sharedSet) prune() {
	groups := []stackset.Group{{Targets: sharedAccounts, Regions: strs{east}}}
	if w.set.ServiceManaged {
		groups[0].Targets = strs{sharedOU}
	}
	all := &modelTeam{sharedSet: w, key: "All", random: w.teams[0].random, possible: map[cell]strs{}}
	writes := map[cell]string{}
	for _, team := range w.teams {
		maps.Copy(all.possible, team.possible)
		maps.Copy(writes, allAre(noInstance, cellsAt(team.accounts, drawnRegions, "Own")...))
		if g, cells := team.group("kept"); all.random.IntN(3) > 0 {
			groups = append(groups, g)
			maps.Copy(writes, allAre("kept", cells...))
		}
	}
	all.try(modelCall{
		what: fmt.Sprint("prune to ", groups), writes: writes,
		send: func(ctx context.Context, run stackset.Run) (*stackset.Result, error) {
			return w.client.SyncStackInstances(ctx, &syncInput{
				StackSetName: name, Groups: groups, Prune: true, RetainStacks: aws.Bool(false), Run: run,
			})
		},
		// With no Organization, a prune that has no proof keeps the instances and fails.
		excuse: func(err error) bool { return !w.exact && strings.Contains(err.Error(), "Organization") },
	})
	for _, team := range w.teams {
		for c := range team.possible {
			team.possible[c] = all.possible[c]
		}
	}
}

func (w *sharedSet) retire() {
	_, err := w.client.RetireStackSet(w.t.Context(), &stackset.RetireStackSetInput{
		StackSetName: name, RetainStacks: aws.Bool(false),
	})
	_, exists := w.StackSet(name)
	if err == nil || !w.wasStopped(err) {
		assert.NoError(w.t, err, "retire")
		assert.False(w.t, exists, "the set is there after it was retired")
	}
}

func (w *sharedSet) wasStopped(err error) bool {
	return w.stopped.Load() && errors.As(err, new(*waiter.FailedError))
}

// try makes a call, which may be cut off or not wait. It then runs it again, or gives it up.
func (m *modelTeam) try(call modelCall) {
	m.calls++
	run := stackset.Run{NoWait: m.random.IntN(5) == 0}
	if m.random.IntN(4) == 0 {
		run.IdempotencyToken = fmt.Sprint(m.key, "-", m.calls, "-", m.random.Uint32())
	}
	for c, value := range call.writes {
		m.possible[c] = append(slices.Clip(m.possible[c]), value)
		if c.key == "Own" && slices.Contains(m.possible[c], noInstance) {
			m.possible[c] = append(m.possible[c], "") // A new instance has no overrides until its stack is made.
		}
	}
	persist := m.random.IntN(2) == 0
	for tries := 1; ; tries++ {
		began := time.Since(m.start)
		ctx := model.Context(m.t, m.random, 5*modelOperationTime)
		result, err := call.send(ctx, run)
		done := err == nil && result.Done
		m.t.Logf("%.1f-%.1fs %s: %s, NoWait %t, token %q: done %t, error %v", began.Seconds(),
			time.Since(m.start).Seconds(), m.key, call.what, run.NoWait, run.IdempotencyToken, done, err)
		if done {
			m.checkLive(call)
		}
		m.checkNothingMoved("after " + call.what)
		if err != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err()) && !awsteady.Pending(err)) {
			assert.True(m.t, m.wasStopped(err) || call.excuse != nil && call.excuse(err), "%s: %s: %v", m.key, call.what, err)
			return
		}
		if done || !persist || !assert.Less(m.t, tries, 40, "%s: %s never ends", m.key, call.what) {
			return
		}
		time.Sleep(model.Pick(m.random, 0, 3*time.Second, 10*time.Second))
	}
}

// checkLive checks that a call that has succeeded has reached the stacks, and makes its values the only possible ones.
func (m *modelTeam) checkLive(call modelCall) {
	for c, value := range call.writes {
		m.possible[c] = strs{value}
		for _, in := range m.Instances(name) {
			stack, deployed := m.Stack(name, in.Account, in.Region)
			got, where := c.in(stack.Parameters, stack.Tags), fmt.Sprint(m.key, ": ", call.what, ": the stack in ", in.Account,
				"/", in.Region)
			switch _, overridden := in.Overrides[c.key]; {
			case c.account == in.Account && c.region == in.Region && value != "":
				assert.Equal(m.t, value, got, where)
			case c.account != "" || !deployed || overridden && c.region == "":
			case call.reaches == nil || call.reaches(in):
				// The team's override may be on its way out, and still be in the stack.
				if c.region != "" || len(m.possible[cell{in.Account, in.Region, c.key}]) <= 1 {
					assert.Equal(m.t, value, got, where)
				}
			}
		}
	}
}

func (m *modelTeam) checkNothingMoved(when string) {
	for c, possible := range m.possible {
		assert.Contains(m.t, possible, m.read(c), "%s: %v %s", m.key, c, when)
	}
}
