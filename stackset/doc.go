// Package stackset manages CloudFormation stack sets and their instances.
//
// A call reads the set, plans the fewest operations that make the change, runs them
// one after another, and returns when they have ended. It waits for a busy set, sends
// each ID in the member that AWS wants for it, and keeps every parameter, tag and
// override that it was not asked to change. An operation that AWS calls SUCCEEDED
// although some of its instances failed is a [*waiter.FailedError].
//
// # Targets
//
// A target is an account, an OU or a root. An OU includes the OUs beneath it. The
// package does not call AWS Organizations: it knows where an account is only from the
// OU through which its instances were deployed. Where that is not enough it leaves the
// choice to AWS, warns, or refuses. It never sends a target wider than the one given.
//
// # Running a call again
//
// A call that was cut off finishes the job when it is run again. If its operation is
// still running, the second call joins it. See [Run] for a token that also ties a
// call to operations that have ended.
package stackset
