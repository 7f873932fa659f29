package awstest_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
)

func newServer() *awstest.Server {
	return awstest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"InstanceArn":"arn"}`))
	}))
}

func create(t *testing.T, cfg aws.Config) error {
	t.Helper()
	cfg.RetryMaxAttempts = 1
	_, err := sdk.NewFromConfig(cfg).CreateInstance(t.Context(), nil)
	return err
}

func TestEffectsInMemoryAndOnLoopback(t *testing.T) {
	for name, tt := range map[string]struct {
		fault   awstest.Fault
		code    string
		applied bool
	}{
		"Refuse":    {awstest.Fault{}, "InternalFailure", false},
		"FailAfter": {awstest.Fault{Effect: awstest.FailAfter}, "InternalFailure", true},
		"Drop":      {awstest.Fault{Effect: awstest.Drop}, "", false},
		"LoseReply": {awstest.Fault{Effect: awstest.LoseReply}, "", true},
		"Rewrite":   {awstest.Fault{Effect: awstest.Rewrite, Rewrite: func(body string) string { return body[:17] }}, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer()
			socket := httptest.NewServer(server)
			defer socket.Close()
			loopback := server.Config()
			loopback.HTTPClient, loopback.BaseEndpoint = socket.Client(), &socket.URL

			for _, cfg := range []aws.Config{server.Config(), loopback} {
				server.ClearCalls()
				server.Inject(tt.fault)
				err := create(t, cfg)
				assert.Equal(t, retry.Transient, retry.Classify(err, nil), "%v", err)
				assert.Equal(t, tt.code, retry.Code(err))
				require.NoError(t, create(t, cfg), "a fault strikes once")
				first := server.Calls()[0]
				assert.Equal(t, tt.code, first.Code)
				assert.Equal(t, tt.applied, first.Applied)
			}
		})
	}
}

func TestFaultPicksItsRequests(t *testing.T) {
	server := newServer()
	server.Inject(awstest.Fault{Operation: "Other", Times: awstest.Always}, awstest.Fault{Operation: "CreateInstance", Skip: 1, Times: 2})
	var failed []bool
	for range 4 {
		failed = append(failed, create(t, server.Config()) != nil)
	}
	assert.Equal(t, []bool{false, true, true, false}, failed)
	assert.Len(t, server.Calls().To("CreateInstance").Writes().Applied(), 2)
}

func TestQueryProtocolErrors(t *testing.T) {
	server := newServer()
	server.Inject(awstest.Fault{Operation: "ListStackSets", Code: "ValidationError", Message: "a < b", RetryAfter: time.Second})
	_, err := cloudformation.NewFromConfig(server.Config()).ListStackSets(t.Context(), nil)
	assert.ErrorContains(t, err, "ValidationError: a < b")
	assert.Equal(t, time.Second, retry.After(err))
	assert.Empty(t, server.Calls().Writes())
}

func TestLatencyAndQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer()
		server.SetLatency(100 * time.Millisecond)
		server.Inject(awstest.Fault{When: awstest.OverRate(5, 1), Times: awstest.Always, Code: "ThrottlingException"})
		start := time.Now()
		for range 20 {
			_ = create(t, server.Config())
		}
		assert.Equal(t, 2*time.Second, time.Since(start))
		assert.Len(t, server.Calls().Applied(), 10)
	})
}

func TestChanceRepeatsForASeed(t *testing.T) {
	a, b, picked := awstest.Chance(0.2, 1), awstest.Chance(0.2, 1), 0
	for range 1000 {
		pick := a(awstest.Call{})
		require.Equal(t, pick, b(awstest.Call{}))
		if pick {
			picked++
		}
	}
	assert.InDelta(t, 200, picked, 50)
}

func TestMustInjectFailsTheTestForAFaultThatNeverStruck(t *testing.T) {
	server, test := newServer(), &recorder{}
	server.MustInject(test, awstest.Fault{Operation: "CreateInstances"}, awstest.Fault{Operation: "CreateInstance"})
	require.Error(t, create(t, server.Config()))

	test.cleanup()

	assert.Equal(t, []string{"awstest: fault 1, for CreateInstances, never struck; the server received [CreateInstance]"}, test.failures)
}

func TestConfigForSendsEachServiceToItsOwnServer(t *testing.T) {
	stacks, first, second := awstest.NewServerFor(http.NotFoundHandler(), cloudformation.ServiceID), newServer(), newServer()

	require.NoError(t, create(t, awstest.ConfigFor(stacks, first, second)))
	assert.Equal(t, []int{0, 1, 0}, []int{len(stacks.Calls()), len(first.Calls()), len(second.Calls())})
	assert.ErrorContains(t, create(t, awstest.ConfigFor(stacks)), "none of the fakes given to ConfigFor answers SSO Admin")
}
