package stackset

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// An operation ID holds a digest of the call's input, encoded as JSON. Users store those IDs by way of an
// IdempotencyToken, so the encoding is frozen: the types in this file and in set_identity.go exist only to spell it out,
// and hold no struct of the SDK, which could gain a field. A new field must be omitted when it is not set.

type selectionIdentity struct {
	OUs      []string `json:"OUs"`
	Accounts []string `json:"Accounts"`
	Filter   string   `json:"Filter"`
	Regions  []string `json:"RegionSet"` // sorted, so that a rerun may order them otherwise
}

type groupIdentity struct {
	selectionIdentity
	Overrides map[string]string `json:"Overrides"`
	Replace   bool              `json:"Replace,omitempty"`
}

type editIdentity struct {
	Set    map[string]string `json:"Set"`
	Remove []string          `json:"Remove"`
}

type overrideEditIdentity struct {
	editIdentity
	Replace bool `json:"Replace"`
}

type preferencesIdentity struct {
	ConcurrencyMode            string   `json:"ConcurrencyMode"`
	FailureToleranceCount      *int32   `json:"FailureToleranceCount"`
	FailureTolerancePercentage *int32   `json:"FailureTolerancePercentage"`
	MaxConcurrentCount         *int32   `json:"MaxConcurrentCount"`
	MaxConcurrentPercentage    *int32   `json:"MaxConcurrentPercentage"`
	RegionConcurrencyType      string   `json:"RegionConcurrencyType"`
	RegionOrder                []string `json:"RegionOrder"`
}

func identityOfSelection(sel plan.Selection) selectionIdentity {
	regions := slices.Sorted(slices.Values(sel.Regions))
	return selectionIdentity{OUs: sel.OUs, Accounts: sel.Accounts, Filter: string(sel.Filter), Regions: regions}
}

func identityOfGroup(g plan.Group) groupIdentity {
	return groupIdentity{identityOfSelection(g.Selection), g.Overrides.Set, g.Overrides.Replace}
}

// identityOfDeploy returns the input of a create or a sync.
func identityOfDeploy(d plan.Deploy, p *types.StackSetOperationPreferences) []any {
	identity := []any{identityOfGroup(d.Groups[0])}
	if d.Sync {
		groups := make([]groupIdentity, len(d.Groups))
		for i, g := range d.Groups {
			groups[i] = identityOfGroup(g)
		}
		identity = []any{groups, nil}
	}
	if d.Prune {
		identity[1] = d.RetainStacks
	}
	identity = append(identity, identityOfPreferences(p))
	if d.LeaveOutdated {
		identity = append(identity, "LeaveOutdated")
	}
	return identity
}

func identityOfEdit(e plan.Edit) editIdentity { return editIdentity{Set: e.Set, Remove: e.Remove} }

func identityOfPreferences(p *types.StackSetOperationPreferences) *preferencesIdentity {
	if p == nil {
		return nil
	}
	return &preferencesIdentity{
		ConcurrencyMode:            string(p.ConcurrencyMode),
		FailureToleranceCount:      p.FailureToleranceCount,
		FailureTolerancePercentage: p.FailureTolerancePercentage,
		MaxConcurrentCount:         p.MaxConcurrentCount,
		MaxConcurrentPercentage:    p.MaxConcurrentPercentage,
		RegionConcurrencyType:      string(p.RegionConcurrencyType),
		RegionOrder:                p.RegionOrder,
	}
}
