package main

import (
	"net/http/httptest"
	"os"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const (
	sets    = 45
	account = "111122223333"
)

// service is the simulated Identity Center of one run, with a scratch folder.
type service struct {
	fake   *ssoadmintest.Fake
	socket *httptest.Server
	arns   []string
	dir    string
}

func startService(lost float64, seed uint64) (*service, error) {
	dir, err := os.MkdirTemp("", "awsteady-peers")
	if err != nil {
		return nil, err
	}
	s := &service{dir: dir, fake: ssoadmintest.New(func(o *ssoadmintest.Options) { o.Quotas = true })}
	s.fake.SetLatency(100 * time.Millisecond)
	s.fake.Inject(awstest.Fault{When: awstest.Chance(lost, seed), Times: awstest.Always, Effect: awstest.LoseReply})
	for range sets {
		s.arns = append(s.arns, s.fake.AddPermissionSet(ssoadmintest.PermissionSet{Accounts: []string{account}}))
	}
	s.socket = httptest.NewServer(s.fake)
	return s, nil
}

func (s *service) stop() {
	s.socket.Close()
	_ = os.RemoveAll(s.dir)
}

// config reaches the service through its socket, with the SDK's own HTTP client.
func (s *service) config() aws.Config {
	cfg := s.fake.Config()
	cfg.HTTPClient, cfg.BaseEndpoint = nil, &s.socket.URL
	return cfg
}

// unfinished counts the sets whose account lacks either policy.
func (s *service) unfinished() int {
	n := 0
	for _, arn := range s.arns {
		live, _ := s.fake.Provisioned(arn, account)
		if !slices.Contains(live.ManagedPolicies, fixtures.ReadOnlyAccess) || !iampolicy.Equal(live.InlinePolicy, fixtures.AssumeRolePolicy) {
			n++
		}
	}
	return n
}

func throttled(call awstest.Call) bool { return call.Code == "ThrottlingException" }
