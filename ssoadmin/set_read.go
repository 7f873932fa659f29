package ssoadmin

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/paging"
)

// Parts is a set of the parts of a permission set, joined with |. Each costs a request to read.
type Parts uint8

// The parts.
const (
	PartAttributes Parts = 1 << iota // name, description, relay state and session duration
	PartInlinePolicy
	PartManagedPolicies
	PartCustomerManagedPolicies
	PartBoundary
	PartTags

	allParts = PartTags<<1 - 1
)

// state is the parts of a set that were read.
type state struct {
	name              string
	attributes        attributes
	inline            string
	managed, customer []policy
	boundary          policy
	tags              map[string]string
	// omitted marks the parts that AWS's reply left out. They count as absent, but a removal is sent all the same.
	omitted Parts
}

// readSet reads the given parts, as they are after the Client's own writes.
func (c call) readSet(ctx context.Context, parts Parts) (*state, error) {
	if own := c.ownExistence(); own.deleted || own.mayBeDeleted {
		parts |= PartAttributes // Its read is the one that finds out whether the set is there.
	}
	live := &state{}
	for part := PartAttributes; part <= parts; part <<= 1 {
		if parts&part == 0 {
			continue
		}
		read := func() (*state, error) { return live, c.readPart(ctx, part, live) }
		if _, err := readCurrent(ctx, c, c.expectedFields(part), read); err != nil {
			return nil, err
		}
	}
	if live.name != "" && c.set.name != "" && live.name != c.set.name {
		return nil, ident.Invalid("Name", c.set.name,
			"the set with that ARN is named "+live.name+", and AWS cannot rename a set")
	}
	return live, nil
}

func (c call) readPart(ctx context.Context, part Parts, live *state) (err error) {
	live.omitted &^= part
	switch part {
	case PartAttributes:
		var set *types.PermissionSet
		if set, err = c.describe(ctx); err == nil {
			live.name, live.attributes = *set.Name, attributesOf(set)
		}
	case PartInlinePolicy:
		err = c.readInline(ctx, live)
	case PartManagedPolicies:
		live.managed, err = sortedPolicies("ListManagedPoliciesInPermissionSet", c.managedPolicies(ctx))
	case PartCustomerManagedPolicies:
		live.customer, err = sortedPolicies("ListCustomerManagedPolicyReferencesInPermissionSet", c.customerPolicies(ctx))
	case PartBoundary:
		err = c.readBoundary(ctx, live)
	case PartTags:
		err = c.readTags(ctx, live)
	}
	return err
}

func (c call) describeInput() *sdk.DescribePermissionSetInput {
	return &sdk.DescribePermissionSetInput{InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn}
}

// describe returns a set that has a Name.
func (c call) describe(ctx context.Context) (*types.PermissionSet, error) {
	out, err := getFromSet(ctx, c, c.api.DescribePermissionSet, c.describeInput())
	if err != nil {
		return nil, err
	}
	if out.PermissionSet == nil || aws.ToString(out.PermissionSet.Name) == "" {
		return nil, missingMember("DescribePermissionSet", "the set's name")
	}
	return out.PermissionSet, nil
}

func (c call) readInline(ctx context.Context, live *state) error {
	out, err := get(ctx, c, c.api.GetInlinePolicyForPermissionSet,
		&sdk.GetInlinePolicyForPermissionSetInput{InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn})
	if isNotFound(err) {
		out, err = &sdk.GetInlinePolicyForPermissionSetOutput{}, c.confirmSet(ctx, live)
	}
	if err != nil {
		return err
	}
	live.inline = aws.ToString(out.InlinePolicy)
	if out.InlinePolicy == nil {
		live.omitted |= PartInlinePolicy
	}
	return nil
}

// confirmSet decides a read's not-found, since a missing part and a missing set have the same code.
func (c call) confirmSet(ctx context.Context, live *state) (err error) {
	if live.name == "" {
		_, err = c.describe(ctx)
	}
	return err
}

func (c call) readBoundary(ctx context.Context, live *state) error {
	out, err := get(ctx, c, c.api.GetPermissionsBoundaryForPermissionSet,
		&sdk.GetPermissionsBoundaryForPermissionSetInput{InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn})
	live.boundary = policy{}
	switch {
	case isNotFound(err):
		return c.confirmSet(ctx, live)
	case err != nil:
		return err
	}
	switch boundary := cmp.Or(out.PermissionsBoundary, &types.PermissionsBoundary{}); {
	case aws.ToString(boundary.ManagedPolicyArn) != "":
		live.boundary.arn = *boundary.ManagedPolicyArn
	case boundary.CustomerManagedPolicyReference != nil:
		live.boundary = customerPolicy(*boundary.CustomerManagedPolicyReference)
	default:
		live.omitted |= PartBoundary
	}
	return nil
}

func (c call) readTags(ctx context.Context, live *state) error {
	tags, err := paging.Collect(paging.All(func(token *string) ([]types.Tag, *string, error) {
		out, err := getFromSet(ctx, c, c.api.ListTagsForResource,
			&sdk.ListTagsForResourceInput{InstanceArn: &c.set.instance, ResourceArn: &c.set.arn, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.Tags, out.NextToken, nil
	}))
	live.tags = map[string]string{}
	for _, tag := range tags {
		if tag.Key == nil {
			return missingMember("ListTagsForResource", "a tag's key")
		}
		live.tags[*tag.Key] = aws.ToString(tag.Value)
	}
	return err
}

func (c call) managedPolicies(ctx context.Context) iter.Seq2[policy, error] {
	return paging.All(func(token *string) ([]policy, *string, error) {
		out, err := getFromSet(ctx, c, c.api.ListManagedPoliciesInPermissionSet, &sdk.ListManagedPoliciesInPermissionSetInput{
			InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		byARN := func(p types.AttachedManagedPolicy) policy { return policy{arn: aws.ToString(p.Arn)} }
		return convert(out.AttachedManagedPolicies, byARN), out.NextToken, nil
	})
}

func (c call) customerPolicies(ctx context.Context) iter.Seq2[policy, error] {
	return paging.All(func(token *string) ([]policy, *string, error) {
		in := &sdk.ListCustomerManagedPolicyReferencesInPermissionSetInput{
			InstanceArn: &c.set.instance, PermissionSetArn: &c.set.arn, MaxResults: aws.Int32(pageSize), NextToken: token,
		}
		out, err := getFromSet(ctx, c, c.api.ListCustomerManagedPolicyReferencesInPermissionSet, in)
		if err != nil {
			return nil, nil, err
		}
		return convert(out.CustomerManagedPolicyReferences, customerPolicy), out.NextToken, nil
	})
}

// sortedPolicies collects a list in an order that does not depend on AWS's.
func sortedPolicies(operation string, list iter.Seq2[policy, error]) ([]policy, error) {
	policies, err := paging.Collect(list)
	if slices.ContainsFunc(policies, func(p policy) bool { return p.arn == "" && p.name == "" }) {
		return nil, missingMember(operation, "a policy's name")
	}
	slices.SortFunc(policies, func(a, b policy) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(policies), err
}
