package ssoadmintest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const (
	inProgress = "IN_PROGRESS"
	succeeded  = "SUCCEEDED"
	failed     = "FAILED"

	// statusLag is how long a Contrary fake does not know a new request ID.
	statusLag = 500 * time.Millisecond
)

var errTooManyOperations = wire.Errorf(throttling, "There are too many requests processing. Please try again later.")

// kind is a kind of asynchronous operation, with its members in replies.
type kind struct{ submit, one, many string }

var (
	provisioning = kind{"ProvisionPermissionSet", "PermissionSetProvisioningStatus", "PermissionSetsProvisioningStatus"}
	creation     = kind{"CreateAccountAssignment", "AccountAssignmentCreationStatus", "AccountAssignmentsCreationStatus"}
	deletion     = kind{"DeleteAccountAssignment", "AccountAssignmentDeletionStatus", "AccountAssignmentsDeletionStatus"}
)

type operation struct {
	kind       kind
	id         string
	set        *record
	definition *PermissionSet // as it was when the operation began
	assignment Assignment     // of a provisioning, at most the account
	existed    bool           // the assignment did, when the operation began
	start, end time.Time

	status, reason string
}

// Failure makes operations that AWS accepted end FAILED. Empty fields match all.
type Failure struct {
	Operation        string // ProvisionPermissionSet, CreateAccountAssignment or DeleteAccountAssignment
	PermissionSetARN string
	AccountID        string // a provisioning fails in this account alone
	Reason           string // the FailureReason
	Times            int    // how many operations fail: 0 means 1, or awstest.Always
}

// FailOperations adds failures. An operation meets them in order, when it ends.
func (f *Fake) FailOperations(failures ...Failure) {
	defer f.enter()()
	for _, failure := range failures {
		failure.Times = cmp.Or(failure.Times, 1)
		f.failures = append(f.failures, &failure)
	}
}

// ClearFailures removes what [Fake.FailOperations] added.
func (f *Fake) ClearFailures() {
	defer f.enter()()
	f.failures = nil
}

// SetOperationTime sets how long the operations that start from now on take. Zero is instant.
func (f *Fake) SetOperationTime(d time.Duration) {
	defer f.enter()()
	f.opts.OperationTime = d
}

// failure returns the first failure that strikes op, which acts on the given accounts.
func (f *Fake) failure(op *operation, accounts ...string) *Failure {
	for _, failure := range f.failures {
		if failure.Times != 0 &&
			(failure.Operation == "" || failure.Operation == op.kind.submit) &&
			(failure.PermissionSetARN == "" || failure.PermissionSetARN == op.set.ARN) &&
			(failure.AccountID == "" || slices.Contains(accounts, failure.AccountID)) {
			failure.Times--
			return failure
		}
	}
	return nil
}

// count returns how many running operations match.
func (f *Fake) count(match func(*operation) bool) int {
	n := 0
	for _, op := range f.running {
		if match(op) {
			n++
		}
	}
	return n
}

func (f *Fake) begin(op *operation) object {
	op.id = fmt.Sprintf("%08x-0000-4000-8000-0123456789ab", len(f.started)+1)
	op.definition, op.status = op.set.PermissionSet, inProgress
	op.start = time.Now()
	op.end = op.start.Add(f.opts.OperationTime)
	f.operations[op.id] = op
	f.started = append(f.started, op)
	f.running = append(f.running, op)
	slices.SortStableFunc(f.running, func(a, b *operation) int { return a.end.Compare(b.end) })
	return object{op.kind.one: op.describe()}
}

// advance ends the operations whose time has come.
func (f *Fake) advance() {
	for now := time.Now(); len(f.running) > 0 && !f.running[0].end.After(now); f.running = f.running[1:] {
		op := f.running[0]
		op.status = succeeded
		switch op.kind {
		case provisioning:
			f.endProvisioning(op)
		case creation:
			f.endCreation(op)
		case deletion:
			f.endDeletion(op)
		}
		f.commit(op.set, op.end)
	}
}

func (op *operation) fail(reason string) { op.status, op.reason = failed, reason }

func (op *operation) describe() object {
	status := object{"RequestId": op.id, "Status": op.status, "PermissionSetArn": op.set.ARN}.set("FailureReason", op.reason)
	if op.kind == provisioning {
		return status.set("AccountId", op.assignment.AccountID)
	}
	return status.set("TargetId", op.assignment.AccountID).set("TargetType", oneAccount).
		set("PrincipalId", op.assignment.PrincipalID).set("PrincipalType", op.assignment.PrincipalType)
}

func (f *Fake) describer(k kind) wire.JSONHandler {
	return wire.JSON(func(in *input) (object, error) {
		id := cmp.Or(in.ProvisionPermissionSetRequestID,
			in.AccountAssignmentCreationRequestID, in.AccountAssignmentDeletionRequestID)
		op := f.operations[id]
		if op == nil || op.kind != k || instanceOf(op.set.ARN) != in.InstanceArn ||
			f.opts.Contrary && time.Since(op.start) < statusLag {
			return nil, wire.Errorf(notFound, "Could not find request with id %s", id)
		}
		status := op.describe()
		status["CreatedDate"] = wire.Epoch(op.start)
		return object{k.one: status}, nil
	})
}

func (f *Fake) lister(k kind) wire.JSONHandler {
	return wire.JSON(func(in *input) (object, error) {
		var rows []object
		for _, op := range f.started {
			if op.kind == k && cmp.Or(in.Filter.Status, op.status) == op.status && instanceOf(op.set.ARN) == in.InstanceArn {
				rows = append(rows, object{"RequestId": op.id, "Status": op.status, "CreatedDate": wire.Epoch(op.start)})
			}
		}
		return page(f, in, k.many, rows)
	})
}
