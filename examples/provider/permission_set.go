package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
)

// setPart is what the resources that are parts of a permission set share.
type setPart struct {
	base
	PermissionSetARN string     `tfsdk:"permission_set_arn"`
	Provisioned      types.Bool `tfsdk:"provisioned"`
}

func setPartAttributes(name string, own schema.Attribute) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"permission_set_arn": identifier(),
		"provisioned":        plannedTrue("Whether every account has the set's latest definition."),
		name:                 own,
	}
}

func (m *setPart) set() *ssoadmin.PermissionSetInput {
	return &ssoadmin.PermissionSetInput{PermissionSetARN: m.PermissionSetARN}
}

// readAccounts finishes a read. A part that the set has lost is not gone while
// stale accounts may still hold it, so a failed removal is planned again.
func (m *setPart) readAccounts(ctx context.Context, c *clients, stored bool) error {
	for _, err := range c.ssoadmin.ListStaleAccounts(ctx, m.set()) {
		m.Provisioned = types.BoolValue(false)
		return err
	}
	if !stored {
		return awsteady.ErrNotFound
	}
	m.Provisioned = types.BoolValue(true)
	return nil
}

func setWarnings(result *ssoadmin.Result, err error) ([]string, error) {
	if result == nil {
		return nil, err
	}
	return result.Warnings, err
}
