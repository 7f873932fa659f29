package awstest

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// Always is a number of times that means without end.
const Always = -1

// Effect is what a [Fault] does to a request.
type Effect int

const (
	// Refuse answers with the fault's error. The request is not applied.
	Refuse Effect = iota
	// FailAfter applies the request, and then answers with the fault's error.
	FailAfter
	// Drop breaks the connection. The request is not applied.
	Drop
	// LoseReply applies the request, and then breaks the connection.
	LoseReply
	// Rewrite applies the request, and passes the reply's body through the fault's Rewrite.
	Rewrite
)

// Fault makes some requests to a [Server] go wrong. The zero value refuses the
// next request with InternalFailure.
type Fault struct {
	Operation string          // the one that it applies to, such as "ProvisionPermissionSet"; "" for all
	When      func(Call) bool // narrows it further; it must not call the Server
	Skip      int             // how many matching requests pass first
	Times     int             // how many it then strikes: 0 means 1, or [Always]

	Effect Effect
	// Code, Message and Status are the error for Refuse and FailAfter. With no
	// Code it is InternalFailure, 500; with one, Status defaults to 400.
	Code, Message string
	Status        int
	RetryAfter    time.Duration            // sent with the error, as X-Amz-Retry-After
	Rewrite       func(body string) string // for the Rewrite effect
}

// injected is a Server's copy of a Fault, whose Skip and Times count down.
type injected struct {
	Fault
	struck bool
}

// strikes reports whether f hits call, and counts it.
func (f *injected) strikes(call Call) bool {
	if f.Times == 0 || f.Operation != "" && f.Operation != call.Operation || f.When != nil && !f.When(call) {
		return false
	}
	if f.Skip > 0 {
		f.Skip--
		return false
	}
	if f.Times > 0 {
		f.Times--
	}
	f.struck = true
	return true
}

func (f *Fault) refusal() *wire.Error {
	refusal := &wire.Error{Status: f.Status, Code: f.Code, Message: f.Message}
	if f.Code == "" {
		refusal.Code = "InternalFailure"
		if f.Status == 0 {
			refusal.Status = http.StatusInternalServerError
		}
	}
	if refusal.Message == "" {
		refusal.Message = "injected fault"
	}
	return refusal
}

// Chance returns a When that picks each request with probability p, the same way for the same seed.
func Chance(p float64, seed uint64) func(Call) bool {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, seed)) //nolint:gosec // Repeatable by design.
	return func(Call) bool {
		mu.Lock()
		defer mu.Unlock()
		return random.Float64() < p
	}
}

// OverRate returns a When that picks the requests which exceed a quota, kept as a token bucket.
func OverRate(perSecond float64, burst int) func(Call) bool {
	bucket := rate.NewLimiter(rate.Limit(perSecond), burst)
	return func(call Call) bool {
		// The microsecond forgives a client that keeps the rate exactly, for rounding.
		reservation := bucket.ReserveN(call.Time, 1)
		if reservation.DelayFrom(call.Time) <= time.Microsecond {
			return false
		}
		reservation.CancelAt(call.Time)
		return true
	}
}
