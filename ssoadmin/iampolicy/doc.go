// Package iampolicy checks and compares IAM identity policies, offline.
//
// IAM Identity Center stores a bad inline policy without complaint, and fails later,
// in each account, with no detail. [Validate] finds such errors first and says where
// they are. [Warnings] lists what is only doubtful. [Equal] compares two policies
// by meaning, and [Diff] says what each statement gains and loses.
//
// Every function reads a policy as people have it: with a byte order mark or CRLF,
// as UTF-16, or URL-encoded as IAM returns it. [Normalize] gives the clean text.
//
// A document may be up to 1 MiB long, with 100,000 values nested 64 deep. The far
// smaller limits of an inline policy are checked by package ssoadmin.
package iampolicy
