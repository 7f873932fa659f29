// Package conformance turns the library's seven promises into checks that every
// writing call must pass. A call joins by adding a [Row] to its package's table.
package conformance

import (
	"context"
	"reflect"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
)

// Row is one writing call in one situation.
type Row struct {
	Name string
	// Setup makes a fresh fake and the call against it. It runs in virtual time, many times.
	Setup func(World) Scenario
}

// World is how the fake must behave. Pass each field on to its options.
type World struct {
	PageSize   int
	EmptyPages bool
	ReadLag    time.Duration
	// OperationTime is how long asynchronous work takes. It is never zero, and mostly short, to keep polls few.
	OperationTime time.Duration
	// OtherWay asks for the facts that are unknown about AWS to go against the best guess.
	OtherWay bool
}

// Call runs the call once, with the given options as those of that one call. End it with [Outcome].
type Call func(context.Context, awsteady.Options) (Result, error)

// Scenario is a seeded fake and a call that has work to do on it.
type Scenario struct {
	Server *awstest.Server
	// Connect makes a new Client, and returns the call on it. See [Connect].
	Connect func() Call
	// Again is what finishes the job on a second run, on a new Client, if that is not the same call.
	Again Call
	// Input is the value that the call passes each time. It must never change.
	Input any

	// State describes all the fake's state, a setting a line, with no random ID or time in it. See [Lines].
	State func() []string
	// Mentions holds a part of each line that the call may add, change or remove. All others must stay.
	Mentions []string
	// Pending names what is accepted but not live, such as a stale account, or returns "".
	// It is nil for a service with no asynchronous work.
	Pending func() string
	// Started counts the asynchronous operations begun. It is nil if there can be none.
	Started func() int
	// FailOperations makes every asynchronous operation fail with the reason. It is nil if the call has none.
	FailOperations func(reason string)
	// Move changes the state as another writer might, so that the call would make a change which it did not list
	// before. It is nil if the call has only one change that it can make.
	Move func()
	// RepeatsAfterLostReply and RepeatsAfterRerun say why AWS forces this call to
	// start an operation again in those cases. If empty, it must not.
	RepeatsAfterLostReply, RepeatsAfterRerun string
	// NoChanges says why the result lists no change although the call writes.
	NoChanges string
	// ChangesAgain says why a second run lists changes too.
	ChangesAgain string

	// ThrottleCode and BusyCode are the service's codes for a throttle, and for a
	// write that meets another operation. BusyCode may be empty.
	ThrottleCode, BusyCode string
	// Secrets are planted in the input or the state, and must never be shown.
	Secrets []string
}

// Run checks every row.
func Run(t *testing.T, rows []Row) {
	t.Helper()
	checks := []struct {
		name string
		run  func(*testing.T, *reference)
	}{
		{"DryRun", checkDryRun},
		{"Again", checkAgain},
		{"Cut", checkCuts},
		{"Rerun", checkReruns},
		{"Approve", checkApproval},
		{"Storm", checkStorms},
		{"Endless", checkEndlessFaults},
		{"OddReply", checkOddReplies},
		{"Echo", checkEchoes},
	}
	for _, row := range rows {
		t.Run(row.Name, func(t *testing.T) {
			t.Parallel()
			ref := runClean(t, row)
			for _, check := range checks {
				t.Run(check.name, func(t *testing.T) { check.run(t, ref) })
			}
		})
	}
}

// Connect returns a [Scenario.Connect] for a method of a Client. P is the package's Options.
func Connect[C, P, In, Out any](
	newClient func(aws.Config, ...func(*P)) C, cfg aws.Config,
	method func(C, context.Context, In, ...func(*P)) (Out, error), in In, clientOptions ...func(*P),
) func() Call {
	return func() Call {
		client := newClient(cfg, clientOptions...)
		return func(ctx context.Context, opts awsteady.Options) (Result, error) {
			return Outcome(method(client, ctx, in, func(o *P) {
				reflect.ValueOf(o).Elem().FieldByName("Options").Set(reflect.ValueOf(opts))
			}))
		}
	}
}
