package awstest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// TB is the part of testing.TB that a [Stub] uses.
type TB interface {
	Helper()
	Errorf(format string, args ...any)
	Cleanup(func())
}

// Stub answers an SDK client's requests from a script, written with [Reply], [Fail]
// and [Handle]. A request with no answer left fails the test, and so does an answer
// that was never used. It is safe for concurrent use.
type Stub struct {
	t TB

	mu     sync.Mutex
	steps  []*Step
	inputs []any
}

// NewStub returns a Stub with an empty script.
func NewStub(t TB) *Stub {
	t.Helper()
	stub := &Stub{t: t}
	t.Cleanup(stub.checkUsed)
	return stub
}

// Config returns a configuration, for any service's client, whose requests the script answers.
func (s *Stub) Config() aws.Config {
	cfg := config(smithyhttp.ClientDoFunc(func(*http.Request) (*http.Response, error) {
		return nil, errors.New("awstest: the stub's middleware was removed")
	}))
	cfg.APIOptions = []func(*middleware.Stack) error{s.install}
	return cfg
}

// install takes the typed input first, and answers last, so that the SDK's
// validation, retries and signing all run.
func (s *Stub) install(stack *middleware.Stack) error {
	var input any // a stack serves one call
	capture := middleware.InitializeMiddlewareFunc("awstest.Capture", func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		input = in.Parameters
		return next.HandleInitialize(ctx, in)
	})
	answer := middleware.FinalizeMiddlewareFunc("awstest.Answer", func(
		context.Context, middleware.FinalizeInput, middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		output, err := s.answer(input)
		return middleware.FinalizeOutput{Result: output}, middleware.Metadata{}, err
	})
	return errors.Join(stack.Initialize.Add(capture, middleware.After), stack.Finalize.Add(answer, middleware.After))
}

func (s *Stub) answer(input any) (any, error) {
	step, err := s.next(input)
	if err != nil {
		s.t.Errorf("%v", err)
		return nil, err
	}
	output, err := step.answer(input)
	var api smithy.APIError
	var wrapped *smithyhttp.ResponseError
	if errors.As(err, &api) && !errors.As(err, &wrapped) {
		reply := &smithyhttp.Response{Response: &http.Response{StatusCode: step.statusOf(api), Header: http.Header{}}}
		err = &awshttp.ResponseError{ResponseError: &smithyhttp.ResponseError{Response: reply, Err: err}, RequestID: wire.RequestID}
	}
	return output, err
}

func (s *Stub) next(input any) (*Step, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inputs = append(s.inputs, input)
	operation := strings.TrimSuffix(reflect.TypeOf(input).Elem().String(), "Input")
	answered := 0
	for _, step := range s.steps {
		if step.operation != operation {
			continue
		}
		if step.times == Always || step.used < step.times {
			step.used++
			return step, nil
		}
		answered += step.used
	}
	return nil, fmt.Errorf("awstest: unscripted call to %s (the script answered %d before it); add awstest.Reply(stub, &%[1]sOutput{})",
		operation, answered)
}

func (s *Stub) add(operation string, answer func(any) (any, error)) *Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	step := &Step{stub: s, operation: operation, answer: answer, times: 1}
	s.steps = append(s.steps, step)
	return step
}

func (s *Stub) checkUsed() {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, step := range s.steps {
		switch {
		case step.used == 0 && step.times != 0:
			s.t.Errorf("awstest: step %d of the script, an answer to %s, was never used", i+1, step.operation)
		case step.used < step.times:
			s.t.Errorf("awstest: step %d of the script, an answer to %s, was used %d of %d times", i+1, step.operation, step.used, step.times)
		}
	}
}
