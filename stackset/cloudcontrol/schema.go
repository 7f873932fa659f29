package cloudcontrol

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

// The properties that have rules of their own.
const (
	stackSetID         = "StackSetId"
	stackSetName       = "StackSetName"
	permissionModel    = "PermissionModel"
	templateBody       = "TemplateBody"
	templateURL        = "TemplateURL"
	parameters         = "Parameters"
	tags               = "Tags"
	capabilities       = "Capabilities"
	description        = "Description"
	autoDeployment     = "AutoDeployment"
	managedExecution   = "ManagedExecution"
	preferences        = "OperationPreferences"
	instanceGroups     = "StackInstancesGroup"
	callAs             = "CallAs"
	administrationRole = "AdministrationRoleARN"
	executionRole      = "ExecutionRoleName"

	parameterKey   = "ParameterKey"
	parameterValue = "ParameterValue"
	retainStacks   = "RetainStacksOnAccountRemoval"
)

var (
	// writeOnly properties are never read back, and AWS takes them only by "add".
	writeOnly = []string{templateURL, preferences, instanceGroups, callAs}
	// fixedProperties are create-only or read-only.
	fixedProperties = []string{stackSetName, permissionModel, stackSetID}
)

// shape is what the resource schema demands of a value. It lets through members that it
// does not know, which AWS may have added since; AWS refuses a wrong one before any change.
type shape struct {
	kind     jsondoc.Kind
	min, max int      // of a string's characters, a list's items or a number; a zero max is none
	oneOf    []string // the strings allowed
	reserved string   // a prefix that a string may not have
	items    *shape
	members  map[string]shape
	required []string
}

func textShape(minimum, maximum int) shape {
	return shape{kind: jsondoc.String, min: minimum, max: maximum}
}
func wordShape(words ...string) shape { return shape{kind: jsondoc.String, oneOf: words} }
func listShape(item shape) shape      { return shape{kind: jsondoc.Array, items: &item} }
func numberShape(minimum, maximum int) shape {
	return shape{kind: jsondoc.Number, min: minimum, max: maximum}
}

func objectShape(members map[string]shape, required ...string) shape {
	return shape{kind: jsondoc.Object, members: members, required: required}
}

var (
	anyText       = textShape(0, 0)
	flag          = shape{kind: jsondoc.Bool}
	parameterList = listShape(objectShape(map[string]shape{
		parameterKey:   anyText,
		parameterValue: anyText,
	}, parameterKey, parameterValue))
	tag = objectShape(map[string]shape{
		"Key":   {kind: jsondoc.String, min: 1, max: 128, reserved: "aws:"},
		"Value": textShape(1, 256),
	}, "Key", "Value")

	stackSet = objectShape(map[string]shape{
		stackSetID:         anyText,
		stackSetName:       anyText,
		permissionModel:    anyText,
		administrationRole: textShape(20, 2048),
		executionRole:      textShape(1, 64),
		description:        textShape(1, 1024),
		templateBody:       textShape(1, 0),
		templateURL:        textShape(1, 5120),
		callAs:             wordShape("SELF", "DELEGATED_ADMIN"),
		capabilities:       listShape(wordShape("CAPABILITY_IAM", "CAPABILITY_NAMED_IAM", "CAPABILITY_AUTO_EXPAND")),
		parameters:         parameterList,
		tags:               {kind: jsondoc.Array, items: &tag, max: 50},
		autoDeployment:     objectShape(map[string]shape{"Enabled": flag, retainStacks: flag, "DependsOn": listShape(anyText)}),
		managedExecution:   objectShape(map[string]shape{"Active": flag}),
		preferences: objectShape(map[string]shape{
			"FailureToleranceCount":      numberShape(0, 0),
			"FailureTolerancePercentage": numberShape(0, 100),
			"MaxConcurrentCount":         numberShape(1, 0),
			"MaxConcurrentPercentage":    numberShape(0, 100),
			"RegionOrder":                listShape(anyText),
			"RegionConcurrencyType":      wordShape("SEQUENTIAL", "PARALLEL"),
			"ConcurrencyMode":            wordShape("STRICT_FAILURE_TOLERANCE", "SOFT_FAILURE_TOLERANCE"),
		}),
		instanceGroups: listShape(objectShape(map[string]shape{
			"DeploymentTargets": objectShape(map[string]shape{
				"Accounts":              listShape(anyText),
				"AccountsUrl":           textShape(1, 5120),
				"OrganizationalUnitIds": listShape(anyText),
				"AccountFilterType":     wordShape("NONE", "UNION", "INTERSECTION", "DIFFERENCE"),
			}),
			"Regions":            listShape(anyText),
			"ParameterOverrides": parameterList,
		}, "DeploymentTargets", "Regions")),
	})
)

func (s shape) knows(member string) bool { return s.members[member].kind != jsondoc.Absent }

// misspelt returns the member that name differs from only in case, or "".
func (s shape) misspelt(name string) string {
	if s.knows(name) {
		return ""
	}
	for member := range s.members {
		if strings.EqualFold(member, name) {
			return member
		}
	}
	return ""
}

// check judges v, but for the parts that it shares with live, which AWS has already accepted.
func (s shape) check(v, live jsondoc.Value, path string) error {
	switch {
	case identical(v, live):
		return nil
	case v.Kind == jsondoc.Null:
		return invalidPatch("%s: is null; to remove it, use the operation remove", path)
	case v.Kind != s.kind:
		return invalidPatch("%s: expected %s, found %s", path, s.kind, v.Kind)
	case s.oneOf != nil && !slices.Contains(s.oneOf, v.Text):
		return invalidPatch("%s: must be one of %s", path, strings.Join(s.oneOf, ", "))
	case s.reserved != "" && strings.HasPrefix(v.Text, s.reserved):
		return invalidPatch("%s: the prefix %q is AWS's own", path, s.reserved)
	case v.Kind == jsondoc.Object:
		return s.checkMembers(v, live, path)
	}
	if problem := s.outOfRange(v); problem != "" {
		return invalidPatch("%s: %s", path, problem)
	}
	accepted := sortedItems(live)
	for i, item := range v.Children {
		if _, ok := slices.BinarySearch(accepted, item.JSON()); ok {
			continue
		}
		if err := s.items.check(item, jsondoc.Value{}, jsondoc.Item(path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (s shape) checkMembers(v, live jsondoc.Value, path string) error {
	for _, member := range v.Children {
		memberPath := jsondoc.Member(path, member.Key)
		if meant := s.misspelt(member.Key); meant != "" {
			return invalidPatch("%s: is spelt %q", memberPath, meant)
		}
		if member.Key == "UsePreviousValue" || member.Key == "UsePreviousTemplate" {
			return invalidPatch("%s: Cloud Control has no such member; stackset.UpdateStackSet keeps what you leave out",
				memberPath)
		}
		if !s.knows(member.Key) {
			continue
		}
		if err := s.members[member.Key].check(member, live.Get(member.Key), memberPath); err != nil {
			return err
		}
	}
	for _, name := range s.required {
		if !v.Has(name) {
			return invalidPatch("%s: is required", jsondoc.Member(path, name))
		}
	}
	return nil
}

func (s shape) outOfRange(v jsondoc.Value) string {
	size, unit := len(v.Children), " items"
	switch v.Kind {
	case jsondoc.String:
		size, unit = utf8.RuneCountInString(v.Text), " characters"
	case jsondoc.Number:
		n, err := strconv.ParseFloat(v.Text, 64)
		if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
			return "expected a whole number"
		}
		size, unit = int(n), ""
	}
	switch {
	case size < s.min:
		return fmt.Sprintf("is %d%s; the least allowed is %d", size, unit, s.min)
	case s.max > 0 && size > s.max:
		return fmt.Sprintf("is %d%s; the most allowed is %d", size, unit, s.max)
	}
	return ""
}
