package waiter_test

import (
	"context"
	"fmt"

	"github.com/awsteady/awsteady/waiter"
)

func ExampleWait() {
	ctx := context.Background()
	describeExport := func(context.Context) (status, reason string, err error) { // stands for any SDK call
		return "FAILED", "the bucket is in another region", nil
	}

	op := waiter.Operation{Name: "export", ID: "e-42", Resource: "orders"}
	_, err := waiter.Wait(ctx, op, waiter.Options{}, func(ctx context.Context) (string, waiter.Status, error) {
		name, reason, err := describeExport(ctx)
		states := map[string]waiter.State{"COMPLETED": waiter.Succeeded, "FAILED": waiter.Failed}
		return name, waiter.Status{State: states[name], Name: name, FailureReason: reason}, err
	})

	fmt.Println(err)
	// Output: export orders (request e-42): FAILED: the bucket is in another region
}
