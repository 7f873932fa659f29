package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/awsteady/awsteady/ssoadmin"
)

// attachment is awsteady_managed_policy_attachment.
type attachment struct {
	setPart
	PolicyARN string `tfsdk:"policy_arn"`
}

func (*attachment) attributes() map[string]schema.Attribute {
	return setPartAttributes("policy_arn", identifier())
}

func (m *attachment) id() string { return m.PermissionSetARN + "," + m.PolicyARN }

func (m *attachment) parseID(id string) (err error) {
	m.PermissionSetARN, m.PolicyARN, err = splitID(id, ",", "permission_set_arn,policy_arn")
	return err
}

func (m *attachment) input() *ssoadmin.ManagedPolicyInput {
	return &ssoadmin.ManagedPolicyInput{PermissionSetARN: m.PermissionSetARN, PolicyARN: m.PolicyARN}
}

func (m *attachment) apply(ctx context.Context, c *clients, _ *attachment) ([]string, error) {
	return setWarnings(c.ssoadmin.AttachManagedPolicy(ctx, m.input()))
}

func (m *attachment) read(ctx context.Context, c *clients) error {
	attached, err := c.ssoadmin.HasManagedPolicy(ctx, m.input())
	if err != nil {
		return err
	}
	return m.readAccounts(ctx, c, attached)
}

func (m *attachment) remove(ctx context.Context, c *clients) ([]string, error) {
	return setWarnings(c.ssoadmin.DetachManagedPolicy(ctx, m.input()))
}
