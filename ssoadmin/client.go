package ssoadmin

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/ttlmap"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin/internal/window"
	"github.com/awsteady/awsteady/waiter"
)

const (
	// AWS allows 20 requests a second. The burst leaves room for requests to bunch on the way.
	requestsPerSecond = 20
	requestBurst      = 18

	provisionsInFlight = 3  // AWS's "three concurrent", read as requests
	maxProvisionings   = 64 // outstanding, until AWS pushes back
	maxAssignments     = 15 // outstanding, by AWS's quota

	operationTimeout = 30 * time.Minute

	// readLag is how long a read may be doubted for not showing this Client's own write.
	readLag = 10 * time.Second
	// staleLag is how long the stale filter is not trusted to show an unprovisioned write.
	staleLag = 5 * time.Minute
)

var service = request.Service[sdk.Options]{
	Name:  "ssoadmin",
	Retry: retry.Options{Timeout: 15 * time.Minute},
	Wait:  waiter.Options{Timeout: operationTimeout, MinDelay: usualPollDelay, MaxDelay: 15 * time.Second},
	Prepare: func(o *sdk.Options) {
		request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions)
	},
}

// Options are the settings of a [Client], or of one call. The zero value works.
type Options struct{ awsteady.Options }

// Client manages permission sets and assignments. It is safe for concurrent use.
type Client struct {
	api     *sdk.Client
	options Options

	pacer                      *pace.Pacer
	slowLane                   chan struct{}
	provisionings, assignments workQueue

	turns  keylock.Keyed // by set, by assignment and by instance
	rounds rounds
	names  nameIndexes

	// What this Client did a moment ago, which AWS's reads may not show yet.
	written     *ttlmap.Map[setPart, step]
	exists      *ttlmap.Map[string, bool] // by set ARN: created, or deleted
	assigned    *ttlmap.Map[Assignment, bool]
	unconfirmed *ttlmap.Map[Assignment, unconfirmedOperation]
	// unprovisioned holds the sets with a write that is not known to be provisioned, and
	// the ID of the provisioning that may yet do it.
	unprovisioned *ttlmap.Map[string, string]
}

// NewFromConfig returns a Client with an SDK client of its own.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that sends its requests through api, which keeps its
// credentials, endpoint, middleware and HTTP client. Only its retryer goes unused.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	return &Client{
		api:           api,
		options:       request.Configure(Options{}, sharedOptions, optFns),
		pacer:         pace.New(requestsPerSecond, requestBurst),
		slowLane:      make(chan struct{}, 1),
		provisionings: workQueue{window: window.New(maxProvisionings, provisionsInFlight), conflictIsPushback: true},
		assignments:   workQueue{window: window.New(maxAssignments, maxAssignments)},
		written:       ttlmap.New[setPart, step](readLag),
		exists:        ttlmap.New[string, bool](readLag),
		assigned:      ttlmap.New[Assignment, bool](readLag),
		unconfirmed:   ttlmap.New[Assignment, unconfirmedOperation](operationTimeout),
		unprovisioned: ttlmap.New[string, string](staleLag),
	}
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }

// call is one call, or its part that acts on one permission set.
type call struct {
	*Client
	frame *request.Call[sdk.Options]
	set   setID
	// highPriority reads skip the slow lane, because they are part of a write.
	highPriority bool
}

func (c *Client) begin(optFns []func(*Options)) (call, error) {
	if c == nil || c.api == nil {
		return call{}, service.Fail(request.ErrNoClient)
	}
	opts := request.Configure(c.options, sharedOptions, optFns)
	return call{Client: c, frame: service.Begin(opts.Options, c.pacerFor)}, nil
}

// on returns the part of c that acts on set.
func (c call) on(set setID) call {
	c.set, c.frame = set, c.frame.For(set.String())
	return c
}

func (c call) withHighPriority() call {
	c.highPriority = true
	return c
}

// within returns c with its retries cut short at limit.
func (c call) within(limit time.Duration) call {
	opts := c.frame.Options.Retry
	opts.Timeout = min(opts.Timeout, limit)
	c.frame = c.frame.WithRetry(opts)
	return c
}

// takeTurn waits to be the Client's only writer of the set, for as long as this
// call would let a submit and an operation of its own take.
func (c call) takeTurn(ctx context.Context) (release func(), err error) {
	var limit time.Duration
	if wait := c.frame.WaitTimeout(ctx); wait > 0 {
		limit = max(wait, wait+c.frame.Options.Retry.Timeout) // The sum may overflow.
	}
	return c.turns.TakeWithin(ctx, c.set.arn, limit)
}

func (c call) dryRun() bool { return c.frame.Options.DryRun }

func (c call) classify(err error) retry.Class {
	return retry.Classify(err, c.frame.Options.Retry.Rules)
}
