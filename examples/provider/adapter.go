package main

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/awsteady/awsteady"
)

// model is a resource's attributes, with the library calls that they map to.
type model[M any] interface {
	*M
	common() *base
	attributes() map[string]schema.Attribute
	id() string
	// parseID fills in the attributes that an import ID holds.
	parseID(id string) error
	// apply creates the resource if prior is nil, and otherwise updates it.
	apply(ctx context.Context, c *clients, prior *M) (warnings []string, err error)
	read(ctx context.Context, c *clients) error
	remove(ctx context.Context, c *clients) (warnings []string, err error)
}

// base holds the attributes that every resource has.
type base struct {
	ID       types.String   `tfsdk:"id"`
	Timeouts timeouts.Value `tfsdk:"timeouts"`
}

func (b *base) common() *base { return b }

// adapter serves a model to the plugin framework.
type adapter[M any, P model[M]] struct {
	name    string
	clients *clients
}

func adapt[M any, P model[M]](name string) func() resource.Resource {
	return func() resource.Resource { return &adapter[M, P]{name: name} }
}

func (a *adapter[M, P]) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + a.name
}

func (a *adapter[M, P]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := P(new(M)).attributes()
	attributes["id"] = schema.StringAttribute{
		Computed:      true,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
	resp.Schema = schema.Schema{Attributes: attributes, Blocks: map[string]schema.Block{"timeouts": timeouts.BlockAll(ctx)}}
}

func (a *adapter[M, P]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	a.clients, _ = req.ProviderData.(*clients)
}

// Create records nothing if it fails. The next apply finishes the job, where a
// recorded failure would be tainted, and so destroyed first.
func (a *adapter[M, P]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	planned := P(new(M))
	resp.Diagnostics.Append(req.Plan.Get(ctx, planned)...)
	if run(ctx, &resp.Diagnostics, planned.common().Timeouts.Create, func(ctx context.Context) ([]string, error) {
		return planned.apply(ctx, a.clients, nil)
	}) {
		planned.common().ID = types.StringValue(planned.id())
		resp.Diagnostics.Append(resp.State.Set(ctx, planned)...)
	}
}

func (a *adapter[M, P]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	planned, prior := P(new(M)), new(M)
	resp.Diagnostics.Append(req.Plan.Get(ctx, planned)...)
	resp.Diagnostics.Append(req.State.Get(ctx, prior)...)
	if run(ctx, &resp.Diagnostics, planned.common().Timeouts.Update, func(ctx context.Context) ([]string, error) {
		return planned.apply(ctx, a.clients, prior)
	}) {
		resp.Diagnostics.Append(resp.State.Set(ctx, planned)...)
	}
}

func (a *adapter[M, P]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := P(new(M))
	resp.Diagnostics.Append(req.State.Get(ctx, state)...)
	run(ctx, &resp.Diagnostics, state.common().Timeouts.Read, func(ctx context.Context) ([]string, error) {
		err := state.read(ctx, a.clients)
		if errors.Is(err, awsteady.ErrNotFound) {
			resp.State.RemoveResource(ctx)
			return nil, nil
		}
		if err == nil {
			resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
		}
		return nil, err
	})
}

func (a *adapter[M, P]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := P(new(M))
	resp.Diagnostics.Append(req.State.Get(ctx, state)...)
	run(ctx, &resp.Diagnostics, state.common().Timeouts.Delete, func(ctx context.Context) ([]string, error) {
		warnings, err := state.remove(ctx, a.clients)
		if errors.Is(err, awsteady.ErrNotFound) {
			err = nil
		}
		return warnings, err
	})
}

func (a *adapter[M, P]) ImportState(
	ctx context.Context,
	req resource.ImportStateRequest,
	resp *resource.ImportStateResponse,
) {
	state := P(new(M))
	state.common().ID = types.StringValue(req.ID)
	// The empty state gives the null timeouts their type.
	resp.Diagnostics.Append(resp.State.GetAttribute(ctx, path.Root("timeouts"), &state.common().Timeouts)...)
	if err := state.parseID(req.ID); err != nil {
		resp.Diagnostics.AddError("Invalid import ID", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
}

// run does one step within the resource's timeout, and reports whether it succeeded.
// With no timeout, the library's own defaults apply.
func run(
	ctx context.Context,
	diags *diag.Diagnostics,
	timeout func(context.Context, time.Duration) (time.Duration, diag.Diagnostics),
	step func(context.Context) ([]string, error),
) bool {
	limit, found := timeout(ctx, 0)
	if diags.Append(found...); diags.HasError() {
		return false
	}
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	warnings, err := step(ctx)
	for _, warning := range warnings {
		diags.AddWarning("Warning from awsteady", warning)
	}
	if err != nil {
		diags.AddError("Error from awsteady", err.Error())
	}
	return err == nil
}
