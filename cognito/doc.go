// Package cognito changes one setting of a Cognito app client, user pool,
// identity provider, resource server or MFA configuration, and leaves the rest alone.
//
// Cognito's updates reset what they omit, and refuse parts of Cognito's own Describe
// output. So each update here reads the resource, gives your Edit function the whole
// of it as the SDK's update input, writes the result if it differs in meaning, and
// checks that what AWS stored is what was meant.
//
// # Edit
//
// Edit receives a deep copy. Emptying a field asks for its default. Lists are sets,
// so append is safe to repeat. Fields that AWS ties together move together.
//
// Edit runs again on a fresh read whenever the write is retried, but not when a write
// whose reply was lost turns out to have landed. It may not change an identifier. Its
// error comes back wrapped, with nothing written. Updates to one pool take turns within
// a [Client], so Edit must not start another update of that pool.
//
// # Other writers
//
// Cognito has no version token. A write by another process or Client, between this
// package's read and its write, is lost without a sign.
package cognito
