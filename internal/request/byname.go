package request

import (
	"context"
	"strings"
)

// Do is [Read] or [Write], by the operation's name.
func Do[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	if isWrite(operationName[In]()) {
		return Write(ctx, c, method, in, optFns...)
	}
	return Read(ctx, c, method, in, optFns...)
}

// Once is [ReadOnce] or [WriteOnce], by the operation's name.
func Once[In, Out, O any](ctx context.Context, c *Call[O], method Method[In, Out, O], in *In, optFns ...func(*O)) (*Out, error) {
	if isWrite(operationName[In]()) {
		return WriteOnce(ctx, c, method, in, optFns...)
	}
	return ReadOnce(ctx, c, method, in, optFns...)
}

func isWrite(operation string) bool {
	return !strings.HasPrefix(operation, "Describe") && !strings.HasPrefix(operation, "Get") && !strings.HasPrefix(operation, "List")
}
