package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"

	"github.com/awsteady/awsteady"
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
	return c.applyOne(ctx, optFns, job.createIfFree, func() (*wish, error) {
		if spec != nil && spec.PermissionSetARN != "" {
			return nil, ident.Invalid("PermissionSetARN", spec.PermissionSetARN, "a new set has no ARN; give InstanceARN and Name")
		}
		w, err := checkSpec(spec)
		if err != nil {
			return nil, err
		}
		return w, w.inlineFault
	})
}

func (j job) createIfFree(ctx context.Context, w *wish, result *Result) error {
	return j.byName(ctx, func(j job) error {
		if j.set.arn == "" {
			return j.create(ctx, w, result)
		}
		// The name may be remembered from a set that has since been deleted.
		if _, err := j.describe(ctx); err != nil {
			return err
		}
		return &takenError{name: j.set.name, arn: j.set.arn}
	})
}

// takenError reports the set that has the name.
type takenError struct {
	name, arn string
	cause     error // AWS's refusal, if it came to that
}

func (e *takenError) Error() string {
	return fmt.Sprintf("a permission set named %s %v: %s", e.name, awsteady.ErrAlreadyExists, e.arn)
}

func (e *takenError) Is(target error) bool { return target == awsteady.ErrAlreadyExists }

func (e *takenError) Unwrap() error { return e.cause }

// create makes a set that a lookup has just found missing, and converges it.
func (j job) create(ctx context.Context, w *wish, result *Result) error {
	p, err := makePlan(&definition{}, w)
	if err != nil {
		return err
	}
	// The request itself carries the attributes and the tags.
	carried := func(s step) bool { return s.kind == update || s.kind == tag }
	changes := []awsteady.Change{{Resource: w.set.name, Action: awsteady.Add}}
	for _, s := range p.steps {
		if carried(s) {
			changes = append(changes, s.changes...)
		}
	}
	p.steps = slices.DeleteFunc(p.steps, carried)

	if j.dryRun() {
		*result = Result{Created: true, Provisioned: !w.skipProvision, Changes: append(changes, changesOf(p.steps)...), Warnings: p.warnings}
		return nil
	}
	if j.set.arn, err = j.urgently().sendCreate(ctx, w); err != nil {
		return err
	}
	j.exists.Put(j.set.arn, true)
	j.names.of(j.set.instance).remember(j.set.arn, j.set.name)
	*result = Result{PermissionSetARN: j.set.arn, Created: true, Changes: changes}
	return j.converge(ctx, w, p, result)
}

func (j job) sendCreate(ctx context.Context, w *wish) (arn string, err error) {
	wanted := w.attributes.merge(attributes{})
	in := &sdk.CreatePermissionSetInput{
		InstanceArn: &j.set.instance, Name: &j.set.name, Tags: tagList(w.setTags),
		Description: request.Optional(wanted.description), RelayState: request.Optional(wanted.relayState), SessionDuration: request.Optional(wanted.duration),
	}
	conflicts := 0
	err = j.persist(ctx, "CreatePermissionSet", func(ctx context.Context, before *attempts) error {
		out, err := request.Once(ctx, j.call, j.api.CreatePermissionSet, in)
		if err == nil {
			if out.PermissionSet != nil && aws.ToString(out.PermissionSet.PermissionSetArn) != "" {
				arn = *out.PermissionSet.PermissionSetArn
				return nil
			}
			err = missingMember("CreatePermissionSet", "the set's ARN")
		}
		if j.classify(before.note(err)) == retry.Busy {
			conflicts++
		} else if !request.Uncertain(err) {
			return err
		}
		arn, err = j.findCreated(ctx, w, err, before.uncertain, conflicts >= caseConflicts)
		return err
	})
	return arn, err
}

// findCreated decides a create that failed. AWS answers a taken name and a busy
// instance with the same code, and a create has no token to know it by.
func (j job) findCreated(ctx context.Context, w *wish, failure error, mayBeOurs, anyCase bool) (string, error) {
	names := j.names.of(j.set.instance)
	found, err := j.lookUp(ctx, names.mark(), j.set.name)
	if err != nil {
		return "", err
	}
	j.set.arn = found[j.set.name]
	if j.set.arn == "" {
		if arn, name := names.inAnyCase(j.set.name); arn != "" && anyCase && !mayBeOurs {
			return "", retry.Mark(&takenError{name: name, arn: arn, cause: failure}, retry.Permanent)
		}
		return "", failure
	}
	ours, err := j.looksAsSent(ctx, w)
	switch {
	case errors.Is(err, awsteady.ErrNotFound):
		return "", failure
	case err != nil:
		return "", following(err, failure)
	case ours && mayBeOurs:
		return j.set.arn, nil
	}
	return "", retry.Mark(&takenError{name: j.set.name, arn: j.set.arn, cause: failure}, retry.Permanent)
}

// looksAsSent reports whether the set has all that the create carried.
func (j job) looksAsSent(ctx context.Context, w *wish) (bool, error) {
	live, err := j.observe(ctx, PartAttributes|(w.parts()&PartTags))
	if err != nil {
		return false, err
	}
	sent, got := w.attributes, live.attributes
	sameText := got.description == sent.description && got.relayState == sent.relayState
	return sameText && sent.shownBy(got) && step{kind: tag, tags: w.setTags}.shownBy(live), nil
}
