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
	if in == nil {
		return nil, service.Fail(ident.NilInput())
	}
	s, setErr := c.begin(in.StackSetName, in.CallAs, optFns)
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
		return nil, s.fail(err)
	}
	s.Hide(u.urlSecrets()...)

	ids := newOperationIDs(run.IdempotencyToken, "UpdateStackSet", s.name, u.identity(), identityOfPreferences(run.Preferences))
	// What is at a URL may have changed since a run that looks the same.
	ids.secret = u.Template.URL != "" || u.RoleTemplate.URL != ""
	result, err := s.execute(ctx, work{
		run: run, ids: ids, values: []map[string]string{u.Parameters.Set}, needsIdleSet: true, conflictingActions: []types.StackSetOperationAction{actionUpdate},
		read: u.read, check: u.check,
		phases: []phase{
			{action: actionUpdate, oneStep: true, wholeSet: true, plan: u.planDefinition},
			// AWS refuses to change ManagedExecution beside a template or parameters, even unchanged ones.
			{action: actionUpdate, oneStep: true, wholeSet: true, plan: u.planManagedExecution},
		},
	})
	return result, s.fail(err)
}

// setUpdate plans an UpdateStackSet.
type setUpdate struct {
	settings
	declared declared // by the template that the set is to have; nil if the plan does not need it
}

func (u *setUpdate) newTemplate(w *state) template {
	if u.Template.is(w.set.TemplateBody) {
		return template{}
	}
	return u.Template
}

func (u *setUpdate) secret(w *state) func(string) bool {
	return func(key string) bool {
		if _, listed := w.parameters[key]; u.declared.has(key) {
			return u.declared.secret(key) || listed && w.secret(key)
		}
		return w.secret(key)
	}
}

func (u *setUpdate) read(ctx context.Context, r *loop, w *state) error {
	t := u.newTemplate(w)
	if err := t.checkSize("Template"); err != nil {
		return err
	}
	u.declared = nil
	if t.given() || len(u.Parameters.Remove) > 0 || len(w.unlisted(u.Parameters.Set)) > 0 {
		summary, err := r.summarize(ctx, t)
		if err != nil {
			return err
		}
		blank := summary.Parameters == nil && summary.Version == nil
		mayDeclare := t.Body == "" || strings.Contains(t.Body, "Parameters")
		if blank && mayDeclare && len(w.parameters) > 0 {
			// To believe a blank summary would drop every parameter.
			return fmt.Errorf("GetTemplateSummary: %w", errOddReply)
		}
		u.declared = declaredBy(summary)
	}
	r.hide(u.secret(w))
	if len(u.changes(w)) > 0 {
		return nil // The update goes to every instance, whatever their state.
	}
	instances, err := r.listInstances(ctx, listing{})
	w.setInstances(instances)
	return err
}

func (u *setUpdate) check(_ context.Context, w *state, result *Result) ([]*instance, error) {
	if err := u.checkModel(w.serviceManaged(), w.set); err != nil {
		return nil, err
	}
	if tags := len(u.tagsOver(w.set.Tags)); tags > maxTags && tags > len(w.set.Tags) {
		return nil, ident.Refuse("SetTags", "would make %d tags; the limit is %d", tags, maxTags)
	}
	if w.serviceManaged() && strings.HasPrefix(aws.ToString(w.set.ExecutionRoleName), customRolePrefix) && !u.roleTemplate().given() {
		result.warn("the set has a custom execution role, whose template AWS does not return and may drop; give ExecutionRoleTemplate to be sure of it")
	}
	if u.declared == nil {
		return w.instances, nil
	}
	for _, key := range u.Parameters.Remove {
		// A key that the new template drops is removed all the same.
		dropped := u.Template.given() && !u.declared.has(key)
		if !dropped && u.declared[key].DefaultValue == nil {
			return nil, ident.Refuse(keyField("ResetParameters", key), "the template has no default for it")
		}
	}
	return w.instances, cmp.Or(
		u.declared.checkKeys("SetParameters", sortedKeys(u.Parameters.Set)),
		u.declared.checkComplete("SetParameters", func(key string) bool {
			_, listed := w.parameters[key]
			_, set := u.Parameters.Set[key]
			return listed || set || !u.newTemplate(w).given()
		}),
	)
}

// parameterEdit returns the edit as it bears on the set's values: a reset sets the
// default, and a new template removes what it does not declare.
func (u *setUpdate) parameterEdit(w *state) mapEdit {
	edit := mapEdit{Set: map[string]string{}}
	for _, key := range sortedKeys(w.parameters) {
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

func (u *setUpdate) changes(w *state) []awsteady.Change {
	changes := append(u.parameterEdit(w).changes(w.name, "Parameters", w.parameters, u.secret(w)), u.fieldChanges(w.name, w.set)...)
	if t := u.newTemplate(w); t.given() {
		before := template{Body: aws.ToString(w.set.TemplateBody)}
		changes = append(changes, awsteady.Change{Resource: w.name, Path: "Template", Action: awsteady.Update, Before: before.String(), After: t.String()})
	}
	if t := u.roleTemplate(); t.given() {
		changes = append(changes, awsteady.Change{Resource: w.name, Path: "ExecutionRoleTemplate", Action: awsteady.Update, Before: "(not readable)", After: t.String()})
	}
	return changes
}

// carryOver returns a request with what AWS resets, or demands, when it is left out.
func (u *setUpdate) carryOver(w *state) *cloudformation.UpdateStackSetInput {
	in := &cloudformation.UpdateStackSetInput{
		UsePreviousTemplate: aws.Bool(true), Capabilities: u.Capabilities,
		Description:               cmp.Or(u.Description, request.Optional(aws.ToString(w.set.Description))),
		ExecutionRoleTemplateBody: request.Optional(u.RoleTemplate.Body), ExecutionRoleTemplateUrl: request.Optional(u.RoleTemplate.URL),
		StackSetOutputBucket: request.Optional(u.RoleTemplate.OutputBucket),
	}
	if len(in.Capabilities) == 0 && len(w.set.Capabilities) > 0 {
		in.Capabilities = w.set.Capabilities
	}
	switch {
	case !w.serviceManaged():
		in.AdministrationRoleARN = request.Optional(cmp.Or(u.AdministrationRoleARN, aws.ToString(w.set.AdministrationRoleARN)))
		in.ExecutionRoleName = request.Optional(cmp.Or(u.ExecutionRoleName, aws.ToString(w.set.ExecutionRoleName)))
	case strings.HasPrefix(u.ExecutionRoleName, customRolePrefix):
		// AWS refuses the roles that it describes for a service-managed set.
		in.ExecutionRoleName = &u.ExecutionRoleName
	}
	return in
}

func (u *setUpdate) planDefinition(w *state, done progress) []step {
	st := step{changes: u.changes(w), definition: u.carryOver(w)}
	if len(st.changes) == 0 {
		st.items = notCurrent(w, done)
		if len(st.items) == 0 || len(u.managedExecutionChanges(w)) > 0 {
			return nil // That change's own operation deploys to every instance.
		}
	}
	in := st.definition
	if t := u.newTemplate(w); t.given() {
		in.UsePreviousTemplate, in.TemplateBody, in.TemplateURL = nil, request.Optional(t.Body), request.Optional(t.URL)
	}
	edit := u.parameterEdit(w)
	if list := parameterList(u.Parameters.Set, edit.kept(w.parameters)); len(list) > 0 {
		in.Parameters = list // One that is reset is left out, and takes its default.
	} else if len(edit.Set) > 0 && in.UsePreviousTemplate != nil {
		in.Parameters = parameterList(edit.Set, nil) // AWS may read an empty list as no change.
	}
	changed := func(prefix string) bool {
		return slices.ContainsFunc(st.changes, func(c awsteady.Change) bool { return strings.HasPrefix(c.Path, prefix) })
	}
	if changed("Tags.") {
		in.Tags = u.tagsOver(w.set.Tags)
	}
	if changed("AutoDeployment.") {
		in.AutoDeployment = u.autoDeploymentOver(w.set.AutoDeployment)
	}
	return []step{st}
}

// notCurrent returns the instances that the set's definition has yet to reach.
func notCurrent(w *state, done progress) []item {
	var items []item
	for _, in := range done.remaining(w.instances) {
		if !in.current() && !in.skipped() {
			items = append(items, item{place: in.place, changes: []awsteady.Change{redeployment(w, in)}})
		}
	}
	return items
}

func (u *setUpdate) planManagedExecution(w *state, _ progress) []step {
	st := step{changes: u.managedExecutionChanges(w), definition: u.carryOver(w)}
	if len(st.changes) == 0 {
		return nil
	}
	st.definition.ManagedExecution = &types.ManagedExecution{Active: u.ManagedExecution}
	return []step{st}
}
