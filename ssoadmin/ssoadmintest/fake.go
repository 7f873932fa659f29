// Package ssoadmintest is a stateful fake of IAM Identity Center's SSO Admin API:
// permission sets, their provisioning and their assignments. It also answers the reads of
// AWS Organizations and of the identity store, from the OUs, accounts, groups and users that it was given.
//
// It speaks the wire protocol, so it serves the plain SDK and other tools as well
// as package ssoadmin. It starts no goroutine, and works inside a testing/synctest
// bubble. It follows AWS's documentation and users' reports, and has not been
// compared with AWS itself.
package ssoadmintest

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/orgfake"
	"github.com/awsteady/awsteady/internal/testing/wire"
)

// InstanceARN is the instance of a seeded set that has no ARN. Requests may name any other.
const InstanceARN = "arn:aws:sso:::instance/ssoins-0123456789abcdef"

const (
	requestsPerSecond    = 20
	defaultOperationTime = 2 * time.Second
	defaultAssignments   = 15
	defaultPolicies      = 25
)

// Options shape a [Fake]. The zero value is the best guess at AWS, with no request quota.
type Options struct {
	// PageSize caps every page, and EmptyPages puts an empty page with a token before each.
	PageSize   int
	EmptyPages bool
	// ReadLag makes reads show the state of that long ago. Seeded state shows at once.
	ReadLag time.Duration
	// Quotas throttles requests beyond 20 a second, with a burst of 20. The identity store has
	// such a quota of its own, and Organizations has one for each operation.
	Quotas bool

	// OperationTime is how long a provisioning or an assignment takes; the default is 2 s.
	OperationTime time.Duration
	// Instant ends each operation before the next request.
	Instant bool

	// MaxProvisionings is how many may be outstanding; the default is any number.
	MaxProvisionings int
	// MaxAssignments is how many creations and deletions may be outstanding; the default is 15.
	MaxAssignments int
	// MaxPolicies is how many managed policies of both kinds a set may have; the default is 25.
	MaxPolicies int
	// UnknownPolicies are ARNs of AWS managed policies that do not exist. All others do.
	UnknownPolicies []string

	// DuplicateAttachIs500 answers a repeated attach with InternalFailure, as AWS
	// did in 2022, and not with ConflictException.
	DuplicateAttachIs500 bool
	// Contrary takes the other side wherever AWS's behaviour is not known. Code
	// that is right passes its tests both ways. With it:
	//
	//   - names are unique whatever their case;
	//   - policies come back compacted, and durations in seconds;
	//   - an update that omits the duration resets it;
	//   - spaces inside strings count towards a policy's size;
	//   - deleting what is absent is ResourceNotFoundException;
	//   - a new request ID is unknown for half a second;
	//   - a set refuses writes while it is being provisioned;
	//   - a provisioning beyond MaxProvisionings is a conflict, and not a throttle;
	//   - a provisioning that fails in one account updates none;
	//   - lists show an assignment's creation or deletion from when it is accepted;
	//   - the identity store matches names whatever their case, and has one quota for all its operations;
	//   - Organizations gives no paths, has Status in place of State, and has one quota for its lists by parent.
	Contrary bool
}

// Fake is one Identity Center. Its [awstest.Server] gives the SDK's configuration,
// latency, faults and the call log. It is safe for concurrent use.
type Fake struct {
	*awstest.Server

	mu         sync.Mutex
	opts       Options
	routes     wire.JSONRoutes
	overRate   func(awstest.Call) bool
	sets       map[string]*record // by ARN, deleted ones included
	order      []*record
	operations map[string]*operation // by request ID
	started    []*operation
	running    []*operation
	failures   []*Failure

	instances []Instance
	org       *orgfake.Org
	store     *identityStore
	serial    int // for made-up IDs
}

// New returns a Fake with no permission sets.
func New(optFns ...func(*Options)) *Fake {
	f := &Fake{
		sets:       map[string]*record{},
		operations: map[string]*operation{},
		overRate:   awstest.OverRate(requestsPerSecond, requestsPerSecond),
	}
	for _, fn := range optFns {
		if fn != nil {
			fn(&f.opts)
		}
	}
	f.opts.OperationTime = cmp.Or(f.opts.OperationTime, defaultOperationTime)
	if f.opts.Instant {
		f.opts.OperationTime = 0
	}
	f.opts.MaxAssignments = cmp.Or(f.opts.MaxAssignments, defaultAssignments)
	f.opts.MaxPolicies = cmp.Or(f.opts.MaxPolicies, defaultPolicies)
	f.instances = []Instance{{}}
	f.org = newOrganization(f.opts)
	f.store = newIdentityStore(f.opts)
	f.routes = f.newRoutes()
	f.Server = awstest.NewServerFor(http.HandlerFunc(f.serve), "SSO Admin", "Organizations", "identitystore")
	return f
}

func (f *Fake) serve(w http.ResponseWriter, r *http.Request) {
	defer f.enter()()
	switch {
	case orgfake.Serves(r):
		f.org.ServeHTTP(w, r)
	case f.store.serves(r):
		f.store.serve(w, r)
	case f.opts.Quotas && f.overRate(awstest.Call{Time: time.Now()}):
		wire.WriteError(w, r, wire.Errorf(throttling, "Rate exceeded"))
	default:
		f.routes.ServeHTTP(w, r)
	}
}

// enter locks the fake and brings it up to the present.
func (f *Fake) enter() (leave func()) {
	f.mu.Lock()
	f.advance()
	return f.mu.Unlock
}

func (f *Fake) newRoutes() wire.JSONRoutes {
	return wire.JSONRoutes{
		"ListInstances":         wire.JSON(f.listInstances),
		"DescribeInstance":      wire.JSON(f.describeInstance),
		"ListPermissionSets":    wire.JSON(f.listSets),
		"CreatePermissionSet":   wire.JSON(f.createSet),
		"DeletePermissionSet":   f.writer(f.deleteSet),
		"DescribePermissionSet": f.reader(f.describeSet),
		"UpdatePermissionSet":   f.writer(f.updateSet),
		"ListTagsForResource":   f.reader(f.listTags),
		"TagResource":           f.writer(tagSet),
		"UntagResource":         f.writer(untagSet),

		"ListManagedPoliciesInPermissionSet":                    f.reader(f.listManaged),
		"AttachManagedPolicyToPermissionSet":                    f.writer(f.attachManaged),
		"DetachManagedPolicyFromPermissionSet":                  f.writer(detachManaged),
		"ListCustomerManagedPolicyReferencesInPermissionSet":    f.reader(f.listCustomer),
		"AttachCustomerManagedPolicyReferenceToPermissionSet":   f.writer(f.attachCustomer),
		"DetachCustomerManagedPolicyReferenceFromPermissionSet": f.writer(detachCustomer),
		"GetInlinePolicyForPermissionSet":                       f.reader(getInline),
		"PutInlinePolicyToPermissionSet":                        f.writer(f.putInline),
		"DeleteInlinePolicyFromPermissionSet":                   f.writer(f.deleteInline),
		"GetPermissionsBoundaryForPermissionSet":                f.reader(getBoundary),
		"PutPermissionsBoundaryToPermissionSet":                 f.writer(f.putBoundary),
		"DeletePermissionsBoundaryFromPermissionSet":            f.writer(f.deleteBoundary),

		"ProvisionPermissionSet":                  wire.JSON(f.provision),
		"DescribePermissionSetProvisioningStatus": f.describer(provisioning),
		"ListPermissionSetProvisioningStatus":     f.lister(provisioning),
		"ListAccountsForProvisionedPermissionSet": f.reader(f.listAccounts),
		"ListPermissionSetsProvisionedToAccount":  wire.JSON(f.listSetsInAccount),

		"ListAccountAssignments":                  f.reader(f.listAssignments),
		"ListAccountAssignmentsForPrincipal":      wire.JSON(f.listForPrincipal),
		"CreateAccountAssignment":                 f.assigner(creation),
		"DescribeAccountAssignmentCreationStatus": f.describer(creation),
		"ListAccountAssignmentCreationStatus":     f.lister(creation),
		"DeleteAccountAssignment":                 f.assigner(deletion),
		"DescribeAccountAssignmentDeletionStatus": f.describer(deletion),
		"ListAccountAssignmentDeletionStatus":     f.lister(deletion),
	}
}
