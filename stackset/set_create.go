package stackset

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

const (
	defaultAdminRole = "AWSCloudFormationStackSetAdministrationRole"
	defaultExecRole  = "AWSCloudFormationStackSetExecutionRole"
)

// CreateStackSetInput is a new set's definition.
type CreateStackSetInput struct {
	StackSetName    string
	CallAs          types.CallAs
	PermissionModel types.PermissionModels // empty means SELF_MANAGED

	TemplateBody, TemplateURL string // give one
	Parameters                map[string]string
	Tags                      map[string]string
	Description               string
	Capabilities              []types.Capability
	ManagedExecution          bool
	AutoDeployment            *types.AutoDeployment // required for a service-managed set

	AdministrationRoleARN, ExecutionRoleName string
	ExecutionRoleTemplate                    ExecutionRoleTemplate
}

// CreateStackSet creates a set with no instances. The same set again is success, and
// one that differs is [awsteady.ErrAlreadyExists]. AWS shows neither NoEcho values nor what
// is at a URL, so a difference in those can go unseen; the result then has a warning.
func (c *Client) CreateStackSet(ctx context.Context, in *CreateStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "CreateStackSet", in, optFns, (*call).createStackSet, (*Result).changes)
}

func (c *call) createStackSet(ctx context.Context, in *CreateStackSetInput, result *Result) error {
	setErr := c.on(in.StackSetName, in.CallAs)
	set, inputErr := parseNewSet(in, c)
	if err := cmp.Or(setErr, inputErr); err != nil {
		return err
	}
	err := set.ensure(ctx, result)
	result.Done = err == nil && (len(result.Changes) == 0 || !c.Options.DryRun)
	return err
}

// newSet is a CreateStackSet under way.
type newSet struct {
	*call
	settings
	model   types.PermissionModels
	summary *cloudformation.GetTemplateSummaryOutput
}

func parseNewSet(in *CreateStackSetInput, s *call) (*newSet, error) {
	n := &newSet{call: s, settings: settings{
		Description: request.Optional(in.Description), ManagedExecution: aws.Bool(in.ManagedExecution), Capabilities: in.Capabilities, AutoDeployment: in.AutoDeployment,
		AdministrationRoleARN: in.AdministrationRoleARN, ExecutionRoleName: in.ExecutionRoleName, RoleTemplate: in.ExecutionRoleTemplate,
	}}
	var modelErr, templateErr, parametersErr, tagsErr error
	n.model, modelErr = setinput.Enum("PermissionModel", in.PermissionModel)
	n.model = cmp.Or(n.model, types.PermissionModelsSelfManaged)
	n.Template, templateErr = parseTemplate("Template", in.TemplateBody, in.TemplateURL)
	n.Parameters, parametersErr = parseParameters("Parameters", in.Parameters, "", nil)
	n.Tags, tagsErr = parseTags("Tags", in.Tags, "", nil)
	serviceManaged := n.model == types.PermissionModelsServiceManaged
	switch err := cmp.Or(modelErr, templateErr, n.Template.checkSize("Template"), parametersErr, tagsErr, n.clean()); {
	case err != nil:
		return nil, err
	case aws.ToString(s.ref) != s.name:
		return nil, ident.Invalid("StackSetName", in.StackSetName, "a new set takes a name, not an ID")
	case !n.Template.given():
		return nil, ident.Refuse("TemplateBody", "it or TemplateURL is required")
	case serviceManaged && (n.AutoDeployment == nil || n.AutoDeployment.Enabled == nil):
		return nil, ident.Refuse("AutoDeployment", "a service-managed set needs one, with Enabled set")
	case !serviceManaged && s.callAs == types.CallAsDelegatedAdmin:
		return nil, ident.Refuse("CallAs", "DELEGATED_ADMIN is only for a service-managed set")
	}
	return n, n.checkModel(serviceManaged, &types.StackSet{})
}

func (n *newSet) ensure(ctx context.Context, result *Result) (err error) {
	n.Hide(n.urlSecrets()...)
	if n.summary, err = n.summarize(ctx, n.Template); err != nil {
		return err
	}
	declared := declaredBy(n.summary)
	n.Hide(secretsIn(n.Parameters.Set, declared.secret)...)
	if err := cmp.Or(
		declared.checkKeys("Parameters", collect.SortedKeys(n.Parameters.Set)),
		declared.checkComplete("Parameters", func(key string) bool { _, set := n.Parameters.Set[key]; return set }),
	); err != nil {
		return err
	}

	live, err := n.describeSet(ctx)
	if err == nil {
		return n.compare(ctx, live, result)
	} else if !isMissing(err) {
		return err
	}
	added := []awsteady.Change{{Resource: n.name, Action: awsteady.Add, After: n.Template.String()}}
	if err := n.Intend(added...); err != nil {
		return err
	}
	if n.Options.DryRun {
		result.Changes = added
		return nil
	}
	_, err = request.Write(ctx, n.Call, n.api.CreateStackSet, n.request())
	if n.Wrote() {
		result.Changes = added
	}
	taken := retry.Code(err) == codeNameExists
	if err != nil && !taken {
		return err
	}
	if live, err = n.awaitSet(ctx, true); err != nil {
		return err
	}
	result.StackSetID = aws.ToString(live.StackSetId)
	if taken {
		// By another caller, or by our own request whose reply was lost.
		return n.compare(ctx, live, result)
	}
	return nil
}

func (n *newSet) request() *cloudformation.CreateStackSetInput {
	in := &cloudformation.CreateStackSetInput{
		StackSetName: n.ref, CallAs: n.callAs, ClientRequestToken: aws.String(idBrand + rand.Text()), PermissionModel: n.model,
		TemplateBody: request.Optional(n.Template.Body), TemplateURL: request.Optional(n.Template.URL), Description: n.Description, Capabilities: n.Capabilities,
		AdministrationRoleARN: request.Optional(n.AdministrationRoleARN), ExecutionRoleName: request.Optional(n.ExecutionRoleName),
		ExecutionRoleTemplateBody: request.Optional(n.RoleTemplate.Body), ExecutionRoleTemplateUrl: request.Optional(n.RoleTemplate.URL),
		StackSetOutputBucket: request.Optional(n.RoleTemplate.OutputBucket),
	}
	if len(n.Parameters.Set) > 0 {
		in.Parameters = plan.ParameterList(n.Parameters.Set, nil)
	}
	if len(n.Tags.Set) > 0 {
		in.Tags = n.tagsOver(nil)
	}
	if n.AutoDeployment != nil {
		in.AutoDeployment = n.autoDeploymentOver(nil)
	}
	if *n.ManagedExecution {
		in.ManagedExecution = &types.ManagedExecution{Active: n.ManagedExecution}
	}
	return in
}

// compare returns ErrAlreadyExists unless live is the set that was asked for.
func (n *newSet) compare(ctx context.Context, live *types.StackSet, result *Result) error {
	differs, unseen := n.differences(plan.NewState(n.name, live))
	if n.Template.URL != "" {
		summary, err := n.summarize(ctx, template{})
		if err != nil {
			return err
		}
		unseen = append(unseen, "the template at the URL")
		if outline(summary) != outline(n.summary) {
			differs = append(differs, "Template")
		}
	}
	if len(differs) > 0 {
		result.Changes = nil
		return fmt.Errorf("stack set %s %w, and differs in %s; use UpdateStackSet", n.name, awsteady.ErrAlreadyExists, collect.Some(differs))
	}
	result.StackSetID = aws.ToString(live.StackSetId)
	if len(unseen) > 0 {
		result.Warnings = []string{"the set exists already, and " + collect.Some(unseen) + " cannot be compared; UpdateStackSet makes sure of it"}
	}
	return nil
}

// differences returns the paths at which the live set differs, and those at which that cannot be seen.
func (n *newSet) differences(w *plan.State) (differs, unseen []string) {
	note := func(path string, different bool) {
		if different {
			differs = append(differs, path)
		}
	}
	for _, change := range slices.Concat(n.fieldChanges(n.name, w.Set), n.managedExecutionChanges(w)) {
		note(change.Path, true)
	}
	// What is not given must be at its default.
	note("PermissionModel", w.ServiceManaged() != (n.model == types.PermissionModelsServiceManaged))
	note("Template", n.Template.Body != "" && !n.Template.is(w.Set.TemplateBody))
	note("Tags", len(n.Tags.Kept(tagsOf(w.Set.Tags))) > 0)
	note("Capabilities", len(n.Capabilities) == 0 && len(w.Set.Capabilities) > 0)
	note("Description", n.Description == nil && !slices.Contains([]string{"", aws.ToString(n.summary.Description)}, aws.ToString(w.Set.Description)))
	if admin, exec := aws.ToString(w.Set.AdministrationRoleARN), aws.ToString(w.Set.ExecutionRoleName); w.ServiceManaged() {
		fresh, over := n.autoDeploymentOver(nil), n.autoDeploymentOver(w.Set.AutoDeployment)
		note("AutoDeployment", showBool(fresh.RetainStacksOnAccountRemoval) != showBool(over.RetainStacksOnAccountRemoval) || len(fresh.DependsOn) != len(over.DependsOn))
		note("ExecutionRoleName", n.ExecutionRoleName == "" && strings.HasPrefix(exec, customRolePrefix))
	} else {
		note("AdministrationRoleARN", n.AdministrationRoleARN == "" && admin != "" && !strings.HasSuffix(admin, "/"+defaultAdminRole))
		note("ExecutionRoleName", n.ExecutionRoleName == "" && exec != "" && exec != defaultExecRole)
	}
	for key, declaration := range declaredBy(n.summary) {
		fallback := aws.ToString(declaration.DefaultValue)
		wanted, given := n.Parameters.Set[key]
		value, listed := w.Parameters[key]
		if !given {
			wanted = fallback
		}
		if value == Masked {
			unseen = append(unseen, "Parameters."+key)
		} else {
			note("Parameters."+key, listed && value != wanted || !listed && wanted != fallback)
		}
	}
	if n.roleTemplate().given() {
		unseen = append(unseen, "ExecutionRoleTemplate")
	}
	slices.Sort(differs)
	slices.Sort(unseen)
	return differs, unseen
}

// outline is as much of a template as its summary shows.
func outline(summary *cloudformation.GetTemplateSummaryOutput) string {
	parameters := collect.Distinct(summary.Parameters, func(p types.ParameterDeclaration) string {
		return aws.ToString(p.ParameterKey) + "=" + aws.ToString(p.DefaultValue)
	})
	return fmt.Sprintf("%q %q %q", aws.ToString(summary.Description), parameters, joinSorted(summary.ResourceTypes))
}
