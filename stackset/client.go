package stackset

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/waiter"
)

const (
	// operationTimeout bounds the wait for an operation, ours or one that keeps the set busy.
	operationTimeout = 36 * time.Hour
	// requestsPerSecond is where each action's pace starts. AWS does not publish its quotas.
	requestsPerSecond = 10
)

var service = request.Service[cloudformation.Options]{
	Name: "stackset",
	Wait: waiter.Options{Timeout: operationTimeout},
	Prepare: func(o *cloudformation.Options) {
		request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions)
	},
}

// Options configure a [Client] or one call. By default a wait for an operation, and a
// wait for a busy set, each end after 36 hours. Wait.Timeout bounds both, and
// Retry.Timeout, if it is set, the second.
type Options struct {
	awsteady.Options
}

// Client manages the stack sets of one account and region. It is safe for concurrent
// use: its calls on one set take turns.
type Client struct {
	api     *cloudformation.Client
	options Options
	turns   keylock.Keyed
	pacers  pace.Keyed[string] // by action
}

// NewFromConfig returns a Client for the configuration.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(cloudformation.NewFromConfig(cfg), optFns...)
}

// New returns a Client over an SDK client, which keeps all its settings but its retryer.
func New(api *cloudformation.Client, optFns ...func(*Options)) *Client {
	return &Client{api: api, options: request.Configure(Options{}, sharedOptions, optFns)}
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }

func (c *Client) pacer(operation string) request.Pacer {
	return c.pacers.Get(operation, requestsPerSecond, requestsPerSecond)
}

// call is one call's access to one stack set.
type call struct {
	api   *cloudformation.Client
	turns *keylock.Keyed
	*request.Call[cloudformation.Options]
	// busyCall is call with the time to outlast another operation.
	busyCall *request.Call[cloudformation.Options]

	name   string  // for people
	ref    *string // for AWS: the name, or the ID if that was given
	callAs types.CallAs
}

// begin opens a call. It returns one beside an error too, through which to fail.
func (c *Client) begin(name string, callAs types.CallAs, optFns []func(*Options)) (*call, error) {
	if c == nil || c.api == nil {
		return &call{Call: service.Begin(awsteady.Options{}, nil)}, request.ErrNoClient
	}
	opts := request.Configure(c.options, sharedOptions, optFns).Options
	s := &call{api: c.api, turns: &c.turns, Call: service.Begin(opts, c.pacer)}
	set, err := parseSetRef("StackSetName", name)
	if err != nil {
		return s, err
	}
	if err := set.checkRegion(c.api); err != nil {
		return s, err
	}
	if s.callAs, err = parseEnum("CallAs", callAs); err != nil {
		return s, err
	}
	s.name, s.ref, s.Call = set.name, &set.ref, s.For(set.name)
	busy := s.Options.Retry
	busy.Timeout = service.BusyTimeout(opts)
	s.busyCall = s.WithRetry(busy)
	return s, nil
}
