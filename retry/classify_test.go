package retry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/retry"
)

func coded(code string) error { return &smithy.GenericAPIError{Code: code, Message: "message"} }

func replied(status int, err error) error {
	return &smithyhttp.ResponseError{Response: &smithyhttp.Response{Response: &http.Response{StatusCode: status}}, Err: err}
}

func TestClassify(t *testing.T) {
	tests := map[string]struct {
		err  error
		want retry.Class
	}{
		"nil":                      {nil, retry.Unclassified},
		"plain":                    {errors.New("no"), retry.Permanent},
		"untyped throttle":         {replied(400, coded("Throttling")), retry.Throttled},
		"Cognito's throttle":       {coded("TooManyRequestsException"), retry.Throttled},
		"unknown code with 429":    {replied(429, coded("Novel")), retry.Throttled},
		"quota":                    {replied(400, coded("LimitExceededException")), retry.Permanent},
		"quota with 429":           {replied(429, coded("LimitExceededException")), retry.Permanent},
		"conflict with 400":        {replied(400, coded("ConflictException")), retry.Busy},
		"busy stack set":           {replied(409, coded("OperationInProgressException")), retry.Busy},
		"untyped server fault":     {coded("InternalFailure"), retry.Transient},
		"server fault with 400":    {replied(400, coded("InternalServerException")), retry.Transient},
		"unknown code with 503":    {replied(503, coded("Novel")), retry.Transient},
		"denied":                   {replied(400, coded("AccessDeniedException")), retry.Permanent},
		"wrapped":                  {fmt.Errorf("step: %w", coded("ThrottlingException")), retry.Throttled},
		"broken connection":        {&smithyhttp.RequestSendError{Err: io.EOF}, retry.Transient},
		"no such host":             {&smithyhttp.RequestSendError{Err: &net.DNSError{IsNotFound: true}}, retry.Permanent},
		"HTTP client's timeout":    {&smithyhttp.RequestSendError{Err: context.DeadlineExceeded}, retry.Transient},
		"success cut short":        {replied(200, &smithy.DeserializationError{Err: io.ErrUnexpectedEOF}), retry.Transient},
		"refusal cut short":        {replied(400, &smithy.DeserializationError{Err: io.ErrUnexpectedEOF}), retry.Transient},
		"a proxy's refusal":        {replied(403, &smithy.DeserializationError{Err: errors.New("invalid character '<'")}), retry.Permanent},
		"cancelled":                {context.Canceled, retry.Permanent},
		"deadline":                 {context.DeadlineExceeded, retry.Permanent},
		"response error with none": {&smithyhttp.ResponseError{Err: coded("Throttling")}, retry.Throttled},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tt.want, retry.Classify(tt.err, nil)) })
	}
}

func TestRulesWinOverBuiltInAndAMarkOverBoth(t *testing.T) {
	rules := retry.Rules{"ConflictException": retry.Permanent, "Throttling": retry.Unclassified}
	conflict := coded("ConflictException")
	marked := retry.Mark(conflict, retry.Transient)

	assert.Equal(t, retry.Permanent, retry.Classify(conflict, rules))
	assert.Equal(t, retry.Throttled, retry.Classify(coded("Throttling"), rules))
	assert.Equal(t, retry.Transient, retry.Classify(marked, rules))
	assert.ErrorIs(t, marked, conflict)
	assert.EqualError(t, marked, conflict.Error())
	assert.NoError(t, retry.Mark(nil, retry.Busy))
}

func TestCode(t *testing.T) {
	assert.Equal(t, "Throttling", retry.Code(fmt.Errorf("step: %w", coded("Throttling"))))
	assert.Empty(t, retry.Code(errors.New("Throttling")))
	assert.Empty(t, retry.Code(nil))
}

func TestClassString(t *testing.T) {
	assert.Equal(t, "throttled", retry.Throttled.String())
	assert.Equal(t, "Class(9)", retry.Class(9).String())
}

func TestLimitExceededIsAQuotaOnlyWhereThatIsKnown(t *testing.T) {
	for service, want := range map[string]retry.Class{
		"CloudFormation": retry.Permanent, "Cognito Identity Provider": retry.Permanent, "Kinesis": retry.Throttled,
	} {
		err := &smithy.OperationError{ServiceID: service, Err: &smithy.GenericAPIError{Code: "LimitExceededException"}}
		assert.Equal(t, want, retry.Classify(err, nil), service)
	}
}
