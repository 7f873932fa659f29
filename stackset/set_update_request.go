package stackset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// carryOver returns a request with what AWS resets, or demands, when it is left out.
func (u *setUpdate) carryOver(state *plan.State) *cloudformation.UpdateStackSetInput {
	live := state.Set
	in := &cloudformation.UpdateStackSetInput{
		UsePreviousTemplate:       aws.Bool(true),
		Capabilities:              u.Capabilities,
		Description:               cmp.Or(u.Description, request.Optional(aws.ToString(live.Description))),
		ExecutionRoleTemplateBody: request.Optional(u.RoleTemplate.Body),
		ExecutionRoleTemplateUrl:  request.Optional(u.RoleTemplate.URL),
		StackSetOutputBucket:      request.Optional(u.RoleTemplate.OutputBucket),
	}
	if len(in.Capabilities) == 0 && len(live.Capabilities) > 0 {
		in.Capabilities = live.Capabilities
	}
	switch {
	case !state.ServiceManaged():
		in.AdministrationRoleARN = request.Optional(cmp.Or(u.AdministrationRoleARN, aws.ToString(live.AdministrationRoleARN)))
		in.ExecutionRoleName = request.Optional(cmp.Or(u.ExecutionRoleName, aws.ToString(live.ExecutionRoleName)))
	case strings.HasPrefix(u.ExecutionRoleName, customRolePrefix):
		// AWS refuses the roles that it describes for a service-managed set.
		in.ExecutionRoleName = &u.ExecutionRoleName
	}
	return in
}

// request returns the request that makes the changes, and keeps all else.
func (u *setUpdate) request(state *plan.State, changes []awsteady.Change) *cloudformation.UpdateStackSetInput {
	in := u.carryOver(state)
	if t := u.newTemplate(state); t.given() {
		in.UsePreviousTemplate, in.TemplateBody, in.TemplateURL = nil, request.Optional(t.Body), request.Optional(t.URL)
	}
	edit := u.parameterEdit(state)
	if list := plan.ParameterList(u.Parameters.Set, edit.Kept(state.Parameters)); len(list) > 0 {
		in.Parameters = list // One that is reset is left out, and takes its default.
	} else if len(edit.Set) > 0 && in.UsePreviousTemplate != nil {
		in.Parameters = plan.ParameterList(edit.Set, nil) // AWS may read an empty list as no change.
	}
	changed := func(prefix string) bool {
		return slices.ContainsFunc(changes, func(c awsteady.Change) bool { return strings.HasPrefix(c.Path, prefix) })
	}
	if changed("Tags.") {
		in.Tags = u.tagsOver(state.Set.Tags)
	}
	if changed("AutoDeployment.") {
		in.AutoDeployment = u.autoDeploymentOver(state.Set.AutoDeployment)
	}
	return in
}

// markOutdated makes sure that the request marks the instances that it does not reach. AWS does so only if it is sent a
// template or parameters. Otherwise they would read CURRENT without the change, and no later stage would find them.
func (u *setUpdate) markOutdated(state *plan.State, in *cloudformation.UpdateStackSetInput) error {
	if in.UsePreviousTemplate == nil || len(in.Parameters) > 0 {
		return nil
	}
	body := cmp.Or(u.Template.Body, aws.ToString(state.Set.TemplateBody))
	if body == "" || len(body) > setinput.MaxBodyBytes || u.Template.Body == "" && mayBeDamaged(body) {
		return ident.Refuse("Only", "a stage of a set with no parameters has to send the template, and AWS's copy "+
			`is too large to send or has a "?" that may stand for another character; give TemplateBody or TemplateURL`)
	}
	in.UsePreviousTemplate, in.TemplateBody = nil, &body
	return nil
}

// warnings returns what the request may lose, because AWS does not give it back as it was stored.
func (u *setUpdate) warnings(state *plan.State, in *cloudformation.UpdateStackSetInput) []string {
	var warnings, doubtful []string
	hasCustomRole := state.ServiceManaged() && strings.HasPrefix(aws.ToString(state.Set.ExecutionRoleName), customRolePrefix)
	if hasCustomRole && !u.roleTemplate().given() {
		warnings = append(warnings, "the set has a custom execution role, whose template AWS does not return and may drop; "+
			"give ExecutionRoleTemplate to be sure of it")
	}
	if u.Description == nil && mayBeDamaged(aws.ToString(in.Description)) {
		doubtful = append(doubtful, "Description")
	}
	for _, tag := range in.Tags {
		if _, given := u.Tags.Set[*tag.Key]; !given && mayBeDamaged(*tag.Key+*tag.Value) {
			doubtful = append(doubtful, "Tags."+*tag.Key)
		}
	}
	if len(doubtful) > 0 {
		warnings = append(warnings, collect.Some(doubtful)+`: sent back as AWS shows it, where a "?" may stand for a character `+
			"beyond ASCII; give it in the input to be sure of it")
	}
	return warnings
}
