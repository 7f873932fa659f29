// Package wire is the server's side of AWS's JSON and Query protocols, for the fakes.
package wire

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// RequestID is the ID of every fake reply.
const RequestID = "00000000-0000-4000-8000-000000000000"

// Error is a refusal as AWS sends it.
type Error struct {
	Status        int // 0 means 400
	Code, Message string
	// Details are further members of a JSON error, such as Reason.
	Details map[string]string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Errorf returns an [Error] with status 400.
func Errorf(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// IsJSON reports whether a request with this header speaks a JSON protocol, and not Query.
func IsJSON(header http.Header) bool { return header.Get("X-Amz-Target") != "" }

// Operation returns the name of the operation that a request asks for.
func Operation(header http.Header, body string) string {
	if IsJSON(header) {
		_, name, _ := strings.Cut(header.Get("X-Amz-Target"), ".")
		return name
	}
	for pair := range strings.SplitSeq(body, "&") {
		if name, ok := strings.CutPrefix(pair, "Action="); ok {
			return url.QueryEscape(name)
		}
	}
	return ""
}

// WriteError answers r with err, in r's protocol. Anything but an [Error] is a
// fault of the fake, and gets a code that no client retries.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	refusal := &Error{Code: "FakeError", Message: err.Error()}
	errors.As(err, &refusal)
	status := refusal.Status
	if status == 0 {
		status = http.StatusBadRequest
	}
	w.Header().Set("X-Amzn-Requestid", RequestID)
	w.Header().Set("X-Amzn-Errortype", refusal.Code)
	if IsJSON(r.Header) {
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		w.WriteHeader(status)
		members := map[string]string{"__type": refusal.Code, "Message": refusal.Message}
		maps.Copy(members, refusal.Details)
		_ = json.NewEncoder(w).Encode(members)
		return
	}
	blame := "Sender"
	if status >= http.StatusInternalServerError {
		blame = "Receiver"
	}
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(status)
	_ = xml.NewEncoder(w).Encode(queryError{Type: blame, Code: refusal.Code, Message: refusal.Message, RequestID: RequestID})
}

type queryError struct {
	XMLName   xml.Name `xml:"ErrorResponse"`
	Type      string   `xml:"Error>Type"`
	Code      string   `xml:"Error>Code"`
	Message   string   `xml:"Error>Message"`
	RequestID string   `xml:"RequestId"`
}

// Epoch returns t as the JSON protocols write it, in seconds.
func Epoch(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }
