package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

const (
	// cheapLookup is the most sets that a create describes without need, to learn which of them has its name.
	cheapLookup = 60
	// caseConflicts is how many conflicts it takes to blame a name that differs only in case.
	caseConflicts = 3
	// lookupConflicts is how many conflicts it takes to look the name up among any number of sets.
	lookupConflicts = 6
)

// CreatePermissionSet creates a set from spec, which gives InstanceARN and Name.
// A name that is taken gives [awsteady.ErrAlreadyExists].
//
// It leaves it to AWS to refuse a name, so it does not describe the instance's other sets. A dry run has to, and so
// does a call with Approve.
//
// A create whose reply was lost is recognised, and a rerun on the same Client finishes a call that ran out of time.
// A new Client cannot know the half-made set for its own: it gives ErrAlreadyExists, and
// [Client.ApplyPermissionSet] finishes the job.
func (c *Client) CreatePermissionSet(
	ctx context.Context, spec *PermissionSetSpec, optFns ...func(*Options),
) (*Result, error) {
	check := func(spec *PermissionSetSpec) (*desired, error) {
		if spec.PermissionSetARN != "" {
			return nil, ident.Invalid("PermissionSetARN", spec.PermissionSetARN,
				"a new set has no ARN; give InstanceARN and Name")
		}
		want, err := checkSpec(spec)
		if err != nil {
			return nil, err
		}
		return want, want.refusal(&state{})
	}
	return applyOne(ctx, c, "CreatePermissionSet", spec, optFns, call.createIfFree, check)
}

func (c call) createIfFree(ctx context.Context, want *desired, result *Result) error {
	earlier := c.recall(want.key())
	if !c.dryRun() && !earlier.createSent && c.names().arnOf(c.set.name) == "" {
		others, err := c.setARNs(ctx)
		if err != nil {
			return err
		}
		return c.create(ctx, want, setOf(others), result)
	}
	return c.byName(ctx, func(c call) error {
		if c.set.arn == "" {
			return c.create(ctx, want, nil, result)
		}
		// The read also finds out if the name is remembered from a set that has since been deleted.
		asSent, err := c.matchesCreate(ctx, want, earlier.createSent)
		switch {
		case err != nil:
			return err
		case c.set.arn != earlier.created && (earlier.created != "" || !asSent || earlier.otherSets[c.set.arn]):
			return &nameTakenError{name: c.set.name, arn: c.set.arn}
		}
		c.MarkWrote()
		earlier.created = c.set.arn
		c.note(want.key(), earlier)
		*result = Result{PermissionSetARN: c.set.arn, Created: true}
		return c.converge(ctx, want, nil, result)
	})
}

// nameTakenError reports that another set has the name.
type nameTakenError struct {
	name  string
	arn   string // empty if it was not looked up
	cause error  // AWS's refusal, if it came to that
}

func (e *nameTakenError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("a permission set named %s %v: %s", e.name, awsteady.ErrAlreadyExists, e.arn), ": ")
}

func (e *nameTakenError) Is(target error) bool { return target == awsteady.ErrAlreadyExists }

func (e *nameTakenError) Unwrap() error { return e.cause }

// create makes a set and converges it. others holds the instance's sets, unless a lookup has just found the name free.
func (c call) create(ctx context.Context, want *desired, others map[string]bool, result *Result) error {
	p, err := planSet(&state{}, want)
	if err != nil {
		return err
	}
	// CreatePermissionSet itself takes the attributes and the tags, so they need no step.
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
		*result = Result{
			Created: true, Provisioned: !want.skipProvision && !want.skipProvisionIfNew, Changes: all,
			Warnings: p.warnings,
		}
		return nil
	}
	creator := &creator{call: c.withHighPriority(), want: want, others: others}
	if c.set.arn, err = c.logExistence(true, func() (string, error) { return creator.send(ctx) }); err != nil {
		c.note(want.key(), work{createSent: c.Wrote(), otherSets: others})
		return err
	}
	c.note(want.key(), work{createSent: true, created: c.set.arn})
	c.names().remember(c.set.arn, c.set.name)
	*result = Result{PermissionSetARN: c.set.arn, Created: true, Changes: changes}
	return c.converge(ctx, want, p, result)
}

// creator sends one create until it is decided. AWS answers a taken name and a busy instance with the same code, and
// a create has no token by which to know one whose reply was lost.
type creator struct {
	call
	want   *desired
	others map[string]bool

	conflicts int
	lostAt    time.Time // when a try last may have landed
}

func (c *creator) send(ctx context.Context) (arn string, err error) {
	wanted := c.want.attributes.merge(attributes{})
	in := &sdk.CreatePermissionSetInput{
		InstanceArn:     &c.set.instance,
		Name:            &c.set.name,
		Description:     request.Optional(wanted.description),
		RelayState:      request.Optional(wanted.relayState),
		SessionDuration: request.Optional(wanted.duration),
		Tags:            tagList(c.want.setTags),
	}
	return request.Retry(ctx, c.Call, "CreatePermissionSet", func(ctx context.Context) (string, error) {
		out, err := request.WriteOnce(ctx, c.Call, c.api.CreatePermissionSet, in)
		if err == nil && out.PermissionSet != nil && aws.ToString(out.PermissionSet.PermissionSetArn) != "" {
			return *out.PermissionSet.PermissionSetArn, nil
		}
		err = cmp.Or(err, missingMember("CreatePermissionSet", "the set's ARN"))
		switch {
		case c.classify(err) == retry.Busy:
			c.conflicts++
		case request.Uncertain(err):
			c.lostAt = time.Now()
		default:
			return "", err
		}
		return c.decide(ctx, err)
	})
}

// decide returns the set that an earlier try made, or says that the name is taken. Otherwise it returns failure.
func (c *creator) decide(ctx context.Context, failure error) (string, error) {
	taken := func(name, arn string) (string, error) {
		return "", retry.Mark(&nameTakenError{name: name, arn: arn, cause: failure}, retry.Permanent)
	}
	// AWS's words only spare a long lookup. If they change, the lookup is made after a few conflicts.
	saidTaken := strings.Contains(failure.Error(), "already exists")
	whole := len(c.others) <= cheapLookup || c.conflicts >= lookupConflicts && !saidTaken
	listIsCurrent := time.Since(c.lostAt) >= readLag
	arn, err := c.findName(ctx, whole)
	switch {
	case err != nil:
		return "", err
	case arn == "" && !whole && saidTaken && listIsCurrent:
		return taken(c.set.name, "")
	case arn == "":
		arn, name := c.names().inAnyCase(c.set.name)
		if arn != "" && whole && listIsCurrent && c.conflicts >= caseConflicts {
			return taken(name, arn)
		}
		return "", failure
	}
	switch ours, err := c.onARN(arn).matchesCreate(ctx, c.want, !c.lostAt.IsZero() && !c.others[arn]); {
	case errors.Is(err, awsteady.ErrNotFound):
		return "", failure
	case err != nil:
		return "", afterFailure(err, failure)
	case ours:
		return arn, nil
	}
	return taken(c.set.name, arn)
}

// findName looks for the set with the name, among the whole instance or only among the sets that a try may have made.
func (c *creator) findName(ctx context.Context, whole bool) (string, error) {
	if whole {
		found, err := c.lookUp(ctx, c.names().mark(), c.set.name)
		return found[c.set.name], err
	}
	if c.lostAt.IsZero() {
		return "", nil
	}
	arns, err := c.setARNs(ctx)
	if err != nil {
		return "", err
	}
	var skipped skippedSets
	recent := slices.DeleteFunc(arns, func(arn string) bool { return c.others[arn] })
	err = readAhead(ctx, recent, c.describeListed, func(arn string, _ *types.PermissionSet, err error) error {
		return skipped.add(arn, err)
	})
	return c.names().arnOf(c.set.name), err
}

// matchesCreate reads the set, and reports whether a create that was sent made it: whether it has all that one carried.
func (c call) matchesCreate(ctx context.Context, want *desired, sent bool) (bool, error) {
	parts := PartAttributes
	if sent && len(want.setTags) > 0 {
		parts |= PartTags
	}
	live, err := c.readSet(ctx, parts)
	if err != nil {
		return false, err
	}
	edit, got := want.attributes, live.attributes
	sameText := got.description == edit.description && got.relayState == edit.relayState
	return sent && sameText && edit.shownBy(got) && step{kind: tag, tags: want.setTags}.shownBy(live), nil
}
