package unknownfields

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Tap keeps the body of one reply. It stays empty if a stub answers above the wire.
type Tap struct{ body bytes.Buffer }

// Body returns what the SDK read of the reply.
func (t *Tap) Body() []byte { return t.body.Bytes() }

// Install adds the Tap to a request's stack.
func (t *Tap) Install(stack *middleware.Stack) error {
	// Next to the SDK's own decoder, it sees what that sees, whatever middleware the caller has.
	if stack.Deserialize.Insert(t, "OperationDeserializer", middleware.After) == nil {
		return nil
	}
	return stack.Deserialize.Add(t, middleware.After)
}

// ID names the middleware.
func (*Tap) ID() string { return "awsteady.Tap" }

// HandleDeserialize copies the body as the SDK reads it.
func (t *Tap) HandleDeserialize(
	ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	reply, ok := out.RawResponse.(*smithyhttp.Response)
	if ok && reply != nil && reply.Response != nil && reply.Body != nil {
		t.body.Reset()
		reply.Body = tappedBody{Reader: io.TeeReader(reply.Body, &t.body), Closer: reply.Body}
	}
	return out, metadata, err
}

type tappedBody struct {
	io.Reader
	io.Closer
}

// Into returns middleware that adds members to a request's body before it is signed.
func Into(members []Member) func(*middleware.Stack) error {
	add := middleware.SerializeMiddlewareFunc("awsteady.UnknownFields", func(
		ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler,
	) (middleware.SerializeOutput, middleware.Metadata, error) {
		if request, ok := in.Request.(*smithyhttp.Request); ok && request.GetStream() != nil {
			var err error
			if in.Request, err = withMembers(request, members); err != nil {
				err = fmt.Errorf("add members to the request: %w", err)
				return middleware.SerializeOutput{}, middleware.Metadata{}, err
			}
		}
		return next.HandleSerialize(ctx, in)
	})
	return func(stack *middleware.Stack) error { return stack.Serialize.Add(add, middleware.After) }
}

func withMembers(request *smithyhttp.Request, members []Member) (*smithyhttp.Request, error) {
	decoder := json.NewDecoder(request.GetStream())
	decoder.UseNumber()
	var document map[string]any
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	for _, m := range members {
		// What the SDK wrote is what the caller meant, and is never replaced.
		if object := objectAt(document, m.parent); object != nil && object[m.name] == nil {
			object[m.name] = m.Value
		}
	}
	body, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	request.ContentLength = int64(len(body))
	return request.SetStream(bytes.NewReader(body))
}

// objectAt returns the JSON object that a path leads to, or nil.
func objectAt(node any, path []step) map[string]any {
	for _, s := range path {
		if s.keyField == "" {
			node = objectAt(node, nil)[s.name]
			continue
		}
		items, _ := node.([]any)
		i := slices.IndexFunc(items, func(item any) bool { return objectAt(item, nil)[s.keyField] == s.name })
		if i < 0 {
			return nil
		}
		node = items[i]
	}
	object, _ := node.(map[string]any)
	return object
}
