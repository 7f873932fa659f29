package main

import (
	"bytes"
	_ "embed" // for the sample file
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/stackset"
)

//go:embed deployment.json
var sample string

// deployment is the file's content.
type deployment struct {
	StackSet string       `json:"stackSet"`
	CallAs   types.CallAs `json:"callAs"`
	// Organization has the tool read AWS Organizations, which takes IAM actions of its own.
	Organization bool `json:"organization"`
	// Definition is nil in a file that manages only the instances of a set that exists.
	Definition *definition `json:"definition"`
	// Canary is the instances that get a change of the definition before the others do.
	Canary *stackset.Scope `json:"canary"`

	Groups       []group                             `json:"groups"`
	Prune        bool                                `json:"prune"`
	RetainStacks *bool                               `json:"retainStacks"`
	Preferences  *types.StackSetOperationPreferences `json:"preferences"`
}

// definition is the set itself. What it leaves out is kept, or takes its default in a new set.
type definition struct {
	PermissionModel types.PermissionModels `json:"permissionModel"`
	TemplateFile    string                 `json:"templateFile"` // relative to the deployment's file
	TemplateURL     string                 `json:"templateURL"`
	Description     *string                `json:"description"`
	Capabilities    []types.Capability     `json:"capabilities"`

	Parameters      map[string]string `json:"parameters"`
	ResetParameters []string          `json:"resetParameters"`
	Tags            map[string]string `json:"tags"`
	PruneTags       bool              `json:"pruneTags"`

	AdministrationRoleARN string                `json:"administrationRoleARN"`
	ExecutionRoleName     string                `json:"executionRoleName"`
	AutoDeployment        *types.AutoDeployment `json:"autoDeployment"`
	ManagedExecution      *bool                 `json:"managedExecution"`
}

type group struct {
	Targets          []string                `json:"targets"`
	AccountFilter    types.AccountFilterType `json:"accountFilter"`
	Regions          []string                `json:"regions"`
	Overrides        map[string]string       `json:"overrides"`
	ReplaceOverrides bool                    `json:"replaceOverrides"`
}

// load reads the file at path, or the sample if there is no path.
func load(path *string) (*deployment, error) {
	d := &deployment{}
	if path == nil {
		return d, cli.Unmarshal("deployment.json", sample, d)
	}
	return d, cli.ReadFile(*path, d)
}

// readTemplate returns the bytes of the template that the file at path names, or nil if it names none.
// The library reads them in whatever encoding an editor saved.
func (d *deployment) readTemplate(path *string) ([]byte, error) {
	if d.Definition == nil || d.Definition.TemplateFile == "" {
		return nil, nil
	}
	name := d.Definition.TemplateFile
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(*path), name)
	}
	template, err := os.ReadFile(name) //nolint:gosec // The user names the file.
	if err == nil && len(bytes.TrimSpace(template)) == 0 {
		err = errors.New(name + " is empty") // The library would take that for "keep the template".
	}
	if err != nil {
		return nil, fmt.Errorf("definition.templateFile: %w", err)
	}
	return template, nil
}

func (d *deployment) groups() []stackset.Group {
	var groups []stackset.Group
	for _, g := range d.Groups {
		groups = append(groups, stackset.Group{
			Targets:          g.Targets,
			AccountFilter:    g.AccountFilter,
			Regions:          g.Regions,
			SetOverrides:     g.Overrides,
			ReplaceOverrides: g.ReplaceOverrides,
		})
	}
	return groups
}

func (d *deployment) syncInput(token string) *stackset.SyncStackInstancesInput {
	return &stackset.SyncStackInstancesInput{
		StackSetName: d.StackSet,
		CallAs:       d.CallAs,
		Groups:       d.groups(),
		Prune:        d.Prune,
		RetainStacks: d.RetainStacks,
		Run:          stackset.Run{IdempotencyToken: token, Preferences: d.Preferences},
	}
}

func (d *deployment) applyInput(template []byte, token string) *stackset.ApplyStackSetInput {
	def := d.Definition
	return &stackset.ApplyStackSetInput{
		UpdateStackSetInput: stackset.UpdateStackSetInput{
			StackSetName:          d.StackSet,
			CallAs:                d.CallAs,
			TemplateBody:          string(template),
			TemplateURL:           def.TemplateURL,
			Description:           def.Description,
			Capabilities:          def.Capabilities,
			SetParameters:         def.Parameters,
			ResetParameters:       def.ResetParameters,
			SetTags:               def.Tags,
			PruneTags:             def.PruneTags,
			AdministrationRoleARN: def.AdministrationRoleARN,
			ExecutionRoleName:     def.ExecutionRoleName,
			AutoDeployment:        def.AutoDeployment,
			ManagedExecution:      def.ManagedExecution,
			Run:                   stackset.Run{IdempotencyToken: token, Preferences: d.Preferences},
		},
		PermissionModel: def.PermissionModel,
		Groups:          d.groups(),
		Prune:           d.Prune,
		RetainStacks:    d.RetainStacks,
	}
}
