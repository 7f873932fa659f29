// Package cognitotest is a stateful fake of Cognito user pools: pools with their MFA settings, attributes and tags, app
// clients, identity providers, resource servers, groups, domains and managed login branding. It knows of users only
// that they exist.
//
// It speaks the wire protocol, so it serves the plain SDK and other tools as well as package cognito. Like AWS, it
// resets settings that an update omits, refuses parts of its own output, reorders lists, and makes a second pool or
// client when a create is sent twice. It starts no goroutine, and works inside a testing/synctest bubble. It follows
// AWS's documentation and users' reports, and has not been compared with AWS itself.
package cognitotest

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/wire"
)

// Options configures a [Fake]. The zero value is the best guess at AWS, with instant writes.
type Options struct {
	// PageSize caps every page, and EmptyPages puts an empty page with a token before each.
	PageSize   int
	EmptyPages bool
	// ReadLag makes reads show the state of that long ago. Seeded state shows at once.
	ReadLag time.Duration
	// ListLag is ReadLag for the List operations alone. The longer of the two holds for them.
	ListLag time.Duration
	// Quotas throttles requests beyond AWS's rates: 5 a second for each operation on
	// one pool's clients and resources, and 15 to 30 a second for the account.
	// The limits on the number of pools, clients and the like hold with or without it.
	Quotas bool
	// WriteTime is how long after a write its pool refuses others with ConcurrentModificationException.
	WriteTime time.Duration
	// DomainTime is how long a domain is CREATING, UPDATING or DELETING. A deleted custom domain's name stays taken
	// for as long again.
	DomainTime time.Duration
	// CertificateTime takes the place of DomainTime, if it is longer, for a new custom domain or a new certificate.
	CertificateTime time.Duration

	// ResetEverything resets each setting that an update omits, as AWS documents.
	// Without it some are kept, as users have measured.
	ResetEverything bool
	// Contrary takes the other side wherever AWS's behaviour is not known. With it:
	//
	//   - a client keeps an omitted PreventUserExistenceErrors, TokenValidityUnits,
	//     EnablePropagateAdditionalUserContextData and AnalyticsConfiguration;
	//   - an omitted refresh validity that is reset becomes 30 of whatever unit is sent;
	//   - a list with repeats is refused, as is a deleted scope or provider that is sent back;
	//   - default ACR levels, "aws:" tags and derived provider details are refused;
	//   - UnusedAccountValidityDays is refused even when sent alone;
	//   - a pool keeps an omitted AcrConfiguration and an empty DeviceConfiguration turns devices off;
	//   - the legacy messages win over the template;
	//   - a pool does not show the SnsRegion or the CustomAuthMode that AWS chose;
	//   - SetUserPoolMfaConfig cannot turn MFA off in a pool that verifies phone numbers;
	//   - a new pool lists the attribute "identities", and an attribute that omits Mutable is not mutable;
	//   - EstimatedNumberOfUsers never counts a new user;
	//   - ListUserPoolClientSecrets refuses a client that has no secret;
	//   - an IdpIdentifier that another provider has is an InvalidParameterException;
	//   - a second resource server of one identifier is refused in other words;
	//   - the names of two groups may differ only in case, if the pool is case sensitive;
	//   - another account's domain is described, and an unknown one is a ResourceNotFoundException;
	//   - a domain refuses writes while it is busy, resets what an update omits, and shows a default SecurityPolicy;
	//   - a style's Settings and Assets are replaced by those sent, and not merged with them.
	Contrary bool
}

// Fake is Cognito in one account. Its [awstest.Server] gives the SDK's configuration,
// latency, faults and the call log. It is safe for concurrent use.
type Fake struct {
	*awstest.Server
	options Options

	mu        sync.Mutex
	records   map[key]history
	busyUntil map[string]time.Time // by pool
	overRate  map[string]func(awstest.Call) bool
	serial    uint64 // numbers new resources, and varies the order of lists
	region    string // of the request being served

	foreignDomains map[string]bool      // those of other accounts
	failingDomains map[string]bool      // those whose next create or update ends FAILED
	takenUntil     map[string]time.Time // the names of deleted custom domains
}

// New returns a Fake with no pools.
func New(optFns ...func(*Options)) *Fake {
	f := &Fake{
		records:        map[key]history{},
		busyUntil:      map[string]time.Time{},
		overRate:       map[string]func(awstest.Call) bool{},
		foreignDomains: map[string]bool{},
		failingDomains: map[string]bool{},
		takenUntil:     map[string]time.Time{},
	}
	for _, fn := range optFns {
		if fn != nil {
			fn(&f.options)
		}
	}
	routes := wire.JSONRoutes{}
	for operation, handle := range f.handlers() {
		routes[operation] = wire.JSON(func(in *object) (object, error) { return f.serve(operation, *in, handle) })
	}
	f.Server = awstest.NewServerFor(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.region = signedRegion(r)
		routes.ServeHTTP(w, r)
	}), sdk.ServiceID)
	return f
}

// signedRegion reads the region from a signature, which begins "Credential=key/date/region/service".
func signedRegion(r *http.Request) string {
	if scope := strings.Split(r.Header.Get("Authorization"), "/"); len(scope) > 3 {
		return scope[2]
	}
	return "us-east-1"
}

// handler answers one operation.
type handler func(request object) (object, error)

func (f *Fake) handlers() map[string]handler {
	return map[string]handler{
		"CreateUserPool":       f.createPool,
		"DescribeUserPool":     f.describer(pools),
		"ListUserPools":        f.listPools,
		"UpdateUserPool":       f.updatePool,
		"DeleteUserPool":       f.deletePool,
		"GetUserPoolMfaConfig": f.getMFA,
		"SetUserPoolMfaConfig": f.setMFA,
		"AddCustomAttributes":  f.addAttributes,
		"TagResource":          f.tag,
		"UntagResource":        f.untag,
		"ListTagsForResource":  f.listTags,

		"CreateUserPoolClient":       f.createClient,
		"DescribeUserPoolClient":     f.describer(clients),
		"ListUserPoolClients":        f.lister(clientList),
		"UpdateUserPoolClient":       f.updater(clients, f.nextClient),
		"DeleteUserPoolClient":       f.deleter(clients, styles, secrets),
		"AddUserPoolClientSecret":    f.addSecret,
		"ListUserPoolClientSecrets":  f.listSecrets,
		"DeleteUserPoolClientSecret": f.deleteSecret,

		"CreateIdentityProvider":   withSentIdentifiers(f.createProvider),
		"DescribeIdentityProvider": f.describer(providers),
		"ListIdentityProviders":    f.lister(providerList),
		"UpdateIdentityProvider":   withSentIdentifiers(f.updater(providers, f.nextProvider)),
		"DeleteIdentityProvider":   f.deleter(providers),

		"CreateResourceServer":   f.createServer,
		"DescribeResourceServer": f.describer(servers),
		"ListResourceServers":    f.lister(serverList),
		"UpdateResourceServer":   f.updater(servers, nextServer),
		"DeleteResourceServer":   f.deleter(servers),

		"CreateGroup": f.createGroup,
		"GetGroup":    f.describer(groups),
		"ListGroups":  f.lister(groupList),
		"UpdateGroup": f.updater(groups, nextGroup),
		"DeleteGroup": f.deleter(groups),

		"CreateUserPoolDomain":   f.createDomain,
		"DescribeUserPoolDomain": f.describeDomain,
		"UpdateUserPoolDomain":   f.updateDomain,
		"DeleteUserPoolDomain":   f.deleteDomain,

		"CreateManagedLoginBranding":           f.createStyle,
		"DescribeManagedLoginBrandingByClient": f.describeStyle,
		"DescribeManagedLoginBranding":         f.byStyleID(f.visible, f.describeStyle),
		"UpdateManagedLoginBranding":           f.byStyleID(f.latest, f.updater(styles, f.nextStyle)),
		"DeleteManagedLoginBranding":           f.byStyleID(f.latest, f.deleter(styles)),

		"AdminCreateUser": f.createUser,
		"ListUsers":       f.lister(userList),
		"AdminDeleteUser": f.deleteUser,
	}
}

// exclusive matches the writes that declare ConcurrentModificationException.
var exclusive = regexp.MustCompile(`^(UpdateUserPool|SetUserPoolMfaConfig|` +
	`(Update|Delete)(UserPoolClient|IdentityProvider)|(Create|Update|Delete)(UserPoolDomain|ManagedLoginBranding))$`)

func (f *Fake) serve(operation string, in object, handle handler) (object, error) {
	call := awstest.Call{Operation: operation, Time: time.Now()}
	poolID := text(in, "UserPoolId")
	if f.options.Quotas && f.throttles(call, poolID) {
		return nil, wire.Errorf("TooManyRequestsException", "Rate exceeded")
	}
	locks := exclusive.MatchString(operation)
	if locks && call.Time.Before(f.busyUntil[poolID]) {
		const code = "ConcurrentModificationException"
		if strings.HasSuffix(operation, "Client") {
			return nil, wire.Errorf(code, "Only one request to update user pool client can be processed at a time.")
		}
		return nil, wire.Errorf(code, "Only one request to update this UserPool can be processed at a time")
	}
	if has(in, "Settings") {
		in["Settings"] = seal(in["Settings"])
	}
	if f.options.Contrary && hasRepeats(in) {
		return nil, refuse("A list holds a value twice.")
	}
	out, err := handle(in)
	if locks && err == nil {
		f.busyUntil[poolID] = call.Time.Add(f.options.WriteTime)
	}
	f.serial++
	return shuffled(out, f.serial), err
}

// throttles counts a request against the rates of its category, and reports whether it is over one.
func (f *Fake) throttles(call awstest.Call, poolID string) bool {
	over := func(bucket string, perSecond int) bool {
		if f.overRate[bucket] == nil {
			f.overRate[bucket] = awstest.OverRate(float64(perSecond), perSecond)
		}
		return f.overRate[bucket](call)
	}
	access := "Read"
	if call.IsWrite() {
		access = "Update"
	}
	switch {
	case call.Operation == "ListUsers":
		return over("UserList", 30)
	case strings.HasSuffix(call.Operation, "UserPool"), call.Operation == "ListUserPools":
		return over("UserPool"+access, 15)
	case poolID != "" && over(poolID+call.Operation, 5):
		return true
	case strings.Contains(call.Operation, "UserPoolClient"):
		return over("UserPoolClient"+access, 15)
	case call.IsWrite():
		return over("UserPoolResourceUpdate", 15)
	}
	return over("UserPoolResourceRead", 20)
}

// namePattern is what the name of a pool, a client or a resource server may hold.
var namePattern = regexp.MustCompile(`^[\w\s+=,.@-]+$`)

// badName is the refusal of a name that is sent, and is too long or does not match the pattern.
func badName(request object, member string, pattern *regexp.Regexp, maxLength int) refusal {
	name := text(request, member)
	return refusal{
		has(request, member) && (!pattern.MatchString(name) || utf8.RuneCountInString(name) > maxLength),
		"1 validation error detected: Value at '" + member + "' failed to satisfy constraint",
	}
}

func refuse(format string, args ...any) error {
	return wire.Errorf("InvalidParameterException", format, args...)
}

// refusal is a rule of AWS's, and the message of the InvalidParameterException for breaking it.
type refusal struct {
	applies bool
	message string
}

func firstRefusal(refusals ...refusal) error {
	for _, r := range refusals {
		if r.applies {
			return refuse("%s", r.message)
		}
	}
	return nil
}
