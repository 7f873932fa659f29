package awstest

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Call is one request that a [Server] received.
type Call struct {
	Operation string
	Time      time.Time // when it arrived
	Header    http.Header
	Body      string // as sent: JSON, or a form for CloudFormation
	Code      string // the error code of the answer, or ""
	Applied   bool   // the handler accepted it, whatever became of the reply
}

// IsWrite reports whether the operation is anything but a Describe, Get or List.
func (c Call) IsWrite() bool {
	return !slices.ContainsFunc([]string{"Describe", "Get", "List"}, func(verb string) bool {
		return strings.HasPrefix(c.Operation, verb)
	})
}

// Calls is a log of requests, oldest first.
type Calls []Call

// Where returns the calls for which keep is true.
func (calls Calls) Where(keep func(Call) bool) Calls {
	return slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return !keep(c) })
}

// To returns the calls to one operation.
func (calls Calls) To(operation string) Calls {
	return calls.Where(func(c Call) bool { return c.Operation == operation })
}

// Writes returns the calls that tried to change something.
func (calls Calls) Writes() Calls { return calls.Where(Call.IsWrite) }

// Applied returns the calls that the handler accepted.
func (calls Calls) Applied() Calls { return calls.Where(func(c Call) bool { return c.Applied }) }

// Operations returns each call's operation.
func (calls Calls) Operations() []string {
	names := make([]string, len(calls))
	for i, c := range calls {
		names[i] = c.Operation
	}
	return names
}
