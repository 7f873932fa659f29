package stackset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

const (
	maxDescription   = 1024
	customRolePrefix = "stacksets-exec-custom-"
)

var roleNamePattern = regexp.MustCompile(`^[a-zA-Z_0-9+=,.@-]{1,64}$`)

// ExecutionRoleTemplate makes a custom execution role in the accounts of a service-managed
// set. AWS never returns it, so it cannot be compared or carried over.
type ExecutionRoleTemplate struct {
	Body, URL    string // give one
	OutputBucket string // where AWS stores the template
}

// settings are what a create and an update share. Zero fields are not mentioned.
type settings struct {
	Template         template
	Parameters, Tags plan.Edit
	Description      *string
	Capabilities     []types.Capability
	AutoDeployment   *types.AutoDeployment
	RemoveDependsOn  []string
	ManagedExecution *bool

	AdministrationRoleARN, ExecutionRoleName string
	RoleTemplate                             ExecutionRoleTemplate
}

// clean checks and tidies all but the template, the parameters and the tags.
func (s *settings) clean() error {
	if s.Description != nil && (strings.TrimSpace(*s.Description) == "" || utf8.RuneCountInString(*s.Description) > maxDescription) {
		return ident.Invalid("Description", *s.Description, fmt.Sprintf("must be 1 to %d characters; AWS cannot clear one", maxDescription))
	}
	var capabilities []types.Capability
	for i, given := range s.Capabilities {
		field := fmt.Sprintf("Capabilities[%d]", i)
		capability, err := setinput.Enum(field, given)
		if capability == "" {
			return cmp.Or(err, ident.Refuse(field, "is empty"))
		}
		capabilities = append(capabilities, capability)
	}
	slices.Sort(capabilities)
	s.Capabilities = slices.Compact(capabilities)
	return cmp.Or(s.cleanRoles(), s.cleanAutoDeployment())
}

func (s *settings) cleanRoles() error {
	admin, exec := ident.TrimSpace(s.AdministrationRoleARN), ident.TrimSpace(s.ExecutionRoleName)
	parsed, _ := arn.Parse(admin)
	if s.AdministrationRoleARN != "" && (parsed.Service != "iam" || !strings.HasPrefix(parsed.Resource, "role/")) {
		return ident.Invalid("AdministrationRoleARN", s.AdministrationRoleARN, "want an IAM role's ARN")
	}
	if s.ExecutionRoleName != "" && !roleNamePattern.MatchString(exec) {
		return ident.Invalid("ExecutionRoleName", s.ExecutionRoleName, "want an IAM role's name, not its ARN or path")
	}
	s.AdministrationRoleARN, s.ExecutionRoleName = admin, exec

	const field = "ExecutionRoleTemplate."
	role, err := parseTemplate(field, s.RoleTemplate.Body, s.RoleTemplate.URL)
	s.RoleTemplate = ExecutionRoleTemplate{Body: role.Body, URL: role.URL, OutputBucket: ident.Trim(s.RoleTemplate.OutputBucket)}
	return cmp.Or(err, role.checkSize(field))
}

func (s *settings) cleanAutoDeployment() (err error) {
	if s.RemoveDependsOn, err = parseSetARNs("RemoveDependsOn", s.RemoveDependsOn); err != nil || s.AutoDeployment == nil {
		return err
	}
	auto := *s.AutoDeployment
	s.AutoDeployment = &auto
	if auto.DependsOn, err = parseSetARNs("AutoDeployment.DependsOn", auto.DependsOn); err != nil {
		return err
	}
	if both := collect.Where(auto.DependsOn, s.removesDependency); len(both) > 0 {
		return ident.Invalid("RemoveDependsOn", both[0], "is in AutoDeployment.DependsOn too")
	}
	return nil
}

func (s *settings) removesDependency(setARN string) bool {
	return slices.Contains(s.RemoveDependsOn, setARN)
}

func parseSetARNs(field string, values []string) ([]string, error) {
	var arns []string
	for i, value := range values {
		if parsed, err := arn.Parse(ident.Trim(value)); err != nil || !strings.HasPrefix(parsed.Resource, "stackset/") {
			return nil, ident.Invalid(fmt.Sprintf("%s[%d]", field, i), value, "want a stack set's ARN")
		}
		arns = append(arns, ident.Trim(value))
	}
	slices.Sort(arns)
	return slices.Compact(arns), nil
}

// checkModel refuses what the permission model does not have. live is the set as it is, or empty.
func (s *settings) checkModel(serviceManaged bool, live *types.StackSet) error {
	newAdmin := s.AdministrationRoleARN != "" && s.AdministrationRoleARN != aws.ToString(live.AdministrationRoleARN)
	newExec := s.ExecutionRoleName != "" && s.ExecutionRoleName != aws.ToString(live.ExecutionRoleName)
	auto := s.autoDeploymentOver(live.AutoDeployment)
	switch {
	case !serviceManaged && s.AutoDeployment != nil:
		return ident.Refuse("AutoDeployment", "is only for a service-managed set")
	case !serviceManaged && s.RoleTemplate != ExecutionRoleTemplate{}:
		return ident.Refuse("ExecutionRoleTemplate", "is only for a service-managed set")
	case serviceManaged && newAdmin:
		return ident.Refuse("AdministrationRoleARN", "a service-managed set uses AWS's own role")
	case serviceManaged && newExec && !strings.HasPrefix(s.ExecutionRoleName, customRolePrefix):
		return ident.Invalid("ExecutionRoleName", s.ExecutionRoleName, "in a service-managed set it must start with "+customRolePrefix)
	case s.AutoDeployment != nil && aws.ToBool(s.AutoDeployment.RetainStacksOnAccountRemoval) && !*auto.Enabled:
		return ident.Refuse("AutoDeployment.RetainStacksOnAccountRemoval", "needs Enabled")
	}
	return nil
}

// autoDeploymentOver returns the whole struct to send: live, with the mentioned members changed.
func (s *settings) autoDeploymentOver(live *types.AutoDeployment) *types.AutoDeployment {
	old, given := cmp.Or(live, &types.AutoDeployment{}), cmp.Or(s.AutoDeployment, &types.AutoDeployment{})
	auto := &types.AutoDeployment{Enabled: aws.Bool(aws.ToBool(cmp.Or(given.Enabled, old.Enabled)))}
	if *auto.Enabled {
		// AWS may refuse this member beside Enabled=false, even when it is false.
		retain := cmp.Or(given.RetainStacksOnAccountRemoval, old.RetainStacksOnAccountRemoval)
		auto.RetainStacksOnAccountRemoval = aws.Bool(aws.ToBool(retain))
	}
	auto.DependsOn = given.DependsOn
	if len(given.DependsOn) == 0 && len(old.DependsOn) > 0 {
		// It stays non-nil when emptied: an empty list is how AWS is told to clear it.
		auto.DependsOn = slices.DeleteFunc(slices.Clone(old.DependsOn), s.removesDependency)
	}
	return auto
}

// fieldChanges lists how the settings differ from live, but for the template, the parameters and ManagedExecution.
func (s *settings) fieldChanges(name string, live *types.StackSet) []awsteady.Change {
	oldTags, tagEdit := s.tagEdit(live.Tags)
	changes := tagEdit.Changes(name, "Tags", oldTags, func(string) bool { return false })
	compare := func(path, before, after string) {
		if before != after {
			changes = append(changes, change.Update(name, path, before, after))
		}
	}
	ifGiven := func(path, before, after string) { compare(path, before, cmp.Or(after, before)) }
	ifGiven("Description", aws.ToString(live.Description), aws.ToString(s.Description))
	ifGiven("Capabilities", joinSorted(live.Capabilities), joinSorted(s.Capabilities))
	ifGiven("AdministrationRoleARN", aws.ToString(live.AdministrationRoleARN), s.AdministrationRoleARN)
	ifGiven("ExecutionRoleName", aws.ToString(live.ExecutionRoleName), s.ExecutionRoleName)
	if s.AutoDeployment != nil || len(s.RemoveDependsOn) > 0 {
		old, auto := (&settings{}).autoDeploymentOver(live.AutoDeployment), s.autoDeploymentOver(live.AutoDeployment)
		compare("AutoDeployment.Enabled", showBool(old.Enabled), showBool(auto.Enabled))
		compare("AutoDeployment.RetainStacksOnAccountRemoval",
			showBool(old.RetainStacksOnAccountRemoval), showBool(auto.RetainStacksOnAccountRemoval))
		compare("AutoDeployment.DependsOn", joinSorted(old.DependsOn), joinSorted(auto.DependsOn))
	}
	return changes
}

func (s *settings) managedExecutionChanges(state *plan.State) []awsteady.Change {
	if s.ManagedExecution == nil || *s.ManagedExecution == state.Queues() {
		return nil
	}
	before := strconv.FormatBool(state.Queues())
	return []awsteady.Change{change.Update(state.Name, "ManagedExecution", before, showBool(s.ManagedExecution))}
}

func (s *settings) roleTemplate() template {
	return template{Body: s.RoleTemplate.Body, URL: s.RoleTemplate.URL}
}

// urlSecrets returns the signatures in the settings' URLs.
func (s *settings) urlSecrets() []string {
	return append(setinput.Secrets(s.Template.URL), setinput.Secrets(s.RoleTemplate.URL)...)
}

func showBool(b *bool) string { return strconv.FormatBool(aws.ToBool(b)) }

func joinSorted[S ~string](items []S) string {
	return strings.Join(collect.Distinct(items, func(item S) string { return string(item) }), ", ")
}
