// Package awsteady is the vocabulary shared by a set of packages over aws-sdk-go-v2 whose calls do what the caller meant:
//
//   - [github.com/awsteady/awsteady/ssoadmin]: IAM Identity Center permission sets and assignments.
//   - [github.com/awsteady/awsteady/stackset]: CloudFormation stack sets and their instances.
//   - [github.com/awsteady/awsteady/stackset/cloudcontrol]: the same sets, patched through Cloud Control.
//   - [github.com/awsteady/awsteady/cognito]: user pools and all that is in them, but for users.
//   - [github.com/awsteady/awsteady/organization] and [github.com/awsteady/awsteady/ssoadmin/directory]: the accounts,
//     OUs, users and groups that the others can then name.
//
// # Promises
//
// Every call that changes something keeps all of these. Where AWS makes one impossible, the call's documentation says so.
//
//  1. It keeps what you did not mention. Removal is asked for by name, or by a flag such as Prune.
//  2. It is safe to run again. Already done is success, and a call that was cut off finishes the job.
//  3. It returns when the change is live, not when AWS accepted it.
//  4. It says why it failed: AWS's reason, the resource, the operation ID, each account and region.
//  5. It refuses early. Input that is ambiguous or sure to fail gets an [*InvalidInputError] before any write.
//  6. It ends. Every retry and wait is finite and obeys the context.
//  7. It shows its work. The result lists each [Change], and DryRun gives that list with no write.
//
// # Reviewing a plan
//
// A dry run's changes can be stored, reviewed, and then enforced on the real run:
//
//	plan, err := client.ApplyPermissionSet(ctx, spec, func(o *ssoadmin.Options) { o.DryRun = true })
//	…
//	_, err = client.ApplyPermissionSet(ctx, spec, func(o *ssoadmin.Options) { o.Approve = awsteady.Expect(plan.Changes) })
//
// # Errors
//
// Errors wrap their causes, so [errors.As] finds the SDK's typed error and [errors.Is] the context's. A failed operation
// is a [*waiter.FailedError], a wait cut short a [*waiter.TimeoutError], and a retry that reached its limit a
// [*retry.ExhaustedError]. [Pending] tells a call that should be run again from one that has failed. Once a write may
// have landed, the result is returned beside the error.
package awsteady
