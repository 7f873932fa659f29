package stacksettest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

type resourceDrift = types.StackInstanceResourceDriftsSummary

// driftCheck is what the latest detection found in one instance.
type driftCheck struct {
	status    types.StackDriftStatus
	at        time.Time
	resources []resourceDrift
}

// SetDrift says which resources of an instance's stack were changed outside CloudFormation, for the
// next detection to find. A resource with no status is MODIFIED, and with no resources the stack is in
// sync again. It panics if there is no such instance.
//
// To keep an instance from being checked, use [Fake.FailAccount].
func (f *Fake) SetDrift(setName, account, region string, resources ...types.StackInstanceResourceDriftsSummary) {
	defer f.enter()()
	set, p := f.mustFind(setName), place{account, region}
	in, ok := set.instances[p]
	if !ok {
		panic(fmt.Sprintf("stacksettest: %s has no instance in %s/%s", setName, account, region))
	}
	in.drift = nil
	for _, r := range resources {
		r.StackResourceDriftStatus = cmp.Or(r.StackResourceDriftStatus, types.StackResourceDriftStatusModified)
		in.drift = append(in.drift, r)
	}
	set.instances[p] = in
}

func (f *Fake) detectDrift(set *stackSet, q form) (markup, error) {
	s := q.submission()
	if op, err := f.admit(set, s); op != nil || err != nil {
		return started(op, err)
	}
	for _, op := range set.operations {
		if !op.done() && (op.action == actionDetect || !f.facts.QueueDetection) {
			return "", set.busy(op)
		}
	}
	op := f.newOperation(actionDetect, s)
	op.everyInstance = true
	f.start(set, op)
	return started(op, nil)
}

// checkDrift checks one instance. It changes none of the instance's other statuses.
func (f *Fake) checkDrift(set *stackSet, op *operation, r *result, at time.Time) {
	in := set.instances[r.place]
	switch failure := f.failure(set, r.account, at); {
	case op.toleranceExceeded:
		r.status, r.reason = statusCancelled, reasonCancelled
	case failure != "":
		r.status, r.reason = statusFailed, failure
	case in.stack == nil:
		r.status, r.reason = statusFailed, "The stack instance has no stack"
	default:
		in.lastCheck = in.checked(at)
		r.status, r.drifted = statusSucceeded, in.lastCheck.status == types.StackDriftStatusDrifted
	}
	if r.status == statusFailed && f.facts.UnknownDrift {
		in.lastCheck = driftCheck{status: types.StackDriftStatusUnknown, at: at}
	}
	set.instances[r.place] = in
}

// checked returns the resources that have drifted, and the template's others as IN_SYNC.
func (i Instance) checked(at time.Time) driftCheck {
	check := driftCheck{status: types.StackDriftStatusInSync, at: at, resources: slices.Clone(i.drift)}
	declared := maps.Clone(i.stack.template.Resources)
	for _, r := range i.drift {
		delete(declared, aws.ToString(r.LogicalResourceId))
		if r.StackResourceDriftStatus == types.StackResourceDriftStatusModified ||
			r.StackResourceDriftStatus == types.StackResourceDriftStatusDeleted {
			check.status = types.StackDriftStatusDrifted
		}
	}
	for _, id := range slices.Sorted(maps.Keys(declared)) {
		check.resources = append(check.resources, resourceDrift{
			LogicalResourceId:        aws.String(id),
			ResourceType:             aws.String(declared[id].Type),
			StackResourceDriftStatus: types.StackResourceDriftStatusInSync,
		})
	}
	return check
}

func (s *stackSet) lastDetection() *operation {
	for _, op := range slices.Backward(s.operations) {
		if op.action == actionDetect {
			return op
		}
	}
	return nil
}

// showDetection gives a detection's counts. DriftStatus has no value for "some could not be
// checked", so it reads IN_SYNC beside failures.
func (f *Fake) showDetection(op *operation) markup {
	if op == nil {
		return ""
	}
	checked, drifted := op.count(statusSucceeded), len(without(op.results, func(r result) bool { return !r.drifted }))
	drift := types.StackSetDriftStatusNotChecked
	if drifted > 0 {
		drift = types.StackSetDriftStatusDrifted
	} else if checked > 0 {
		drift = types.StackSetDriftStatusInSync
	}
	status := op.detectionStatus()
	if f.facts.NoProgress {
		status = ""
	}
	return element("StackSetDriftDetectionDetails",
		text("DriftStatus", drift),
		text("DriftDetectionStatus", status),
		timestamp("LastDriftCheckTimestamp", op.ended),
		number("TotalStackInstancesCount", len(op.results)),
		number("DriftedStackInstancesCount", drifted),
		number("InSyncStackInstancesCount", checked-drifted),
		number("InProgressStackInstancesCount", op.count(statusPending)),
		number("FailedStackInstancesCount", op.count(statusFailed)),
	)
}

func (op *operation) detectionStatus() types.StackSetDriftDetectionStatus {
	switch {
	case !op.done():
		return types.StackSetDriftDetectionStatusInProgress
	case op.status == types.StackSetOperationStatusStopped:
		return types.StackSetDriftDetectionStatusStopped
	case op.status == types.StackSetOperationStatusFailed:
		return types.StackSetDriftDetectionStatusFailed
	case op.count(statusFailed) > 0:
		return types.StackSetDriftDetectionStatusPartialSuccess
	}
	return types.StackSetDriftDetectionStatusCompleted
}

// listResourceDrifts speaks of the instance's latest detection, whichever one the request names.
func (f *Fake) listResourceDrifts(set *stackSet, q form) (markup, error) {
	if _, err := set.operation(q.Get("OperationId")); err != nil {
		return "", err
	}
	set = f.behind(set, f.opts.ReadLag)
	in, ok := set.instances[q.place()]
	if !ok {
		return "", errNoInstance
	}
	wanted := q.list("StackInstanceResourceDriftStatuses")
	resources := without(in.lastCheck.resources, func(r resourceDrift) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, string(r.StackResourceDriftStatus))
	})
	return page(f, q, resources, func(r resourceDrift) markup {
		return join(
			text("StackId", set.stackID(q.place())),
			text("LogicalResourceId", aws.ToString(r.LogicalResourceId)),
			text("PhysicalResourceId", aws.ToString(r.PhysicalResourceId)),
			text("ResourceType", aws.ToString(r.ResourceType)),
			text("StackResourceDriftStatus", r.StackResourceDriftStatus),
			timestamp("Timestamp", in.lastCheck.at),
			list("PropertyDifferences", r.PropertyDifferences, showDifference),
		)
	})
}

func showDifference(d types.PropertyDifference) markup {
	return join(
		text("PropertyPath", aws.ToString(d.PropertyPath)),
		text("ExpectedValue", aws.ToString(d.ExpectedValue)),
		text("ActualValue", aws.ToString(d.ActualValue)),
		text("DifferenceType", d.DifferenceType),
	)
}
