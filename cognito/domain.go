package cognito

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// ApplyDomainInput names a domain, and says how it should be.
type ApplyDomainInput struct {
	// Domain is a prefix, such as "acme-login", or the whole name of a custom domain.
	UserPoolID, Domain string
	// Edit, which may be nil, changes a copy of the domain's settings, or those of a bare domain if there is none yet.
	// It must give a new custom domain its CustomDomainConfig. One that exists keeps its certificate unless it gets
	// another.
	Edit func(*sdk.UpdateUserPoolDomainInput) error
	// DropUnknownMembers leaves out what the compiled SDK does not know, which AWS may then reset.
	DropUnknownMembers bool
}

// ApplyDomain edits a pool's domain, or creates it with the edit in it, and returns when the domain is ACTIVE.
// A custom domain can take an hour, and your DNS must then point at Result.Domain.CloudFrontDistribution.
// The wait lasts up to 90 minutes by default, and other calls on the pool go on meanwhile. The same call again joins it.
//
// The error matches [awsteady.ErrAlreadyExists] if another pool has the name, or this one another domain of the same
// kind.
func (c *Client) ApplyDomain(ctx context.Context, in *ApplyDomainInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "ApplyDomain", in, optFns, (*call).applyDomain)
}

func (c *call) applyDomain(ctx context.Context, in *ApplyDomainInput) error {
	return domainKind().apply(ctx, c, in.UserPoolID, in.Domain, desire(in.Edit, in.DropUnknownMembers))
}

// DeleteDomainInput names a domain.
type DeleteDomainInput struct {
	UserPoolID, Domain string
}

// DeleteDomain deletes a pool's domain, and waits as [Client.ApplyDomain] does until it is gone.
// A domain that the pool does not have is success. If another pool has it, it is left alone, with a warning.
func (c *Client) DeleteDomain(ctx context.Context, in *DeleteDomainInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "DeleteDomain", in, optFns, (*call).deleteDomain)
}

func (c *call) deleteDomain(ctx context.Context, in *DeleteDomainInput) error {
	k := domainKind()
	read := k.read
	k.read = func(ctx context.Context, c *call, name string, wire sdkOption) (*domainState, error) {
		domain, err := read(ctx, c, name, wire)
		if errors.Is(err, errOtherPool) {
			c.warn("the domain " + name + " belongs to another pool, and was left alone")
		}
		return domain, err
	}
	return k.remove(ctx, c, in.UserPoolID, in.Domain)
}

// GetDomainInput names a domain.
type GetDomainInput struct {
	UserPoolID, Domain string
}

// GetDomain describes a pool's domain, whatever its status.
// The error matches [awsteady.ErrNotFound] if the pool is missing or has no such domain.
func (c *Client) GetDomain(
	ctx context.Context, in *GetDomainInput, optFns ...func(*Options),
) (*types.DomainDescriptionType, error) {
	return request.Run(ctx, c.frame(), "GetDomain", in, optFns, (*call).getDomain)
}

func (c *call) getDomain(ctx context.Context, in *GetDomainInput) (*types.DomainDescriptionType, error) {
	return domainKind().get(ctx, c, in.UserPoolID, in.Domain)
}

type (
	domainState = types.DomainDescriptionType
	domainInput = sdk.UpdateUserPoolDomainInput
	domainPlan  = plan[domainState, domainInput]
)

const (
	domainNoun    = "domain"
	domainTimeout = 90 * time.Minute // A custom domain can take an hour.
)

var errOtherPool = fmt.Errorf("%w: another pool has the domain", errNotInPool)

func domainKind() *kind[domainState, domainInput] {
	var elsewhere bool // the last read showed that another pool has the name
	return &kind[domainState, domainInput]{
		noun: domainNoun, envelope: "DomainDescription",
		key: "Domain", cleanKey: cleanDomain, idField: "Domain",

		read: func(ctx context.Context, c *call, name string, wire sdkOption) (*domainState, error) {
			domain, err := describeDomain(ctx, c, name, wire)
			elsewhere = errors.Is(err, errOtherPool)
			return domain, err
		},

		bare: func(name string) *domainState {
			return &domainState{Domain: &name, Status: types.DomainStatusTypeActive}
		},
		settings: domainSettings, normalize: normalizeDomain, diff: diffDomain, check: checkDomain, schema: domainSchema,

		inspect: func(ctx context.Context, c *call, p *domainPlan) error {
			if elsewhere {
				return takenDomain(*p.want.Domain, errors.New("another pool has it"))
			}
			return inspectDomain(ctx, c, p)
		},
		create: func(ctx context.Context, c *call, p *domainPlan, wire sdkOption) (*domainState, error) {
			in := deepcopy.View[sdk.CreateUserPoolDomainInput](p.request)
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.CreateUserPoolDomain, in, wire)
			return nil, err
		},
		update: func(ctx context.Context, c *call, p *domainPlan, wire sdkOption) (*domainState, error) {
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateUserPoolDomain, p.request, wire)
			return nil, err
		},
		delete: func(ctx context.Context, c *call, name string) error {
			in := &sdk.DeleteUserPoolDomainInput{UserPoolId: aws.String(c.poolID), Domain: &name}
			_, err := request.WriteOnce(ctx, c.Call, c.client.api.DeleteUserPoolDomain, in)
			return err
		},
		explain: func(_ context.Context, _ *call, p *domainPlan, err error) error {
			if p.action == creates && messageHas(err, "associated with another user pool") {
				return takenDomain(*p.want.Domain, err)
			}
			return err
		},
		// AWS has this one code for a domain that exists and for one that is gone, and may have it for one that is busy.
		overtaken: func(_ *domainPlan, err error) bool { return retry.Code(err) == codeInvalid },

		phase: domainPhase, phaseTimeout: domainTimeout, acceptServerDefaults: acceptDomainDefaults,
		store: func(result *Result, domain *domainState) { result.Domain = domain },
	}
}

// describeDomain reads a domain of the call's pool. AWS takes no pool here, and describes an unknown domain as empty.
func describeDomain(ctx context.Context, c *call, name string, wire sdkOption) (*domainState, error) {
	in := &sdk.DescribeUserPoolDomainInput{Domain: &name}
	out, err := request.ReadOnce(ctx, c.Call, c.client.api.DescribeUserPoolDomain, in, wire)
	domain := valueOf(out).DomainDescription
	switch {
	case err != nil || domain == nil:
		return nil, err
	case valueOf(domain.UserPoolId) == c.poolID:
		return domain, nil
	case !isZero(domain):
		return nil, errOtherPool
	case regionOf(c.poolID) != c.region() && !isCustom(name):
		return nil, missingPrefixOfReplica(ctx, c, name)
	}
	return nil, errNotInPool
}

// missingPrefixOfReplica judges a prefix that a replica's region does not describe. Only the region that made it does.
func missingPrefixOfReplica(ctx context.Context, c *call, name string) error {
	pool, err := poolKind().at(c, "").read(ctx)
	switch {
	case err != nil:
		return err
	case valueOf(pool.state.Domain) == name:
		return fmt.Errorf("the pool has this prefix, but not in %s; use a Client for the region where it was made",
			c.region())
	}
	return errNotInPool
}

func domainPhase(domain *domainState) (phase, string) {
	status := string(domain.Status)
	switch domain.Status {
	case types.DomainStatusTypeActive:
		return ready, status
	case types.DomainStatusTypeFailed:
		return failed, status
	case types.DomainStatusTypeDeleting:
		return deleting, status
	}
	return changing, status // A status that is not known is not ACTIVE.
}

func takenDomain(name string, cause error) error {
	scope := "prefixes are shared by all accounts across a region, so choose another"
	if isCustom(name) {
		scope = "a custom domain belongs to one pool, and stays taken for some minutes after its delete"
	}
	return fmt.Errorf("%w: %w; %s", awsteady.ErrAlreadyExists, cause, scope)
}
