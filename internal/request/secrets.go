package request

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/waiter"
)

const (
	mask = "(sensitive)"
	// minSecret spares values such as "1" or "true", whose masking would garble
	// every message and, by the gaps, give them away.
	minSecret = 6
)

// secrets are the values that a call must not repeat.
type secrets struct {
	mu     sync.Mutex
	values []string
}

func (s *secrets) add(values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) < minSecret || slices.Contains(s.values, value) {
			continue
		}
		s.values = append(s.values, value)
		// A message may hold the value quoted or escaped.
		if quoted := strconv.Quote(value); len(quoted) != len(value)+2 {
			s.values = append(s.values, quoted[1:len(quoted)-1], oneline.Escape(value))
		}
	}
	// Longest first, so that a secret inside another leaves none of the longer one.
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (s *secrets) redact(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, mask)
	}
	return text
}

func (s *secrets) redactStatus(status waiter.Status) waiter.Status {
	status.FailureReason = s.redact(status.FailureReason)
	status.Failures = slices.Clone(status.Failures)
	for i := range status.Failures {
		status.Failures[i].Reason = s.redact(status.Failures[i].Reason)
	}
	return status
}
