package ssoadmin

import (
	"context"
	"slices"

	"github.com/awsteady/awsteady"
)

const syncAccessName = "SyncAccess"

// SyncAccessInput says how access should be.
type SyncAccessInput struct {
	// InstanceARN may be left empty if the caller can see only one instance.
	InstanceARN string
	Access

	// PruneAssignments revokes what no grant wants, on the sets that Access names in a spec or a grant, and on no others.
	// With [Options.Organization] it leaves the management account and closed accounts alone, with a warning,
	// unless some grant has the account itself among its targets.
	PruneAssignments bool
	// KeepAssignments are sets, by name or ARN, that PruneAssignments leaves alone.
	KeepAssignments []string
	// Revoke is revoked with or without PruneAssignments. An assignment that a grant wants too is refused.
	// Here too an OU does not stand for the management account or a closed one; a warning says what is left there.
	Revoke []Grant
	// SkipAccounts are accounts in which nothing is granted or revoked. They are given as a grant's targets are.
	// A set that changes is still provisioned there.
	SkipAccounts []string
	// RetirePermissionSets are sets, by name or ARN, that lose all their assignments and are then deleted.
	// One that does not exist is retired already.
	RetirePermissionSets []string
}

// SyncAccessResult is what [Client.SyncAccess] did or, with DryRun, would do.
type SyncAccessResult struct {
	// Changes lists the changes to the sets, then the grants, the revocations and the deleted sets.
	Changes []awsteady.Change
	// Warnings lists what is doubtful or was left alone, and each revocation that has to wait.
	Warnings []string

	// PermissionSets has one result for each spec, in order.
	PermissionSets []Result
	// Grants and Revocations have one result for each assignment that was not already as it is wanted.
	Grants, Revocations []AssignmentResult
	// Retirements has one result for each set to retire that still existed.
	Retirements []Result
}

// AssignmentResult is the outcome of one grant or revocation of a sync.
type AssignmentResult struct {
	// Assignment has no PermissionSetARN if the set was not, or not yet, created.
	Assignment
	// PermissionSetName is always known. The other names are empty if there is nobody to ask, or no such name.
	PermissionSetName, AccountName, PrincipalName string
	// RequestID is AWS's ID for the operation, if there was one.
	RequestID string
	// Held says that the write was not sent, because something that had to come first has failed. Err says what.
	Held bool
	Err  error
}

// SyncAccess makes permission sets and their assignments match the input, and returns when that is in force.
//
// It resolves every name and reads every assignment that matters before its first write. One error names all that is
// unknown or ambiguous, and if the organization, the directory or the assignments cannot be read, nothing is written.
// It then applies the sets, grants, revokes, and last deletes the retired sets.
//
// It goes on past an item that fails, but never so as to lock somebody out. A set that could not be applied is neither
// granted nor pruned. A revocation is held back wherever a grant in that account has failed, of the same set or to the
// same principal, or the principal is to keep a set there that could not be applied. A set that keeps an assignment is
// not retired. The same call again finishes the job.
//
// A session that AWS has already issued outlives a revocation, for up to the set's session duration.
func (c *Client) SyncAccess(ctx context.Context, in *SyncAccessInput, optFns ...func(*Options)) (*SyncAccessResult, error) {
	s := &accessSync{in: in} // Under Approve, the real run takes it over from the preview.
	work := func(c call, ctx context.Context, _ *SyncAccessInput, result *SyncAccessResult) error {
		return s.run(ctx, c, result)
	}
	changes := func(result *SyncAccessResult) []awsteady.Change { return result.Changes }
	return apply(ctx, c, syncAccessName, in, optFns, work, changes)
}

// accessSync is what one SyncAccess has learnt so far.
type accessSync struct {
	in            *SyncAccessInput
	instance      setID
	identityStore string

	items []*setItem            // one for each spec
	sets  map[string]*accessSet // by name
	refs  map[string]*accessSet // by each name or ARN, as the input spells it
	// refused holds the names that cannot be used.
	refused unusableValues

	principals *principalNames
	desired    *desiredAccess
	state      accessState
	reads      *assignmentReads

	// wanted is every assignment that a grant stands for.
	wanted []accessKey
	// grants and revocations are the assignments that are not as they are wanted, and settled are those that are.
	grants, revocations []accessStep
	settled             map[accessKey]direction
	warnings            []string
	// revokeWarnings are among the warnings. They take reads, which are not made again after approval.
	revokeWarnings []string
	// forecast is the outcome if every write succeeds.
	forecast *accessOutcome
}

// run takes the steps of the call in order: check, read, plan, approve and write.
func (s *accessSync) run(ctx context.Context, c call, result *SyncAccessResult) (err error) {
	if c.Approved() && !s.forecast.writes {
		return s.forecast.report(c, result) // Nobody was asked, so the preview's reads are fresh.
	}
	if !c.Approved() {
		if err := s.checkInput(ctx, c); err != nil {
			return err
		}
	}
	c = c.on(s.instance)
	if !c.dryRun() {
		release, err := s.takeTurns(ctx, c)
		if err != nil {
			return err
		}
		defer release()
	}
	if err := s.read(ctx, c); err != nil {
		return err
	}
	if err := s.plan(ctx, c); err != nil {
		return err
	}

	s.forecast = s.write(ctx, c.asDryRun())
	if s.forecast.writes {
		if err := c.Intend(s.forecast.Changes...); err != nil {
			return err
		}
	}
	if c.dryRun() {
		return s.forecast.report(c, result)
	}
	return s.write(ctx, c).report(c, result)
}

// takeTurns waits until no other sync of the Client is at work on any of the sets. Two that ran side by side could
// each revoke the assignment that the other has seen and means to keep, and so leave an account to nobody.
func (s *accessSync) takeTurns(ctx context.Context, c call) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, release := range slices.Backward(releases) {
			release()
		}
	}
	// Every sync takes them in the same order, so that no two wait for each other.
	for _, set := range s.sortedSets() {
		one, err := c.takeTurn(ctx, "access to "+set.id.instance+"/"+set.id.name)
		if err != nil {
			release()
			return nil, c.on(set.id).fail(err)
		}
		releases = append(releases, one)
	}
	return release, nil
}
