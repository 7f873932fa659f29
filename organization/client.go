// Package organization reads the accounts and organizational units (OUs) of an AWS organization.
//
// Give a [Client] to stackset or ssoadmin, and an OU there means the accounts that are in it now, at any depth:
//
//	org := organization.NewFromConfig(cfg)
//	stacks := stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Organization = org })
//	access := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) { o.Organization = org })
//
// The package only reads. It keeps to each operation's quota, reads no more than the question needs, and shares
// reads between concurrent calls. No call is given a membership or a name that was read before the call began,
// and a read that failed is an error, never a shorter list.
//
// The credentials must be those of the management account or of a delegated administrator.
package organization

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sharedread"
	"github.com/awsteady/awsteady/retry"
)

const iamActions = "organizations:DescribeOrganization, organizations:DescribeAccount, organizations:ListRoots, " +
	"organizations:ListAccounts, organizations:ListAccountsForParent, organizations:ListChildren, " +
	"organizations:ListOrganizationalUnitsForParent and organizations:ListParents"

var service = request.Service[sdk.Options]{
	Name:  "organization",
	Retry: retry.Options{Timeout: 10 * time.Minute, Rules: retry.Rules{"ServiceException": retry.Transient}},
	Prepare: func(o *sdk.Options) {
		request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions)
	},
}

// quota is a token bucket of the calling account.
type quota struct {
	bucket    string
	perSecond float64
	burst     int
}

// quotas are AWS's, with a little less burst, which leaves room for requests to bunch on the way.
// AWS lists three operations in one row and does not say whether they share a bucket, so here they do.
var quotas = map[string]quota{
	"DescribeOrganization":             {"organization", 1, 2},
	"ListRoots":                        {"roots", 1, 2},
	"DescribeAccount":                  {"account", 20, 28},
	"ListAccounts":                     {"accounts", 8, 11},
	"ListChildren":                     {"children", 6, 9},
	"ListAccountsForParent":            {"parents", 5, 7},
	"ListOrganizationalUnitsForParent": {"parents", 5, 7},
	"ListParents":                      {"parents", 5, 7},
}

// Options are the settings of a [Client], or of one call. The zero value works.
// Those that concern writes, such as DryRun and Approve, have no effect.
type Options struct{ awsteady.Options }

// Client reads one organization. It is an [awsteady.Organization], and is safe for concurrent use.
type Client struct {
	api    *sdk.Client
	frames *request.Frame[*call, Options, sdk.Options]

	pacers pace.Keyed[string]
	reads  sharedread.Group
	// These two never change in an organization, and AWS allows only one read of each a second.
	managementAccount, root atomic.Pointer[string]
}

var _ awsteady.Organization = (*Client)(nil)

// NewFromConfig returns a Client with an SDK client of its own. The configuration may be for any region.
func NewFromConfig(cfg aws.Config, optFns ...func(*Options)) *Client {
	return New(sdk.NewFromConfig(cfg), optFns...)
}

// New returns a Client that sends its requests through api, which keeps its
// credentials, endpoint, middleware and HTTP client. Only its retryer goes unused.
func New(api *sdk.Client, optFns ...func(*Options)) *Client {
	c := &Client{api: api}
	if api == nil {
		return c
	}
	c.frames = &request.Frame[*call, Options, sdk.Options]{
		Service: &service,
		Options: request.Configure(Options{}, sharedOptions, optFns),
		Shared:  sharedOptions,
		Tracing: api.Options().TracerProvider,
		Pacer:   c.pacer,
		Begin:   c.begin,
		Explain: explain,
	}
	return c
}

func sharedOptions(o *Options) *awsteady.Options { return &o.Options }

// call is one public call at work.
type call struct {
	*request.Call[sdk.Options]
	client *Client
	reader *sharedread.Reader
	// tree is what the call has read so far. Only the call's own goroutine touches it.
	tree *awsteady.OrgTree
}

// run runs one public call in the library's frame, as a reader of the Client's shared reads.
func run[In, Out any](
	ctx context.Context, c *Client, name string, in *In, optFns []func(*Options),
	work func(*call, context.Context, *In) (Out, error),
) (Out, error) {
	return request.Run(ctx, c.frame(), name, in, optFns, func(each *call, ctx context.Context, in *In) (Out, error) {
		each.reader = c.reads.Join(each.Options.Retry.Timeout)
		defer each.reader.Leave()
		return work(each, ctx, in)
	})
}

func (c *Client) frame() *request.Frame[*call, Options, sdk.Options] {
	if c == nil {
		return nil
	}
	return c.frames
}

func (c *Client) begin(base *request.Call[sdk.Options], _ Options) *call {
	return &call{Call: base, client: c, tree: newTree()}
}

func (c *Client) pacer(operation string) request.Pacer {
	limit := quotas[operation]
	return c.pacers.Get(limit.bucket, limit.perSecond, limit.burst)
}

// explain adds what a caller needs in order to read the organization, if AWS has refused for good.
func explain(_ *call, err error) error {
	if retry.Code(err) == "" || retry.Classify(err, service.Retry.Rules) != retry.Permanent {
		return err
	}
	return fmt.Errorf("%w; reading the organization takes the management account or a delegated administrator, with %s",
		err, iamActions)
}
