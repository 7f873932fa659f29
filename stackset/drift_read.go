package stackset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sleep"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// An instance's DriftStatus is that of the last detection that could check it, and the list that shows it may lag.
// So it counts only if it is no older than this detection, whose results have no failure there, and whose counts agree.

// readDrift fills in what the ended detection found. It reads until the instances agree with the detection's counts.
func (c *call) readDrift(ctx context.Context, drift *Drift) error {
	op, err := c.findOperation(ctx, drift.Operation.ID)
	if op == nil {
		return cmp.Or(err, fmt.Errorf("DescribeStackSetOperation: %w", errOddReply))
	}
	results := map[plan.Place]InstanceResult{}
	for _, result := range slices.Concat(c.result.Skipped, c.result.Instances) {
		if result.OperationID == drift.Operation.ID {
			results[result.place()] = result
		}
	}

	for pause := time.Second; ; pause = min(2*pause, readLag/2) {
		age := time.Since(endOf(op))
		instances, err := paging.Collect(c.summariesNow(ctx, listing{}))
		if err != nil {
			return err
		}
		settled := drift.classify(op, results, instances)
		if settled || age >= resultsLimit {
			if err := c.readResources(ctx, drift); err != nil {
				return err
			}
			settled = settled && !slices.ContainsFunc(drift.Instances, func(in DriftedInstance) bool { return len(in.Resources) == 0 })
		}
		if settled {
			return nil
		}
		if age >= resultsLimit {
			return drift.checkCounts(op)
		}
		if err := sleep.For(ctx, pause); err != nil {
			return err
		}
	}
}

// classify sorts the instances into drifted, in sync and unchecked. It reports whether they show the whole detection.
func (d *Drift) classify(op *types.StackSetOperation, results map[plan.Place]InstanceResult, instances []types.StackInstanceSummary) bool {
	listed := make(map[plan.Place]types.StackInstanceSummary, len(instances))
	var places []plan.Place
	for _, in := range instances {
		at := plan.NewInstance(in).Place
		listed[at], places = in, append(places, at)
	}
	for at := range results {
		places = append(places, at)
	}
	slices.SortFunc(places, func(a, b plan.Place) int { return strings.Compare(a.String(), b.String()) })

	d.Instances, d.InSync, d.Unchecked = nil, 0, nil
	began, ended := aws.ToTime(op.CreationTimestamp).Truncate(time.Second), aws.ToTime(op.EndTimestamp)
	behind, superseded := false, false
	for _, at := range slices.Compact(places) {
		result, heard := results[at]
		in, isListed := listed[at]
		checkedAt := aws.ToTime(in.LastDriftCheckTimestamp)
		fresh := (!heard || result.Status == succeeded) && !checkedAt.Before(began)
		superseded = superseded || checkedAt.Sub(ended) > time.Second
		switch {
		case fresh && in.DriftStatus == types.StackDriftStatusDrifted:
			d.Instances = append(d.Instances, DriftedInstance{Account: at.Account, Region: at.Region})
			continue
		case fresh && in.DriftStatus == types.StackDriftStatusInSync:
			d.InSync++
			continue
		case !heard:
			result = InstanceResult{Account: at.Account, Region: at.Region, Reason: "the detection has no result for it, so it may be newer"}
			result.Status = plan.NewInstance(in).Detail
		case result.Status == succeeded && !isListed:
			behind, result.Reason = true, "AWS does not list it, so it may have been deleted since the detection"
		case result.Status == succeeded:
			behind, result.Reason = true, "AWS does not show what the detection found in it"
		}
		if result.Status == succeeded {
			result.Status = types.StackInstanceDetailedStatusCancelled // It must not read as a check that went well.
		}
		d.Unchecked = append(d.Unchecked, result)
	}
	counts := orZero(op.StackSetDriftDetectionDetails)
	short := len(d.Instances) < int(aws.ToInt32(counts.DriftedStackInstancesCount)) || d.InSync < int(aws.ToInt32(counts.InSyncStackInstancesCount))
	// After a later detection, the instances show what that one found.
	return !behind && (superseded || !short && d.checkCounts(op) == nil)
}

// checkCounts returns an error if the detection counted more drifted or failed instances than d has.
// An instance that is unchecked may be one of the drifted.
func (d *Drift) checkCounts(op *types.StackSetOperation) error {
	counts := orZero(op.StackSetDriftDetectionDetails)
	drifted, failed := int(aws.ToInt32(counts.DriftedStackInstancesCount)), int(aws.ToInt32(counts.FailedStackInstancesCount))
	inSync := int(aws.ToInt32(counts.InSyncStackInstancesCount))
	if len(d.Instances)+len(d.Unchecked) < drifted+failed || counts.InSyncStackInstancesCount != nil && d.InSync > inSync {
		return fmt.Errorf("it counts %d drifted instances, %d in sync and %d failed, but the instances show %d, %d and %d",
			drifted, inSync, failed, len(d.Instances), d.InSync, len(d.Unchecked))
	}
	return nil
}

// readResources reads the modified and deleted resources of each drifted instance.
func (c *call) readResources(ctx context.Context, drift *Drift) error {
	statuses := []types.StackResourceDriftStatus{types.StackResourceDriftStatusModified, types.StackResourceDriftStatusDeleted}
	return fanout.Each(ctx, readers, len(drift.Instances), func(ctx context.Context, i int) (err error) {
		in := &drift.Instances[i]
		in.Resources, err = paging.Collect(paging.All(func(token *string) ([]types.StackInstanceResourceDriftsSummary, *string, error) {
			out, err := request.Read(ctx, c.Call, c.api.ListStackInstanceResourceDrifts, &cloudformation.ListStackInstanceResourceDriftsInput{
				StackSetName:                       c.ref,
				CallAs:                             c.callAs,
				OperationId:                        &drift.Operation.ID,
				StackInstanceAccount:               &in.Account,
				StackInstanceRegion:                &in.Region,
				StackInstanceResourceDriftStatuses: statuses,
				MaxResults:                         aws.Int32(pageSize),
				NextToken:                          token,
			})
			return orZero(out).Summaries, orZero(out).NextToken, err
		}))
		return err
	})
}
