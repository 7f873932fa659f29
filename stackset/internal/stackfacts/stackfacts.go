// Package stackfacts lists what is not known about AWS's stack sets. Users of the fake
// set all of it one way or the other; the library's own tests mix the answers.
package stackfacts

// Facts are each false, or empty, for the best guess.
type Facts struct {
	// Sets.

	KeepOmitted         bool // an update keeps the description, execution role and DependsOn that it omits
	QuestionMarks       bool // a set's text reads back with "?" for each character beyond ASCII
	RefuseRetainWhenOff bool // RetainStacksOnAccountRemoval is refused beside Enabled=false, even when it is false
	TargetsBlockDelete  bool // a set that deploys automatically is not empty while it has a target

	// Instances.

	MaskOverrides          bool // overrides of NoEcho parameters read as ****
	IgnoreAbsentOverrides  bool // UsePreviousValue for an override that an instance lacks is ignored, not a failure
	AcceptNestedTargets    bool // an update or delete may name any OU, not only the set's own targets
	AcceptTopLevelAccounts bool // an update of a service-managed set may name accounts outside DeploymentTargets
	RefuseAccountsWithNone bool // an account with no instance is refused in an update's OUs, or if a delete names it
	RefuseUnknownOUs       bool // a create is refused if one of its OUs does not exist
	RelabelInstances       bool // creating an instance again through another OU changes its OrganizationalUnitId
	SkipExisting           bool // a create with no overrides passes over CURRENT instances, and its results omit them
	SelectByRecordedOU     bool // an update or delete finds a moved account by the OU that its instance records
	LeftBehindPending      bool // an instance that a targeted UpdateStackSet leaves behind reads PENDING

	// Auto-deployment.

	FilteredDeleteEndsTarget bool // a delete with an account filter ends auto-deployment for the whole OU
	DeleteEndsNestedTargets  bool // a delete that ends a target also ends the targets beneath it
	MoveRemakesStack         bool // a move between two targets of one set deletes the stack and creates it again

	// Operations.

	AcceptReplays        bool   // an identical request under a used operation ID is answered 200, not 409
	NoProgress           bool   // an operation has no counts of finished instances, and no DriftDetectionStatus
	OldestOperationFirst bool   // the list of operations starts with the oldest
	StopQueued           bool   // a QUEUED operation can be stopped
	QueueDetection       bool   // managed execution queues a drift detection, as it does other operations
	UnknownDrift         bool   // an instance that could not be checked reads UNKNOWN, not its older drift status
	SuspendedResult      string // the status of a suspended account's row in an operation's results; "" for no row

	// Cloud Control.

	RefuseAbsentRemoval    bool // a patch that removes what is not there is refused, not ignored
	CompareCapabilities    bool // a patch of Capabilities alone updates the set
	DeleteOmittedInstances bool // a patch with no StackInstancesGroup deletes every instance
}

// Contrary returns the other answer to each, but for DeleteOmittedInstances, which no client could survive.
func Contrary() Facts {
	return Facts{
		KeepOmitted: true, QuestionMarks: true, RefuseRetainWhenOff: true, TargetsBlockDelete: true,

		MaskOverrides: true, IgnoreAbsentOverrides: true, AcceptNestedTargets: true, AcceptTopLevelAccounts: true,
		RefuseAccountsWithNone: true, RefuseUnknownOUs: true, RelabelInstances: true, SkipExisting: true,
		SelectByRecordedOU: true, LeftBehindPending: true,

		FilteredDeleteEndsTarget: true, DeleteEndsNestedTargets: true, MoveRemakesStack: true,

		AcceptReplays: true, NoProgress: true, OldestOperationFirst: true, StopQueued: true, QueueDetection: true,
		UnknownDrift: true, SuspendedResult: "CANCELLED",

		RefuseAbsentRemoval: true, CompareCapabilities: true,
	}
}

// Holder is embedded in the fake's options, where it adds nothing to the exported API.
type Holder struct{ facts Facts }

func (h *Holder) held() *Facts { return &h.facts }

// In returns the facts in the fake's options.
func In(options interface{ held() *Facts }) *Facts { return options.held() }
