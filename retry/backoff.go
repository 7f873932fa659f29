package retry

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// backoff draws the pause after the given number of failures, evenly from the
// whole range between MinDelay and a ceiling that doubles each time.
func (o Options) backoff(failures int) time.Duration {
	ceiling := o.MaxDelay
	if o.MinDelay <= o.MaxDelay>>failures {
		ceiling = o.MinDelay << failures
	}
	return o.MinDelay + rand.N(ceiling-o.MinDelay+1) //nolint:gosec // Jitter needs no secrecy.
}

// After returns the pause that the server asked for in the reply behind
// err, by the X-Amz-Retry-After or Retry-After header, or 0 if it asked for none.
func After(err error) time.Duration {
	_, header := replyOf(err)
	if ms, err := strconv.ParseUint(header.Get("X-Amz-Retry-After"), 10, 32); err == nil {
		return time.Duration(ms) * time.Millisecond
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
