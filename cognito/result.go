package cognito

import (
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/oneline"
)

// Result is the outcome of a call that writes.
//
// The field for the call's own resource holds its state after the write, or as it was read if nothing was written.
// It is AWS's own description, so it includes the resource's secrets. It is nil if the resource does not exist, as after
// a delete or in the dry run of a create, and beside an error if the state is not known.
type Result struct {
	Client           *types.UserPoolClientType
	UserPool         *types.UserPoolType // also for AddCustomAttributes
	IdentityProvider *types.IdentityProviderType
	ResourceServer   *types.ResourceServerType
	MFAConfig        *sdk.GetUserPoolMfaConfigOutput
	Group            *types.GroupType
	Domain           *types.DomainDescriptionType
	Branding         *types.ManagedLoginBrandingType

	// Created says that the call created the resource or, in a dry run, that it would.
	Created bool
	// Changes is empty if the resource was already as wanted, and so nothing was written.
	Changes []awsteady.Change
	// Carried names the members of AWS's description that the compiled SDK does
	// not know, and that the write sent back as they were.
	Carried []string
	// Warnings are effects that the caller may not expect, one line each.
	Warnings []string
}

// MismatchError reports a write that AWS accepted, after which the resource is not
// as it was meant to be. In each change, Before is what was meant and After what AWS holds.
type MismatchError struct {
	NotTaken []awsteady.Change // edited, and not stored
	Moved    []awsteady.Change // not edited; AWS changed it, or another writer did
}

// Error returns one line that names each field.
func (e *MismatchError) Error() string {
	var parts []string
	for _, change := range e.NotTaken {
		parts = append(parts, change.Path+" did not take"+contrast(change))
	}
	for _, change := range e.Moved {
		parts = append(parts, change.Path+" moved unasked"+contrast(change))
	}
	const maxText = 4000
	return "AWS accepted the write, but " + oneline.Clip(strings.Join(parts, "; "), maxText)
}

func contrast(change awsteady.Change) string {
	if change.Sensitive {
		return ""
	}
	show := func(value string) string {
		if value == "" {
			return "none"
		}
		return oneline.Quote(value)
	}
	return " (meant " + show(change.Before) + ", found " + show(change.After) + ")"
}
