// Package stacksettest is a stateful fake of CloudFormation's stack set API, and of
// Cloud Control for the same sets. It speaks the wire protocols, so the real SDK
// client talks to it, in memory or on loopback.
//
// It was written from AWS's documentation and from users' reports. Where those leave
// a behaviour open, [Options.Contrary] selects the other one. It runs no template, and makes
// no auto-deployments.
package stacksettest

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/wire"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
)

const (
	adminAccount = "100000000009"
	homeRegion   = "us-east-1"

	defaultOperationTime = 2 * time.Second
	quotaPerSecond       = 10
)

// Options shape a [Fake]. The zero value is the best guess at AWS.
type Options struct {
	OperationTime time.Duration // how long an operation runs; the default is 2 s
	Instant       bool          // operations end as soon as they start

	PageSize   int           // the most items on a page
	EmptyPages bool          // an empty page with a token comes before each page
	ReadLag    time.Duration // reads show the state of this long ago
	// Quotas throttles each CloudFormation action above 10 requests a second.
	// AWS has such quotas, but does not publish their values.
	Quotas bool

	// DelegatedAdmin makes the caller a delegated administrator, who sees the
	// service-managed sets only with CallAs. Otherwise it is the management account.
	DelegatedAdmin bool
	// RetryAfter makes a running Cloud Control request ask not to be polled for this long.
	RetryAfter time.Duration

	// Contrary takes the other side wherever AWS's behaviour is not known. Code
	// that is right passes its tests both ways. With it:
	//
	//   - an identical request under a used operation ID is answered 200, and not 409;
	//   - an update keeps the description, execution role and DependsOn that it omits;
	//   - overrides of NoEcho parameters read as ****;
	//   - UsePreviousValue for an override that an instance lacks is ignored;
	//   - an update or delete may name any OU, and is refused if an account there has no instance;
	//   - creating an instance again through another OU changes its OrganizationalUnitId;
	//   - a suspended account has a CANCELLED row in an operation's results;
	//   - an operation's status has no counts of finished instances;
	//   - a patch that removes what is not there is refused;
	//   - a patch of Capabilities alone updates the set.
	Contrary bool

	mixedFacts //nolint:unused // stackfacts.In reaches it.
}

type mixedFacts = stackfacts.Holder //nolint:unused // See Options.

// Fake is an organisation's stack sets in us-east-1. Its management account is 100000000009,
// which, as on AWS, a service-managed set never deploys to. It is safe for concurrent use.
type Fake struct {
	*awstest.Server

	opts  Options
	facts stackfacts.Facts

	mu        sync.Mutex
	org       organization
	templates map[string]string // bodies by URL
	sets      catalog
	history   []snapshot // for ReadLag, oldest first
	serial    int
	quotas    map[string]func(awstest.Call) bool

	cloudControl cloudControlState
}

// snapshot is the sets as they were from one moment on.
type snapshot struct {
	from time.Time
	sets catalog
}

// New returns a Fake with no stack sets and an empty organisation.
func New(optFns ...func(*Options)) *Fake {
	f := &Fake{
		org:       newOrganization(),
		templates: map[string]string{},
		sets:      catalog{},
		history:   []snapshot{{}},
		quotas:    map[string]func(awstest.Call) bool{},
	}
	for _, fn := range optFns {
		if fn != nil {
			fn(&f.opts)
		}
	}
	f.facts = *stackfacts.In(&f.opts)
	if f.opts.Contrary {
		f.facts = stackfacts.Contrary()
	}
	f.Server = awstest.NewServer(http.HandlerFunc(f.serve))
	return f
}

func (f *Fake) serve(w http.ResponseWriter, r *http.Request) {
	defer f.enter()()
	if wire.IsJSON(r.Header) {
		f.serveCloudControl(w, r)
		return
	}
	f.serveQuery(w, r)
}

// enter locks the fake and brings its operations up to now.
func (f *Fake) enter() (leave func()) {
	f.mu.Lock()
	f.advance(time.Now())
	f.advanceRequests()
	return f.mu.Unlock
}

func (f *Fake) operationTime() time.Duration {
	switch {
	case f.opts.Instant:
		return 0
	case f.opts.OperationTime > 0:
		return f.opts.OperationTime
	}
	return defaultOperationTime
}

// record notes that the sets changed at the given time.
func (f *Fake) record(at time.Time) {
	if f.opts.ReadLag <= 0 {
		return
	}
	sets := maps.Clone(f.sets)
	for name, set := range sets {
		sets[name] = set.clone()
	}
	f.history = append(f.history, snapshot{from: at, sets: sets})
}

// seeded makes the present state old news to every read.
func (f *Fake) seeded() {
	f.history = nil
	f.record(time.Time{})
}

// visible returns the sets as a read sees them.
func (f *Fake) visible() catalog {
	if f.opts.ReadLag <= 0 {
		return f.sets
	}
	then := time.Now().Add(-f.opts.ReadLag)
	for len(f.history) > 1 && !f.history[1].from.After(then) {
		f.history = f.history[1:]
	}
	return f.history[0].sets
}

func (f *Fake) overQuota(action string) bool {
	if !f.opts.Quotas {
		return false
	}
	if f.quotas[action] == nil {
		f.quotas[action] = awstest.OverRate(quotaPerSecond, quotaPerSecond)
	}
	return f.quotas[action](awstest.Call{Time: time.Now()})
}

func invalid(format string, args ...any) error {
	return wire.Errorf("ValidationError", format, args...)
}

func conflict(code, message string) error {
	return &wire.Error{Status: http.StatusConflict, Code: code, Message: message}
}

func notFound(code, message string) error {
	return &wire.Error{Status: http.StatusNotFound, Code: code, Message: message}
}

func invalidOperation(format string, args ...any) error {
	return wire.Errorf("InvalidOperationException", format, args...)
}
