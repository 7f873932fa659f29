// Package stackset manages CloudFormation stack sets and their instances.
//
// Give the Client an Organization, and say where the set must be deployed:
//
//	client := stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Organization = organization.NewFromConfig(cfg) })
//	result, err := client.SyncStackInstances(ctx, &stackset.SyncStackInstancesInput{
//		StackSetName: "Baseline",
//		Groups: []stackset.Group{
//			{Targets: []string{"r-1abc"}, Regions: []string{"us-east-1"}},
//			{Targets: []string{"ou-1abc-sandbox1"}, Regions: []string{"us-east-1"}, SetOverrides: map[string]string{"Days": "7"}},
//		},
//	})
//
// A call reads the set, plans the operations that make the change, runs them one after another, and returns when they
// have ended. It waits for a busy set, and keeps every parameter, tag and override that it was not asked to change. An
// operation that AWS calls SUCCEEDED although some of its instances failed is a [*waiter.FailedError].
//
// # Targets
//
// A target is an account, an OU or a root. An OU means the accounts that are in it now, at any depth.
//
// With no [Options.Organization], the package knows where an account is only from the OU through which its instances
// were deployed. Where that is not enough it leaves the choice to AWS, warns, or refuses, and it prunes only on proof.
//
// # Running a call again
//
// A call that was cut off finishes the job when it is run again. On the same [Client] it joins the operations of the
// earlier run, and reports how they ended. See [Run] for a token that does the same from any Client.
package stackset
