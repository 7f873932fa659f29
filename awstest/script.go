package awstest

import (
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/aws/smithy-go"
)

// Step is one scripted answer. Steps for the same operation are used in the
// order written; different operations may come in any order.
type Step struct {
	stub      *Stub
	operation string
	answer    func(input any) (output any, err error) // the SDK's middleware is untyped
	times     int
	used      int
	status    int
}

// Reply scripts out as the answer to the operation that returns it.
//
//	awstest.Reply(stub, &ssoadmin.ProvisionPermissionSetOutput{…})
func Reply[Out any](stub *Stub, out *Out) *Step {
	stub.t.Helper()
	return stub.add(operationOf[Out](stub, "Output"), func(any) (any, error) { return copyOf(out), nil })
}

// Fail scripts err as the answer to the operation that takes an In. An API error,
// typed or made by [Error], is wrapped with an HTTP status as the SDK wraps it.
//
//	awstest.Fail[ssoadmin.ProvisionPermissionSetInput](stub, &types.ConflictException{})
func Fail[In any](stub *Stub, err error) *Step {
	stub.t.Helper()
	if err == nil {
		stub.t.Errorf("awstest: Fail[%s] needs an error", reflect.TypeFor[In]())
		err = errors.New("awstest: nil error in the script")
	}
	return stub.add(operationOf[In](stub, "Input"), func(any) (any, error) { return nil, err })
}

// Handle scripts an answer that depends on the input.
func Handle[In, Out any](stub *Stub, answer func(*In) (*Out, error)) *Step {
	stub.t.Helper()
	operation := operationOf[In](stub, "Input")
	if operationOf[Out](stub, "Output") != operation {
		stub.t.Errorf("awstest: %s is not the output for %s", reflect.TypeFor[Out](), reflect.TypeFor[In]())
	}
	return stub.add(operation, func(input any) (any, error) {
		in, _ := input.(*In)
		out, err := answer(in)
		return copyOf(out), err
	})
}

// Inputs returns the input of every attempt made so far at the operation that takes an In.
func Inputs[In any](stub *Stub) []*In {
	stub.mu.Lock()
	defer stub.mu.Unlock()
	var inputs []*In
	for _, input := range stub.inputs {
		if in, ok := input.(*In); ok {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// Error returns an API error that has no type of its own, as Throttling and InternalFailure have none.
func Error(code, message string) error {
	return &smithy.GenericAPIError{Code: code, Message: message}
}

// Times makes the step answer n requests, and not one. With [Always] it answers all, and at least one.
func (s *Step) Times(n int) *Step {
	s.stub.mu.Lock()
	defer s.stub.mu.Unlock()
	s.times = n
	return s
}

// Status sets the HTTP status of the step's API error. The default is 500 for a
// server's fault or a code that starts with "Internal", and 400 for the rest.
func (s *Step) Status(code int) *Step {
	s.stub.mu.Lock()
	defer s.stub.mu.Unlock()
	s.status = code
	return s
}

func (s *Step) statusOf(err smithy.APIError) int {
	switch {
	case s.status != 0:
		return s.status
	case err.ErrorFault() == smithy.FaultServer || strings.HasPrefix(err.ErrorCode(), "Internal"):
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

// operationOf names the operation of an SDK input or output type, with its package.
func operationOf[T any](stub *Stub, suffix string) string {
	stub.t.Helper()
	name, ok := strings.CutSuffix(reflect.TypeFor[T]().String(), suffix)
	if !ok {
		stub.t.Errorf("awstest: %s is not an SDK operation's %s struct", name, suffix)
	}
	return name
}

// copyOf spares the script's value, since the SDK writes metadata into each output.
func copyOf[T any](value *T) *T {
	copied := new(T)
	if value != nil {
		*copied = *value
	}
	return copied
}
