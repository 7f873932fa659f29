package stackset

import (
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// settingsIdentity is a set's settings as operation IDs encode them. It is frozen: see operation_identity.go.
type settingsIdentity struct {
	Template              templateIdentity        `json:"Template"`
	Parameters            editIdentity            `json:"Parameters"`
	Tags                  editIdentity            `json:"Tags"`
	Description           *string                 `json:"Description"`
	Capabilities          []types.Capability      `json:"Capabilities"`
	AutoDeployment        *autoDeploymentIdentity `json:"AutoDeployment"`
	RemoveDependsOn       []string                `json:"RemoveDependsOn"`
	ManagedExecution      *bool                   `json:"ManagedExecution"`
	AdministrationRoleARN string                  `json:"AdministrationRoleARN"`
	ExecutionRoleName     string                  `json:"ExecutionRoleName"`
	RoleTemplate          roleTemplateIdentity    `json:"RoleTemplate"`
	PruneTags             bool                    `json:"PruneTags,omitempty"`
	Only                  *selectionIdentity      `json:"Only,omitempty"`
}

type templateIdentity struct {
	Body string `json:"Body"`
	URL  string `json:"URL"`
}

type roleTemplateIdentity struct {
	templateIdentity
	OutputBucket string `json:"OutputBucket"`
}

type autoDeploymentIdentity struct {
	DependsOn    []string `json:"DependsOn"`
	Enabled      *bool    `json:"Enabled"`
	RetainStacks *bool    `json:"RetainStacksOnAccountRemoval"`
}

func (u *setUpdate) identity() settingsIdentity {
	s := u.settings
	identity := settingsIdentity{
		Template:              templateIdentity{s.Template.Body, s.Template.URL},
		Parameters:            identityOfEdit(s.Parameters),
		Tags:                  identityOfEdit(s.Tags),
		Description:           s.Description,
		Capabilities:          s.Capabilities,
		RemoveDependsOn:       s.RemoveDependsOn,
		ManagedExecution:      s.ManagedExecution,
		AdministrationRoleARN: s.AdministrationRoleARN,
		ExecutionRoleName:     s.ExecutionRoleName,
		RoleTemplate:          roleTemplateIdentity{templateIdentity{s.RoleTemplate.Body, s.RoleTemplate.URL}, s.RoleTemplate.OutputBucket},
		PruneTags:             s.Tags.Replace,
	}
	if auto := s.AutoDeployment; auto != nil {
		identity.AutoDeployment = &autoDeploymentIdentity{auto.DependsOn, auto.Enabled, auto.RetainStacksOnAccountRemoval}
	}
	if u.only != nil {
		only := identityOfSelection(*u.only)
		identity.Only = &only
	}
	return identity
}

// unsigned leaves out the signatures of presigned URLs, which differ from one run to the next.
func (s settingsIdentity) unsigned() settingsIdentity {
	s.Template.URL, s.RoleTemplate.URL = setinput.Unsigned(s.Template.URL), setinput.Unsigned(s.RoleTemplate.URL)
	return s
}
