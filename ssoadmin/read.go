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
	"github.com/awsteady/awsteady/internal/sleep"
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

// definition is the parts of a set that were read.
type definition struct {
	name              string
	attributes        attributes
	inline            string
	managed, customer []policy
	boundary          policy
	tags              map[string]string
	// unsure marks parts that a reply left out. They are taken as absent, except by a removal.
	unsure Parts
}

type setPart struct {
	arn  string
	part Parts
}

// observe reads the given parts.
func (j job) observe(ctx context.Context, parts Parts) (*definition, error) {
	if j.justDeleted(j.set.arn) {
		return nil, errSetNotFound
	}
	live := &definition{}
	for part := PartAttributes; part <= parts; part <<= 1 {
		if parts&part == 0 {
			continue
		}
		if err := j.readSettled(ctx, part, live); err != nil {
			return nil, err
		}
	}
	if live.name != "" && j.set.name != "" && live.name != j.set.name {
		return nil, ident.Invalid("Name", j.set.name, "the set with that ARN is named "+live.name+", and AWS cannot rename a set")
	}
	return live, nil
}

// readSettled reads a part until it shows this Client's latest write to it, or
// until that write is too old to be lagging.
func (j job) readSettled(ctx context.Context, part Parts, live *definition) error {
	for {
		if err := j.readPart(ctx, part, live); err != nil {
			return err
		}
		if last, ok := j.written.Get(setPart{j.set.arn, part}); !ok || last.shownBy(live) {
			return nil
		}
		if err := sleep.For(ctx, rereadDelay); err != nil {
			return err
		}
	}
}

func (j job) readPart(ctx context.Context, part Parts, live *definition) (err error) {
	live.unsure &^= part
	switch part {
	case PartAttributes:
		var set *types.PermissionSet
		if set, err = j.describe(ctx); err == nil {
			live.name, live.attributes = *set.Name, attributesOf(set)
		}
	case PartInlinePolicy:
		err = j.readInline(ctx, live)
	case PartManagedPolicies:
		live.managed, err = sortedPolicies("ListManagedPoliciesInPermissionSet", j.managedPolicies(ctx))
	case PartCustomerManagedPolicies:
		live.customer, err = sortedPolicies("ListCustomerManagedPolicyReferencesInPermissionSet", j.customerPolicies(ctx))
	case PartBoundary:
		err = j.readBoundary(ctx, live)
	case PartTags:
		err = j.readTags(ctx, live)
	}
	return err
}

func (j job) describeInput() *sdk.DescribePermissionSetInput {
	return &sdk.DescribePermissionSetInput{InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn}
}

// describe returns a set that has a Name.
func (j job) describe(ctx context.Context) (*types.PermissionSet, error) {
	out, err := getFromSet(ctx, j, j.api.DescribePermissionSet, j.describeInput())
	if err != nil {
		return nil, err
	}
	if out.PermissionSet == nil || aws.ToString(out.PermissionSet.Name) == "" {
		return nil, missingMember("DescribePermissionSet", "the set's name")
	}
	return out.PermissionSet, nil
}

func (j job) readInline(ctx context.Context, live *definition) error {
	out, err := get(ctx, j, j.api.GetInlinePolicyForPermissionSet,
		&sdk.GetInlinePolicyForPermissionSetInput{InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn})
	if isNotFound(err) {
		out, err = &sdk.GetInlinePolicyForPermissionSetOutput{}, j.confirmSet(ctx, live)
	}
	if err != nil {
		return err
	}
	live.inline = aws.ToString(out.InlinePolicy)
	if out.InlinePolicy == nil {
		live.unsure |= PartInlinePolicy
	}
	return nil
}

// confirmSet decides a read's not-found, since a missing part and a missing set have the same code.
func (j job) confirmSet(ctx context.Context, live *definition) (err error) {
	if live.name == "" {
		_, err = j.describe(ctx)
	}
	return err
}

func (j job) readBoundary(ctx context.Context, live *definition) error {
	out, err := get(ctx, j, j.api.GetPermissionsBoundaryForPermissionSet,
		&sdk.GetPermissionsBoundaryForPermissionSetInput{InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn})
	live.boundary = policy{}
	switch {
	case isNotFound(err):
		return j.confirmSet(ctx, live)
	case err != nil:
		return err
	}
	switch boundary := cmp.Or(out.PermissionsBoundary, &types.PermissionsBoundary{}); {
	case aws.ToString(boundary.ManagedPolicyArn) != "":
		live.boundary.arn = *boundary.ManagedPolicyArn
	case boundary.CustomerManagedPolicyReference != nil:
		live.boundary = customerPolicy(*boundary.CustomerManagedPolicyReference)
	default:
		live.unsure |= PartBoundary
	}
	return nil
}

func (j job) readTags(ctx context.Context, live *definition) error {
	tags, err := paging.Collect(paging.All(func(token *string) ([]types.Tag, *string, error) {
		out, err := getFromSet(ctx, j, j.api.ListTagsForResource,
			&sdk.ListTagsForResourceInput{InstanceArn: &j.set.instance, ResourceArn: &j.set.arn, NextToken: token})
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

func (j job) managedPolicies(ctx context.Context) iter.Seq2[policy, error] {
	return paging.All(func(token *string) ([]policy, *string, error) {
		out, err := getFromSet(ctx, j, j.api.ListManagedPoliciesInPermissionSet, &sdk.ListManagedPoliciesInPermissionSetInput{
			InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return convert(out.AttachedManagedPolicies, func(p types.AttachedManagedPolicy) policy { return policy{arn: aws.ToString(p.Arn)} }), out.NextToken, nil
	})
}

func (j job) customerPolicies(ctx context.Context) iter.Seq2[policy, error] {
	return paging.All(func(token *string) ([]policy, *string, error) {
		out, err := getFromSet(ctx, j, j.api.ListCustomerManagedPolicyReferencesInPermissionSet, &sdk.ListCustomerManagedPolicyReferencesInPermissionSetInput{
			InstanceArn: &j.set.instance, PermissionSetArn: &j.set.arn, MaxResults: aws.Int32(pageSize), NextToken: token,
		})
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

func convert[From, To any](items []From, one func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
