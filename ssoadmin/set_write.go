package ssoadmin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// writeUnprovisioned is [call.writeAll] for a set that may be in accounts. It remembers that they are now stale.
func (c call) writeUnprovisioned(ctx context.Context, steps []step) (made []step, err error) {
	if len(steps) == 0 {
		return nil, nil
	}
	if err := c.Intend(changesOf(steps)...); err != nil {
		return nil, err
	}
	unprovisioned := c.own.provisionings.Begin(c.set.arn, provisioningWrite{})
	defer func() {
		if err != nil && !c.Wrote() {
			unprovisioned.Forget()
			return
		}
		unprovisioned.EndAndKeep(staleLag)
		forgetBefore(c.own.provisionings.Of(c.set.arn), unprovisioned)
	}()
	return c.writeAll(ctx, steps)
}

// writeAll makes the writes in order, and returns those that it made.
func (c call) writeAll(ctx context.Context, steps []step) (made []step, err error) {
	for steps = slices.Clone(steps); len(steps) > 0; {
		next := steps[0]
		ours, err := c.withHighPriority().write(ctx, &next)
		if i := slices.IndexFunc(steps, step.detaches); i >= 0 && next.attaches() && retry.Code(err) == codeOverQuota {
			// The set is full, so a detach must go first.
			steps = slices.Concat(steps[i:i+1], steps[:i], steps[i+1:])
			continue
		}
		if err != nil {
			return made, err
		}
		steps = steps[1:]
		if ours {
			made = append(made, next)
		}
	}
	return made, nil
}

// write makes one write, and reports false if someone else had just made it.
func (c call) write(ctx context.Context, s *step) (ours bool, err error) {
	refused, confirmed := false, false
	defer func() { // The write may have landed even if the caller's own code panics.
		if !refused {
			c.logStep(*s, confirmed)
		}
	}()
	var missedAt time.Time
	err = c.retryWrite(ctx, string(s.kind), func(ctx context.Context, before *attempts) error {
		if s.kind == update && c.classify(before.last) == retry.Busy {
			if err := c.planUpdateAgain(ctx, s); err != nil {
				return err
			}
		}
		err := before.note(c.send(ctx, *s))
		ours = err == nil || before.uncertain
		switch {
		case err == nil:
			return nil
		case isNotFound(err) && s.removes():
			if missedAt.IsZero() {
				missedAt = time.Now()
			}
			if time.Since(missedAt) < readLag {
				err = retry.Mark(err, retry.Busy) // A read that still shows it may lag, so the removal is tried again.
			}
			return c.confirmByRead(ctx, *s, err)
		case s.attaches() && mayBeDuplicate(err, before):
			return c.confirmByRead(ctx, *s, err)
		}
		return c.resolveNotFound(ctx, err)
	})
	refused, confirmed = err != nil && !ours, err == nil
	return ours, err
}

// planUpdateAgain reads the attributes after a conflict. The other writer may have changed one that must be sent back.
func (c call) planUpdateAgain(ctx context.Context, s *step) error {
	live, err := c.readSet(ctx, PartAttributes)
	if err != nil {
		return err
	}
	again := updateStep(c.set.String(), live.attributes, s.edit)
	s.attributes = again.attributes
	if len(again.changes) > 0 { // With none, an earlier try of this call may have made them.
		s.changes = again.changes
	}
	return c.Intend(s.changes...)
}

// mayBeDuplicate reports whether an attach may have failed because the policy is attached.
func mayBeDuplicate(err error, before *attempts) bool {
	filledByEarlierTry := before.uncertain && retry.Code(err) == codeOverQuota
	return retry.Classify(err, nil) == retry.Busy || request.Uncertain(err) || filledByEarlierTry
}

// confirmByRead decides a failed write that may have been a repeat. AWS answers a repeated
// attach and a busy permission set with the same code; only a read tells them apart.
func (c call) confirmByRead(ctx context.Context, s step, failure error) error {
	live := &state{}
	if err := c.readPart(ctx, s.part, live); err != nil {
		return afterFailure(err, failure)
	}
	if s.shownBy(live) {
		return nil
	}
	return failure
}

func (c call) send(ctx context.Context, s step) error {
	instance, set := &c.set.instance, &c.set.arn
	switch s.kind {
	case update:
		// AWS clears a relay state that is left out, so all three attributes are sent. The exception is a description
		// from before AWS narrowed its pattern, which it keeps if it is left out and may refuse if it is sent.
		if notInDescription.MatchString(s.attributes.description) {
			s.attributes.description = ""
		}
		return writeOnce(ctx, c, c.api.UpdatePermissionSet, &sdk.UpdatePermissionSetInput{
			InstanceArn: instance, PermissionSetArn: set, Description: request.Optional(s.attributes.description),
			RelayState: request.Optional(s.attributes.relayState), SessionDuration: request.Optional(s.attributes.duration),
		})
	case tag:
		return writeOnce(ctx, c, c.api.TagResource,
			&sdk.TagResourceInput{InstanceArn: instance, ResourceArn: set, Tags: tagList(s.tags)})
	case untag:
		return writeOnce(ctx, c, c.api.UntagResource,
			&sdk.UntagResourceInput{InstanceArn: instance, ResourceArn: set, TagKeys: slices.Sorted(maps.Keys(s.tags))})
	case putInline:
		return writeOnce(ctx, c, c.api.PutInlinePolicyToPermissionSet,
			&sdk.PutInlinePolicyToPermissionSetInput{InstanceArn: instance, PermissionSetArn: set, InlinePolicy: &s.inline})
	case deleteInline:
		return writeOnce(ctx, c, c.api.DeleteInlinePolicyFromPermissionSet,
			&sdk.DeleteInlinePolicyFromPermissionSetInput{InstanceArn: instance, PermissionSetArn: set})
	case attachManaged:
		return writeOnce(ctx, c, c.api.AttachManagedPolicyToPermissionSet,
			&sdk.AttachManagedPolicyToPermissionSetInput{
				InstanceArn: instance, PermissionSetArn: set, ManagedPolicyArn: &s.policy.arn,
			})
	case detachManaged:
		return writeOnce(ctx, c, c.api.DetachManagedPolicyFromPermissionSet,
			&sdk.DetachManagedPolicyFromPermissionSetInput{
				InstanceArn: instance, PermissionSetArn: set, ManagedPolicyArn: &s.policy.arn,
			})
	case attachCustomer:
		return writeOnce(ctx, c, c.api.AttachCustomerManagedPolicyReferenceToPermissionSet,
			&sdk.AttachCustomerManagedPolicyReferenceToPermissionSetInput{
				InstanceArn: instance, PermissionSetArn: set, CustomerManagedPolicyReference: s.policy.reference(),
			})
	case detachCustomer:
		return writeOnce(ctx, c, c.api.DetachCustomerManagedPolicyReferenceFromPermissionSet,
			&sdk.DetachCustomerManagedPolicyReferenceFromPermissionSetInput{
				InstanceArn: instance, PermissionSetArn: set, CustomerManagedPolicyReference: s.policy.reference(),
			})
	case putBoundary:
		return writeOnce(ctx, c, c.api.PutPermissionsBoundaryToPermissionSet,
			&sdk.PutPermissionsBoundaryToPermissionSetInput{
				InstanceArn: instance, PermissionSetArn: set, PermissionsBoundary: s.policy.boundary(),
			})
	case deleteBoundary:
		return writeOnce(ctx, c, c.api.DeletePermissionsBoundaryFromPermissionSet,
			&sdk.DeletePermissionsBoundaryFromPermissionSetInput{InstanceArn: instance, PermissionSetArn: set})
	}
	return fmt.Errorf("no request for the step %q; this is a bug in awsteady", s.kind)
}

func tagList(tags map[string]string) []types.Tag {
	return convert(slices.Sorted(maps.Keys(tags)), func(key string) types.Tag {
		value := tags[key]
		return types.Tag{Key: &key, Value: &value}
	})
}
