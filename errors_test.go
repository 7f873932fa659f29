package awsteady_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/waiter"
)

func TestInvalidInputError(t *testing.T) {
	assert.EqualError(t, &awsteady.InvalidInputError{Field: "Name", Reason: "is\nempty"}, `invalid Name: is\nempty`)
	wrapping := &awsteady.InvalidInputError{Field: "Policy", Err: io.EOF}
	assert.EqualError(t, wrapping, "invalid Policy: EOF")
	assert.ErrorIs(t, wrapping, io.EOF)
}

func TestPending(t *testing.T) {
	timeout, failed := &waiter.TimeoutError{Err: context.DeadlineExceeded}, &waiter.FailedError{}
	exhausted := &retry.ExhaustedError{Err: io.EOF}
	for name, tt := range map[string]struct {
		err  error
		want bool
	}{
		"nil":                    {nil, false},
		"a wait that ran out":    {fmt.Errorf("wrapped: %w", timeout), true},
		"a retry that ran out":   {exhausted, true},
		"a deadline":             {fmt.Errorf("wrapped: %w", context.DeadlineExceeded), true},
		"a cancelled context":    {context.Canceled, false},
		"a cancelled wait":       {&waiter.TimeoutError{Err: context.Canceled}, false},
		"a failed operation":     {failed, false},
		"bad input":              {&awsteady.InvalidInputError{}, false},
		"a batch that ran out":   {fmt.Errorf("wrapped: %w", errors.Join(timeout, exhausted)), true},
		"a batch with a failure": {errors.Join(timeout, errors.Join(exhausted, failed)), false},
	} {
		assert.Equal(t, tt.want, awsteady.Pending(tt.err), name)
	}
}

func TestADeadlineDuringARetryIsPendingUnlessTheFailureWasFinal(t *testing.T) {
	for class, want := range map[retry.Class]bool{retry.Busy: true, retry.Permanent: false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := retry.Do(ctx, retry.Options{}, func(context.Context) (int, error) {
				time.Sleep(2 * time.Second)
				return 0, retry.Mark(io.EOF, class)
			})
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.ErrorIs(t, err, io.EOF)
			assert.Equal(t, want, awsteady.Pending(err), class)
		})
	}
}
