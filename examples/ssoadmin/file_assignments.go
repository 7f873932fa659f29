package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/ssoadmin"
)

// setAssignments is the other way to write grants: inside a set's own entry, and by ID alone.
type setAssignments struct {
	Assign   []assignmentEntry `json:"assign,omitempty"`
	Unassign []assignmentEntry `json:"unassign,omitempty"`
	Prune    bool              `json:"prune,omitempty"` // also unassign whatever Assign does not name
}

type assignmentEntry struct {
	PrincipalType types.PrincipalType `json:"principalType"`
	PrincipalID   string              `json:"principalId"`
	Accounts      []string            `json:"accounts"`
}

// addSetAssignments adds to in what the sets' own entries assign, unassign and prune.
func (f *file) addSetAssignments(in *ssoadmin.SyncAccessInput) error {
	var names, unpruned []string
	for i, entry := range f.PermissionSets {
		field, name := fmt.Sprintf("permissionSets[%d]", i), strings.TrimSpace(entry.Name)
		if slices.Contains(names, name) {
			return fmt.Errorf("%s.name: %q is listed twice; merge the two", field, name)
		}
		names = append(names, name)
		if !entry.Assignments.Prune {
			unpruned = append(unpruned, name)
		}
		assign, assignErr := grantsOf(name, field+".assignments.assign", entry.Assignments.Assign)
		unassign, unassignErr := grantsOf(name, field+".assignments.unassign", entry.Assignments.Unassign)
		if err := errors.Join(assignErr, unassignErr); err != nil {
			return err
		}
		in.Grants = append(in.Grants, assign...)
		in.Revoke = append(in.Revoke, unassign...)
	}
	if f.PruneAssignments || len(unpruned) == len(names) {
		return nil
	}
	// A prune reaches every set that a grant names, and a grant may name one in a way that only AWS can match.
	if len(f.Grants) > 0 {
		return errors.New("assignments.prune cannot stand beside grants; use pruneAssignments and keepAssignments")
	}
	in.PruneAssignments = true
	in.KeepAssignments = append(unpruned, in.KeepAssignments...)
	return nil
}

func grantsOf(set, field string, entries []assignmentEntry) (grants []ssoadmin.Grant, err error) {
	for i, entry := range entries {
		if len(entry.Accounts) == 0 {
			return nil, fmt.Errorf("%s[%d].accounts: there are none", field, i)
		}
		var a ssoadmin.Assignment
		for _, account := range entry.Accounts {
			if a, err = normalize(entry.PrincipalType, entry.PrincipalID, account); err != nil {
				return nil, fmt.Errorf("%s[%d]: %w", field, i, err)
			}
		}
		g := ssoadmin.Grant{PermissionSet: set, Groups: []string{a.PrincipalID}, Targets: entry.Accounts}
		if a.PrincipalType == types.PrincipalTypeUser {
			g.Groups, g.Users = nil, g.Groups
		}
		grants = append(grants, g)
	}
	return grants, nil
}

// normalize has the library judge the IDs of an assignment whose set is not known yet.
func normalize(kind types.PrincipalType, principal, account string) (ssoadmin.Assignment, error) {
	return ssoadmin.Assignment{
		PermissionSetARN: "arn:aws:sso:::permissionSet/ssoins-0000000000000000/ps-0000000000000000",
		AccountID:        account,
		PrincipalType:    kind,
		PrincipalID:      principal,
	}.Normalize()
}
