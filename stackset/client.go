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
	"github.com/awsteady/awsteady/internal/writelog"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
	"github.com/awsteady/awsteady/waiter"
)

const (
	// operationTimeout bounds the wait for an operation, ours or one that keeps the set busy.
	operationTimeout = 36 * time.Hour
	// readLag is how far a list is taken to be behind, where nothing tells.
	readLag = 10 * time.Second
	// requestsPerSecond is where each action's pace starts. AWS does not publish its quotas.
	requestsPerSecond = 10
)

// Masked is what AWS shows for the value of a NoEcho parameter. No call accepts it as a value.
const Masked = "****"

var service = request.Service[cloudformation.Options]{
	Name: "stackset",
	Wait: waiter.Options{Timeout: operationTimeout},
	Prepare: func(o *cloudformation.Options) {
		request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions)
	},
}

// Options configure a [Client] or one call. By default a wait for an operation, and a wait for a busy set, each end
// after 36 hours. Wait.Timeout bounds both, and Retry.Timeout, if it is set, the second.
type Options struct {
	awsteady.Options

	// Organization says which accounts each OU holds, and so makes every call on a service-managed set exact:
	//
	//	o.Organization = organization.NewFromConfig(cfg)
	//
	// With none, the package knows only the OU through which each instance was deployed.
	Organization awsteady.Organization
}

// Client manages the stack sets of one account and region. It is safe for concurrent use, and is meant to be kept: it
// remembers the operations that it has started, so that no later call overlooks one and a rerun can join it.
type Client struct {
	api    *cloudformation.Client
	frames *request.Frame[*call, Options, cloudformation.Options]
	turns  keylock.Keyed                   // by set
	log    *writelog.Log[string, *written] // by set
	pacers pace.Keyed[string]              // by action
}

// NewFromConfig returns a Client for the configuration.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(cloudformation.NewFromConfig(cfg), optFns...)
}

// New returns a Client over an SDK client, which keeps all its settings but its retryer.
func New(api *cloudformation.Client, optFns ...func(*Options)) *Client {
	if api == nil {
		return &Client{}
	}
	c := &Client{api: api, log: writelog.New[string, *written](operationTimeout, readLag)}
	c.frames = &request.Frame[*call, Options, cloudformation.Options]{
		Service: &service,
		Options: request.Configure(Options{}, sharedOptions, optFns),
		Shared:  sharedOptions,
		Tracing: api.Options().TracerProvider,
		Pacer:   c.pacer,
		Begin:   c.begin,
		Explain: (*call).explain,
	}
	return c
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }

func (c *Client) frame() *request.Frame[*call, Options, cloudformation.Options] {
	if c == nil {
		return nil
	}
	return c.frames
}

func (c *Client) pacer(operation string) request.Pacer {
	return c.pacers.Get(operation, requestsPerSecond, requestsPerSecond)
}

func (c *Client) begin(base *request.Call[cloudformation.Options], opts Options) *call {
	return &call{Call: base, api: c.api, turns: &c.turns, log: c.log, organization: opts.Organization, began: time.Now()}
}

// call is one public call at work on one stack set.
type call struct {
	*request.Call[cloudformation.Options]
	api          *cloudformation.Client
	turns        *keylock.Keyed
	log          *writelog.Log[string, *written]
	organization awsteady.Organization
	began        time.Time

	// These are set by [call.on].
	name   string  // for people
	ref    *string // for AWS: the name, or the ID if that was given
	callAs types.CallAs

	// These are set by [call.inTurn].
	run     Run
	result  *Result
	release func()      // ends the call's turn; nil while it does not have it
	tracked []*logEntry // the operations that it has started or joined

	// tree is what has been read of the organization, and asked has the IDs that were asked about.
	tree  *awsteady.OrgTree
	asked map[string]bool
	// treeIsOld means that an operation has run since tree was read.
	treeIsOld bool
	// targetsDenied means that the caller may not list the set's auto-deployment targets.
	targetsDenied bool
}

// on checks the two fields that every input has, and points the call at that set.
func (c *call) on(stackSetName string, callAs types.CallAs) error {
	set, err := setinput.ParseRefIn("StackSetName", stackSetName, c.api.Options().Region)
	if err != nil {
		return err
	}
	if c.callAs, err = setinput.Enum("CallAs", callAs); err != nil {
		return err
	}
	c.name, c.ref, c.Call = set.Name, &set.NameOrID, c.For(set.Name)
	return nil
}
