package main

import (
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// operationTime is longer than a pass, so that no pass sees the end of an operation that it starts.
const operationTime = passTime + time.Second

// fakes stand in for AWS, with the stack set and the user pool that a team needs and nothing else.
type fakes struct {
	access *ssoadmintest.Fake
	stacks *stacksettest.Fake
	pools  *cognitotest.Fake
}

type fakeOptions struct {
	readLag  time.Duration
	contrary bool
}

func newFakes(want team, opts fakeOptions) fakes {
	f := fakes{
		access: ssoadmintest.New(func(o *ssoadmintest.Options) {
			o.OperationTime, o.ReadLag, o.Contrary = operationTime, opts.readLag, opts.contrary
		}),
		stacks: stacksettest.New(func(o *stacksettest.Options) {
			o.OperationTime, o.ReadLag, o.Contrary = operationTime, opts.readLag, opts.contrary
		}),
		pools: cognitotest.New(func(o *cognitotest.Options) { o.ReadLag, o.Contrary = opts.readLag, opts.contrary }),
	}
	f.stacks.AddStackSet(stacksettest.StackSet{Name: want.StackSet})
	// If the fake refuses the pool's ID, the library will too, and says why.
	_ = f.pools.Seed(fmt.Sprintf(`{"UserPool": {"Id": %q, "Name": "teams"}}`, want.UserPoolID))
	return f
}

func (f fakes) servers() []*awstest.Server {
	return []*awstest.Server{f.access.Server, f.stacks.Server, f.pools.Server}
}

func (f fakes) config() aws.Config { return awstest.ConfigFor(f.servers()...) }
