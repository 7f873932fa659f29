package main

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/stackset"
)

// clients are shared by all resources, which so share pacing and provisionings.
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
	resp.Schema = schema.Schema{Description: "Takes its region and credentials from the usual AWS configuration."}
}

func (awsteadyProvider) Configure(ctx context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		resp.Diagnostics.AddError("Cannot load the AWS configuration", err.Error())
		return
	}
	resp.ResourceData = &clients{
		ssoadmin: ssoadmin.NewFromConfig(cfg),
		stackset: stackset.NewFromConfig(cfg),
		cognito:  cognito.NewFromConfig(cfg),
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
