package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

// caseConflicts is how many conflicts it takes to blame a name that differs only in case.
const caseConflicts = 3

// CreatePermissionSet creates a set from spec, which gives InstanceARN and Name.
// A name that is taken gives [awsteady.ErrAlreadyExists].
//
// A create whose reply was lost is recognised within the call. One cut off by a
// crash cannot know its own half-made set: it then gives ErrAlreadyExists, and
// [Client.ApplyPermissionSet] finishes the job.
func (c *Client) CreatePermissionSet(ctx context.Context, spec *PermissionSetSpec, optFns ...func(*Options)) (*Result, error) {
	check := func(spec *PermissionSetSpec) (*desired, error) {
		if spec.PermissionSetARN != "" {
			return nil, ident.Invalid("PermissionSetARN", spec.PermissionSetARN, "a new set has no ARN; give InstanceARN and Name")
		}
		want, err := checkSpec(spec)
		if err != nil {
			return nil, err
		}
		return want, want.inlineRefusal
	}
	return applyOne(ctx, c, "CreatePermissionSet", spec, optFns, call.createIfFree, check)
}

func (c call) createIfFree(ctx context.Context, want *desired, result *Result) error {
	return c.byName(ctx, func(c call) error {
		if c.set.arn == "" {
			return c.create(ctx, want, result)
		}
		// The name may be remembered from a set that has since been deleted.
		if _, err := c.describe(ctx); err != nil {
			return err
		}
		return &nameTakenError{name: c.set.name, arn: c.set.arn}
	})
}

// nameTakenError reports the set that has the name.
type nameTakenError struct {
	name, arn string
	cause     error // AWS's refusal, if it came to that
}

func (e *nameTakenError) Error() string {
	return fmt.Sprintf("a permission set named %s %v: %s", e.name, awsteady.ErrAlreadyExists, e.arn)
}

func (e *nameTakenError) Is(target error) bool { return target == awsteady.ErrAlreadyExists }

func (e *nameTakenError) Unwrap() error { return e.cause }

// create makes a set that a lookup has just found missing, and converges it.
func (c call) create(ctx context.Context, want *desired, result *Result) error {
	p, err := planSet(&state{}, want)
	if err != nil {
		return err
	}
	// The request itself carries the attributes and the tags.
	carried := func(s step) bool { return s.kind == update || s.kind == tag }
	changes := []awsteady.Change{change.Add(want.set.name, "", "")}
	for _, s := range p.steps {
		if carried(s) {
			changes = append(changes, s.changes...)
		}
	}
	p.steps = slices.DeleteFunc(p.steps, carried)

	all := slices.Concat(changes, changesOf(p.steps))
	if err := c.Intend(all...); err != nil {
		return err
	}
	if c.dryRun() {
		*result = Result{Created: true, Provisioned: !want.skipProvision, Changes: all, Warnings: p.warnings}
		return nil
	}
	if c.set.arn, err = c.withHighPriority().sendCreate(ctx, want); err != nil {
		return err
	}
	c.exists.Put(c.set.arn, true)
	c.names.of(c.set.instance).remember(c.set.arn, c.set.name)
	*result = Result{PermissionSetARN: c.set.arn, Created: true, Changes: changes}
	return c.converge(ctx, want, p, result)
}

func (c call) sendCreate(ctx context.Context, want *desired) (arn string, err error) {
	wanted := want.attributes.merge(attributes{})
	in := &sdk.CreatePermissionSetInput{
		InstanceArn: &c.set.instance, Name: &c.set.name, Tags: tagList(want.setTags),
		Description: request.Optional(wanted.description), RelayState: request.Optional(wanted.relayState), SessionDuration: request.Optional(wanted.duration),
	}
	conflicts := 0
	err = c.retryWrite(ctx, "CreatePermissionSet", func(ctx context.Context, before *attempts) error {
		out, err := request.WriteOnce(ctx, c.Call, c.api.CreatePermissionSet, in)
		if err == nil {
			if out.PermissionSet != nil && aws.ToString(out.PermissionSet.PermissionSetArn) != "" {
				arn = *out.PermissionSet.PermissionSetArn
				return nil
			}
			err = missingMember("CreatePermissionSet", "the set's ARN")
		}
		if c.classify(before.note(err)) == retry.Busy {
			conflicts++
		} else if !request.Uncertain(err) {
			return err
		}
		arn, err = c.findCreated(ctx, want, err, before.uncertain, conflicts >= caseConflicts)
		return err
	})
	return arn, err
}

// findCreated decides a create that failed. AWS answers a taken name and a busy
// instance with the same code, and a create has no token to know it by.
func (c call) findCreated(ctx context.Context, want *desired, failure error, mayBeOurs, anyCase bool) (string, error) {
	names := c.names.of(c.set.instance)
	found, err := c.findSets(ctx, c.set.name)
	if err != nil {
		return "", err
	}
	c.set.arn = found[c.set.name]
	if c.set.arn == "" {
		if arn, name := names.inAnyCase(c.set.name); arn != "" && anyCase && !mayBeOurs {
			return "", retry.Mark(&nameTakenError{name: name, arn: arn, cause: failure}, retry.Permanent)
		}
		return "", failure
	}
	ours, err := c.matchesCreate(ctx, want)
	switch {
	case errors.Is(err, awsteady.ErrNotFound):
		return "", failure
	case err != nil:
		return "", afterFailure(err, failure)
	case ours && mayBeOurs:
		return c.set.arn, nil
	}
	return "", retry.Mark(&nameTakenError{name: c.set.name, arn: c.set.arn, cause: failure}, retry.Permanent)
}

// matchesCreate reports whether the set has all that the create carried.
func (c call) matchesCreate(ctx context.Context, want *desired) (bool, error) {
	live, err := c.readSet(ctx, PartAttributes|(want.parts()&PartTags))
	if err != nil {
		return false, err
	}
	sent, got := want.attributes, live.attributes
	sameText := got.description == sent.description && got.relayState == sent.relayState
	return sameText && sent.shownBy(got) && step{kind: tag, tags: want.setTags}.shownBy(live), nil
}
