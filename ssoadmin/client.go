package ssoadmin

import (
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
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
type Options struct {
	awsteady.Options
	// Organization lets [Client.SyncAccess] and [Client.GetAccess] use OUs and the names of accounts.
	// The Client of [github.com/awsteady/awsteady/organization] is one.
	Organization awsteady.Organization
	// Directory lets them use the names of groups and users.
	Directory Directory
}

// Client manages permission sets and assignments. It is safe for concurrent use.
type Client struct {
	api    *sdk.Client
	frames *request.Frame[call, Options, sdk.Options]

	pacer                      *pace.Pacer
	slowLane                   keylock.Queue
	provisionings, assignments workQueue

	turns  keylock.Keyed // by set, by assignment and by instance
	rounds rounds
	own    ownWrites
	// nameIndexes holds a *nameIndex for each instance.
	nameIndexes sync.Map
	// served holds the instances whose permission sets this region is known to serve.
	served sync.Map
}

// NewFromConfig returns a Client with an SDK client of its own.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that sends its requests through api, which keeps its
// credentials, endpoint, middleware and HTTP client. Only its retryer goes unused.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	if api == nil {
		return &Client{}
	}
	c := &Client{
		api:           api,
		pacer:         pace.New(requestsPerSecond, requestBurst),
		provisionings: workQueue{window: window.New(maxProvisionings, provisionsInFlight), conflictIsPushback: true},
		assignments:   workQueue{window: window.New(maxAssignments, maxAssignments)},
		own:           newOwnWrites(),
	}
	c.frames = &request.Frame[call, Options, sdk.Options]{
		Service: &service,
		Options: request.Configure(Options{}, sharedOptions, optFns),
		Shared:  sharedOptions,
		Tracing: api.Options().TracerProvider,
		Pacer:   c.pacerFor,
		Begin:   c.begin,
	}
	return c
}

func (c *Client) frame() *request.Frame[call, Options, sdk.Options] {
	if c == nil {
		return nil
	}
	return c.frames
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }
