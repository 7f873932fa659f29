// Package directory finds the users and groups of IAM Identity Center in its identity store.
//
// Give a [Client] to ssoadmin, and its grants can name groups and users:
//
//	client := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) { o.Directory = directory.NewFromConfig(cfg) })
//
// The package only reads. It asks for each principal by itself and never lists the store, keeps to the store's quota,
// and shares reads between concurrent calls. No call is given an answer that was read before the call began,
// since a principal that is deleted and made again has a new ID. A read that failed is an error, never a smaller answer.
//
// The methods are those of ssoadmin.Directory, so they take the Client's options and none of their own.
package directory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/identitystore"
	"github.com/aws/aws-sdk-go-v2/service/identitystore/document"
	"github.com/aws/aws-sdk-go-v2/service/identitystore/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sharedread"
	"github.com/awsteady/awsteady/retry"
)

const (
	// AWS allows 20 requests a second, and its guides differ on whether that is for each operation or for all.
	// The burst leaves room for requests to bunch on the way.
	requestsPerSecond = 20
	requestBurst      = 18

	// readsInFlight is enough to fill the quota at a latency of half a second.
	readsInFlight = 10

	// maxNameBytes is the most that the 1,024 characters of a group's name can take.
	maxNameBytes = 4096
)

var service = request.Service[sdk.Options]{
	Name:  "directory",
	Retry: retry.Options{Timeout: 10 * time.Minute},
	Prepare: func(o *sdk.Options) {
		request.Own(&o.Retryer, &o.RetryMaxAttempts, &o.APIOptions)
	},
}

// Options are the settings of a [Client]. The zero value works.
// Those that concern writes, such as DryRun and Approve, have no effect.
type Options struct{ awsteady.Options }

// Client reads identity stores. It is safe for concurrent use.
type Client struct {
	frames *request.Frame[*call, Options, sdk.Options]
	api    *sdk.Client
	reads  sharedread.Group
}

// NewFromConfig returns a Client with an SDK client of its own. The configuration must be for the instance's region.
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
	shared := func(o *Options) *awsteady.Options { return &o.Options }
	pacer := pace.New(requestsPerSecond, requestBurst)
	c.frames = &request.Frame[*call, Options, sdk.Options]{
		Service: &service,
		Options: request.Configure(Options{}, shared, optFns),
		Shared:  shared,
		Tracing: api.Options().TracerProvider,
		Pacer:   func(string) request.Pacer { return pacer },
		Begin:   func(base *request.Call[sdk.Options], _ Options) *call { return &call{Call: base, client: c} },
		Explain: explain,
	}
	return c
}

func (c *Client) frame() *request.Frame[*call, Options, sdk.Options] {
	if c == nil {
		return nil
	}
	return c.frames
}

// GroupIDs returns the ID of each group, by the display name that was given. A name that no group has is left out.
// AWS matches the names, and may or may not ignore their case.
func (c *Client) GroupIDs(ctx context.Context, identityStoreID string, names []string) (map[string]string, error) {
	q := &question{store: identityStoreID, keys: names, wanted: "group ID", read: (*call).groupID}
	return request.Run(ctx, c.frame(), "GroupIDs", q, nil, (*call).answer)
}

// UserIDs returns the ID of each user, by the user name that was given. A name that no user has is left out.
// A user's display name and email addresses are not searched.
func (c *Client) UserIDs(ctx context.Context, identityStoreID string, names []string) (map[string]string, error) {
	q := &question{store: identityStoreID, keys: names, wanted: "user ID", read: (*call).userID}
	return request.Run(ctx, c.frame(), "UserIDs", q, nil, (*call).answer)
}

// GroupNames returns the display name of each group, by ID. A group that has been deleted is left out.
func (c *Client) GroupNames(ctx context.Context, identityStoreID string, ids []string) (map[string]string, error) {
	q := &question{store: identityStoreID, keys: ids, wanted: "group name", read: (*call).groupName}
	return request.Run(ctx, c.frame(), "GroupNames", q, nil, (*call).answer)
}

// UserNames returns the user name of each user, by ID. A user that has been deleted is left out.
func (c *Client) UserNames(ctx context.Context, identityStoreID string, ids []string) (map[string]string, error) {
	q := &question{store: identityStoreID, keys: ids, wanted: "user name", read: (*call).userName}
	return request.Run(ctx, c.frame(), "UserNames", q, nil, (*call).answer)
}

// call is one public call at work.
type call struct {
	*request.Call[sdk.Options]
	client *Client
}

// question asks for one thing about each of several principals.
type question struct {
	store  string
	keys   []string // their names or IDs
	wanted string   // what is asked for, in words
	read   func(c *call, ctx context.Context, store, key string) (*string, error)
}

func (c *call) answer(ctx context.Context, q *question) (map[string]string, error) {
	store, err := ident.Required("identityStoreID", q.store)
	if err != nil {
		return nil, err
	}
	keys := slices.Compact(slices.Sorted(slices.Values(q.keys)))
	for _, key := range keys {
		if len(key) > maxNameBytes || key == "" {
			return nil, ident.Invalid("name or ID", key, "must have 1 to 1,024 characters")
		}
	}

	reader := c.client.reads.Join(c.Options.Retry.Timeout)
	defer reader.Leave()
	values := make([]string, len(keys))
	err = fanout.Each(ctx, readsInFlight, len(keys), func(ctx context.Context, i int) (err error) {
		values[i], err = sharedread.Do(ctx, reader, q.wanted+" "+store+" "+keys[i], func() (string, error) {
			value, err := q.read(c, ctx, store, keys[i])
			if isUnknownPrincipal(err) {
				return "", nil
			}
			return aws.ToString(value), err
		})
		if err != nil {
			return fmt.Errorf("the %s of %s: %w", q.wanted, oneline.Quote(keys[i]), err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	for i, value := range values {
		if value != "" {
			found[keys[i]] = value
		}
	}
	return found, nil
}

func (c *call) groupID(ctx context.Context, store, name string) (*string, error) {
	in := &sdk.GetGroupIdInput{IdentityStoreId: &store, AlternateIdentifier: attribute("displayName", name)}
	out, err := request.Read(ctx, c.For(name), c.client.api.GetGroupId, in)
	return cmp.Or(out, &sdk.GetGroupIdOutput{}).GroupId, err
}

func (c *call) userID(ctx context.Context, store, name string) (*string, error) {
	in := &sdk.GetUserIdInput{IdentityStoreId: &store, AlternateIdentifier: attribute("userName", name)}
	out, err := request.Read(ctx, c.For(name), c.client.api.GetUserId, in)
	return cmp.Or(out, &sdk.GetUserIdOutput{}).UserId, err
}

func (c *call) groupName(ctx context.Context, store, id string) (*string, error) {
	in := &sdk.DescribeGroupInput{IdentityStoreId: &store, GroupId: &id}
	out, err := request.Read(ctx, c.For(id), c.client.api.DescribeGroup, in)
	return cmp.Or(out, &sdk.DescribeGroupOutput{}).DisplayName, err
}

func (c *call) userName(ctx context.Context, store, id string) (*string, error) {
	in := &sdk.DescribeUserInput{IdentityStoreId: &store, UserId: &id}
	out, err := request.Read(ctx, c.For(id), c.client.api.DescribeUser, in)
	return cmp.Or(out, &sdk.DescribeUserOutput{}).UserName, err
}

func attribute(path, value string) types.AlternateIdentifier {
	return &types.AlternateIdentifierMemberUniqueAttribute{
		Value: types.UniqueAttribute{AttributePath: &path, AttributeValue: document.NewLazyDocument(value)},
	}
}

// isUnknownPrincipal reports whether AWS said that there is no such user or group.
// It has the same code for an identity store or a KMS key that is missing.
func isUnknownPrincipal(err error) bool {
	var missing *types.ResourceNotFoundException
	return retry.Code(err) != "" && errors.As(err, &missing) &&
		missing.Reason == "" && missing.ResourceType != types.ResourceTypeIdentityStore
}

// explain adds what AWS's message may leave out: the IAM actions, or that a KMS key is the cause.
func explain(_ *call, err error) error {
	var (
		denied  *types.AccessDeniedException
		missing *types.ResourceNotFoundException
		invalid *types.ValidationException
		reason  string
	)
	switch {
	case errors.As(err, &denied):
		reason = cmp.Or(string(denied.Reason), "names take identitystore:GetGroupId, identitystore:GetUserId, "+
			"identitystore:DescribeGroup and identitystore:DescribeUser")
	case errors.As(err, &missing):
		reason = string(missing.Reason)
	case errors.As(err, &invalid):
		reason = string(invalid.Reason)
	}
	if reason == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, reason)
}
