package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/ssoadmin"
)

// file is the YAML or JSON that the tool reads and exports. Its keys follow [ssoadmin.SyncAccessInput].
type file struct {
	InstanceARN          string     `json:"instanceArn,omitempty"`
	PermissionSets       []setEntry `json:"permissionSets,omitempty"`
	Grants               []grant    `json:"grants,omitempty"`
	PruneAssignments     bool       `json:"pruneAssignments,omitempty"`
	KeepAssignments      []string   `json:"keepAssignments,omitempty"`
	Revoke               []grant    `json:"revoke,omitempty"`
	SkipAccounts         []string   `json:"skipAccounts,omitempty"`
	RetirePermissionSets []string   `json:"retirePermissionSets,omitempty"`
}

type grant struct {
	PermissionSet string   `json:"permissionSet"`
	Groups        []string `json:"groups,omitempty"`
	Users         []string `json:"users,omitempty"`
	Targets       []string `json:"targets"`
	Except        []string `json:"except,omitempty"`
}

type setEntry struct {
	Name                    string                 `json:"name"`
	Exact                   bool                   `json:"exact,omitempty"`
	Description             *string                `json:"description,omitempty"`
	RelayState              *string                `json:"relayState,omitempty"`
	SessionDuration         *string                `json:"sessionDuration,omitempty"`
	InlinePolicy            json.RawMessage        `json:"inlinePolicy,omitempty"` // an object, or a string that holds one
	ManagedPolicies         attachments[string]    `json:"managedPolicies,omitzero"`
	CustomerManagedPolicies attachments[reference] `json:"customerManagedPolicies,omitzero"`
	Boundary                *boundary              `json:"boundary,omitempty"`
	Tags                    map[string]string      `json:"tags,omitempty"`
	RemoveTags              []string               `json:"removeTags,omitempty"`
	RemoveInlinePolicy      bool                   `json:"removeInlinePolicy,omitempty"`
	RemoveBoundary          bool                   `json:"removeBoundary,omitempty"`
	RemoveRelayState        bool                   `json:"removeRelayState,omitempty"`
	SkipPolicyCheck         bool                   `json:"skipPolicyCheck,omitempty"`

	Assignments setAssignments `json:"assignments,omitzero"`
}

type attachments[T any] struct {
	Attach []T  `json:"attach,omitempty"`
	Detach []T  `json:"detach,omitempty"`
	Prune  bool `json:"prune,omitempty"`
}

type reference struct {
	Name *string `json:"name"`
	Path *string `json:"path,omitempty"`
}

type boundary struct {
	ManagedPolicyARN *string    `json:"managedPolicyArn,omitempty"`
	Customer         *reference `json:"customerManagedPolicyReference,omitempty"`
}

// input returns the call that the file asks for.
func (f *file) input() (*ssoadmin.SyncAccessInput, error) {
	if len(f.PermissionSets)+len(f.Grants)+len(f.Revoke)+len(f.RetirePermissionSets) == 0 {
		return nil, errors.New("permissionSets: there are none, and no grants, revoke or retirePermissionSets")
	}
	toGrant := func(g grant) ssoadmin.Grant { return ssoadmin.Grant(g) }
	in := &ssoadmin.SyncAccessInput{
		InstanceARN:          f.InstanceARN,
		Access:               ssoadmin.Access{Grants: convert(f.Grants, toGrant)},
		PruneAssignments:     f.PruneAssignments,
		KeepAssignments:      f.KeepAssignments,
		Revoke:               convert(f.Revoke, toGrant),
		SkipAccounts:         f.SkipAccounts,
		RetirePermissionSets: f.RetirePermissionSets,
	}
	for i, entry := range f.PermissionSets {
		spec, err := entry.spec()
		if err != nil {
			return nil, fmt.Errorf("permissionSets[%d].%w", i, err)
		}
		in.PermissionSets = append(in.PermissionSets, spec)
	}
	return in, f.addSetAssignments(in)
}

func (e setEntry) spec() (ssoadmin.PermissionSetSpec, error) {
	spec := ssoadmin.PermissionSetSpec{
		Name:            e.Name,
		Exact:           e.Exact,
		Description:     e.Description,
		RelayState:      e.RelayState,
		InlinePolicy:    policyText(e.InlinePolicy),
		ManagedPolicies: ssoadmin.Attachments[string](e.ManagedPolicies),
		CustomerManagedPolicies: ssoadmin.Attachments[types.CustomerManagedPolicyReference]{
			Attach: convert(e.CustomerManagedPolicies.Attach, reference.sdk),
			Detach: convert(e.CustomerManagedPolicies.Detach, reference.sdk),
			Prune:  e.CustomerManagedPolicies.Prune,
		},
		SetTags:            e.Tags,
		RemoveTags:         e.RemoveTags,
		RemoveInlinePolicy: e.RemoveInlinePolicy,
		RemoveBoundary:     e.RemoveBoundary,
		RemoveRelayState:   e.RemoveRelayState,
		SkipPolicyCheck:    e.SkipPolicyCheck,
	}
	if e.Boundary != nil {
		spec.Boundary = &types.PermissionsBoundary{ManagedPolicyArn: e.Boundary.ManagedPolicyARN}
		if e.Boundary.Customer != nil {
			policy := e.Boundary.Customer.sdk()
			spec.Boundary.CustomerManagedPolicyReference = &policy
		}
	}
	if e.SessionDuration != nil {
		text := strings.ToLower(strings.TrimSpace(*e.SessionDuration))
		duration, err := time.ParseDuration(strings.TrimPrefix(text, "pt"))
		if err != nil || duration == 0 {
			return spec, fmt.Errorf("sessionDuration: %q: want a duration such as PT4H or 4h", *e.SessionDuration)
		}
		spec.SessionDuration = duration
	}
	return spec, nil
}

func (r reference) sdk() types.CustomerManagedPolicyReference {
	return types.CustomerManagedPolicyReference{Name: r.Name, Path: r.Path}
}

func policyText(raw json.RawMessage) *string {
	var text *string
	if len(raw) > 0 && json.Unmarshal(raw, &text) != nil {
		object := string(raw)
		return &object
	}
	return text
}

func convert[From, To any](items []From, one func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
