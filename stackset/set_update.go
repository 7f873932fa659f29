package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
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
	// PruneTags removes the tags that SetTags does not name, but for those that start with "aws:".
	PruneTags bool

	Description      *string
	ManagedExecution *bool
	Capabilities     []types.Capability // the whole list, if it is not empty
	// AutoDeployment changes the members that are set. DependsOn, if not empty, is the whole list.
	AutoDeployment  *types.AutoDeployment
	RemoveDependsOn []string

	AdministrationRoleARN, ExecutionRoleName string
	ExecutionRoleTemplate                    ExecutionRoleTemplate

	// Only makes the call one stage of a rollout: it deploys to these instances, and lists the others in
	// [Result.Outdated]. Nil deploys to every instance. It is refused beside a change of AutoDeployment or
	// ManagedExecution, which AWS deploys to every instance.
	Only *Scope

	Run Run
}

// Scope selects some of a set's instances. Targets or Regions must be given.
type Scope struct {
	Targets       []string                // account, OU and root IDs; none means all
	AccountFilter types.AccountFilterType // required when Targets mixes OUs and accounts
	Regions       []string                // none means all
}

// UpdateStackSet changes a set's definition, and deploys it to every instance, or to those that Only selects.
//
// AWS keeps the new definition even if the operation fails. So when nothing differs but some instances are OUTDATED,
// the call deploys to them; when all are current, it writes nothing. That is how a rollout goes on: run the same call
// with a wider Only, or with none. To roll back, give the old definition.
//
// A URL or a NoEcho value counts as a new definition each time, and AWS then marks the earlier stages OUTDATED again.
// So either keep those stages in Only, or leave such fields out after the first stage.
func (c *Client) UpdateStackSet(ctx context.Context, in *UpdateStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "UpdateStackSet", in, optFns, (*call).updateStackSet, (*Result).changes)
}

func (c *call) updateStackSet(ctx context.Context, in *UpdateStackSetInput, result *Result) error {
	update, updateErr := parseSetUpdate(in)
	run, runErr := in.Run.clean()
	if err := cmp.Or(c.on(in.StackSetName, in.CallAs), updateErr, runErr); err != nil {
		return err
	}
	return c.execute(ctx, result, run, c.definitionWork("UpdateStackSet", update, run))
}

func parseSetUpdate(in *UpdateStackSetInput) (*setUpdate, error) {
	u := &setUpdate{settings: settings{
		Description:           in.Description,
		ManagedExecution:      in.ManagedExecution,
		Capabilities:          in.Capabilities,
		AutoDeployment:        in.AutoDeployment,
		RemoveDependsOn:       in.RemoveDependsOn,
		AdministrationRoleARN: in.AdministrationRoleARN,
		ExecutionRoleName:     in.ExecutionRoleName,
		RoleTemplate:          in.ExecutionRoleTemplate,
	}}
	var templateErr, parametersErr, tagsErr, onlyErr error
	u.Template, templateErr = parseTemplate("Template", in.TemplateBody, in.TemplateURL)
	u.Parameters, parametersErr = parseParameters("SetParameters", in.SetParameters, "ResetParameters", in.ResetParameters)
	u.Tags, tagsErr = parseTags("SetTags", in.SetTags, "RemoveTags", in.RemoveTags)
	u.Tags.Replace = in.PruneTags
	u.only, onlyErr = parseScope(in.Only)
	return u, cmp.Or(templateErr, parametersErr, tagsErr, u.clean(), onlyErr)
}

func parseScope(only *Scope) (*plan.Selection, error) {
	switch {
	case only == nil:
		return nil, nil
	case len(only.Targets)+len(only.Regions) == 0:
		return nil, ident.Refuse("Only", "has neither Targets nor Regions; to deploy to every instance, leave it nil")
	}
	sel, err := parseSelection("Only.", only.Targets, only.AccountFilter, only.Regions)
	return &sel, err
}

// describeScope returns the same text for the same selection, however it was written.
func describeScope(sel plan.Selection) string {
	words := slices.Clone(sel.OUs)
	if sel.Filter != plan.None {
		words = append(words, string(sel.Filter))
	}
	words = append(words, sel.Accounts...)
	if len(sel.Regions) > 0 {
		words = append(append(words, "in"), slices.Sorted(slices.Values(sel.Regions))...)
	}
	return strings.Join(words, " ")
}

// definitionWork changes the set's definition and deploys it. callName goes into the operation IDs.
func (c *call) definitionWork(callName string, u *setUpdate, run Run) work {
	c.Hide(u.urlSecrets()...)
	identity, preferences := u.identity(), identityOfPreferences(run.Preferences)
	ids := newOperationIDs(run.IdempotencyToken, callName, c.name, identity.unsigned(), preferences)
	ids.formerly(callName, c.name, identity, preferences)
	// What is at a URL may have changed since a run that looks the same.
	ids.secret = u.Template.URL != "" || u.RoleTemplate.URL != ""

	phases := plan.DefinitionPhases()
	if u.only != nil {
		phases = plan.Stage{}.Phases()
	}
	return work{
		ids:          ids,
		phases:       phases,
		values:       []map[string]string{u.Parameters.Set},
		listing:      &listing{},
		read:         u.readTemplate,
		plan:         u.plan,
		needsIdleSet: true,
	}
}

// readTemplate reads the parameters that the set's template is to declare, if the plan needs them.
func (u *setUpdate) readTemplate(ctx context.Context, l *loop, state *plan.State) error {
	t := u.newTemplate(state)
	if err := t.checkSize("Template"); err != nil {
		return err
	}
	u.declared = nil
	if t.given() || len(u.Parameters.Remove) > 0 || len(state.Unlisted(u.Parameters.Set)) > 0 {
		summary, err := l.summarize(ctx, t)
		if err != nil {
			return err
		}
		blank := summary.Parameters == nil && summary.Version == nil
		mayDeclare := t.Body == "" || strings.Contains(t.Body, "Parameters")
		if blank && mayDeclare && len(state.Parameters) > 0 {
			// To believe a blank summary would drop every parameter.
			return fmt.Errorf("GetTemplateSummary: %w", errOddReply)
		}
		u.declared = declaredBy(summary)
	}
	l.hide(u.secret(state))
	return nil
}
