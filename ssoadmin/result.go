package ssoadmin

import "github.com/awsteady/awsteady"

// Result is what a call did to one permission set or one assignment or, with DryRun, would do.
type Result struct {
	// PermissionSetARN is empty only for a set that was not, or not yet, created.
	PermissionSetARN string
	// RequestID is AWS's ID for the provisioning or the assignment, if there was one.
	RequestID string
	// AccountID is set for an assignment, and by [Client.ProvisionAccounts].
	AccountID string
	// Created says that the call created the set.
	Created bool
	// Provisioned says that a provisioning succeeded or, with DryRun, would be run.
	Provisioned bool
	// Changes lists the changes to the definition or the assignment. Provisioning is not one.
	Changes []awsteady.Change
	// Warnings lists what is doubtful, and was no reason to stop.
	Warnings []string
	// Err is this item's error, in a batch.
	Err error
}

func (r *Result) changes() []awsteady.Change { return r.Changes }
