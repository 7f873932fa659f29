package stacksettest

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

func (f *Fake) describeOperation(set *stackSet, q form) (markup, error) {
	op, err := set.operation(q.Get("OperationId"))
	if err != nil {
		return "", err
	}
	shown := f.showOperation(op) + text("StackSetId", set.id) + element("DeploymentTargets",
		list("OrganizationalUnitIds", op.ous, escape),
		list("Accounts", op.named(), escape),
		text("AccountFilterType", op.filter),
	)
	switch op.action {
	case actionDelete:
		shown += boolean("RetainStacks", op.retain)
	case actionDetect:
		shown += f.showDetection(op)
	}
	return element("StackSetOperation", shown), nil
}

func (f *Fake) listOperations(set *stackSet, q form) (markup, error) {
	operations := slices.Clone(f.behind(set, f.listLag()).operations)
	if !f.facts.OldestOperationFirst {
		slices.Reverse(operations)
	}
	return page(f, q, operations, f.showOperation)
}

func (f *Fake) showOperation(op *operation) markup {
	return join(
		text("OperationId", op.id),
		text("Action", op.action),
		text("Status", op.status),
		timestamp("CreationTimestamp", op.created),
		timestamp("EndTimestamp", op.ended),
		element("StatusDetails", f.showCounts(op)),
	)
}

// showCounts gives no totals until the operation has begun, which is when AWS resolves its targets.
func (f *Fake) showCounts(op *operation) markup {
	counts := number("FailedStackInstancesCount", op.count(statusFailed))
	if op.started.IsZero() {
		return counts
	}
	rows, accounts := f.rows(op), map[string]bool{}
	byStatus := map[types.StackInstanceDetailedStatus]int{}
	for _, r := range rows {
		accounts[r.account] = true
		byStatus[f.rowStatus(r)]++
	}
	counts += number("TotalAccountsCount", len(accounts)) + number("TotalStackInstancesCount", len(rows))
	if f.facts.NoProgress || op.action == actionDetect {
		return counts
	}
	return counts + element("Stages", element("StackInstancesDeployment",
		number("CompletedStackInstancesCount", len(rows)-byStatus[statusPending]),
		number("PendingStackInstancesCount", byStatus[statusPending]),
		number("SucceededStackInstancesCount", byStatus[statusSucceeded]),
		number("FailedStackInstancesCount", byStatus[statusFailed]),
		number("CancelledStackInstancesCount", byStatus[statusCancelled]),
	))
}

// rows returns the results that AWS lists for an operation.
func (f *Fake) rows(op *operation) []result {
	if op.started.IsZero() {
		return nil
	}
	return without(op.results, func(r result) bool { return f.rowStatus(r) == "" })
}

// rowStatus returns a result's status as listed. The list has no status for a suspended account.
func (f *Fake) rowStatus(r result) types.StackInstanceDetailedStatus {
	if r.status == statusSkipped {
		return types.StackInstanceDetailedStatus(f.facts.SuspendedResult)
	}
	return r.status
}

// listResults gives no rows for an operation that is newer than the lag.
func (f *Fake) listResults(set *stackSet, q form) (markup, error) {
	if _, err := set.operation(q.Get("OperationId")); err != nil {
		return "", err
	}
	var rows []result
	if op, err := f.behind(set, f.listLag()).operation(q.Get("OperationId")); err == nil {
		wanted := q.filters()["OPERATION_RESULT_STATUS"]
		rows = without(f.rows(op), func(r result) bool { return !passes(wanted, f.rowStatus(r)) })
	}
	return page(f, q, rows, func(r result) markup {
		return join(
			text("Account", r.account),
			text("Region", r.region),
			text("OrganizationalUnitId", r.ou),
			text("Status", f.rowStatus(r)),
			text("StatusReason", r.reason),
		)
	})
}
