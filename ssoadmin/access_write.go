package ssoadmin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/request"
)

// accessOutcome is how a sync has ended or, in a dry run, how it will end if every write succeeds.
type accessOutcome struct {
	SyncAccessResult
	// writes says that there is something to write or to provision.
	writes bool
	// failures has an entry for each item that was tried, which is nil if it succeeded.
	// The items that were held back have none, since their errors would only repeat these.
	failures []error
	held     int
}

// write applies the sets, grants, revokes and retires, and holds back each write that an earlier failure has made
// unsafe. In a dry run it makes no request, and takes each item's outcome from its plan.
func (s *accessSync) write(ctx context.Context, c call) *accessOutcome {
	out := &accessOutcome{}
	s.applySets(ctx, c, out)

	out.Grants = s.carryOut(ctx, c, out, grant, s.grants, func(step accessStep) error {
		return because("its set could not be applied", s.sets[step.key.set].failure())
	})
	out.Revocations = s.carryOut(ctx, c, out, revoke, s.revocations, s.revocationHolds(out.Grants))
	s.retire(ctx, c, out)

	out.Warnings = distinctLines(slices.Concat(s.warnings, out.Warnings))
	return out
}

// revocationHolds returns a function that says why a revocation must wait, once the sets and the grants have ended.
func (s *accessSync) revocationHolds(grants []AssignmentResult) func(accessStep) error {
	failed := replacements[error]{}
	for i, result := range grants {
		if key := s.grants[i].key; result.Err != nil {
			failed.add(key, because("the grant of "+s.show(key)+" was not made", result.Err))
		}
	}
	// A grant that exists already has not failed, but its set may lack the permissions that were to be moved into it.
	for _, key := range s.wanted {
		if err := s.sets[key.set].failure(); err != nil && failed[key.withoutSet()] == nil {
			failed[key.withoutSet()] = because(key.set+", which the principal is to keep there, could not be applied", err)
		}
	}
	return func(step accessStep) error {
		if set := s.sets[step.key.set]; set.failure() != nil && (step.byPrune || set.id.arn == "") {
			return because("its set could not be applied", set.failure())
		}
		return failed.find(step.key)
	}
}

func (s *accessSync) applySets(ctx context.Context, c call, out *accessOutcome) {
	if !c.dryRun() {
		c.applySets(ctx, syncAccessName, s.items)
		for _, set := range s.sets {
			if set.id.arn == "" && set.item != nil && set.item.result.Created {
				s.reads.newSet(set.item.result.PermissionSetARN)
			}
		}
		s.takeARNs()
	}
	for _, item := range s.items {
		result := item.result
		out.PermissionSets = append(out.PermissionSets, result)
		out.Changes = append(out.Changes, result.Changes...)
		out.failures = append(out.failures, result.Err)
		out.writes = out.writes || item.writes()
		for _, warning := range result.Warnings {
			out.Warnings = append(out.Warnings, item.set.String()+": "+warning)
		}
	}
}

// carryOut grants or revokes the steps, but for those that hold gives a reason to leave, and returns a result for each.
func (s *accessSync) carryOut(
	ctx context.Context, c call, out *accessOutcome, way direction, steps []accessStep, hold func(accessStep) error,
) []AssignmentResult {
	reasons := convert(steps, hold)
	var free []accessStep
	for i, step := range steps {
		if reasons[i] == nil {
			free = append(free, step)
		}
	}
	outcomes := s.send(ctx, c, way, free)

	var results []AssignmentResult
	for i, step := range steps {
		result := s.resultOf(step.key)
		if reasons[i] != nil {
			result.Held, result.Err = true, c.Fail(fmt.Errorf("%s: %w", s.show(step.key), reasons[i]))
			out.noteHeld(way, s.show(step.key), reasons[i])
			results = append(results, result)
			continue
		}
		outcome := outcomes[step.key]
		result.RequestID, result.Err = outcome.RequestID, outcome.Err
		if outcome.Err != nil {
			result.Err = s.withNames(c, step.key, outcome.Err)
		}
		out.Changes = append(out.Changes, outcome.Changes...)
		out.Warnings = append(out.Warnings, outcome.Warnings...)
		out.failures = append(out.failures, result.Err)
		out.writes = out.writes || outcome.Err == nil
		results = append(results, result)
	}
	return results
}

// send makes the steps' writes, unless this is a dry run, and returns the outcome of each.
func (s *accessSync) send(ctx context.Context, c call, way direction, steps []accessStep) map[accessKey]Result {
	outcomes := map[accessKey]Result{}
	if c.dryRun() {
		for _, step := range steps {
			outcomes[step.key] = Result{Changes: []awsteady.Change{s.changeOf(way, step.key)}}
			if step.item != nil {
				outcomes[step.key] = step.item.result
			}
		}
		return outcomes
	}
	c.applyAssignments(ctx, syncAccessName, s.reads, s.itemsOf(way, steps))
	for _, step := range steps {
		outcomes[step.key] = step.item.result
	}
	return outcomes
}

// retire deletes each set that is to be retired and has lost all its assignments.
func (s *accessSync) retire(ctx context.Context, c call, out *accessOutcome) {
	sets := slices.DeleteFunc(s.sortedSets(), func(set *accessSet) bool { return !set.retired || set.id.arn == "" })
	kept := map[string]error{}
	for _, result := range out.Revocations {
		if result.Err != nil {
			kept[result.PermissionSetName] = because("it still has an assignment", result.Err)
		}
	}
	results := make([]Result, len(sets))
	forAll(ctx, len(sets), func(ctx context.Context, i int) {
		c, result := c.on(sets[i].id), &results[i]
		result.PermissionSetARN = c.set.arn
		switch {
		case kept[c.set.name] != nil:
			result.Err = c.fail(kept[c.set.name])
		case c.dryRun():
			result.Changes = []awsteady.Change{change.Remove(c.set.name, "", "")}
		default:
			result.Err = c.fail(c.deleteSet(ctx, result))
		}
	})
	for i, result := range results {
		out.Retirements = append(out.Retirements, result)
		out.Changes = append(out.Changes, result.Changes...)
		if name := sets[i].id.name; kept[name] != nil {
			out.Warnings = append(out.Warnings, name+" is not retired, since it still has an assignment")
			continue
		}
		out.failures = append(out.failures, result.Err)
		out.writes = true
	}
}

func (s *accessSync) resultOf(key accessKey) AssignmentResult {
	return AssignmentResult{
		Assignment:        s.assignmentOf(key),
		PermissionSetName: key.set,
		AccountName:       s.state.org.Accounts[key.account].Name,
		PrincipalName:     s.principals.names[key.principal],
	}
}

// withNames adds the names that the caller knows an assignment by to an error that has only its IDs.
func (s *accessSync) withNames(c call, key accessKey, err error) error {
	names := slices.DeleteFunc([]string{key.set, s.principals.names[key.principal], s.state.org.Accounts[key.account].Name},
		func(name string) bool { return name == "" })
	return c.Fail(fmt.Errorf("%w [%s]", err, strings.Join(names, ", ")))
}

// heldError is why a write was not sent. It wraps the failure that is to blame, so it is pending if that is.
type heldError struct {
	reason string
	cause  error
}

// because returns the error of a write that cause holds back, or nil if cause is nil.
func because(reason string, cause error) error {
	if cause == nil {
		return nil
	}
	return &heldError{reason, cause}
}

func (e *heldError) Error() string { return "held back, since " + e.reason }
func (e *heldError) Unwrap() error { return e.cause }

func (out *accessOutcome) noteHeld(way direction, assignment string, reason error) {
	if way == revoke {
		out.held++
		out.Warnings = append(out.Warnings, "the revocation of "+assignment+" is "+reason.Error())
	}
}

// report gives the outcome to the caller, and returns the call's error.
func (out *accessOutcome) report(c call, result *SyncAccessResult) error {
	c.MarkBatch()
	*result = out.SyncAccessResult
	err := c.Join(out.failures, len(out.failures))
	if err != nil && out.held > 0 {
		return request.Reword(err, fmt.Sprintf("%v; revocations held back by this: %d", err, out.held))
	}
	return err
}

// distinctLines drops the repeats among warnings, and keeps a name from breaking one into several lines.
func distinctLines(warnings []string) (lines []string) {
	for i, first := range firstOfEach(warnings) {
		if first == i {
			lines = append(lines, oneline.Escape(warnings[i]))
		}
	}
	return lines
}
