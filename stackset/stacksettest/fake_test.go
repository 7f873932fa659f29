package stacksettest_test

import (
	"net/http/httptest"
	"testing"

	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestServesOnLoopback(t *testing.T) {
	fake := stacksettest.New(func(o *stacksettest.Options) { o.Instant = true })
	fake.AddStackSet(stacksettest.StackSet{Name: name})
	server := httptest.NewServer(fake)
	defer server.Close()
	api := cfn.NewFromConfig(fake.Config(), func(o *cfn.Options) {
		o.BaseEndpoint, o.HTTPClient = &server.URL, server.Client()
	})

	_, err := api.CreateStackInstances(t.Context(),
		&cfn.CreateStackInstancesInput{StackSetName: setName, Accounts: strs{inProd}, Regions: strs{east}})

	require.NoError(t, err)
	assert.True(t, fake.Instances(name)[0].Current())
}

func TestQuotasThrottle(t *testing.T) {
	bothWays(t, selfManaged, func(t *testing.T, e *env) {
		for i := range 11 {
			_, err := e.api.DescribeStackSet(t.Context(), &cfn.DescribeStackSetInput{StackSetName: setName})
			assert.Equal(t, i == 10, retry.Code(err) == "Throttling")
		}
	}, func(o *stacksettest.Options) { o.Quotas = true })
}
