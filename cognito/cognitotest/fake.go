// Package cognitotest is a stateful fake of Cognito user pools: pools, their MFA
// settings, app clients, identity providers and resource servers.
//
// It speaks the wire protocol, so it serves the plain SDK and other tools as well
// as package cognito. Like AWS, it resets settings that an update omits, refuses parts
// of its own output, and reorders lists. It starts no goroutine, and works inside a
// testing/synctest bubble. It follows AWS's documentation and users' reports, and has
// not been compared with AWS itself.
package cognitotest

import (
	"net/http"
	"strings"
	"sync"
	"time"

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
	// Quotas throttles requests beyond AWS's rates: 5 a second for each operation on
	// one pool's clients and resources, and 15 or 20 a second for the account.
	Quotas bool
	// WriteTime is how long after a write its pool refuses others with ConcurrentModificationException.
	WriteTime time.Duration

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
	//   - the legacy messages win over the template.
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
}

// New returns a Fake with no pools.
func New(optFns ...func(*Options)) *Fake {
	f := &Fake{records: map[key]history{}, busyUntil: map[string]time.Time{}, overRate: map[string]func(awstest.Call) bool{}}
	for _, fn := range optFns {
		if fn != nil {
			fn(&f.options)
		}
	}
	f.Server = awstest.NewServer(f.routes())
	return f
}

func (f *Fake) routes() http.Handler {
	handlers := map[string]func(object) (object, error){
		"CreateUserPool": f.createPool, "DescribeUserPool": f.describer(pools), "UpdateUserPool": f.updatePool, "DeleteUserPool": f.deletePool,
		"GetUserPoolMfaConfig": f.getMFA, "SetUserPoolMfaConfig": f.setMFA,

		"CreateUserPoolClient": f.createClient, "DescribeUserPoolClient": f.describer(clients), "ListUserPoolClients": f.listClients,
		"UpdateUserPoolClient": f.updater(clients, f.nextClient), "DeleteUserPoolClient": f.deleter(clients),

		"CreateIdentityProvider": f.creator(providers, f.nextProvider), "DescribeIdentityProvider": f.describer(providers),
		"UpdateIdentityProvider": f.updater(providers, f.nextProvider), "DeleteIdentityProvider": f.deleter(providers),

		"CreateResourceServer": f.creator(servers, nextServer), "DescribeResourceServer": f.describer(servers),
		"UpdateResourceServer": f.updater(servers, nextServer), "DeleteResourceServer": f.deleter(servers),
	}
	routes := wire.JSONRoutes{}
	for operation, handle := range handlers {
		routes[operation] = wire.JSON(func(in *object) (object, error) { return f.serve(operation, *in, handle) })
	}
	return routes
}

func (f *Fake) serve(operation string, in object, handle func(object) (object, error)) (object, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	call, poolID := awstest.Call{Operation: operation, Time: time.Now()}, text(in, "UserPoolId")
	if f.options.Quotas && f.throttles(call, poolID) {
		return nil, wire.Errorf("TooManyRequestsException", "Rate exceeded")
	}
	locks := call.IsWrite() && poolID != "" && !strings.HasSuffix(operation, "ResourceServer")
	if locks && call.Time.Before(f.busyUntil[poolID]) {
		if strings.HasSuffix(operation, "Client") {
			return nil, wire.Errorf("ConcurrentModificationException", "Only one request to update user pool client can be processed at a time.")
		}
		return nil, wire.Errorf("ConcurrentModificationException", "Only one request to update this UserPool can be processed at a time")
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
	case strings.HasSuffix(call.Operation, "UserPool"):
		return over("UserPool"+access, 15)
	case over(poolID+call.Operation, 5):
		return true
	case strings.Contains(call.Operation, "Client"):
		return over("UserPoolClient"+access, 15)
	case call.IsWrite():
		return over("UserPoolResourceUpdate", 15)
	}
	return over("UserPoolResourceRead", 20)
}

func refuse(format string, args ...any) error {
	return wire.Errorf("InvalidParameterException", format, args...)
}

// refusal is a rule of AWS's, and its message.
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
