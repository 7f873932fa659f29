// Package awstest lets a test stand in for AWS behind the real SDK client, with
// no network and no credentials.
//
// A [Stub] answers each request from a script. Use it to pin down exactly what is
// sent, or to stage one odd answer.
//
// A [Server] puts latency, a [Fault] list and a call log in front of a handler that
// speaks AWS's wire protocol. The stateful fakes (ssoadmintest, stacksettest and
// cognitotest) each embed one. Use them to test outcomes.
//
// Both work inside a testing/synctest bubble, where retries and waits take no real time.
package awstest
