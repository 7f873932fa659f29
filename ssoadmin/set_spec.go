package ssoadmin

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
)

// PermissionSetSpec says how a permission set should be. What it leaves out is kept, unless Exact is set.
type PermissionSetSpec struct {
	// PermissionSetARN names the set. Without it, InstanceARN and Name do, and the
	// set is created if it is missing. Beside it, they must agree with it.
	PermissionSetARN  string
	InstanceARN, Name string

	// Description and RelayState are kept if nil, and refused if empty. AWS cannot remove a description.
	Description, RelayState *string
	// SessionDuration is from 1 to 12 hours. Zero keeps it.
	SessionDuration time.Duration
	// InlinePolicy is the set's one inline policy, compared by meaning. Nil keeps it; empty is refused.
	InlinePolicy *string
	// ManagedPolicies are AWS's, by ARN.
	ManagedPolicies Attachments[string]
	// CustomerManagedPolicies must exist in every account that has the set. A nil Path means "/".
	CustomerManagedPolicies Attachments[types.CustomerManagedPolicyReference]
	// Boundary replaces the permissions boundary. Nil keeps it; the zero value is refused.
	Boundary *types.PermissionsBoundary
	// SetTags adds or changes tags, and RemoveTags removes them by key. Other tags stay.
	SetTags    map[string]string
	RemoveTags []string

	// RemoveInlinePolicy, RemoveBoundary and RemoveRelayState remove what they name.
	RemoveInlinePolicy, RemoveBoundary, RemoveRelayState bool

	// Exact makes the spec the whole set: the policies, boundary, relay state and tags that it lacks are removed.
	// Tags whose keys start with "aws:" stay, and so do a description and a session duration that the spec lacks.
	Exact bool

	// SkipPolicyCheck leaves the inline policy, its size and the number of policies for AWS to judge.
	SkipPolicyCheck bool
	// SkipProvision stores the changes and leaves the accounts stale.
	SkipProvision bool
	// ForceProvision provisions even if nothing changed and no account is stale.
	ForceProvision bool
}

// Attachments says which policies of one kind a set should and should not have.
type Attachments[T any] struct {
	Attach, Detach []T
	// Prune also detaches whatever Attach does not name.
	Prune bool
}
