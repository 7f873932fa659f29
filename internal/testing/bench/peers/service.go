package main

import (
	"net/http/httptest"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

// service is the simulated Identity Center of one run, with a scratch folder.
type service struct {
	fake   *ssoadmintest.Fake
	socket *httptest.Server
	dir    string
}

func startService() (*service, error) {
	dir, err := os.MkdirTemp("", "awsteady-peers")
	if err != nil {
		return nil, err
	}
	s := &service{dir: dir, fake: ssoadmintest.New(func(o *ssoadmintest.Options) { o.Quotas = true })}
	s.fake.SetLatency(100 * time.Millisecond)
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

func throttled(call awstest.Call) bool {
	return call.Code == "ThrottlingException" || call.Code == "TooManyRequestsException"
}
