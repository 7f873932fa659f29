package stackset

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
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
// is at a URL, and may show "?" for text beyond ASCII. A difference in those can go unseen; the result then has a warning.
func (c *Client) CreateStackSet(ctx context.Context, in *CreateStackSetInput, optFns ...func(*Options)) (*Result, error) {
	return request.Apply(ctx, c.frame(), "CreateStackSet", in, optFns, (*call).createStackSet, (*Result).changes)
}

func (c *call) createStackSet(ctx context.Context, in *CreateStackSetInput, result *Result) error {
	setErr := c.on(in.StackSetName, in.CallAs)
	set, inputErr := c.parseNewSet(in)
	if err := cmp.Or(setErr, inputErr); err != nil {
		return err
	}
	err := set.ensure(ctx, result)
	result.Done = err == nil && (len(result.Changes) == 0 || !c.Options.DryRun)
	return err
}

// newSet is a set that is to be created.
type newSet struct {
	*call
	settings
	model   types.PermissionModels
	summary *cloudformation.GetTemplateSummaryOutput
}

func (c *call) parseNewSet(in *CreateStackSetInput) (*newSet, error) {
	n := &newSet{call: c, settings: settings{
		Description:           request.Optional(in.Description),
		ManagedExecution:      aws.Bool(in.ManagedExecution),
		Capabilities:          in.Capabilities,
		AutoDeployment:        in.AutoDeployment,
		AdministrationRoleARN: in.AdministrationRoleARN,
		ExecutionRoleName:     in.ExecutionRoleName,
		RoleTemplate:          in.ExecutionRoleTemplate,
	}}
	var modelErr, templateErr, parametersErr, tagsErr error
	n.model, modelErr = setinput.Enum("PermissionModel", in.PermissionModel)
	n.Template, templateErr = parseTemplate("Template", in.TemplateBody, in.TemplateURL)
	n.Parameters, parametersErr = parseParameters("Parameters", in.Parameters, "", nil)
	n.Tags, tagsErr = parseTags("Tags", in.Tags, "", nil)
	if err := cmp.Or(modelErr, templateErr, parametersErr, tagsErr, n.clean()); err != nil {
		return nil, err
	}
	if aws.ToString(c.ref) != c.name {
		return nil, ident.Invalid("StackSetName", in.StackSetName, "a new set takes a name, not an ID")
	}
	return n, n.check()
}

func (n *newSet) serviceManaged() bool { return n.model == types.PermissionModelsServiceManaged }

// check refuses settings that lack what only a new set needs.
func (n *newSet) check() error {
	switch {
	case !n.Template.given():
		return ident.Refuse("TemplateBody", "it or TemplateURL is required for a new set")
	case n.serviceManaged() && (n.AutoDeployment == nil || n.AutoDeployment.Enabled == nil):
		return ident.Refuse("AutoDeployment", "a new service-managed set needs one, with Enabled set")
	case !n.serviceManaged() && n.callAs == types.CallAsDelegatedAdmin:
		return ident.Refuse("CallAs", "DELEGATED_ADMIN is only for a service-managed set")
	}
	return cmp.Or(n.Template.checkSize("Template"), n.checkModel(n.serviceManaged(), &types.StackSet{}))
}

// readTemplate checks the parameters against the template. field is the input's name for them.
func (n *newSet) readTemplate(ctx context.Context, field string) (err error) {
	n.Hide(n.urlSecrets()...)
	if n.summary, err = n.summarize(ctx, n.Template); err != nil {
		return err
	}
	declared := declaredBy(n.summary)
	n.Hide(secretsIn(n.Parameters.Set, declared.secret)...)
	return cmp.Or(
		declared.checkKeys(field, collect.SortedKeys(n.Parameters.Set)),
		declared.checkComplete(field, func(key string) bool {
			_, set := n.Parameters.Set[key]
			return set
		}),
	)
}

// ensure creates the set, or else checks that the one of its name is the same.
func (n *newSet) ensure(ctx context.Context, result *Result) error {
	if err := n.readTemplate(ctx, "Parameters"); err != nil {
		return err
	}
	live, err := n.describeSet(ctx)
	if isMissing(err) {
		var created bool
		if live, created, err = n.create(ctx, result, n.addition()); created {
			return err
		}
	}
	if err != nil {
		return err
	}
	return n.compare(ctx, live, result)
}

func (n *newSet) addition() awsteady.Change { return change.Add(n.name, "", n.Template.String()) }

// create creates the set, and lists the changes. If the name turns out to be taken, by another caller or by our own
// request whose reply was lost, it returns that set.
func (n *newSet) create(
	ctx context.Context, result *Result, changes ...awsteady.Change,
) (live *types.StackSet, created bool, err error) {
	if err := n.Intend(changes...); err != nil {
		return nil, false, err
	}
	if n.Options.DryRun {
		result.Changes = changes
		return nil, true, nil
	}
	_, err = request.Write(ctx, n.Call, n.api.CreateStackSet, n.request())
	if n.Wrote() {
		result.Changes = changes
	}
	taken := retry.Code(err) == codeNameExists
	if err != nil && !taken {
		return nil, false, err
	}
	if live, err = n.awaitSet(ctx, true); err != nil {
		return nil, false, err
	}
	result.StackSetID = aws.ToString(live.StackSetId)
	return live, !taken, nil
}

func (n *newSet) request() *cloudformation.CreateStackSetInput {
	in := &cloudformation.CreateStackSetInput{
		StackSetName:              n.ref,
		CallAs:                    n.callAs,
		ClientRequestToken:        aws.String(idBrand + rand.Text()),
		PermissionModel:           cmp.Or(n.model, types.PermissionModelsSelfManaged),
		TemplateBody:              request.Optional(n.Template.Body),
		TemplateURL:               request.Optional(n.Template.URL),
		Description:               n.Description,
		Capabilities:              n.Capabilities,
		AdministrationRoleARN:     request.Optional(n.AdministrationRoleARN),
		ExecutionRoleName:         request.Optional(n.ExecutionRoleName),
		ExecutionRoleTemplateBody: request.Optional(n.RoleTemplate.Body),
		ExecutionRoleTemplateUrl:  request.Optional(n.RoleTemplate.URL),
		StackSetOutputBucket:      request.Optional(n.RoleTemplate.OutputBucket),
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
	if aws.ToBool(n.ManagedExecution) {
		in.ManagedExecution = &types.ManagedExecution{Active: n.ManagedExecution}
	}
	return in
}
