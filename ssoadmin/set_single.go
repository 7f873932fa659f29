package ssoadmin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
)

// PermissionSetInput names a permission set.
type PermissionSetInput struct{ PermissionSetARN string }

// ManagedPolicyInput names a permission set and an AWS managed policy.
type ManagedPolicyInput struct{ PermissionSetARN, PolicyARN string }

// CustomerManagedPolicyInput names a permission set and a customer managed policy. A nil Path means "/".
type CustomerManagedPolicyInput struct {
	PermissionSetARN string
	Policy           types.CustomerManagedPolicyReference
}

// PutInlinePolicyInput gives a permission set its one inline policy.
type PutInlinePolicyInput struct {
	PermissionSetARN, Policy string
	// SkipPolicyCheck leaves the policy and its size for AWS to judge.
	SkipPolicyCheck bool
}

// AttachManagedPolicy attaches an AWS managed policy and provisions the set.
// If the policy is attached already, the call provisions only if accounts are stale.
func (c *Client) AttachManagedPolicy(
	ctx context.Context, in *ManagedPolicyInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *ManagedPolicyInput) (*desired, error) {
		set, p, err := in.check()
		return &desired{set: set, managed: Attachments[policy]{Attach: []policy{p}}}, err
	}
	return applyOne(ctx, c, "AttachManagedPolicy", in, optFns, call.applySet, check)
}

// DetachManagedPolicy detaches an AWS managed policy and provisions the set.
// If the policy is not attached, the call succeeds and provisions all the same.
func (c *Client) DetachManagedPolicy(
	ctx context.Context, in *ManagedPolicyInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *ManagedPolicyInput) (*desired, error) {
		set, p, err := in.check()
		return &desired{set: set, managed: Attachments[policy]{Detach: []policy{p}}}, err
	}
	return applyOne(ctx, c, "DetachManagedPolicy", in, optFns, call.applySet, check)
}

// AttachCustomerManagedPolicy is [Client.AttachManagedPolicy] for a policy that
// exists under one name and path in every account that has the set.
func (c *Client) AttachCustomerManagedPolicy(
	ctx context.Context, in *CustomerManagedPolicyInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *CustomerManagedPolicyInput) (*desired, error) {
		set, p, err := in.check()
		return &desired{set: set, customer: Attachments[policy]{Attach: []policy{p}}}, err
	}
	return applyOne(ctx, c, "AttachCustomerManagedPolicy", in, optFns, call.applySet, check)
}

// DetachCustomerManagedPolicy is [Client.DetachManagedPolicy] for a customer managed policy.
func (c *Client) DetachCustomerManagedPolicy(
	ctx context.Context, in *CustomerManagedPolicyInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *CustomerManagedPolicyInput) (*desired, error) {
		set, p, err := in.check()
		return &desired{set: set, customer: Attachments[policy]{Detach: []policy{p}}}, err
	}
	return applyOne(ctx, c, "DetachCustomerManagedPolicy", in, optFns, call.applySet, check)
}

// PutInlinePolicyAndProvision checks the policy as [CheckInlinePolicy] does, makes
// it the set's inline policy and provisions the set. If the set has a policy that
// means the same, it provisions only if accounts are stale.
//
// If the provisioning fails, the policy stays stored and the error says so.
func (c *Client) PutInlinePolicyAndProvision(
	ctx context.Context, in *PutInlinePolicyInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *PutInlinePolicyInput) (*desired, error) {
		set, err := parseSetARN(in.PermissionSetARN)
		if err != nil {
			return nil, err
		}
		want := &desired{set: set}
		want.inline, err = cleanInline("Policy", in.Policy)
		if err == nil && !in.SkipPolicyCheck {
			want.warnings, err = validateInline("Policy", want.inline)
		}
		return want, err
	}
	return applyOne(ctx, c, "PutInlinePolicyAndProvision", in, optFns, call.applySet, check)
}

// DeleteInlinePolicyAndProvision removes the set's inline policy and provisions
// the set. If the set has none, the call succeeds and provisions all the same.
func (c *Client) DeleteInlinePolicyAndProvision(
	ctx context.Context, in *PermissionSetInput, optFns ...func(*Options),
) (*Result, error) {
	check := func(in *PermissionSetInput) (*desired, error) {
		set, err := in.check()
		return &desired{set: set, removeInline: true}, err
	}
	return applyOne(ctx, c, "DeleteInlinePolicyAndProvision", in, optFns, call.applySet, check)
}

func (in *PermissionSetInput) check() (setID, error) {
	return parseSetARN(in.PermissionSetARN)
}

func (in *ManagedPolicyInput) check() (set setID, p policy, err error) {
	if set, err = parseSetARN(in.PermissionSetARN); err == nil {
		p, err = set.parsePolicyARN("PolicyARN", in.PolicyARN)
	}
	return set, p, err
}

func (in *CustomerManagedPolicyInput) check() (set setID, p policy, err error) {
	if set, err = parseSetARN(in.PermissionSetARN); err == nil {
		p, err = parseReference("Policy", in.Policy)
	}
	return set, p, err
}
