package ssoadmin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
)

// GetPermissionSetInput names a permission set by its ARN, or by its instance and name.
type GetPermissionSetInput struct {
	PermissionSetARN  string
	InstanceARN, Name string
	// Parts limits what is read. Zero reads all.
	Parts Parts
}

// GetPermissionSet returns a set's stored definition, as a spec that changes nothing
// when applied. Policies are in Attach, sorted. A part that the set lacks, or that
// was not asked for, is left zero. A missing set gives [awsteady.ErrNotFound].
//
// Accounts may lag behind the definition: see [Client.ListStaleAccounts].
func (c *Client) GetPermissionSet(
	ctx context.Context, in *GetPermissionSetInput, optFns ...func(*Options),
) (*PermissionSetSpec, error) {
	return request.Run(ctx, c.frame(), "GetPermissionSet", in, optFns, call.getSet)
}

func (c call) getSet(ctx context.Context, in *GetPermissionSetInput) (spec *PermissionSetSpec, err error) {
	set, parts, err := in.check()
	if err != nil {
		return nil, err
	}
	read := func(c call) error {
		if c.set.arn == "" {
			return errSetNotFound
		}
		live, err := c.readSet(ctx, parts)
		if err == nil {
			spec = live.spec(c.set)
		}
		return err
	}
	c = c.on(set)
	if set.arn != "" {
		err = read(c)
	} else {
		err = c.byName(ctx, read)
	}
	return spec, c.fail(err)
}

func (in *GetPermissionSetInput) check() (setID, Parts, error) {
	if in.Parts > allParts {
		return setID{}, 0, ident.Invalid("Parts", fmt.Sprint(in.Parts), "is not a union of the Part constants")
	}
	set, err := parseSet(in.PermissionSetARN, in.InstanceARN, in.Name)
	parts := cmp.Or(in.Parts, allParts)
	if set.namedTwice() {
		parts |= PartAttributes
	}
	return set, parts, err
}

// spec returns a spec for set that asks for just what live has.
func (live *state) spec(set setID) *PermissionSetSpec {
	spec := &PermissionSetSpec{
		PermissionSetARN: set.arn,
		InstanceARN:      set.instance,
		Name:             cmp.Or(live.name, set.name),
		Description:      request.Optional(live.attributes.description),
		RelayState:       request.Optional(live.attributes.relayState),
		SessionDuration:  parseDuration(live.attributes.duration),
		InlinePolicy:     request.Optional(live.inline),
	}
	spec.ManagedPolicies.Attach = convert(live.managed, policy.String)
	for _, p := range live.customer {
		spec.CustomerManagedPolicies.Attach = append(spec.CustomerManagedPolicies.Attach, *p.reference())
	}
	if live.boundary != (policy{}) {
		spec.Boundary = live.boundary.boundary()
	}
	if len(live.tags) > 0 {
		spec.SetTags = live.tags
	}
	return spec
}

// HasManagedPolicy reports whether an AWS managed policy is attached to the set.
// A missing set gives [awsteady.ErrNotFound].
func (c *Client) HasManagedPolicy(ctx context.Context, in *ManagedPolicyInput, optFns ...func(*Options)) (bool, error) {
	return request.Run(ctx, c.frame(), "HasManagedPolicy", in, optFns, call.hasManagedPolicy)
}

func (c call) hasManagedPolicy(ctx context.Context, in *ManagedPolicyInput) (bool, error) {
	set, p, err := in.check()
	if err != nil {
		return false, err
	}
	c = c.on(set)
	live, err := c.readSet(ctx, PartManagedPolicies)
	return err == nil && has(live.managed, p), c.fail(err)
}
