package cloudcontrol

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// clientToken returns the token by which AWS knows a second try at the call's request.
func (c *patchCall) clientToken() string {
	switch {
	case c.desired.idempotencyToken != "":
		return c.desired.token(c.result.StackSetID, c.desired.unsignedOps())
	case c.write != nil && c.write.Value().event == nil:
		return c.write.Value().clientToken // An earlier run's reply was lost.
	}
	return rand.Text()
}

// token covers the patch too, so that one IdempotencyToken can serve several. It takes the patch as given, since the
// repaired one depends on the set, which the first run has changed.
//
// A rerun after an upgrade of this library must make the same token, so the text that is hashed must never change.
func (d *desiredPatch) token(setID string, ops []patchOp) string {
	text := fmt.Appendf(nil, "%q %q %q %q", d.idempotencyToken, setID, d.callAs, formatPatch(ops...))
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// identity is the same for a call and its rerun.
func (d *desiredPatch) identity() string {
	return fmt.Sprint(d.token(d.name, d.unsignedOps()), d.roleARN, d.ignoreEarlierFailure)
}

// unsignedOps returns the patch with no signature in its URLs, since a rerun may presign them anew.
func (d *desiredPatch) unsignedOps() []patchOp {
	ops := slices.Clone(d.ops)
	for i, o := range ops {
		ops[i].value = unsigned(named(o.path[len(o.path)-1], o.value))
	}
	return ops
}

// checkReleasedToken returns AWS's conflict if the call has a request under the token of the first release, which
// hashed a URL's signature too.
//
// AWS has no read by client token. So this sends that token with a patch that cannot apply: a token that is in use
// gets a conflict that names its request, and any other gets a refusal and starts nothing.
func (c *patchCall) checkReleasedToken(ctx context.Context) error {
	probe := *c.update
	probe.ClientToken = aws.String(c.desired.token(c.result.StackSetID, c.desired.ops))
	probe.PatchDocument = aws.String(formatPatch(patchOp{op: opTest, path: pointer{stackSetID}, value: text("")}))
	if c.desired.idempotencyToken == "" || c.inDoubt || *probe.ClientToken == *c.update.ClientToken {
		return nil
	}
	_, err := request.Retry(ctx, c.Call, "UpdateResource", func(ctx context.Context) (struct{}, error) {
		_, err := request.WriteOnce(ctx, c.Call, c.client.api.UpdateResource, &probe)
		if retry.Code(err) == codeValidation || retry.Classify(err, c.Options.Retry.Rules) == retry.Busy {
			err = nil
		}
		return struct{}{}, err
	})
	return err
}

var conflictPattern = regexp.MustCompile(`with RequestToken ([-A-Za-z0-9+/=]{1,128})`)

// conflictingRequest returns the request that already has a client token, if err is AWS's refusal of that token.
func conflictingRequest(err error) string {
	var refusal smithy.APIError
	if errors.As(err, &refusal) && refusal.ErrorCode() == codeTokenConflict {
		if match := conflictPattern.FindStringSubmatch(refusal.ErrorMessage()); match != nil {
			return match[1]
		}
	}
	return ""
}
