package waiter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/waiter"
)

func TestFailedErrorPutsCausesFirstAndGroupsThem(t *testing.T) {
	failed := &waiter.FailedError{Operation: provision, Status: "FAILED"}
	for i := range 1000 {
		account := fmt.Sprintf("%012d", i)
		f := waiter.Failure{Account: account, Region: "eu-west-1", Status: "CANCELLED", Reason: "tolerance exceeded"}
		if i >= 998 {
			f.Status, f.Reason = "FAILED", "Account "+account+" lacks the role"
		}
		failed.Failures = append(failed.Failures, f)
	}
	text := failed.Error()
	assert.Contains(t, text, "FAILED; FAILED in 000000000998/eu-west-1, 000000000999/eu-west-1: Account 000000000998 lacks the role; CANCELLED in ")
	assert.Contains(t, text, "and 992 more (998 in all): tolerance exceeded")
}

func TestFailedErrorStaysShortWhenEveryReasonDiffers(t *testing.T) {
	failed := &waiter.FailedError{}
	for i := range 1000 {
		failed.Failures = append(failed.Failures, waiter.Failure{Region: "eu-west-1", Reason: fmt.Sprint(i, strings.Repeat("x", 5000))})
	}
	assert.Less(t, len(failed.Error()), 3000)
	assert.Contains(t, failed.Error(), "and 995 more, of 1000 in all")
}

func TestZeroErrorsStillRead(t *testing.T) {
	assert.EqualError(t, &waiter.FailedError{}, "operation: failed: AWS gave no reason")
	assert.EqualError(t, &waiter.TimeoutError{}, "operation: stopped waiting after 0s with status unknown; it may still be running")
}
