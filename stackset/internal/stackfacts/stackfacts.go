// Package stackfacts lists what is not known about AWS's stack sets. Users of the fake
// set all of it one way or the other; the library's own tests mix the answers.
package stackfacts

// Facts are each false, or empty, for the best guess.
type Facts struct {
	AcceptReplays          bool // an identical request under a used operation ID is answered 200, not 409
	KeepOmitted            bool // an update keeps the description, execution role and DependsOn that it omits
	MaskOverrides          bool // overrides of NoEcho parameters read as ****
	IgnoreAbsentOverrides  bool // UsePreviousValue for an override that an instance lacks is ignored, not a failure
	AcceptNestedTargets    bool // an update or delete may name any OU, not only the set's own targets
	RefuseAccountsWithNone bool // an update or delete is refused if an account of its OUs has no instance
	RelabelInstances       bool // creating an instance again through another OU changes its OrganizationalUnitId
	NoProgress             bool // an operation's status has no counts of finished instances
	RefuseAbsentRemoval    bool // a patch that removes what is not there is refused, not ignored
	CompareCapabilities    bool // a patch of Capabilities alone updates the set
	DeleteOmittedInstances bool // a patch with no StackInstancesGroup deletes every instance

	SuspendedResult string // the status of a suspended account's row in an operation's results
}

// Contrary returns the other answer to each, but for DeleteOmittedInstances, which no client could survive.
func Contrary() Facts {
	return Facts{
		AcceptReplays: true, KeepOmitted: true, MaskOverrides: true, IgnoreAbsentOverrides: true, AcceptNestedTargets: true,
		RefuseAccountsWithNone: true, RelabelInstances: true, NoProgress: true, RefuseAbsentRemoval: true, CompareCapabilities: true,
		SuspendedResult: "CANCELLED",
	}
}

// Holder is embedded in the fake's options, where it adds nothing to the exported API.
type Holder struct{ facts Facts }

func (h *Holder) held() *Facts { return &h.facts }

// In returns the facts in the fake's options.
func In(options interface{ held() *Facts }) *Facts { return options.held() }
