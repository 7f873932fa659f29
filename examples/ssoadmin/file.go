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

// anySet stands in for a set's ARN until the set is found or created.
const anySet = "arn:aws:sso:::permissionSet/ssoins-0000000000000000/ps-0000000000000000"

// file is the JSON that the tool reads.
type file struct {
	InstanceARN    string     `json:"instanceArn"`
	PermissionSets []setEntry `json:"permissionSets"`
}

type setEntry struct {
	Name                    string                                                     `json:"name"`
	Description             *string                                                    `json:"description"`
	RelayState              *string                                                    `json:"relayState"`
	SessionDuration         *string                                                    `json:"sessionDuration"`
	InlinePolicy            json.RawMessage                                            `json:"inlinePolicy"` // an object, or a string that holds one
	ManagedPolicies         ssoadmin.Attachments[string]                               `json:"managedPolicies"`
	CustomerManagedPolicies ssoadmin.Attachments[types.CustomerManagedPolicyReference] `json:"customerManagedPolicies"`
	Boundary                *types.PermissionsBoundary                                 `json:"boundary"`
	Tags                    map[string]string                                          `json:"tags"`
	RemoveTags              []string                                                   `json:"removeTags"`
	RemoveInlinePolicy      bool                                                       `json:"removeInlinePolicy"`
	RemoveBoundary          bool                                                       `json:"removeBoundary"`
	RemoveRelayState        bool                                                       `json:"removeRelayState"`
	SkipPolicyCheck         bool                                                       `json:"skipPolicyCheck"`

	Assignments struct {
		Assign   []grantEntry `json:"assign"`
		Unassign []grantEntry `json:"unassign"`
		Prune    bool         `json:"prune"` // also unassign whatever Assign does not name
	} `json:"assignments"`
}

type grantEntry struct {
	PrincipalType types.PrincipalType `json:"principalType"`
	PrincipalID   string              `json:"principalId"`
	Accounts      []string            `json:"accounts"`
}

// wantedSet is an entry of the file. Its assignments are clean, and name anySet.
type wantedSet struct {
	spec             ssoadmin.PermissionSetSpec
	assign, unassign []ssoadmin.Assignment
	prune            bool
}

func (f file) wanted() ([]wantedSet, error) {
	if len(f.PermissionSets) == 0 {
		return nil, errors.New("permissionSets: there are none")
	}
	wanted, names := make([]wantedSet, len(f.PermissionSets)), map[string]bool{}
	for i, entry := range f.PermissionSets {
		var err error
		if wanted[i], err = entry.wanted(f.InstanceARN); err != nil {
			return nil, fmt.Errorf("permissionSets[%d].%w", i, err)
		}
		// One entry's prune would undo the other's assignments.
		name := strings.TrimSpace(entry.Name)
		if names[name] {
			return nil, fmt.Errorf("permissionSets[%d].name: %q is listed twice; merge the two", i, name)
		}
		names[name] = true
	}
	return wanted, nil
}

func (e setEntry) wanted(instanceARN string) (w wantedSet, err error) {
	w.prune = e.Assignments.Prune
	w.spec = ssoadmin.PermissionSetSpec{
		InstanceARN: instanceARN, Name: e.Name, Description: e.Description, RelayState: e.RelayState, InlinePolicy: policyText(e.InlinePolicy),
		ManagedPolicies: e.ManagedPolicies, CustomerManagedPolicies: e.CustomerManagedPolicies, Boundary: e.Boundary,
		SetTags: e.Tags, RemoveTags: e.RemoveTags, SkipPolicyCheck: e.SkipPolicyCheck,
		RemoveInlinePolicy: e.RemoveInlinePolicy, RemoveBoundary: e.RemoveBoundary, RemoveRelayState: e.RemoveRelayState,
	}
	if e.SessionDuration != nil {
		text := strings.ToLower(strings.TrimSpace(*e.SessionDuration))
		w.spec.SessionDuration, err = time.ParseDuration(strings.TrimPrefix(text, "pt"))
		if err != nil || w.spec.SessionDuration == 0 {
			return w, fmt.Errorf("sessionDuration: %q: want a duration such as PT4H or 4h", *e.SessionDuration)
		}
	}
	if w.assign, err = expand("assignments.assign", e.Assignments.Assign); err != nil {
		return w, err
	}
	if w.unassign, err = expand("assignments.unassign", e.Assignments.Unassign); err != nil {
		return w, err
	}
	assigned := setOf(w.assign)
	for _, a := range w.unassign {
		if assigned[a] {
			return w, fmt.Errorf("assignments: %s %s in account %s is in both assign and unassign", a.PrincipalType, a.PrincipalID, a.AccountID)
		}
	}
	return w, nil
}

func policyText(raw json.RawMessage) *string {
	var text *string
	if len(raw) > 0 && json.Unmarshal(raw, &text) != nil {
		object := string(raw)
		return &object
	}
	return text
}

func expand(field string, entries []grantEntry) ([]ssoadmin.Assignment, error) {
	var assignments []ssoadmin.Assignment
	for i, entry := range entries {
		if len(entry.Accounts) == 0 {
			return nil, fmt.Errorf("%s[%d].accounts: there are none", field, i)
		}
		for _, account := range entry.Accounts {
			a, err := ssoadmin.Assignment{PermissionSetARN: anySet, AccountID: account, PrincipalType: entry.PrincipalType, PrincipalID: entry.PrincipalID}.Normalize()
			if err != nil {
				return nil, fmt.Errorf("%s[%d]: %w", field, i, err)
			}
			assignments = append(assignments, a)
		}
	}
	return assignments, nil
}

func setOf(assignments []ssoadmin.Assignment) map[ssoadmin.Assignment]bool {
	set := map[ssoadmin.Assignment]bool{}
	for _, a := range assignments {
		set[a] = true
	}
	return set
}
