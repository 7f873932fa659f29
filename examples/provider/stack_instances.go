package main

import (
	"context"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/awsteady/awsteady/stackset"
)

// stackInstances is awsteady_stack_set_instances.
type stackInstances struct {
	base
	StackSetName string            `tfsdk:"stack_set_name"`
	Targets      []string          `tfsdk:"targets"`
	Region       string            `tfsdk:"region"`
	CallAs       types.String      `tfsdk:"call_as"`
	Overrides    map[string]string `tfsdk:"parameter_overrides"`
	RetainStacks *bool             `tfsdk:"retain_stacks"`
	Preferences  *preferences      `tfsdk:"operation_preferences"`
	Current      types.Bool        `tfsdk:"current"`
}

type preferences struct {
	FailureTolerancePercentage *int32       `tfsdk:"failure_tolerance_percentage"`
	MaxConcurrentPercentage    *int32       `tfsdk:"max_concurrent_percentage"`
	ConcurrencyMode            types.String `tfsdk:"concurrency_mode"`
	RegionConcurrencyType      types.String `tfsdk:"region_concurrency_type"`
}

func (*stackInstances) attributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"stack_set_name": identifier(),
		"region":         identifier(),
		"targets": schema.SetAttribute{
			ElementType: types.StringType, Required: true, Description: "Accounts, or OUs and roots.",
			PlanModifiers: []planmodifier.Set{setplanmodifier.RequiresReplace()},
		},
		"call_as": schema.StringAttribute{Optional: true},
		"parameter_overrides": schema.MapAttribute{
			ElementType: types.StringType,
			Optional:    true,
			Sensitive:   true,
			Description: "The whole list. If it is null, overrides are left alone.",
		},
		"retain_stacks": schema.BoolAttribute{
			Required:    true,
			Description: "Whether a destroy leaves the stacks in their accounts.",
		},
		"current": plannedTrue("Whether every instance exists and is up to date."),
		"operation_preferences": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"failure_tolerance_percentage": schema.Int32Attribute{Optional: true},
			"max_concurrent_percentage":    schema.Int32Attribute{Optional: true},
			"concurrency_mode":             schema.StringAttribute{Optional: true},
			"region_concurrency_type":      schema.StringAttribute{Optional: true},
		}},
	}
}

func (m *stackInstances) id() string {
	return stackset.InstanceID{StackSetName: m.StackSetName, Targets: m.Targets, Region: m.Region}.String()
}

func (m *stackInstances) parseID(id string) error {
	parsed, err := stackset.ParseInstanceID(id)
	m.StackSetName, m.Targets, m.Region = parsed.StackSetName, parsed.Targets, parsed.Region
	if parsed.CallAs != "" {
		m.CallAs = types.StringValue(string(parsed.CallAs))
	}
	return err
}

func (m *stackInstances) callAs() cfn.CallAs { return cfn.CallAs(m.CallAs.ValueString()) }

func (m *stackInstances) run() stackset.Run {
	if m.Preferences == nil {
		return stackset.Run{}
	}
	return stackset.Run{Preferences: &cfn.StackSetOperationPreferences{
		FailureTolerancePercentage: m.Preferences.FailureTolerancePercentage,
		MaxConcurrentPercentage:    m.Preferences.MaxConcurrentPercentage,
		ConcurrencyMode:            cfn.ConcurrencyMode(m.Preferences.ConcurrencyMode.ValueString()),
		RegionConcurrencyType:      cfn.RegionConcurrencyType(m.Preferences.RegionConcurrencyType.ValueString()),
	}}
}

func (m *stackInstances) apply(ctx context.Context, c *clients, prior *stackInstances) ([]string, error) {
	regions := []string{m.Region}
	if prior != nil && prior.Current.ValueBool() {
		// Every instance is there, so an attribute has changed. They are deployed again even if it is only a preference.
		return stackWarnings(c.stackset.UpdateStackInstances(ctx, &stackset.UpdateStackInstancesInput{
			StackSetName: m.StackSetName, CallAs: m.callAs(), Targets: m.Targets, Regions: regions,
			SetOverrides: m.Overrides, ReplaceOverrides: m.Overrides != nil, Run: m.run(),
		}))
	}
	return stackWarnings(c.stackset.SyncStackInstances(ctx, &stackset.SyncStackInstancesInput{
		StackSetName: m.StackSetName, CallAs: m.callAs(), Run: m.run(),
		Groups: []stackset.Group{
			{Targets: m.Targets, Regions: regions, SetOverrides: m.Overrides, ReplaceOverrides: m.Overrides != nil},
		},
	}))
}

func (m *stackInstances) read(ctx context.Context, c *clients) error {
	live, err := c.stackset.GetStackInstances(ctx, &stackset.ListStackInstancesInput{
		StackSetName: m.StackSetName, CallAs: m.callAs(), Targets: m.Targets, Regions: []string{m.Region},
		WithOverrides: m.Overrides != nil,
	})
	if err != nil {
		return err
	}
	m.Current = types.BoolValue(live.Current)
	if m.Overrides != nil && !live.HasOverrides(m.Overrides) {
		m.Overrides = live.Overrides
		if live.OverridesDiffer {
			m.Overrides = nil // No one list describes the instances.
		}
	}
	return nil
}

func (m *stackInstances) remove(ctx context.Context, c *clients) ([]string, error) {
	return stackWarnings(c.stackset.DeleteStackInstances(ctx, &stackset.DeleteStackInstancesInput{
		StackSetName: m.StackSetName, CallAs: m.callAs(), Targets: m.Targets, Regions: []string{m.Region},
		RetainStacks: m.RetainStacks, Run: m.run(),
	}))
}

func stackWarnings(result *stackset.Result, err error) ([]string, error) {
	if result == nil {
		return nil, err
	}
	return result.Warnings, err
}
