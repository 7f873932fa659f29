package main

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/organization"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/stackset"
)

// clients serve every resource, so that all of them keep to one quota and can share a provisioning.
type clients struct {
	ssoadmin *ssoadmin.Client
	stackset *stackset.Client
	cognito  *cognito.Client
}

type awsteadyProvider struct{}

func (awsteadyProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "awsteady"
}

func (awsteadyProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "Takes its region and credentials from the usual AWS configuration.",
		Attributes: map[string]schema.Attribute{
			"use_organization": schema.BoolAttribute{
				Optional:    true,
				Description: "Whether to ask AWS Organizations which accounts are in an OU. That needs more IAM actions.",
			},
		},
	}
}

func (awsteadyProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var settings struct {
		UseOrganization *bool `tfsdk:"use_organization"`
	}
	if resp.Diagnostics.Append(req.Config.Get(ctx, &settings)...); resp.Diagnostics.HasError() {
		return
	}
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		resp.Diagnostics.AddError("Cannot load the AWS configuration", err.Error())
		return
	}
	resp.ResourceData = &clients{
		ssoadmin: ssoadmin.NewFromConfig(cfg),
		cognito:  cognito.NewFromConfig(cfg),
		stackset: stackset.NewFromConfig(cfg, func(o *stackset.Options) {
			if aws.ToBool(settings.UseOrganization) {
				o.Organization = organization.NewFromConfig(cfg)
			}
		}),
	}
}

func (awsteadyProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		adapt[attachment]("managed_policy_attachment"),
		adapt[inlinePolicy]("inline_policy"),
		adapt[stackInstances]("stack_set_instances"),
		adapt[clientSettings]("app_client_settings"),
	}
}

func (awsteadyProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
