package cognito

import (
	"cmp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

const (
	defaultIAMTimeout = 2 * time.Minute
	defaultMaxReadLag = 10 * time.Second

	codeNotFound      = "ResourceNotFoundException"
	codeSMSRoleTrust  = "InvalidSmsRoleTrustRelationshipException"
	codeSMSRoleAccess = "InvalidSmsRoleAccessPolicyException"
)

var service = request.Service[sdk.Options]{
	Name: "cognito",
	Retry: retry.Options{MinDelay: 100 * time.Millisecond, MaxDelay: 5 * time.Second, Rules: retry.Rules{
		"UserImportInProgressException": retry.Busy,
		// A new role takes a while to reach Cognito. IAMTimeout bounds these two.
		codeSMSRoleTrust:  retry.Busy,
		codeSMSRoleAccess: retry.Busy,
	}},
	Wait:    waiter.Options{Timeout: 5 * time.Minute, MinDelay: 500 * time.Millisecond, MaxDelay: 5 * time.Second},
	Prepare: func(o *sdk.Options) { request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions) },
}

// Options configures a [Client], or one call. The zero value works.
type Options struct {
	awsteady.Options
	// IAMTimeout is how long a write is retried while AWS says that it cannot use
	// the SMS role, which may be new or may be wrong. The default is 2 minutes.
	IAMTimeout time.Duration
	// MaxReadLag is how long after this Client's write a read that still shows the
	// old state is taken as stale, and repeated. The default is 10 seconds. At most
	// half of Retry.Timeout is spent so.
	MaxReadLag time.Duration
}

// Client reads and edits the resources of user pools. It is safe for concurrent
// use. Share one, since pacing and the turns on each pool belong to it.
type Client struct {
	api     *sdk.Client
	options Options
	pools   keylock.Keyed
	pacers  pace.Keyed[[2]string] // by pool and operation, or by category
	recent  recentWrites
}

// NewFromConfig returns a Client that calls AWS with cfg.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that calls AWS through api, which keeps its credentials,
// endpoint, middleware and HTTP client. Only its retryer is not used.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	return &Client{api: api, options: request.Configure(Options{}, sharedOptions, optFns)}
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }

// call is one call of a Client, on one pool.
type call struct {
	*request.Call[sdk.Options]
	client                 *Client
	poolID                 string
	name                   string // the resource, as changes and errors name it
	iamTimeout, maxReadLag time.Duration
}

// begin starts a call on the named resource of a pool, or on the pool itself.
func (c *Client) begin(poolID, name string, optFns []func(*Options)) (*call, error) {
	if c == nil || c.api == nil {
		return nil, request.ErrNoClient
	}
	opts := request.Configure(c.options, sharedOptions, optFns)
	resource := poolID
	if name != "" {
		resource += "/" + name
	}
	maxReadLag := cmp.Or(max(opts.MaxReadLag, 0), defaultMaxReadLag)
	if opts.Retry.Timeout > 0 {
		// A read that only looks stale, after another writer's revert, must leave time for the work.
		maxReadLag = min(maxReadLag, opts.Retry.Timeout/2)
	}
	pacer := func(operation string) request.Pacer { return c.pacer(poolID, operation) }
	return &call{
		Call: service.Begin(opts.Options, pacer).For(resource), client: c, poolID: poolID, name: resource,
		iamTimeout: cmp.Or(max(opts.IAMTimeout, 0), defaultIAMTimeout), maxReadLag: maxReadLag,
	}, nil
}
