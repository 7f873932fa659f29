package ssoadmin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// Assignment gives a user or a group a permission set in an account.
type Assignment struct {
	PermissionSetARN, AccountID string
	// PrincipalID is the user's or group's ID in the identity store, not its name.
	PrincipalID   string
	PrincipalType types.PrincipalType
}

// Normalize returns a as the calls read it, for comparing with what [Client.ListAssignments]
// yields, or the [*awsteady.InvalidInputError] that they would give. It makes no request.
func (a Assignment) Normalize() (Assignment, error) {
	set, setErr := parseSetARN(a.PermissionSetARN)
	account, accountErr := ident.Account("AccountID", a.AccountID)
	id, kind, principalErr := parsePrincipal(a.PrincipalID, a.PrincipalType)
	if err := cmp.Or(setErr, accountErr, principalErr); err != nil {
		return Assignment{}, err
	}
	return Assignment{PermissionSetARN: set.arn, AccountID: account, PrincipalID: id, PrincipalType: kind}, nil
}

func parsePrincipal(id string, kind types.PrincipalType) (string, types.PrincipalType, error) {
	id, err := parsePrincipalID(id)
	clean := types.PrincipalType(strings.ToUpper(ident.Trim(string(kind))))
	if err == nil && !slices.Contains(clean.Values(), clean) {
		err = ident.Invalid("PrincipalType", string(kind), "want USER or GROUP")
	}
	return id, clean, err
}

// key returns a as it is compared.
func (a Assignment) key() Assignment {
	a.PrincipalID = strings.ToLower(a.PrincipalID)
	return a
}

func (a Assignment) principal() string { return string(a.PrincipalType) + " " + a.PrincipalID }

func (a Assignment) grantee() string { return a.principal() + " in account " + a.AccountID }

// place is one set in one account.
type place struct{ set, account string }

func (a Assignment) place() place { return place{a.PermissionSetARN, a.AccountID} }

// setID returns the set of an assignment that is clean.
func (a Assignment) setID() setID {
	set, _ := parseSSOARN(a.PermissionSetARN)
	return set
}

// findIn returns a as the list spells it, and whether the list has it.
func (a Assignment) findIn(listed []Assignment) (Assignment, bool) {
	if i := slices.IndexFunc(listed, func(other Assignment) bool { return other.key() == a.key() }); i >= 0 {
		return listed[i], true
	}
	return a, false
}

// turn is the key under which calls on a take turns.
func (a Assignment) turn() string { return a.PermissionSetARN + " " + a.key().grantee() }

func compareAssignments(a, b Assignment) int {
	return cmp.Or(
		cmp.Compare(a.PermissionSetARN, b.PermissionSetARN),
		cmp.Compare(a.AccountID, b.AccountID),
		cmp.Compare(a.principal(), b.principal()),
	)
}
