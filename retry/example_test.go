package retry_test

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/smithy-go"

	"github.com/awsteady/awsteady/retry"
)

func ExampleDo() {
	ctx := context.Background()
	codes := []string{"Throttling", "InvalidRoleException"}
	createThing := func(context.Context) (string, error) { // stands for any SDK call
		if len(codes) == 0 {
			return "created", nil
		}
		code := codes[0]
		codes = codes[1:]
		return "", &smithy.GenericAPIError{Code: code}
	}

	// A new IAM role takes a while to be seen, so here this code can pass.
	opts := retry.Options{MaxDelay: time.Millisecond, Rules: retry.Rules{"InvalidRoleException": retry.Busy}}
	out, err := retry.Do(ctx, opts, createThing)

	fmt.Println(out, err)
	// Output: created <nil>
}

func ExampleClassify() {
	for _, code := range []string{"Throttling", "LimitExceededException", "ConflictException", "InternalFailure"} {
		fmt.Println(code, retry.Classify(&smithy.GenericAPIError{Code: code}, nil))
	}
	// Output:
	// Throttling throttled
	// LimitExceededException permanent
	// ConflictException busy
	// InternalFailure transient
}
