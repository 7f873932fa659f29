// Package ssoadmin manages IAM Identity Center's permission sets and account assignments. A call returns when its
// change is in force in the accounts.
//
//	client := ssoadmin.NewFromConfig(cfg)
//	result, err := client.ApplyPermissionSet(ctx, &ssoadmin.PermissionSetSpec{
//		InstanceARN:     instanceARN,
//		Name:            "Auditor",
//		ManagedPolicies: ssoadmin.Attachments[string]{Attach: []string{"arn:aws:iam::aws:policy/SecurityAudit"}},
//	})
//
// [Client.SyncAccess] makes all of an organization's sets and assignments match one description, with groups and
// accounts by name, and [Client.GetAccess] exports that description from an instance.
//
// [Client.ApplyPermissionSet] makes one set match a [PermissionSetSpec], with one provisioning however many changes it
// makes, and [Client.ApplyPermissionSets] does so for many. The single calls, such as [Client.AttachManagedPolicy], suit
// a provider's separate resources: when they run at once on the same set, they share a provisioning.
// [Client.AssignAccounts] and [Client.UnassignAccounts] grant and revoke access in bulk.
//
// Every call that writes keeps the promises of package awsteady, with two exceptions that AWS forces. A provisioning
// has no idempotency token, so one whose reply is lost is started again, which changes nothing more. And there is no
// version token, so a write by another process just before a call's read, or between its read and its write, may go
// unseen.
//
// Make one [Client], in the instance's primary region, and share it. Its calls share the request quota and the lookup
// of names. It also remembers its own writes, so a call that ran out of time carries on when it is run again.
package ssoadmin
