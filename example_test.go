package awsteady_test

import (
	"context"
	"encoding/json"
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
		o.OnProgress = func(event awsteady.Event) { fmt.Println(event.Kind, event.Operation) }
	})

	fmt.Println(result.Provisioned, err)
	// Output:
	// submit provision
	// poll provision
	// true <nil>
}

func ExampleExpect() {
	fake, setARN := newFake()
	ctx, client := context.Background(), ssoadmin.NewFromConfig(fake.Config())
	spec := &ssoadmin.PermissionSetSpec{PermissionSetARN: setARN, SessionDuration: 4 * time.Hour}

	plan, err := client.ApplyPermissionSet(ctx, spec, func(o *ssoadmin.Options) { o.DryRun = true })
	if err != nil {
		log.Fatal(err)
	}
	saved, err := json.Marshal(plan.Changes) // Show it in the pull request, and keep it until the merge.
	if err != nil {
		log.Fatal(err)
	}

	spec.SessionDuration = 12 * time.Hour // Nobody has reviewed this.

	var reviewed []awsteady.Change
	if err := json.Unmarshal(saved, &reviewed); err != nil {
		log.Fatal(err)
	}
	_, err = client.ApplyPermissionSet(ctx, spec, func(o *ssoadmin.Options) { o.Approve = awsteady.Expect(reviewed) })
	if errors.Is(err, awsteady.ErrPlanChanged) {
		fmt.Println("plan again")
	}
	// Output: plan again
}

func ExampleOptions_approve() {
	fake, setARN := newFake()

	client := ssoadmin.NewFromConfig(fake.Config(), func(o *ssoadmin.Options) {
		o.Approve = func(_ context.Context, changes []awsteady.Change) error {
			for _, change := range changes {
				if change.Action == awsteady.Remove {
					return errors.New("this pipeline may not remove anything")
				}
			}
			return nil
		}
	})

	for _, spec := range []*ssoadmin.PermissionSetSpec{
		{PermissionSetARN: setARN, SetTags: map[string]string{"owner": "platform"}},
		{PermissionSetARN: setARN, RemoveTags: []string{"owner"}},
	} {
		_, err := client.ApplyPermissionSet(context.Background(), spec)
		fmt.Println(err)
	}
	// Output:
	// <nil>
	// ssoadmin: not approved: this pipeline may not remove anything
}

func ExamplePending() {
	fake, setARN := newFake()
	client := ssoadmin.NewFromConfig(fake.Config())
	in := &ssoadmin.ManagedPolicyInput{PermissionSetARN: setARN, PolicyARN: "arn:aws:iam::aws:policy/ReadOnlyAccess"}

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_, err := client.AttachManagedPolicy(ctx, in)
	switch {
	case err == nil:
		fmt.Println("live")
	case awsteady.Pending(err):
		fmt.Println("come back later, with the same Client and input")
	default:
		fmt.Println("failed:", err)
	}
	// Output: live
}

func ExampleEvent_resume() {
	fake, setARN := newFake()
	ctx, cfg := context.Background(), fake.Config()
	var stored awsteady.Event // stands for a row in your database

	client := ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) {
		o.OnProgress = func(event awsteady.Event) {
			if event.Kind == awsteady.EventSubmit {
				stored = event
			}
		}
	})
	if _, err := client.Provision(ctx, &ssoadmin.PermissionSetInput{PermissionSetARN: setARN}); err != nil {
		log.Fatal(err)
	}

	// In the next process:
	_, err := ssoadmin.NewFromConfig(cfg).WaitForProvisioning(ctx, &ssoadmin.WaitForProvisioningInput{
		PermissionSetARN: stored.Resource, RequestID: stored.ID,
	})
	fmt.Println(err)
	// Output: <nil>
}
