package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// UpdateStackSetInput says what changes in a set's definition. A field left unset is kept.
type UpdateStackSetInput struct {
	StackSetName string // or its ID or ARN
	CallAs       types.CallAs

	// TemplateBody or TemplateURL is the new template. It keeps the values of the parameters
	// that it still declares. What is at a URL cannot be compared, so a URL always deploys.
	TemplateBody, TemplateURL string
	// SetParameters may hold "". A NoEcho value cannot be compared, so it always deploys.
	SetParameters   map[string]string
	ResetParameters []string // these return to the template's defaults
	SetTags         map[string]string
	RemoveTags      []string

	Description      *string
	ManagedExecution *bool
	Capabilities     []types.Capability // the whole list, if it is not empty
	// AutoDeployment changes the members that are set. DependsOn, if not empty, is the whole list.
	AutoDeployment  *types.AutoDeployment
	RemoveDependsOn []string

	AdministrationRoleARN, ExecutionRoleName string
	ExecutionRoleTemplate                    ExecutionRoleTemplate

	Run Run
}

// UpdateStackSet changes a set's definition, and deploys it to every instance.
//
// AWS keeps the new definition even if the operation fails. So when nothing differs but
// some instances are OUTDATED, the call deploys again; when all are current, it writes nothing.
func (c *Client) UpdateStackSet(ctx context.Context, in *UpdateStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateStackSet", in, optFns, (*call).updateStackSet, (*Result).changes)
}

func (c *call) updateStackSet(ctx context.Context, in *UpdateStackSetInput, result *Result) error {
	setErr := c.on(in.StackSetName, in.CallAs)
	u := &setUpdate{settings: settings{
		Description: in.Description, ManagedExecution: in.ManagedExecution, Capabilities: in.Capabilities,
		AutoDeployment: in.AutoDeployment, RemoveDependsOn: in.RemoveDependsOn,
		AdministrationRoleARN: in.AdministrationRoleARN, ExecutionRoleName: in.ExecutionRoleName, RoleTemplate: in.ExecutionRoleTemplate,
	}}
	var templateErr, parametersErr, tagsErr error
	u.Template, templateErr = parseTemplate("Template", in.TemplateBody, in.TemplateURL)
	u.Parameters, parametersErr = parseParameters("SetParameters", in.SetParameters, "ResetParameters", in.ResetParameters)
	u.Tags, tagsErr = parseTags("SetTags", in.SetTags, "RemoveTags", in.RemoveTags)
	run, runErr := in.Run.clean()
	if err := cmp.Or(setErr, templateErr, parametersErr, tagsErr, u.clean(), runErr); err != nil {
		return err
	}
	c.Hide(u.urlSecrets()...)

	ids := newOperationIDs(run.IdempotencyToken, "UpdateStackSet", c.name, u.identity(), identityOfPreferences(run.Preferences))
	// What is at a URL may have changed since a run that looks the same.
	ids.secret = u.Template.URL != "" || u.RoleTemplate.URL != ""
	return c.execute(ctx, result, run, work{
		ids: ids, values: []map[string]string{u.Parameters.Set}, needsIdleSet: true,
		listing: &listing{}, read: u.read, plan: u.plan,
		// AWS refuses to change ManagedExecution beside a template or parameters, even unchanged ones.
		phases: []plan.Phase{{Single: true}, {Single: true}},
	})
}

// setUpdate plans an UpdateStackSet.
type setUpdate struct {
	settings
	declared declared // by the template that the set is to have; nil if the plan does not need it
}

func (u *setUpdate) newTemplate(w *plan.State) template {
	if u.Template.is(w.Set.TemplateBody) {
		return template{}
	}
	return u.Template
}

func (u *setUpdate) secret(w *plan.State) func(string) bool {
	return func(key string) bool {
		if _, listed := w.Parameters[key]; u.declared.has(key) {
			return u.declared.secret(key) || listed && w.Secret(key)
		}
		return w.Secret(key)
	}
}

func (u *setUpdate) read(ctx context.Context, r *loop, w *plan.State) error {
	t := u.newTemplate(w)
	if err := t.checkSize("Template"); err != nil {
		return err
	}
	u.declared = nil
	if t.given() || len(u.Parameters.Remove) > 0 || len(w.Unlisted(u.Parameters.Set)) > 0 {
		summary, err := r.summarize(ctx, t)
		if err != nil {
			return err
		}
		blank := summary.Parameters == nil && summary.Version == nil
		mayDeclare := t.Body == "" || strings.Contains(t.Body, "Parameters")
		if blank && mayDeclare && len(w.Parameters) > 0 {
			// To believe a blank summary would drop every parameter.
			return fmt.Errorf("GetTemplateSummary: %w", errOddReply)
		}
		u.declared = declaredBy(summary)
	}
	r.hide(u.secret(w))
	return nil
}

func (u *setUpdate) plan(w *plan.State) (plan.Plan, error) {
	p := plan.Plan{Skipped: collect.Where(w.Instances, (*plan.Instance).Skipped)}
	if err := u.check(w, &p); err != nil {
		return p, err
	}
	for phase, steps := range [][]plan.Step{u.planDefinition(w), u.planManagedExecution(w)} {
		if len(steps) > 0 && !w.Ran(phase, plan.ThisRun) && !w.Ended(phase) && !w.Ran(phase, plan.SameRequest) {
			steps[0].Action, steps[0].Phase = actionUpdate, phase
			p.Steps = append(p.Steps, steps[0])
		}
	}
	return p, nil
}

func (u *setUpdate) check(w *plan.State, p *plan.Plan) error {
	if err := u.checkModel(w.ServiceManaged(), w.Set); err != nil {
		return err
	}
	if tags := len(u.tagsOver(w.Set.Tags)); tags > maxTags && tags > len(w.Set.Tags) {
		return ident.Refuse("SetTags", "would make %d tags; the limit is %d", tags, maxTags)
	}
	if w.ServiceManaged() && strings.HasPrefix(aws.ToString(w.Set.ExecutionRoleName), customRolePrefix) && !u.roleTemplate().given() {
		p.Warnings = append(p.Warnings, "the set has a custom execution role, whose template AWS does not return and may drop; give ExecutionRoleTemplate to be sure of it")
	}
	if u.declared == nil {
		return nil
	}
	for _, key := range u.Parameters.Remove {
		// A key that the new template drops is removed all the same.
		dropped := u.Template.given() && !u.declared.has(key)
		if !dropped && u.declared[key].DefaultValue == nil {
			return ident.Refuse(plan.KeyField("ResetParameters", key), "the template has no default for it")
		}
	}
	return cmp.Or(
		u.declared.checkKeys("SetParameters", collect.SortedKeys(u.Parameters.Set)),
		u.declared.checkComplete("SetParameters", func(key string) bool {
			_, listed := w.Parameters[key]
			_, set := u.Parameters.Set[key]
			return listed || set || !u.newTemplate(w).given()
		}),
	)
}

// parameterEdit returns the edit as it bears on the set's values: a reset sets the
// default, and a new template removes what it does not declare.
func (u *setUpdate) parameterEdit(w *plan.State) plan.Edit {
	edit := plan.Edit{Set: map[string]string{}}
	for _, key := range collect.SortedKeys(w.Parameters) {
		if u.newTemplate(w).given() && !u.declared.has(key) {
			edit.Remove = append(edit.Remove, key)
		} else if slices.Contains(u.Parameters.Remove, key) {
			edit.Set[key] = aws.ToString(u.declared[key].DefaultValue)
		}
	}
	for key, value := range u.Parameters.Set {
		edit.Set[key] = value
	}
	return edit
}

func (u *setUpdate) changes(w *plan.State) []awsteady.Change {
	changes := append(u.parameterEdit(w).Changes(w.Name, "Parameters", w.Parameters, u.secret(w)), u.fieldChanges(w.Name, w.Set)...)
	if t := u.newTemplate(w); t.given() {
		before := template{Body: aws.ToString(w.Set.TemplateBody)}
		changes = append(changes, awsteady.Change{Resource: w.Name, Path: "Template", Action: awsteady.Update, Before: before.String(), After: t.String()})
	}
	if t := u.roleTemplate(); t.given() {
		changes = append(changes, awsteady.Change{Resource: w.Name, Path: "ExecutionRoleTemplate", Action: awsteady.Update, Before: "(not readable)", After: t.String()})
	}
	return changes
}

// carryOver returns a request with what AWS resets, or demands, when it is left out.
func (u *setUpdate) carryOver(w *plan.State) *cloudformation.UpdateStackSetInput {
	in := &cloudformation.UpdateStackSetInput{
		UsePreviousTemplate: aws.Bool(true), Capabilities: u.Capabilities,
		Description:               cmp.Or(u.Description, request.Optional(aws.ToString(w.Set.Description))),
		ExecutionRoleTemplateBody: request.Optional(u.RoleTemplate.Body), ExecutionRoleTemplateUrl: request.Optional(u.RoleTemplate.URL),
		StackSetOutputBucket: request.Optional(u.RoleTemplate.OutputBucket),
	}
	if len(in.Capabilities) == 0 && len(w.Set.Capabilities) > 0 {
		in.Capabilities = w.Set.Capabilities
	}
	switch {
	case !w.ServiceManaged():
		in.AdministrationRoleARN = request.Optional(cmp.Or(u.AdministrationRoleARN, aws.ToString(w.Set.AdministrationRoleARN)))
		in.ExecutionRoleName = request.Optional(cmp.Or(u.ExecutionRoleName, aws.ToString(w.Set.ExecutionRoleName)))
	case strings.HasPrefix(u.ExecutionRoleName, customRolePrefix):
		// AWS refuses the roles that it describes for a service-managed set.
		in.ExecutionRoleName = &u.ExecutionRoleName
	}
	return in
}

func (u *setUpdate) planDefinition(w *plan.State) []plan.Step {
	st := plan.Step{Changes: u.changes(w), Definition: u.carryOver(w)}
	if len(st.Changes) == 0 {
		st.Items = notCurrent(w)
		if len(st.Items) == 0 || len(u.managedExecutionChanges(w)) > 0 {
			return nil // That change's own operation deploys to every instance.
		}
	}
	in := st.Definition
	if t := u.newTemplate(w); t.given() {
		in.UsePreviousTemplate, in.TemplateBody, in.TemplateURL = nil, request.Optional(t.Body), request.Optional(t.URL)
	}
	edit := u.parameterEdit(w)
	if list := plan.ParameterList(u.Parameters.Set, edit.Kept(w.Parameters)); len(list) > 0 {
		in.Parameters = list // One that is reset is left out, and takes its default.
	} else if len(edit.Set) > 0 && in.UsePreviousTemplate != nil {
		in.Parameters = plan.ParameterList(edit.Set, nil) // AWS may read an empty list as no change.
	}
	changed := func(prefix string) bool {
		return slices.ContainsFunc(st.Changes, func(c awsteady.Change) bool { return strings.HasPrefix(c.Path, prefix) })
	}
	if changed("Tags.") {
		in.Tags = u.tagsOver(w.Set.Tags)
	}
	if changed("AutoDeployment.") {
		in.AutoDeployment = u.autoDeploymentOver(w.Set.AutoDeployment)
	}
	return []plan.Step{st}
}

// notCurrent returns the instances that the set's definition has yet to reach.
func notCurrent(w *plan.State) []plan.Item {
	var items []plan.Item
	for _, in := range w.Instances {
		if !in.Current() && !in.Skipped() {
			items = append(items, plan.Item{Place: in.Place, Changes: []awsteady.Change{w.Redeployment(in)}})
		}
	}
	return items
}

func (u *setUpdate) planManagedExecution(w *plan.State) []plan.Step {
	st := plan.Step{Changes: u.managedExecutionChanges(w), Definition: u.carryOver(w)}
	if len(st.Changes) == 0 {
		return nil
	}
	st.Definition.ManagedExecution = &types.ManagedExecution{Active: u.ManagedExecution}
	return []plan.Step{st}
}
