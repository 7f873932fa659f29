package stackset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

const (
	defaultAdminRole = "AWSCloudFormationStackSetAdministrationRole"
	defaultExecRole  = "AWSCloudFormationStackSetExecutionRole"
)

// comparison has the paths at which a live set differs from the wanted one, and those at which that cannot be seen.
type comparison struct{ differs, unseen []string }

func (c *comparison) note(path string, different bool) {
	if different {
		c.differs = append(c.differs, path)
	}
}

func (c *comparison) noteText(path, wanted, read string) {
	if read != wanted && mayBe(wanted, read) {
		c.unseen = append(c.unseen, path)
	} else {
		c.note(path, read != wanted)
	}
}

// compare returns ErrAlreadyExists unless live is the set that was asked for.
func (n *newSet) compare(ctx context.Context, live *types.StackSet, result *Result) error {
	var c comparison
	state := plan.NewState(n.name, live)
	n.compareGiven(&c, state)
	n.compareDefaults(&c, state)
	n.compareParameters(&c, state)
	if n.Template.URL != "" {
		summary, err := n.summarize(ctx, template{})
		if err != nil {
			return err
		}
		c.unseen = append(c.unseen, "the template at the URL")
		c.note("Template", !mayBe(outline(n.summary), outline(summary)))
	}
	slices.Sort(c.differs)
	slices.Sort(c.unseen)

	if len(c.differs) > 0 {
		result.Changes = nil
		return fmt.Errorf("stack set %s %w, and differs in %s; use UpdateStackSet or ApplyStackSet",
			n.name, awsteady.ErrAlreadyExists, collect.Some(c.differs))
	}
	result.StackSetID = aws.ToString(live.StackSetId)
	if len(c.unseen) > 0 {
		result.warn("the set exists already, and %s cannot be compared; UpdateStackSet makes sure of it", collect.Some(c.unseen))
	}
	return nil
}

func (n *newSet) compareGiven(c *comparison, state *plan.State) {
	c.note("PermissionModel", state.ServiceManaged() != n.serviceManaged())
	for _, change := range slices.Concat(n.fieldChanges(n.name, state.Set), n.managedExecutionChanges(state)) {
		c.noteText(change.Path, change.After, change.Before)
	}
	if n.Template.Body != "" && !n.Template.is(state.Set.TemplateBody) {
		c.noteText("Template", n.Template.Body, aws.ToString(state.Set.TemplateBody))
	}
	if n.roleTemplate().given() {
		c.unseen = append(c.unseen, "ExecutionRoleTemplate")
	}
}

// compareDefaults checks that what was not given is at its default.
func (n *newSet) compareDefaults(c *comparison, state *plan.State) {
	live := state.Set
	c.note("Tags", len(n.tagsOver(live.Tags)) > len(n.Tags.Set))
	c.note("Capabilities", len(n.Capabilities) == 0 && len(live.Capabilities) > 0)
	if description := aws.ToString(live.Description); n.Description == nil && description != "" {
		c.note("Description", !mayBe(aws.ToString(n.summary.Description), description)) // AWS may take the template's.
	}
	admin, exec := aws.ToString(live.AdministrationRoleARN), aws.ToString(live.ExecutionRoleName)
	if !state.ServiceManaged() {
		c.note("AdministrationRoleARN", n.AdministrationRoleARN == "" && admin != "" && !strings.HasSuffix(admin, "/"+defaultAdminRole))
		c.note("ExecutionRoleName", n.ExecutionRoleName == "" && exec != "" && exec != defaultExecRole)
		return
	}
	fresh, over := n.autoDeploymentOver(nil), n.autoDeploymentOver(live.AutoDeployment)
	c.note("AutoDeployment", len(fresh.DependsOn) != len(over.DependsOn) ||
		aws.ToBool(fresh.RetainStacksOnAccountRemoval) != aws.ToBool(over.RetainStacksOnAccountRemoval))
	c.note("ExecutionRoleName", n.ExecutionRoleName == "" && strings.HasPrefix(exec, customRolePrefix))
}

func (n *newSet) compareParameters(c *comparison, state *plan.State) {
	for key, declaration := range declaredBy(n.summary) {
		wanted, given := n.Parameters.Set[key]
		if !given {
			wanted = aws.ToString(declaration.DefaultValue)
		}
		value, listed := state.Parameters[key]
		if !listed {
			value = aws.ToString(declaration.DefaultValue)
		}
		if value == Masked {
			c.unseen = append(c.unseen, "Parameters."+key)
		} else {
			c.noteText("Parameters."+key, wanted, value)
		}
	}
}

// outline is as much of a template as its summary shows.
func outline(summary *cloudformation.GetTemplateSummaryOutput) string {
	parameters := collect.Distinct(summary.Parameters, func(p types.ParameterDeclaration) string {
		return aws.ToString(p.ParameterKey) + "=" + aws.ToString(p.DefaultValue)
	})
	return strings.Join(append(parameters, aws.ToString(summary.Description), joinSorted(summary.ResourceTypes)), "\x00")
}
