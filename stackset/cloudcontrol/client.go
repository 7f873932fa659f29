package cloudcontrol

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/keylock"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

const (
	typeName = "AWS::CloudFormation::StackSet"

	// longestRequest is how long the resource schema lets an update run.
	longestRequest = 36 * time.Hour
	// AWS documents no request rate for Cloud Control. The pace slows if this is too fast.
	requestsPerSecond = 10
)

var service = request.Service[sdk.Options]{
	Name:    "cloudcontrol",
	Retry:   retry.Options{Timeout: 10 * time.Minute},
	Wait:    waiter.Options{Timeout: longestRequest, MinDelay: time.Second, MaxDelay: 15 * time.Second},
	Prepare: func(o *sdk.Options) { request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions) },
}

// Options configure a [Client], or one call. The zero value works.
//
// Unless Retry.Timeout is set, a set that is busy with another request is waited for
// as long as Wait.Timeout, or else for 36 hours. The context bounds both.
type Options struct{ awsteady.Options }

// Client patches stack sets. It is safe for concurrent use. It remembers its own patches, so keep one for reruns.
type Client struct {
	api    *sdk.Client
	frames *request.Frame[*call, Options, sdk.Options]
	// turns and writes are by the name of a set.
	turns  keylock.Keyed
	writes *writelog.Log[string, sentPatch]
}

// NewFromConfig returns a Client for the given configuration.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that sends its requests through api, with api's own credentials,
// endpoint, middleware and HTTP client. Only the retryer is set aside.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	c := &Client{api: api, writes: writelog.New[string, sentPatch](longestRequest, readLag)}
	if api == nil {
		return c
	}
	pacer := pace.New(requestsPerSecond, requestsPerSecond)
	c.frames = &request.Frame[*call, Options, sdk.Options]{
		Service: &service,
		Options: request.Configure(Options{}, sharedOptions, optFns),
		Shared:  sharedOptions,
		Tracing: api.Options().TracerProvider,
		Pacer:   func(string) request.Pacer { return pacer },
		Begin:   func(shared *request.Call[sdk.Options], _ Options) *call { return &call{Call: shared, client: c} },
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

// call is one public call at work, on one stack set.
type call struct {
	*request.Call[sdk.Options]
	client *Client
}

// Result is what a call did or, with DryRun, would do.
type Result struct {
	// StackSetID is the set's primary identifier, "name:uuid".
	StackSetID string
	// RequestToken names the Cloud Control request, for [Client.WaitForRequest].
	// It is empty if none was started, or if AWS's answer never arrived.
	RequestToken string
	// Changes lists the differences from the live model. Write-only properties cannot
	// be compared, so each one in the patch is listed.
	Changes []awsteady.Change
	// Warnings are things to know that did not stop the call.
	Warnings []string
}

// clone returns a copy that shares no memory with r, since a caller may change the one that it gets.
func (r Result) clone() Result {
	r.Changes, r.Warnings = slices.Clone(r.Changes), slices.Clone(r.Warnings)
	return r
}

func (r *Result) changes() []awsteady.Change { return r.Changes }
