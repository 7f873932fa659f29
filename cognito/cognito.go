package cognito

import (
	"cmp"
	"fmt"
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
	defaultTimeout    = 10 * time.Minute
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
	// old state is taken as stale, and repeated. The default is 10 seconds.
	// A call whose Retry.Timeout ends sooner fails rather than plan from such a read.
	MaxReadLag time.Duration
}

// Client manages user pools and their resources. It is safe for concurrent use.
// Share one, since it paces requests, lets the writes to a pool take turns, and remembers its own writes.
type Client struct {
	api    *sdk.Client
	frames *request.Frame[*call, Options, sdk.Options]
	turns  keylock.Keyed         // by pool
	pacers pace.Keyed[[2]string] // by pool and operation, or by category
	recent recentWrites
}

// NewFromConfig returns a Client that calls AWS with cfg.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that calls AWS through api, which keeps its credentials,
// endpoint, middleware and HTTP client. Only its retryer is not used.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	c := &Client{api: api}
	if api != nil {
		c.frames = &request.Frame[*call, Options, sdk.Options]{
			Service: &service, Options: request.Configure(Options{}, sharedOptions, optFns), Shared: sharedOptions,
			Tracing: api.Options().TracerProvider, Begin: c.begin, Explain: (*call).explain,
		}
	}
	return c
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }

func (c *Client) frame() *request.Frame[*call, Options, sdk.Options] {
	if c == nil {
		return nil
	}
	return c.frames
}

// call is one public call at work, on one pool.
type call struct {
	*request.Call[sdk.Options]
	client                 *Client
	iamTimeout, maxReadLag time.Duration

	poolID string
	name   string // the resource, as changes and errors name it
	task   string // what the call does, such as "update app client"
}

func (c *Client) begin(base *request.Call[sdk.Options], opts Options) *call {
	return &call{
		Call: base, client: c,
		iamTimeout: cmp.Or(max(opts.IAMTimeout, 0), defaultIAMTimeout),
		maxReadLag: cmp.Or(max(opts.MaxReadLag, 0), defaultMaxReadLag),
	}
}

// open points the call at the named resource of a pool or, with no name, at the pool itself.
func (c *call) open(task, poolID, name string) (err error) {
	if c.poolID, err = cleanPoolID(poolID, c.region()); err != nil {
		return err
	}
	c.task, c.name = task, nameOf(&c.poolID, &name)
	c.Call = c.For(c.name).WithPacer(c.pacer)
	return nil
}

func (c *call) region() string { return c.client.api.Options().Region }

// explain starts an error with what the call was doing, once that is known.
func (c *call) explain(err error) error {
	if c.task == "" {
		return err
	}
	return fmt.Errorf("%s %s: %w", c.task, c.name, err)
}
