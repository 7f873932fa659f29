package stacksettest

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/orgfake"
	"github.com/awsteady/awsteady/internal/testing/wire"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
)

// ManagementAccount is the management account of every [Fake]. As on AWS, a service-managed set
// never deploys to it.
const ManagementAccount = "100000000009"

const (
	homeRegion = "us-east-1"

	defaultOperationTime = 2 * time.Second
	quotaPerSecond       = 10
)

// Options shape a [Fake]. The zero value is the best guess at AWS.
type Options struct {
	OperationTime time.Duration // how long an operation runs; the default is 2 s
	Instant       bool          // operations end as soon as they start

	PageSize   int  // the most items on a page
	EmptyPages bool // an empty page with a token comes before each page

	// ReadLag makes reads show the state of this long ago, but for those that AWS documents as strongly
	// consistent: the reads of a set's definition, ListStackSets and DescribeStackSetOperation.
	ReadLag time.Duration
	// ListLag, if it is set, takes the place of ReadLag for the lists of operations and of their results.
	// They are the only reads that AWS documents as eventually consistent.
	ListLag time.Duration

	// Quotas throttles each CloudFormation action above 10 requests a second. AWS has such quotas,
	// but does not publish their values. Organizations is held to the quotas that AWS does publish.
	Quotas bool

	// DelegatedAdmin makes the caller a delegated administrator, who sees the
	// service-managed sets only with CallAs. Otherwise it is the management account.
	DelegatedAdmin bool
	// RetryAfter makes a running Cloud Control request ask not to be polled for this long.
	RetryAfter time.Duration

	// Contrary takes the other side wherever AWS's behaviour is not known. Code
	// that is right passes its tests both ways. With it, for sets:
	//
	//   - an update keeps the description, execution role and DependsOn that it omits;
	//   - a set's text reads back with "?" for each character beyond ASCII;
	//   - RetainStacksOnAccountRemoval is refused beside Enabled=false, even when it is false;
	//   - a set that deploys automatically cannot be deleted while it has a target.
	//
	// For instances:
	//
	//   - overrides of NoEcho parameters read as ****;
	//   - UsePreviousValue for an override that an instance lacks is ignored;
	//   - an update or delete may name any OU, and an update may name top-level Accounts;
	//   - an update is refused if an account of its OUs has no instance, and a delete if it names such an account;
	//   - an update or delete finds a moved account by the OU that its instance records, not by where it is now;
	//   - a create is refused if one of its OUs does not exist;
	//   - a create with no overrides passes over CURRENT instances, and its results do not name them;
	//   - creating an instance again through another OU changes its OrganizationalUnitId;
	//   - an instance that a targeted UpdateStackSet leaves behind reads PENDING.
	//
	// For auto-deployment:
	//
	//   - a delete ends its OUs as targets even with an account filter, and ends the targets beneath them;
	//   - a move between two targets of one set deletes the stack and creates it again.
	//
	// For operations:
	//
	//   - an identical request under a used operation ID is answered 200, and not 409;
	//   - an operation has no counts of finished instances, and no DriftDetectionStatus;
	//   - the list of operations starts with the oldest;
	//   - a suspended account has a CANCELLED row in an operation's results;
	//   - a QUEUED operation can be stopped;
	//   - managed execution queues a drift detection;
	//   - an instance that could not be checked for drift reads UNKNOWN.
	//
	// For Cloud Control:
	//
	//   - a patch that removes what is not there is refused;
	//   - a patch of Capabilities alone updates the set.
	Contrary bool

	mixedFacts //nolint:unused // stackfacts.In reaches it.
}

type mixedFacts = stackfacts.Holder //nolint:unused // See Options.

// Fake is an organisation and its stack sets in us-east-1. It is safe for concurrent use.
type Fake struct {
	*awstest.Server

	opts  Options
	facts stackfacts.Facts

	mu        sync.Mutex
	org       organization
	failures  map[string]accountFailure // by account
	templates map[string]string         // bodies by URL
	sets      catalog
	deleted   []*stackSet // oldest first
	history   []snapshot  // for reads that lag, oldest first
	serial    int
	quotas    map[string]func(awstest.Call) bool

	cloudControl cloudControlState
}

// New returns a Fake with no stack sets, whose organisation has only the management account.
func New(optFns ...func(*Options)) *Fake {
	f := &Fake{
		failures:     map[string]accountFailure{},
		templates:    map[string]string{},
		sets:         catalog{},
		history:      []snapshot{{}},
		quotas:       map[string]func(awstest.Call) bool{},
		cloudControl: cloudControlState{denied: map[string][]string{}},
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
	f.org = newOrganization(f.opts)
	f.Server = awstest.NewServerFor(http.HandlerFunc(f.serve), "CloudFormation", "CloudControl", "Organizations")
	return f
}

func (f *Fake) serve(w http.ResponseWriter, r *http.Request) {
	defer f.enter()()
	switch {
	case orgfake.Serves(r):
		f.org.ServeHTTP(w, r)
	case wire.IsJSON(r.Header):
		f.serveCloudControl(w, r)
	default:
		f.serveQuery(w, r)
	}
}

// enter locks the fake and brings its operations up to now. The fake has no goroutine or timer,
// so time passes for it only here.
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

func (f *Fake) paging() wire.Paging {
	return wire.Paging{Size: f.opts.PageSize, Empty: f.opts.EmptyPages}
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

func (f *Fake) newUUID() string {
	f.serial++
	return fmt.Sprintf("00000000-0000-4000-8000-%012d", f.serial)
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

func accessDenied(action, resource string) error {
	message := "User is not authorized to perform: " + action + " on resource: " + resource
	return &wire.Error{Status: http.StatusForbidden, Code: "AccessDenied", Message: message}
}

func invalidOperation(format string, args ...any) error {
	return wire.Errorf("InvalidOperationException", format, args...)
}
