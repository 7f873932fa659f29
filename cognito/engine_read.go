package cognito

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// kind is all that the engine needs to know of one kind of resource. S is its
// described state, and I its update input. Only describe and update do I/O.
type kind[S, I any] struct {
	noun     string
	envelope string // the member of a reply that holds the state; "" if the reply is the state
	// fixed names the fields of I that Edit may not change: the pool's ID, the resource's own if it has one, and any others.
	fixed  []string
	schema *fielddiff.Schema[I]

	cleanID func(field, value string) (string, error) // nil if the pool's ID is enough
	idField string                                    // as the public input names it

	describe func(ctx context.Context, c *call, id string, wire sdkOption) (*S, error)
	update   func(ctx context.Context, c *call, p *plan[S, I], wire sdkOption) (*S, error) // nil state if the reply has none
	store    func(*Result, *S)

	settings func(*S) *I // may share memory with the state
	diff     func(state *S, before, after *I) differences
	// normalize makes the edited input whole and consistent, and refuses an edit whose meaning is unclear.
	normalize func(*plan[S, I]) error
	// check judges the changes against AWS's rules.
	check func(*plan[S, I]) error
	// request returns the input as AWS will take it. It must not change what the plan refers to.
	request func(*plan[S, I]) *I

	// The rest are optional.
	modified func(*S) *time.Time
	secrets  func(*S, *I) []string
	// shared returns the settings that another kind writes too.
	shared func(*I) sharedSettings
	// mirroredFields returns the fields that AWS ties together, so that normalize can tell which of them Edit assigned.
	mirroredFields func(*I) []*string
	// acceptServerDefaults copies into want the values in got that are AWS's to choose.
	acceptServerDefaults func(p *plan[S, I], want, got *I)
}

type sdkOption = func(*sdk.Options)

var (
	errNoState = errors.New("AWS's reply does not describe it")
	errStale   = errors.New("the read does not show this Client's last write yet")
)

// resource is one resource, for the length of one call.
type resource[S, I any] struct {
	*call
	kind    *kind[S, I]
	id      string
	secrets []string // those known for certain to be secret
}

// snapshot is a resource as one reply showed it.
type snapshot[S, I any] struct {
	state   *S
	live    *I                     // the state as an update input; never changed
	unknown []unknownfields.Member // what the SDK's types left out
}

func (k *kind[S, I]) open(c *call, verb, poolID, id string) (r *resource[S, I], err error) {
	if k.cleanID != nil {
		id, err = k.cleanID(k.idField, id)
	}
	return &resource[S, I]{call: c, kind: k, id: id}, cmp.Or(c.open(verb+" "+k.noun, poolID, id), err)
}

// get is the whole of a public read.
func (k *kind[S, I]) get(ctx context.Context, c *call, poolID, id string) (*S, error) {
	r, err := k.open(c, "get", poolID, id)
	if err != nil {
		return nil, err
	}
	seen, err := request.Retry(ctx, r.Call, r.task, r.readFresh)
	return valueOf(seen).state, err
}

// read describes the resource, with no retry.
func (r *resource[S, I]) read(ctx context.Context) (*snapshot[S, I], error) {
	var tap unknownfields.Tap
	state, err := r.kind.describe(ctx, r.call, r.id, func(o *sdk.Options) { o.APIOptions = append(o.APIOptions, tap.Install) })
	switch {
	case err != nil:
		return nil, r.asNotFound(err)
	case state == nil || isZero(state):
		// Taken for a resource with no settings, this would have the write wipe them all.
		return nil, errNoState
	}
	return r.snapshotOf(state, tap.Body()), nil
}

// readFresh is read, and fails in a way that can pass if the state predates this Client's last write.
func (r *resource[S, I]) readFresh(ctx context.Context) (*snapshot[S, I], error) {
	seen, err := r.read(ctx)
	if err == nil && r.stale(seen) {
		return nil, retry.Mark(errStale, retry.Busy)
	}
	return seen, err
}

func (r *resource[S, I]) snapshotOf(state *S, body []byte) *snapshot[S, I] {
	seen := &snapshot[S, I]{state: state, live: r.kind.settings(state), unknown: unknownfields.Unknown[S, I](body, r.kind.envelope)}
	// A reply need not repeat the identifiers.
	for i, id := range [...]string{r.poolID, r.id} {
		if id != "" {
			fieldOf(seen.live, r.kind.fixed[i]).Set(reflect.ValueOf(&id))
		}
	}
	r.hide(state, seen.live)
	r.hideUnknown(seen.unknown)
	return seen
}

func (r *resource[S, I]) hide(state *S, in *I) {
	if r.kind.secrets != nil {
		secrets := r.kind.secrets(state, in)
		r.Hide(secrets...)
		r.secrets = append(r.secrets, secrets...)
	}
}

func (r *resource[S, I]) holdsSecret(text string) bool {
	return slices.ContainsFunc(r.secrets, func(secret string) bool {
		return strings.Contains(text, secret) && r.Redact(secret) != secret // Redact spares what is too short to match safely.
	})
}

// asNotFound adds [awsteady.ErrNotFound] to a read's error if that says the resource is missing.
func (c *call) asNotFound(err error) error {
	if retry.Code(err) != codeNotFound {
		return err
	}
	if home := regionOf(c.poolID); home != c.region() {
		return fmt.Errorf("the Client is for %s, and the pool's ID names %s: %w", c.region(), home, err)
	}
	return fmt.Errorf("%w: %w", awsteady.ErrNotFound, err)
}

func fieldOf[I any](in *I, name string) reflect.Value {
	return reflect.ValueOf(in).Elem().FieldByName(name)
}
