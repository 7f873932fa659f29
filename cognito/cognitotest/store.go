package cognitotest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// The account of every resource.
const accountID = "123456789012"

// kind is a kind of resource.
type kind struct {
	envelope string // the member of a reply that holds one
	idMember string // "" for a pool
	dated    bool
	quota    int // the most that a pool, or for pools the account, can have; 0 for no limit
}

var (
	pools     = kind{envelope: "UserPool", dated: true, quota: 1000}
	clients   = kind{envelope: "UserPoolClient", idMember: "ClientId", dated: true, quota: 1000}
	providers = kind{envelope: "IdentityProvider", idMember: "ProviderName", dated: true, quota: 300}
	servers   = kind{envelope: "ResourceServer", idMember: "Identifier", quota: 25}
	groups    = kind{envelope: "Group", idMember: "GroupName", dated: true, quota: 10_000}
	users     = kind{envelope: "User", idMember: "Username"}
	// A style is kept under the ID of its client, which its description does not show.
	styles = kind{envelope: "ManagedLoginBranding", idMember: "ClientId", dated: true}
	// A pool has at most one domain of each sort, so a domain is kept under its sort: prefixDomain or customDomain.
	domains = kind{envelope: "DomainDescription"}
	// mfaSettings holds the MFA settings that a pool's description lacks.
	mfaSettings = kind{envelope: "MFAConfig"}
	// secrets holds the IDs of a client's secrets, once one has been added.
	secrets = kind{envelope: "ClientSecrets", idMember: "ClientId"}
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

// view is the state as it is now, or as a read that lags sees it. It returns nil for a resource that is not there.
type view func(key) object

func (f *Fake) latest(k key) object  { return f.ago(k, 0) }
func (f *Fake) visible(k key) object { return f.ago(k, f.options.ReadLag) }
func (f *Fake) listed(k key) object  { return f.ago(k, max(f.options.ReadLag, f.options.ListLag)) }

func (f *Fake) ago(k key, lag time.Duration) object {
	state := f.records[k].asOf(time.Now().Add(-lag))
	if state != nil && k.kind == pools {
		// A domain's delete ends with no request, so the pool's description is brought up to date here.
		state = maps.Clone(state)
		for _, sort := range domainSorts {
			put(state, sort, f.ago(key{domains, k.poolID, sort}, lag)["Domain"])
		}
	}
	return state
}

// find returns a resource, or AWS's error for its absence.
func (f *Fake) find(k key, read view) (object, error) {
	if read(key{kind: pools, poolID: k.poolID}) == nil {
		return nil, wire.Errorf("ResourceNotFoundException", "User pool %s does not exist.", k.poolID)
	}
	state := read(k)
	if state == nil {
		return nil, wire.Errorf("ResourceNotFoundException", "%s %s does not exist.", k.envelope, k.id)
	}
	return state, nil
}

// keys returns the keys of the resources of one kind, in order. With no poolID it takes those of every pool.
func (f *Fake) keys(of kind, poolID string, read view) []key {
	var found []key
	for k := range f.records {
		if k.kind == of && (poolID == "" || k.poolID == poolID) && read(k) != nil {
			found = append(found, k)
		}
	}
	slices.SortFunc(found, func(a, b key) int { return cmp.Or(cmp.Compare(a.poolID, b.poolID), cmp.Compare(a.id, b.id)) })
	return found
}

// save makes state the resource's own from now on, in place of any that was still to come.
func (f *Fake) save(k key, state object) {
	now := time.Now()
	if state != nil && k.dated {
		state["LastModifiedDate"] = wire.Epoch(now)
		fill(state, object{"CreationDate": wire.Epoch(now)})
	}
	lags := max(f.options.ReadLag, f.options.ListLag) > 0
	past := slices.DeleteFunc(f.records[k], func(v version) bool { return !lags || v.since.After(now) })
	f.records[k] = append(past, version{since: now, state: state})
}

// transition returns the state that a create or an update leaves. For a create, old holds only what is fixed then.
type transition func(old, request object) (object, error)

// create stores a new resource in a pool, unless the pool is missing or full.
func (f *Fake) create(k key, next transition, fixed, request object) (object, error) {
	if _, err := f.find(pools.keyIn(request), f.latest); err != nil {
		return nil, err
	}
	if err := f.checkQuota(k.kind, k.poolID); err != nil {
		return nil, err
	}
	return f.write(k, next, fixed, request)
}

func (f *Fake) checkQuota(of kind, poolID string) error {
	if of.quota > 0 && len(f.records) >= of.quota && len(f.keys(of, poolID, f.latest)) >= of.quota {
		return overQuota(of.envelope)
	}
	return nil
}

func overQuota(what string) error {
	return wire.Errorf("LimitExceededException", "The limit for %s has been reached.", what)
}

func (f *Fake) write(k key, next transition, old, request object) (object, error) {
	state, err := next(old, clone(request))
	if err != nil {
		return nil, err
	}
	inherit(state, old, "CreationDate")
	f.save(k, state)
	return object{k.envelope: state}, nil
}

func (f *Fake) describer(k kind) handler {
	return func(in object) (object, error) {
		state, err := f.find(k.keyIn(in), f.visible)
		return object{k.envelope: state}, err
	}
}

func (f *Fake) updater(k kind, next transition) handler {
	return func(in object) (object, error) {
		old, err := f.find(k.keyIn(in), f.latest)
		if err != nil {
			return nil, err
		}
		return f.write(k.keyIn(in), next, old, in)
	}
}

// deleter deletes a resource, and those of the dependent kinds that are kept under its ID.
func (f *Fake) deleter(k kind, dependents ...kind) handler {
	return func(in object) (object, error) {
		if _, err := f.find(k.keyIn(in), f.latest); err != nil {
			return nil, err
		}
		f.save(k.keyIn(in), nil)
		for _, dependent := range dependents {
			f.save(dependent.keyIn(in), nil)
		}
		return object{}, nil
	}
}
