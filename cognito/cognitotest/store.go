package cognitotest

import (
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// kind is a kind of resource.
type kind struct {
	envelope string // the member of a reply that holds one
	idMember string // "" for a pool
	dated    bool
}

var (
	pools     = kind{envelope: "UserPool", dated: true}
	clients   = kind{envelope: "UserPoolClient", idMember: "ClientId", dated: true}
	providers = kind{envelope: "IdentityProvider", idMember: "ProviderName", dated: true}
	servers   = kind{envelope: "ResourceServer", idMember: "Identifier"}
	// mfaSettings holds the MFA settings that a pool's description lacks.
	mfaSettings = kind{envelope: "MFAConfig"}
)

type key struct {
	kind
	poolID, id string
}

func (k kind) keyIn(request object) key {
	return key{kind: k, poolID: text(request, "UserPoolId"), id: text(request, k.idMember)}
}

// version is a resource from some time on. Its state is nil if it was deleted, and is never changed.
type version struct {
	since time.Time
	state object
}

type history []version

func (h history) asOf(t time.Time) object {
	for _, v := range slices.Backward(h) {
		if !v.since.After(t) {
			return v.state
		}
	}
	return nil
}

func (f *Fake) latest(k key) object  { return f.records[k].asOf(time.Now()) }
func (f *Fake) visible(k key) object { return f.records[k].asOf(time.Now().Add(-f.options.ReadLag)) }

// find returns a resource as read sees it, or AWS's error for its absence.
func (f *Fake) find(k key, read func(key) object) (object, error) {
	if read(key{kind: pools, poolID: k.poolID}) == nil {
		return nil, wire.Errorf("ResourceNotFoundException", "User pool %s does not exist.", k.poolID)
	}
	state := read(k)
	if state == nil {
		return nil, wire.Errorf("ResourceNotFoundException", "%s %s does not exist.", k.envelope, k.id)
	}
	return state, nil
}

func (f *Fake) save(k key, state object) {
	now := time.Now()
	if state != nil && k.dated {
		state["LastModifiedDate"] = wire.Epoch(now)
		fill(state, object{"CreationDate": wire.Epoch(now)})
	}
	if f.options.ReadLag == 0 {
		delete(f.records, k)
	}
	f.records[k] = append(f.records[k], version{since: now, state: state})
}

// transition returns the state that a create or an update leaves. For a create, old holds only what is fixed then.
type transition func(old, request object) (object, error)

func (f *Fake) describer(k kind) func(object) (object, error) {
	return func(in object) (object, error) {
		state, err := f.find(k.keyIn(in), f.visible)
		return object{k.envelope: state}, err
	}
}

func (f *Fake) updater(k kind, next transition) func(object) (object, error) {
	return func(in object) (object, error) {
		old, err := f.find(k.keyIn(in), f.latest)
		if err != nil {
			return nil, err
		}
		return f.write(k.keyIn(in), next, old, in)
	}
}

func (f *Fake) creator(k kind, next transition) func(object) (object, error) {
	return func(in object) (object, error) {
		if _, err := f.find(pools.keyIn(in), f.latest); err != nil {
			return nil, err
		}
		if f.latest(k.keyIn(in)) != nil {
			return nil, refuse("%s %s already exists.", k.envelope, text(in, k.idMember))
		}
		return f.write(k.keyIn(in), next, object{"ProviderType": in["ProviderType"]}, in)
	}
}

func (f *Fake) write(k key, next transition, old, in object) (object, error) {
	state, err := next(old, clone(in))
	if err != nil {
		return nil, err
	}
	inherit(state, old, "CreationDate")
	f.save(k, state)
	return object{k.envelope: state}, nil
}

func (f *Fake) deleter(k kind) func(object) (object, error) {
	return func(in object) (object, error) {
		_, err := f.find(k.keyIn(in), f.latest)
		if err == nil {
			f.save(k.keyIn(in), nil)
		}
		return object{}, err
	}
}
