package ssoadmin

import "strings"

// A FailureReason is free text. It never decides an outcome alone: it adds a hint, or has the call try or read again.
type knownReason struct {
	text     string
	hint     string
	resubmit bool
	// absent says that a removal failed because there was nothing to remove.
	absent bool
}

const deniedAssignmentHint = "Hint: a delegated administrator cannot assign in the management account, " +
	"nor use a set that is provisioned there"

var knownReasons = []knownReason{
	// A provisioning raced with the removal of an account's last assignment.
	{text: "Assignment not found", resubmit: true},
	{text: "Permission set provision not found", resubmit: true},
	{text: "unexpected internal service exception", resubmit: true},
	{text: "EntitlementItem doesn't exist", absent: true},
	{
		text: "Not supported policy",
		hint: "Hint: create the customer managed policy, with the same name and path, in every account that has the set",
	},
	{
		text: "Access denied by IAM",
		hint: "Hint: in the management account AWS acts with the caller's own IAM rights, " +
			"so grant the caller the IAM action named",
	},
	{
		text: "Obtaining permissions to manage your AWS account",
		hint: "Hint: the account may be closed or suspended; remove its assignments, or leave it out with ProvisionAccounts",
	},
	{
		text: "was not found in directory",
		hint: "Hint: check that PrincipalID is an ID in the identity store, of the kind that PrincipalType says",
	},
}

func recognize(reason string) knownReason {
	for _, known := range knownReasons {
		if strings.Contains(reason, known.text) {
			return known
		}
	}
	return knownReason{}
}
