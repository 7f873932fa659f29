package ssoadmin

import "context"

// Access is permission sets, and who has them in which accounts.
type Access struct {
	// PermissionSets are created if they are missing, and made to match. Each may give only its Name.
	PermissionSets []PermissionSetSpec
	Grants         []Grant
}

// Grant gives a permission set to some groups and users, in some accounts.
type Grant struct {
	// PermissionSet is a name or an ARN. It may be a set that the same call creates.
	PermissionSet string
	// Groups and Users are IDs. With [Options.Directory], they may also be display names and user names.
	// A value that has the form of an ID is tried as an ID first.
	Groups, Users []string
	// Targets are the accounts, less those of Except. Both are account IDs. With [Options.Organization], they may
	// also be the IDs of OUs and of the root, the names of accounts, and the paths of OUs, such as "/Workloads/Prod".
	// An OU, or the root "/", means the accounts that are in it now, at any depth. In Targets it never stands for
	// the management account or a closed one, which must be named.
	Targets, Except []string
}

// Directory turns the names of groups and users into IDs, and back. The Client of
// [github.com/awsteady/awsteady/ssoadmin/directory] is one, and so can be an inventory of your own.
//
// Each method returns its answers by the names or IDs that it was given, and leaves out those that do not exist.
// Access is revoked on these answers. They must not be older than the call, and a read that failed must be an error.
type Directory interface {
	GroupIDs(ctx context.Context, identityStoreID string, names []string) (map[string]string, error)
	UserIDs(ctx context.Context, identityStoreID string, names []string) (map[string]string, error)
	GroupNames(ctx context.Context, identityStoreID string, ids []string) (map[string]string, error)
	UserNames(ctx context.Context, identityStoreID string, ids []string) (map[string]string, error)
}
