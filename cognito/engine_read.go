package cognito

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

const poolIDField = "UserPoolId"

var errNoState = errors.New("AWS's reply does not describe it")

// resource is one resource, for the length of one call.
type resource[S, I any] struct {
	*call
	kind *kind[S, I]

	id      string   // empty until a resource that is found by its name has been found or created
	name    string   // the name to find it by, if the caller gave no ID
	label   string   // the resource as changes name it, which is the same before and after it is created
	secrets []string // those known for certain to be secret
}

// address is what is known of a resource's identifiers at one moment. The fields are those of resource.
type address struct{ poolID, id, name string }

func (r *resource[S, I]) address() address { return address{r.poolID, r.id, r.name} }

// snapshot is a resource as one reply showed it.
type snapshot[S, I any] struct {
	state   *S
	live    *I                     // the state as an update input; never changed
	unknown []unknownfields.Member // what the SDK's types left out
	phase   phase
	status  string // AWS's word for the phase
}

// open checks the identifiers in a call's input, and returns the call's own resource.
func (k *kind[S, I]) open(c *call, verb, poolID, key string) (*resource[S, I], error) {
	err := c.usePool(poolID)
	if err == nil && k.cleanKey != nil {
		key, err = k.cleanKey(k.key, key)
	}
	if err != nil {
		return nil, err
	}
	r := k.at(c, key)
	c.announce(verb+" "+k.noun, r.label)
	return r, nil
}

// at returns the resource of the call's pool that has an ID. A pool and its own settings need none.
func (k *kind[S, I]) at(c *call, id string) *resource[S, I] {
	r := &resource[S, I]{call: c, kind: k, id: id, label: nameOf(&c.poolID, &id)}
	if id == "" {
		r.id = c.poolID
	}
	return r
}

// get is the whole of a public read.
func (k *kind[S, I]) get(ctx context.Context, c *call, poolID, key string) (*S, error) {
	r, err := k.open(c, "get", poolID, key)
	if err != nil {
		return nil, err
	}
	return r.get(ctx)
}

// get is readFresh, retrying what can pass.
func (r *resource[S, I]) get(ctx context.Context) (*S, error) {
	seen, err := request.Retry(ctx, r.Call, "get "+r.kind.noun, r.readFresh)
	return valueOf(seen).state, err
}

// readFresh is read, but gives errStale for an answer that may be older than a write of this Client.
func (r *resource[S, I]) readFresh(ctx context.Context) (*snapshot[S, I], error) {
	asked := time.Now()
	seen, err := r.read(ctx)
	if (err == nil || isMissing(err)) && r.stale(seen, asked) {
		return nil, errStale
	}
	return seen, err
}

// read describes the resource, with no retry.
func (r *resource[S, I]) read(ctx context.Context) (*snapshot[S, I], error) {
	var tap unknownfields.Tap
	asked := time.Now()
	state, err := r.kind.read(ctx, r.call, r.id, func(o *sdk.Options) {
		o.APIOptions = append(o.APIOptions, tap.Install)
	})
	switch {
	case err != nil:
		return nil, r.asNotFound(ctx, asked, err)
	case state == nil || isZero(state):
		// Taken for a resource with no settings, this would have the write wipe them all.
		return nil, errNoState
	}
	r.poolIsHere = true
	return r.observe(state, tap.Body()), nil
}

// observe returns the snapshot of a state in one of AWS's replies, and keeps its secrets out of what the call says.
func (r *resource[S, I]) observe(state *S, body []byte) *snapshot[S, I] {
	seen := r.kind.snapshotOf(r.address(), state, body)
	r.hide(state, seen.live)
	r.hideUnknown(seen.unknown)
	return seen
}

func (k *kind[S, I]) snapshotOf(at address, state *S, body []byte) *snapshot[S, I] {
	seen := &snapshot[S, I]{state: state, live: k.settings(state)}
	seen.unknown = unknownfields.Unknown[S, I](body, k.envelope)
	// A reply need not repeat the identifiers.
	fieldOf(seen.live, poolIDField).Set(reflect.ValueOf(request.Optional(at.poolID)))
	if k.idField != "" {
		fieldOf(seen.live, k.idField).Set(reflect.ValueOf(request.Optional(at.id)))
	}
	if k.phase != nil {
		seen.phase, seen.status = k.phase(state)
	}
	return seen
}

// hide keeps the secrets in a state and its settings out of the call's errors, events and changes.
func (r *resource[S, I]) hide(state *S, in *I) {
	if r.kind.secrets != nil {
		secrets := r.kind.secrets(state, in)
		r.Hide(secrets...)
		r.secrets = append(r.secrets, secrets...)
	}
}

func (r *resource[S, I]) holdsSecret(text string) bool {
	return slices.ContainsFunc(r.secrets, func(secret string) bool {
		// Redact spares a value that is too short to match safely.
		return strings.Contains(text, secret) && r.Redact(secret) != secret
	})
}

// asNotFound adds [awsteady.ErrNotFound] to the error of a read that began at the given time,
// if that confirms that the resource is missing.
func (c *call) asNotFound(ctx context.Context, asked time.Time, err error) error {
	if retry.Code(err) != codeNotFound && !errors.Is(err, errNotInPool) || isMissing(err) {
		return err
	}
	// AWS gives the same answer for a pool that reads do not show yet, and for one of another region.
	// A replica has its primary's ID, so only a read of the pool tells whether it is here.
	isNew, home := c.mayBeNew(poolNoun, c.poolID, asked), regionOf(c.poolID)
	if !c.poolIsHere && (isNew || home != c.region()) {
		_, poolErr := describePool(ctx, c, "", unchanged)
		switch {
		case poolErr == nil:
			c.poolIsHere = true
		case retry.Code(poolErr) != codeNotFound && !isDenied(poolErr):
			return poolErr
		case isNew:
			return errStale
		default:
			return fmt.Errorf("the Client is for %s, and the pool's ID names %s: %w", c.region(), home, err)
		}
	}
	return fmt.Errorf("%w: %w", awsteady.ErrNotFound, err)
}

// requirePool is the inspect hook of a kind whose read cannot tell a missing resource from a missing pool.
func requirePool[S, I any](ctx context.Context, c *call, _ *plan[S, I]) error {
	if c.poolIsHere {
		return nil
	}
	_, err := poolKind().at(c, "").readFresh(ctx)
	return err
}

func isMissing(err error) bool { return errors.Is(err, awsteady.ErrNotFound) }

func fieldOf[I any](in *I, name string) reflect.Value {
	return reflect.ValueOf(in).Elem().FieldByName(name)
}
