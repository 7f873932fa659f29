package cognito

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

const (
	defaultTimeout    = 10 * time.Minute
	defaultIAMTimeout = 2 * time.Minute
	defaultMaxReadLag = 10 * time.Second
)

type sdkOptions = sdk.Options

var service = request.Service[sdkOptions]{
	Name: "cognito",
	Retry: retry.Options{
		Timeout: defaultTimeout, MinDelay: 100 * time.Millisecond, MaxDelay: 5 * time.Second,
		Rules: retry.Rules{
			"UserImportInProgressException": retry.Busy,
			// A new role takes a while to reach Cognito. IAMTimeout bounds these two.
			codeSMSRoleTrust:  retry.Busy,
			codeSMSRoleAccess: retry.Busy,
		},
	},
	Wait:    waiter.Options{Timeout: 5 * time.Minute, MinDelay: 500 * time.Millisecond, MaxDelay: 5 * time.Second},
	Prepare: func(o *sdk.Options) { request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions) },
}

// Options configures a [Client], or one call. The zero value works.
type Options struct {
	awsteady.Options
	// IAMTimeout is how long a write is retried while AWS says that it cannot use
	// the SMS role, which may be new or may be wrong. The default is 2 minutes.
	IAMTimeout time.Duration
	// MaxReadLag is how long after this Client's write a read that does not show it is taken as stale, and repeated.
	// The default is 10 seconds. A call that runs out of time sooner fails, rather than plan from such a read.
	MaxReadLag time.Duration

	// Settle is how long a call watches its edit after the write. If another process undoes the edit, the call makes
	// it again and starts the watch again. It fails if the edit is still being undone after Retry.Timeout.
	//
	// Settle makes a lost edit unlikely, where Lock rules it out. It should be many times as long as another writer
	// takes from its read to its write, with any lag of that read. The default is not to watch.
	Settle time.Duration
	// Lock, if it is set, keeps processes from writing to one pool at once. It is called before a call reads what it
	// may change, and should block until it has the lock or ctx ends. The call holds the lock until reads show its
	// write, and then calls unlock. No edit is lost and no name is created twice, if every writer takes the same lock.
	//
	// For a pool that does not exist yet, Lock gets the pool's name in place of its ID. A dry run takes no lock, and
	// none is held during Approve, Settle or the wait for a domain. The wait for it ends after Retry.Timeout.
	Lock func(ctx context.Context, userPoolID string) (unlock func(), err error)
}

// Client manages user pools and their resources. It is safe for concurrent use.
// Share one, since it paces requests, lets the writes to a pool take turns, and remembers its own writes.
type Client struct {
	api    *sdk.Client
	region string
	frames *request.Frame[*call, Options, sdk.Options]
	turns  keylock.Keyed         // by pool
	pacers pace.Keyed[[2]string] // by pool and operation, or by category
	writes *writelog.Log[writeKey, ownWrite]
}

// NewFromConfig returns a Client that calls AWS with cfg.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that calls AWS through api, which keeps its credentials,
// endpoint, middleware and HTTP client. Only its retryer is not used.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	c := &Client{api: api, writes: writelog.New[writeKey, ownWrite](keepOperations, keepWrites)}
	if api != nil {
		c.region = api.Options().Region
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

// call is one public call at work, on one pool. It runs on one goroutine.
type call struct {
	*request.Call[sdkOptions]
	client                         *Client
	iamTimeout, maxReadLag, settle time.Duration
	lock                           func(context.Context, string) (func(), error)

	task, subject string // what the call does and to what, such as "update app client" and its ID
	poolID        string // empty until a pool that is sought by its name has been found or created
	poolIsHere    bool   // a read has shown that the pool is in the Client's region
	turn          string // the key of the turn that the call holds, if any
	result        *Result
}

func (c *Client) begin(base *request.Call[sdkOptions], opts Options) *call {
	begun := &call{
		client:     c,
		iamTimeout: cmp.Or(max(opts.IAMTimeout, 0), defaultIAMTimeout),
		maxReadLag: cmp.Or(max(opts.MaxReadLag, 0), defaultMaxReadLag),
		result:     &Result{},
	}
	if !opts.DryRun {
		begun.settle, begun.lock = opts.Settle, opts.Lock
	}
	begun.Call = base.WithPacer(begun.pacer)
	return begun
}

// runWrite runs a public call that writes, in the shared frame.
func runWrite[In any](
	ctx context.Context, client *Client, name string, in *In, optFns []func(*Options),
	work func(*call, context.Context, *In) error,
) (*Result, error) {
	withResult := func(c *call, ctx context.Context, in *In, result *Result) error {
		c.result = result
		return work(c, ctx, in)
	}
	changes := func(result *Result) []awsteady.Change { return result.Changes }
	return request.Apply(ctx, client.frame(), name, in, optFns, withResult, changes)
}

// usePool points the call at a pool, given its ID or ARN.
func (c *call) usePool(poolID string) (err error) {
	c.poolID, err = cleanPoolID(poolID, c.region())
	return err
}

// announce gives the words by which the call's errors, events and logs name it.
func (c *call) announce(task, subject string) {
	c.task, c.subject, c.Call = task, subject, c.For(subject)
}

// explain starts an error with what the call was doing, once that is known.
func (c *call) explain(err error) error {
	if c.task == "" {
		return err
	}
	return fmt.Errorf("%s: %w", strings.TrimSpace(c.task+" "+c.subject), err)
}

// warn adds each warning to the result, once.
func (c *call) warn(warnings ...string) {
	for _, warning := range warnings {
		c.result.Warnings = appendNew(c.result.Warnings, oneline.Escape(c.Redact(warning)))
	}
}

func (c *call) region() string         { return c.client.region }
func (c *call) timeout() time.Duration { return c.Options.Retry.Timeout }
