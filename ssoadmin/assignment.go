package ssoadmin

import (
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
	clean, _, err := a.check()
	if err != nil {
		return Assignment{}, err
	}
	return clean, nil
}

func (a Assignment) check() (clean Assignment, set setID, err error) {
	if set, err = parseSetARN(a.PermissionSetARN); err != nil {
		return clean, set, err
	}
	clean.PermissionSetARN = set.arn
	if clean.AccountID, err = ident.Account("AccountID", a.AccountID); err != nil {
		return clean, set, err
	}
	if clean.PrincipalID, err = parsePrincipalID(a.PrincipalID); err != nil {
		return clean, set, err
	}
	clean.PrincipalType = types.PrincipalType(strings.ToUpper(ident.Trim(string(a.PrincipalType))))
	if !slices.Contains(clean.PrincipalType.Values(), clean.PrincipalType) {
		err = ident.Invalid("PrincipalType", string(a.PrincipalType), "want USER or GROUP")
	}
	return clean, set, err
}

// key returns a as it is compared.
func (a Assignment) key() Assignment {
	a.PrincipalID = strings.ToLower(a.PrincipalID)
	return a
}

func (a Assignment) principal() string { return string(a.PrincipalType) + " " + a.PrincipalID }

func (a Assignment) grantee() string { return a.principal() + " in account " + a.AccountID }
