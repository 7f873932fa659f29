package stacksettest_test

import (
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

var set = aws.String("Set")

func create(account string) *cfn.CreateStackInstancesInput {
	return &cfn.CreateStackInstancesInput{StackSetName: set, Accounts: []string{account}, Regions: []string{"us-east-1"}}
}

func TestServesOnLoopback(t *testing.T) {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddStackSet(stacksettest.StackSet{Name: *set})
	server := httptest.NewServer(fake)
	defer server.Close()
	api := cfn.NewFromConfig(fake.Config(), func(o *cfn.Options) { o.BaseEndpoint, o.HTTPClient = &server.URL, server.Client() })

	_, err := api.CreateStackInstances(t.Context(), create("111122223333"))
	require.NoError(t, err)
	assert.True(t, fake.Instances(*set)[0].Current())
}

func TestQueuedOperationsAndLaggingReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := stacksettest.New(func(o *stacksettest.Options) { o.OperationTime, o.ReadLag = time.Minute, time.Second })
		fake.AddStackSet(stacksettest.StackSet{Name: *set, ManagedExecution: true})
		fake.StartOperation(*set, time.Minute)
		api := cfn.NewFromConfig(fake.Config())
		out, err := api.CreateStackInstances(t.Context(), create("111122223333"))
		require.NoError(t, err)

		poll := &cfn.DescribeStackSetOperationInput{StackSetName: set, OperationId: out.OperationId}
		for _, want := range []types.StackSetOperationStatus{"QUEUED", "RUNNING", "SUCCEEDED"} {
			seen, err := api.DescribeStackSetOperation(t.Context(), poll)
			require.NoError(t, err)
			assert.Equal(t, want, seen.StackSetOperation.Status)
			time.Sleep(time.Minute)
		}
	})
}

func TestQuotasThrottle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := stacksettest.New(func(o *stacksettest.Options) { o.Quotas = true })
		fake.AddStackSet(stacksettest.StackSet{Name: *set})
		api := cfn.NewFromConfig(fake.Config(), func(o *cfn.Options) { o.Retryer = aws.NopRetryer{} })
		for i := range 11 {
			_, err := api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: set})
			assert.Equal(t, i == 10, retry.Code(err) == "Throttling")
		}
	})
}
