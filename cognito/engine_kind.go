package cognito

import (
	"context"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
)

// kind is all that the engine knows of one kind of resource. S is its described state, and I its update input.
//
// Each call makes a kind of its own, so a hook may hold what only that call's input says, such as a flag.
// The loop in engine_loop.go runs the hooks in the order in which they are listed here.
type kind[S, I any] struct {
	noun     string
	envelope string // the member of a reply that holds the state; "" if the reply is the state
	topLevel bool   // the resource is a pool, and does not lie in one

	key      string                                    // the public input's field that identifies the resource, if any
	cleanKey func(field, value string) (string, error) // checks that field
	idField  string                                    // the field of I that holds the ID, if there is one
	fixed    []string                                  // the fields of I that Edit may not change, beside the IDs

	// Reading.

	// find returns the IDs of the resources that have a name. Only a kind whose IDs AWS chooses has it.
	find func(ctx context.Context, c *call, name string) ([]string, error)
	read func(ctx context.Context, c *call, id string, wire sdkOption) (*S, error)
	// checkExisting, if set, refuses a resource that differs from the input in something that cannot change.
	checkExisting func(ctx context.Context, c *call, id string, state *S) error

	// Planning, which does no I/O.

	// bare returns what AWS describes for a new resource that was given nothing but its name.
	bare func(name string) *S
	// atCreation is what the call's create sets that no update can.
	atCreation differences
	// settings returns the state as an update input. The two may share memory.
	settings func(*S) *I
	// normalize, if set, makes the edited input whole and consistent, and refuses an edit whose meaning is unclear.
	normalize func(*plan[S, I]) error
	diff      func(state *S, before, after *I) differences
	// check judges the changes against AWS's rules.
	check  func(*plan[S, I]) error
	schema *fielddiff.Schema[I]
	// request, if set, returns the input as AWS will take it. It must not change what the plan refers to.
	request func(*plan[S, I]) *I

	// Writing. A write returns the state in AWS's reply, or nil if that has none.

	// inspect and inspectDelete, if set, judge a plan by the rules that need another read. A dry run has them too.
	inspect, inspectDelete func(ctx context.Context, c *call, p *plan[S, I]) error

	create func(ctx context.Context, c *call, p *plan[S, I], wire sdkOption) (*S, error)
	update func(ctx context.Context, c *call, p *plan[S, I], wire sdkOption) (*S, error)
	delete func(ctx context.Context, c *call, id string) error
	// explain, if set, adds to a refusal of a write what only this kind knows about it.
	explain func(ctx context.Context, c *call, p *plan[S, I], err error) error
	// overtaken, if set, reports whether a refusal may mean that another process has just created or changed the
	// resource.
	overtaken func(p *plan[S, I], err error) bool
	// splitsWrites says that one write may take several requests, so a read can show a part of it.
	splitsWrites bool

	// Waiting and verifying.

	// phase is set for a kind that AWS goes on changing after a write. It also returns AWS's word for the phase.
	phase func(*S) (phase, string)
	// phaseTimeout is how long that work is waited for, if neither Wait.Timeout nor the context says.
	phaseTimeout time.Duration
	// acceptServerDefaults, if set, copies into want the values in got that are AWS's to choose.
	acceptServerDefaults func(p *plan[S, I], want, got *I)
	store                func(*Result, *S)

	// What a description holds. Each of these is optional.

	identify func(*I) listing // needed with find
	modified func(*S) *time.Time
	secrets  func(*S, *I) []string
	shared   func(*I) sharedSettings // the settings that another kind writes too
}

// sdkOption changes one request. The engine uses it to see and add the members that the SDK does not know.
type sdkOption = func(*sdk.Options)

// unchanged is the sdkOption for a request whose unknown members do not matter.
func unchanged(*sdk.Options) {}

// phase is how far AWS has come with a resource.
type phase int

const (
	ready phase = iota
	changing
	deleting
	failed
)

// busy reports whether AWS is still at work on the resource.
func (p phase) busy() bool { return p == changing || p == deleting }
