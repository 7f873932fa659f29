// Package ssoadmin manages IAM Identity Center permission sets and account
// assignments, and returns when a change is in force in the accounts.
//
// [Client.ApplyPermissionSet] makes one set match a [PermissionSetSpec], with one
// provisioning however many changes. [Client.ApplyPermissionSets] does so for many,
// at the speed that AWS's quotas allow. The single calls, such as
// [Client.AttachManagedPolicy], suit a provider's separate resources: when they run
// at once on the same set, they share a provisioning. [Client.AssignAccounts] and
// [Client.UnassignAccounts] grant and revoke access in bulk.
//
// Every call that writes keeps the promises of package awsteady, with two
// exceptions that AWS forces. A provisioning has no idempotency token, so one whose
// reply is lost is started again, which changes nothing more. And there is no
// version token, so a write by another process just before our read, or between
// our read and our write, may go unseen.
//
// Use one [Client] for each instance and share it. Its calls share the request
// quota, the lookup of names, and what it has learned of AWS's speed.
package ssoadmin
