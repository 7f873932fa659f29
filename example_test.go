package awsteady_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/waiter"
)

func newFake() (fake *ssoadmintest.Fake, setARN string) {
	fake = ssoadmintest.New(func(o *ssoadmintest.Options) { o.Instant = true })
	return fake, fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{"111122223333"}})
}

func Example() {
	fake, setARN := newFake()
	ctx, cfg := context.Background(), fake.Config() // or config.LoadDefaultConfig

	client := ssoadmin.NewFromConfig(cfg)
	result, err := client.AttachManagedPolicy(ctx, &ssoadmin.ManagedPolicyInput{
		PermissionSetARN: setARN,
		PolicyARN:        "arn:aws:iam::aws:policy/ReadOnlyAccess",
	})
	if err != nil {
		log.Fatal(err) // with AWS's reason, the request ID and the stale accounts
	}
	fmt.Println(result.Changes) // Every account has the policy by now.
	// Output: [add arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-0000000000000001 ManagedPolicies: arn:aws:iam::aws:policy/ReadOnlyAccess]
}

func Example_errors() {
	fake, setARN := newFake()
	fake.FailOperations(ssoadmintest.Failure{Reason: "no room for the role"})
	_, err := ssoadmin.NewFromConfig(fake.Config()).AttachManagedPolicy(context.Background(), &ssoadmin.ManagedPolicyInput{
		PermissionSetARN: setARN, PolicyARN: "arn:aws:iam::aws:policy/ReadOnlyAccess",
	})

	var failed *waiter.FailedError
	var timeout *waiter.TimeoutError
	switch {
	case errors.Is(err, awsteady.ErrNotFound):
		fmt.Println("the set is gone")
	case errors.As(err, &failed):
		fmt.Println(failed.FailureReason, "-", len(failed.Failures), "stale")
	case errors.As(err, &timeout):
		fmt.Println("still running:", timeout.Operation.ID)
	}
	// Output: no room for the role - 1 stale
}

func ExampleOptions() {
	fake, setARN := newFake()
	ctx, cfg, in := context.Background(), fake.Config(), &ssoadmin.PermissionSetInput{PermissionSetARN: setARN}

	client := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.Limiter = rate.NewLimiter(10, 10)                                   // Leave half the quota to others.
		o.Retry.Rules = retry.Rules{"AccessDeniedException": retry.Transient} // The caller's role is new.
	})
	result, err := client.Provision(ctx, in, func(o *ssoadmin.Options) {
		o.Wait.Timeout = 5 * time.Minute // for this call only
		o.OnProgress = func(event awsteady.Event) { fmt.Println(event.Kind, event.Status) }
	})

	fmt.Println(result.Provisioned, err)
	// Output:
	// poll SUCCEEDED
	// true <nil>
}
