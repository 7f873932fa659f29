package stacksettest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// resourceModel is an AWS::CloudFormation::StackSet.
type resourceModel struct {
	StackSetName, PermissionModel string
	StackSetID                    string `json:"StackSetId"`

	Description, TemplateBody                string                 `json:",omitempty"`
	AdministrationRoleARN, ExecutionRoleName string                 `json:",omitempty"`
	Capabilities                             []types.Capability     `json:",omitempty"`
	Parameters                               []modelParameter       `json:",omitempty"`
	Tags                                     []modelTag             `json:",omitempty"`
	AutoDeployment                           *modelAutoDeployment   `json:",omitempty"`
	ManagedExecution                         *struct{ Active bool } `json:",omitempty"`

	// The rest are write-only.

	TemplateURL, CallAs  string                             `json:",omitempty"`
	OperationPreferences types.StackSetOperationPreferences `json:",omitzero"`
	StackInstancesGroup  []modelGroup                       `json:",omitempty"`
}

type (
	modelParameter struct{ ParameterKey, ParameterValue string }
	modelTag       struct{ Key, Value string }

	modelAutoDeployment struct {
		Enabled, RetainStacksOnAccountRemoval bool
		DependsOn                             []string `json:",omitempty"`
	}
	modelGroup struct {
		DeploymentTargets struct {
			Accounts, OrganizationalUnitIDs []string
			AccountFilterType               types.AccountFilterType
		}
		Regions            []string
		ParameterOverrides []modelParameter
	}
)

// readModel returns a set as the resource handler reads it: always with a body, never with a URL.
func (f *Fake) readModel(set *stackSet) resourceModel {
	m := resourceModel{
		StackSetName: set.Name, StackSetID: set.id, PermissionModel: string(types.PermissionModelsSelfManaged),
		Description: f.readBack(set.Description), TemplateBody: f.readBack(set.TemplateBody),
		Capabilities:          set.Capabilities,
		AdministrationRoleARN: set.AdministrationRoleARN, ExecutionRoleName: set.ExecutionRoleName,
		ManagedExecution: &struct{ Active bool }{set.ManagedExecution},
	}
	if set.ServiceManaged {
		m.PermissionModel = string(types.PermissionModelsServiceManaged)
		m.AdministrationRoleARN, m.ExecutionRoleName = "", ""
		m.AutoDeployment = &modelAutoDeployment{set.AutoDeployment, set.RetainStacksOnAccountRemoval, set.DependsOn}
	}
	shown := set.template.masked(set.Parameters)
	for _, key := range slices.Sorted(maps.Keys(shown)) {
		m.Parameters = append(m.Parameters, modelParameter{key, f.readBack(shown[key])})
	}
	for _, key := range slices.Sorted(maps.Keys(set.Tags)) {
		m.Tags = append(m.Tags, modelTag{f.readBack(key), f.readBack(set.Tags[key])})
	}
	return m
}

func invalidPatch(format string, args ...any) error {
	return wire.Errorf("ValidationException", format, args...)
}

// patched applies a patch to the model, and validates the whole result.
func (f *Fake) patched(previous resourceModel, document string) (desired resourceModel, err error) {
	const maxPatch = 262_144
	patch, err := jsonpatch.DecodePatch([]byte(document))
	if err != nil || utf8.RuneCountInString(document) > maxPatch {
		return desired, invalidPatch("Invalid patch document")
	}
	model, err := json.Marshal(previous)
	for _, op := range patch {
		if err == nil {
			model, err = f.applyPatchOperation(model, op)
		}
	}
	if err != nil {
		return desired, err
	}
	decoder := json.NewDecoder(bytes.NewReader(model))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&desired); err != nil {
		return desired, invalidPatch("Model validation failed (#: %v)", err)
	}
	const fixed = "Invalid patch update: %sProperties [/properties/%s] cannot be updated"
	switch {
	case desired.StackSetName != previous.StackSetName:
		return desired, wire.Errorf("NotUpdatableException", fixed, "createOnly", "StackSetName")
	case desired.PermissionModel != previous.PermissionModel:
		return desired, wire.Errorf("NotUpdatableException", fixed, "createOnly", "PermissionModel")
	case desired.StackSetID != previous.StackSetID:
		return desired, invalidPatch(fixed, "readOnly", "StackSetId")
	}
	if violations := desired.violations(); len(violations) > 0 {
		return desired, invalidPatch("Model validation failed (%s)", strings.Join(violations, "\n"))
	}
	return desired, nil
}

func (f *Fake) applyPatchOperation(model []byte, op jsonpatch.Operation) ([]byte, error) {
	path, _ := op.Path() // DecodePatch has checked it.
	// AWS takes a property's name with no slash before it.
	if !strings.Contains(path, "/") {
		path = "/" + path
		quoted, _ := json.Marshal(path)
		op["path"] = (*json.RawMessage)(&quoted)
	}
	writeOnly := []string{"/TemplateURL", "/OperationPreferences", "/StackInstancesGroup", "/CallAs"}
	if op.Kind() == "replace" && slices.Contains(writeOnly, path) {
		return nil, invalidPatch(
			"Invalid patch update: writeOnlyProperties [%s] can only be updated using 'add' operation", path)
	}
	options := &jsonpatch.ApplyOptions{AllowMissingPathOnRemove: !f.facts.RefuseAbsentRemoval}
	model, err := jsonpatch.Patch{op}.ApplyWithOptions(model, options)
	switch {
	case err != nil && op.Kind() == "test":
		return nil, invalidPatch("[TEST Operation] value mismatch")
	case err != nil:
		return nil, invalidPatch(
			"[%s Operation] noSuchPath in source, path provided : /%s", strings.ToUpper(op.Kind()), path)
	}
	return model, nil
}

// violations lists the rules of the resource schema that users are known to break.
func (m resourceModel) violations() []string {
	const oneOf = "#: #: only 1 subschema matches out of 2"
	var found []string
	switch length := utf8.RuneCountInString(m.TemplateBody); {
	case m.TemplateBody != "" && m.TemplateURL != "":
		found = append(found, oneOf, "#: #: 2 subschemas matched instead of one")
	case m.TemplateBody == "" && m.TemplateURL == "":
		found = append(found, oneOf, "#: #: 0 subschemas matched instead of one")
	case length > maxBodyBytes:
		found = append(found, oneOf,
			fmt.Sprintf("#/TemplateBody: expected maxLength: %d, actual: %d", maxBodyBytes, length))
	}
	for name, repeats := range map[string]bool{
		"Tags": hasRepeats(m.Tags), "Parameters": hasRepeats(m.Parameters), "Capabilities": hasRepeats(m.Capabilities),
	} {
		if repeats {
			found = append(found, "#/"+name+": array items are not unique")
		}
	}
	for i, group := range m.StackInstancesGroup {
		for name, ids := range map[string][]string{
			"DeploymentTargets/Accounts":              group.DeploymentTargets.Accounts,
			"DeploymentTargets/OrganizationalUnitIds": group.DeploymentTargets.OrganizationalUnitIDs,
			"Regions": group.Regions,
		} {
			if ids != nil && len(ids) == 0 {
				found = append(found,
					fmt.Sprintf("#/StackInstancesGroup/%d/%s: expected minimum item count: 1, found: 0", i, name))
			}
		}
	}
	return found
}

func hasRepeats[T comparable](items []T) bool {
	seen := map[T]bool{}
	for _, item := range items {
		seen[item] = true
	}
	return len(seen) < len(items)
}
