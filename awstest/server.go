package awstest

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/internal/testing/wire"
)

// Server adds latency, faults and a call log to a handler of AWS's JSON or Query
// protocol. Reach it in memory with [Server.Config], or serve it on loopback as an
// [http.Handler]. It is safe for concurrent use.
type Server struct {
	handler  http.Handler
	handling sync.Mutex
	services []string // by the SDK's IDs; none means all

	mu      sync.Mutex
	latency time.Duration
	faults  []*injected
	calls   []*Call
}

// NewServer returns a Server in front of handler, which it calls for one request
// at a time. The handler must not sleep.
func NewServer(handler http.Handler) *Server { return &Server{handler: handler} }

// NewServerFor is [NewServer] for a handler of only some services, each named by the ServiceID constant of its SDK
// package. [ConfigFor] sends it no other service's requests.
func NewServerFor(handler http.Handler, serviceIDs ...string) *Server {
	return &Server{handler: handler, services: slices.Clone(serviceIDs)}
}

// Config returns a configuration for us-east-1, with dummy credentials, whose
// requests reach s in memory.
func (s *Server) Config() aws.Config { return config(memoryClient{s}) }

// SetLatency makes each request take d: half before it is applied, and half after.
func (s *Server) SetLatency(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = d
}

// Inject adds faults. A request meets them in order, and the first to strike decides.
func (s *Server) Inject(faults ...Fault) { s.inject(faults) }

// MustInject is [Server.Inject] that fails the test, when it ends, for each fault that struck no request.
// Without that, a test whose fault names the wrong operation passes and proves nothing.
func (s *Server) MustInject(t TB, faults ...Fault) {
	t.Helper()
	added := s.inject(faults)
	t.Cleanup(func() {
		t.Helper()
		received := slices.Compact(slices.Sorted(slices.Values(s.Calls().Operations())))
		s.mu.Lock()
		defer s.mu.Unlock()
		for i, fault := range added {
			if !fault.struck {
				t.Errorf("awstest: fault %d, for %s, never struck; the server received %v",
					i+1, cmp.Or(fault.Operation, "any operation"), received)
			}
		}
	})
}

func (s *Server) inject(faults []Fault) []*injected {
	added := make([]*injected, len(faults))
	for i, fault := range faults {
		fault.Times = cmp.Or(fault.Times, 1)
		added[i] = &injected{Fault: fault}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, added...)
	return added
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// Calls returns the requests received so far.
func (s *Server) Calls() Calls {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := make(Calls, len(s.calls))
	for i, call := range s.calls {
		calls[i] = *call
	}
	return calls
}

// ClearCalls empties the call log.
func (s *Server) ClearCalls() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = nil
}

// ServeHTTP answers one request. A fault that breaks the connection aborts the handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := s.exchange(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

// exchange returns the reply to r, or the reason that none arrives.
func (s *Server) exchange(r *http.Request) (*httptest.ResponseRecorder, error) {
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	oneWay := s.latency / 2
	s.mu.Unlock()
	if err := sleep.For(r.Context(), oneWay); err != nil {
		return nil, err
	}
	reply := s.answer(r, body)
	if err := sleep.For(r.Context(), oneWay); err != nil {
		return nil, err
	}
	if reply == nil {
		return nil, errConnectionReset
	}
	return reply, nil
}

// answer logs r and applies it as the faults allow. It returns nil for a broken connection.
func (s *Server) answer(r *http.Request, body []byte) *httptest.ResponseRecorder {
	call, fault := s.receive(r, string(body))
	reply, applied := httptest.NewRecorder(), false
	if fault == nil || fault.Effect != Refuse && fault.Effect != Drop {
		s.handle(reply, r, body)
		applied = reply.Code < http.StatusMultipleChoices
	}
	if fault != nil {
		reply = spoil(reply, r, fault)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Applied = applied
	if reply != nil {
		call.Code = reply.Header().Get("X-Amzn-Errortype")
	}
	return reply
}

func (s *Server) receive(r *http.Request, body string) (*Call, *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := &Call{Operation: wire.Operation(r.Header, body), Time: time.Now(), Header: r.Header, Body: body}
	s.calls = append(s.calls, call)
	if i := slices.IndexFunc(s.faults, func(f *injected) bool { return f.strikes(*call) }); i >= 0 {
		return call, &s.faults[i].Fault
	}
	return call, nil
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request, body []byte) {
	s.handling.Lock()
	defer s.handling.Unlock()
	r = r.WithContext(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.handler.ServeHTTP(w, r)
}

func spoil(reply *httptest.ResponseRecorder, r *http.Request, fault *Fault) *httptest.ResponseRecorder {
	switch fault.Effect {
	case Drop, LoseReply:
		return nil
	case Rewrite:
		if fault.Rewrite != nil {
			reply.Body = bytes.NewBufferString(fault.Rewrite(reply.Body.String()))
		}
	case Refuse, FailAfter:
		reply = httptest.NewRecorder()
		if fault.RetryAfter > 0 {
			reply.Header().Set("X-Amz-Retry-After", strconv.FormatInt(fault.RetryAfter.Milliseconds(), 10))
		}
		wire.WriteError(reply, r, fault.refusal())
	}
	return reply
}
