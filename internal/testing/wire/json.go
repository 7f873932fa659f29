package wire

import (
	"encoding/json"
	"io"
	"net/http"
)

// JSONHandler answers one operation of a JSON protocol.
type JSONHandler func(body []byte) ([]byte, error)

// JSON makes a handler of a function over the operation's input and output.
func JSON[In, Out any](handle func(*In) (Out, error)) JSONHandler {
	return func(body []byte) ([]byte, error) {
		in := new(In)
		if err := json.Unmarshal(body, in); err != nil {
			return nil, Errorf("SerializationException", "%v", err)
		}
		out, err := handle(in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
}

// JSONRoutes serves a JSON protocol from handlers by operation name.
type JSONRoutes map[string]JSONHandler

func (routes JSONRoutes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := routes.answer(r)
	if err != nil {
		WriteError(w, r, err)
		return
	}
	w.Header().Set("X-Amzn-Requestid", RequestID)
	w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
	_, _ = w.Write(reply)
}

func (routes JSONRoutes) answer(r *http.Request) ([]byte, error) {
	operation := Operation(r.Header, "")
	handle, ok := routes[operation]
	if !ok {
		return nil, Errorf("UnknownOperationException", "the fake does not implement %q", operation)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	return handle(body)
}
