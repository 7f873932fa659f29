package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

// inlinePolicy is awsteady_inline_policy.
type inlinePolicy struct {
	setPart
	Policy string `tfsdk:"policy"`
}

func (*inlinePolicy) attributes() map[string]schema.Attribute {
	return setPartAttributes("policy", schema.StringAttribute{
		Required: true, Validators: []validator.String{policyValidator{}},
	})
}

func (m *inlinePolicy) id() string { return m.PermissionSetARN }

func (m *inlinePolicy) parseID(id string) error { //nolint:unparam // The model interface has it.
	m.PermissionSetARN = id
	return nil
}

func (m *inlinePolicy) apply(ctx context.Context, c *clients, _ *inlinePolicy) ([]string, error) {
	return setWarnings(c.ssoadmin.PutInlinePolicyAndProvision(ctx, &ssoadmin.PutInlinePolicyInput{
		PermissionSetARN: m.PermissionSetARN, Policy: m.Policy,
	}))
}

func (m *inlinePolicy) read(ctx context.Context, c *clients) error {
	live, err := c.ssoadmin.GetPermissionSet(ctx, &ssoadmin.GetPermissionSetInput{
		PermissionSetARN: m.PermissionSetARN, Parts: ssoadmin.PartInlinePolicy,
	})
	if err != nil {
		return err
	}
	if live.InlinePolicy != nil && !iampolicy.Equal(m.Policy, *live.InlinePolicy) {
		m.Policy = *live.InlinePolicy
	}
	return m.readAccounts(ctx, c, live.InlinePolicy != nil)
}

func (m *inlinePolicy) remove(ctx context.Context, c *clients) ([]string, error) {
	return setWarnings(c.ssoadmin.DeleteInlinePolicyAndProvision(ctx, m.set()))
}

// policyValidator refuses at plan time what the apply would refuse.
type policyValidator struct{}

func (policyValidator) Description(context.Context) string { return "a valid inline policy" }

func (v policyValidator) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (policyValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsUnknown() || req.ConfigValue.IsNull() {
		return
	}
	warnings, err := ssoadmin.CheckInlinePolicy(req.ConfigValue.ValueString())
	for _, warning := range warnings {
		resp.Diagnostics.AddAttributeWarning(req.Path, "Doubtful policy", warning)
	}
	if err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid policy", err.Error())
	}
}
