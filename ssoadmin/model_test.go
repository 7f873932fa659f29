package ssoadmin_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/model"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// TestRandomSequences has three goroutines make random calls on one Client and one permission set, through faults,
// cancellations and lag. Each goroutine has settings and a user of its own, so it knows what those may be at any time.
func TestRandomSequences(t *testing.T) {
	model.Run(t, 24, func(t *testing.T, sequence model.Sequence) {
		w := newHarness(t, fakeOptions{Contrary: sequence.Contrary, ReadLag: sequence.ReadLag})
		untouched := fakeSet{Name: "Shared", ManagedPolicies: []string{billing}, Tags: map[string]string{"kept": "yes"}, Accounts: []string{prod}}
		arn := w.seed(untouched)
		bystander := w.stored(w.seed(fullSet))
		others := w.Assignments()
		sequence.Disturb(w.Server, throttle)

		var actors [3]*actor
		sequence.Concurrently(len(actors), func(i int, random *rand.Rand) {
			actors[i] = newActor(w, arn, i, random)
			for range 5 {
				actors[i].act()
			}
		})

		time.Sleep(time.Minute)
		for _, a := range actors {
			a.checkAll()
		}
		assert.Contains(t, w.stored(arn).ManagedPolicies, billing)
		assert.Equal(t, "yes", w.stored(arn).Tags["kept"])
		assert.Equal(t, bystander, w.stored(bystander.ARN))
		assert.Subset(t, w.Assignments(), others)
	})
}

// setting is one thing about the shared set that only one actor changes. It has two values, off and on.
type setting struct {
	isOn func(fakeSet) bool
	spec func(on bool) spec
}

func settingsOf(i int) []setting {
	policy, key := fmt.Sprint(readOnly, i), fmt.Sprint("key", i)
	choose := func(on, off spec) func(bool) spec {
		return func(isOn bool) spec { return map[bool]spec{true: on, false: off}[isOn] }
	}
	attribute := []setting{
		{func(s fakeSet) bool { return s.RelayState != "" }, choose(spec{RelayState: aws.String("/home")}, spec{RemoveRelayState: true})},
		{func(s fakeSet) bool { return s.Description == "on" }, choose(spec{Description: aws.String("on")}, spec{Description: aws.String("off")})},
		{func(s fakeSet) bool { return s.InlinePolicy != "" }, choose(spec{InlinePolicy: aws.String(readLogs)}, spec{RemoveInlinePolicy: true})},
	}
	return []setting{
		attribute[i],
		{
			func(s fakeSet) bool { return slices.Contains(s.ManagedPolicies, policy) },
			choose(spec{ManagedPolicies: managed{Attach: []string{policy}}}, spec{ManagedPolicies: managed{Detach: []string{policy}}}),
		},
		{
			func(s fakeSet) bool { return s.Tags[key] != "" },
			choose(spec{SetTags: map[string]string{key: "on"}}, spec{RemoveTags: []string{key}}),
		},
	}
}

// belief is what an actor knows of a setting or an assignment. A call that fails leaves it unknown.
type belief struct {
	known, on bool
	// inAccounts says that a setting has been provisioned.
	inAccounts bool
}

type actor struct {
	*harness
	random          *rand.Rand
	arn, name, user string
	settings        []setting

	believed []belief // by setting
	granted  map[string]*belief
	ownSet   belief
}

func newActor(w *harness, arn string, i int, random *rand.Rand) *actor {
	off := belief{known: true, inAccounts: true}
	return &actor{
		harness: w, random: random, arn: arn, name: fmt.Sprint("Own", i), user: fmt.Sprint(alice[:len(alice)-1], i),
		settings: settingsOf(i), believed: []belief{off, off, off}, ownSet: off,
		granted: map[string]*belief{dev: {known: true}, sandbox: {known: true}},
	}
}

func (a *actor) act() {
	time.Sleep(model.Pick(a.random, 0, 0, time.Second, 12*time.Second))
	a.SetOperationTime(model.Pick(a.random, 0, time.Second, 2*time.Second, 6*time.Second))
	if a.random.IntN(8) == 0 {
		a.FailOperations(ssoadmintest.Failure{Reason: "no room for the role"})
	}
	model.Pick(a.random, a.edit, a.edit, a.editAccountByAccount, a.grantOrRevoke, a.grantOrRevoke, a.createOrDelete, a.read)()
	a.checkAll()
}

// try makes a call, and may run it again as a controller would. It reports whether the call succeeded.
func (a *actor) try(what any, call func(context.Context) error) bool {
	for {
		err := call(model.Context(a.t, a.random, 6*time.Second))
		a.t.Logf("%s %s: %v: %v", time.Now().Format("04:05.000"), a.name, what, err)
		if err == nil || a.random.IntN(2) == 0 {
			return err == nil
		}
	}
}

func (a *actor) apply(skipProvision bool) *belief {
	i, on := a.random.IntN(len(a.settings)), a.random.IntN(2) == 0
	wanted := a.settings[i].spec(on)
	wanted.PermissionSetARN, wanted.SkipProvision = a.arn, skipProvision
	done := a.try(fmt.Sprint("setting ", i, " ", on), func(ctx context.Context) error {
		_, err := a.client.ApplyPermissionSet(ctx, &wanted)
		return err
	})
	a.believed[i] = belief{known: done, on: on, inAccounts: !skipProvision}
	return &a.believed[i]
}

func (a *actor) edit() { a.apply(false) }

func (a *actor) editAccountByAccount() {
	believed := a.apply(true)
	believed.inAccounts = a.try("provision accounts", func(ctx context.Context) error {
		_, err := a.client.ProvisionAccounts(ctx, &ssoadmin.ProvisionAccountsInput{PermissionSetARN: a.arn, AllAccounts: true})
		return err
	})
}

func (a *actor) grantOrRevoke() {
	account, on := model.Pick(a.random, dev, sandbox), a.random.IntN(2) == 0
	call := a.client.UnassignAccounts
	if on {
		call = a.client.AssignAccounts
	}
	done := a.try(fmt.Sprint("assigned in ", account, " ", on), func(ctx context.Context) error {
		_, err := call(ctx, &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{user(a.arn, account, a.user)}})
		return err
	})
	*a.granted[account] = belief{known: done, on: on}
}

func (a *actor) createOrDelete() {
	set, exists := a.findOwnSet()
	on := !exists || a.random.IntN(3) == 0
	done := a.try(fmt.Sprint("own set ", on), func(ctx context.Context) (err error) {
		if on {
			_, err = a.client.ApplyPermissionSet(ctx, &spec{InstanceARN: *instance, Name: a.name})
		} else {
			_, err = a.client.DeletePermissionSet(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: set.ARN})
		}
		return err
	})
	a.ownSet = belief{known: done, on: on}
}

func (a *actor) findOwnSet() (fakeSet, bool) {
	for _, set := range a.PermissionSets() {
		if set.Name == a.name {
			return set, true
		}
	}
	return fakeSet{}, false
}

// read checks that the Client's reads show what the actor has done.
func (a *actor) read() {
	got, err := a.client.GetPermissionSet(a.t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: a.arn})
	if err == nil {
		a.checkSettings("as read", fakeSet{
			Description: aws.ToString(got.Description), RelayState: aws.ToString(got.RelayState), InlinePolicy: aws.ToString(got.InlinePolicy),
			ManagedPolicies: got.ManagedPolicies.Attach, Tags: got.SetTags,
		}, false)
	}
	in := model.Pick(a.random,
		&ssoadmin.ListAssignmentsInput{PermissionSetARN: a.arn},
		&ssoadmin.ListAssignmentsInput{InstanceARN: *instance, PrincipalID: a.user, PrincipalType: types.PrincipalTypeUser})
	if listed, err := paging.Collect(a.client.ListAssignments(a.t.Context(), in)); err == nil {
		a.checkGrants("as listed", func(grant ssoadmin.Assignment) bool { return slices.Contains(listed, grant) })
	}
}

func (a *actor) checkAll() {
	a.checkSettings("as stored", a.stored(a.arn), false)
	for _, account := range []string{prod, dev, sandbox} {
		// In the other accounts, another actor's grant may be on its way.
		if role, ok := a.Provisioned(a.arn, account); account == prod || a.granted[account].known && a.granted[account].on {
			assert.True(a.t, ok, "%s: account %s has the role", a.name, account)
			a.checkSettings("in account "+account, role, true)
		}
	}
	a.checkGrants("in force", a.assigned)
	if _, exists := a.findOwnSet(); a.ownSet.known {
		assert.Equal(a.t, a.ownSet.on, exists, "%s exists", a.name)
	}
}

func (a *actor) checkSettings(where string, set fakeSet, inAccount bool) {
	for i, believed := range a.believed {
		if believed.known && (believed.inAccounts || !inAccount) {
			assert.Equal(a.t, believed.on, a.settings[i].isOn(set), "%s: setting %d %s", a.name, i, where)
		}
	}
}

func (a *actor) checkGrants(where string, has func(ssoadmin.Assignment) bool) {
	for account, believed := range a.granted {
		if believed.known {
			assert.Equal(a.t, believed.on, has(user(a.arn, account, a.user)), "%s: assigned in %s, %s", a.name, account, where)
		}
	}
}
