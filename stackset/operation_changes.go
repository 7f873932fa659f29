package stackset

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// changesMade corrects the changes that a step listed by the results of its operation.
func (l *loop) changesMade(op *operation, out *outcome, listed []awsteady.Change) []awsteady.Change {
	st, failed := op.Step, out.operation.Status != types.StackSetOperationStatusSucceeded
	notMade, items := map[string]bool{}, map[plan.Place]plan.Item{}
	for _, item := range st.Items {
		items[item.Place] = item
		status, heard := op.Results[item.Place]
		if item.Kind == plan.Target {
			notMade[l.state.Resource(item.Place)] = st.Action == actionDelete && failed
		} else {
			notMade[l.state.Resource(item.Place)] = heard && status != succeeded || !heard && op.Whole
		}
	}

	// The rest are places that only AWS knew to be among the targets.
	var unforeseen []awsteady.Change
	created := false
	for _, in := range out.instances {
		at := in.place()
		item, planned := items[at]
		isNew := st.Action == actionCreate && l.state.At(at) == nil
		if in.Status != succeeded || st.Definition != nil || st.Action == actionDetect {
			continue
		}
		created = created || isNew
		switch {
		case planned && item.Kind == plan.Work, isNew && l.targetStandsFor(st, items, out.rows[at]):
		case planned:
			unforeseen = append(unforeseen, item.Changes...)
		case isNew:
			unforeseen = append(unforeseen, change.Add(l.state.Resource(at), "", ""))
		case st.Action == actionUpdate:
			unforeseen = append(unforeseen, change.Update(l.state.Resource(at), "", "", ""))
		case st.Action == actionDelete:
			unforeseen = append(unforeseen, l.state.Removal(at, st.RetainStacks))
		case !l.state.At(at).Current():
			unforeseen = append(unforeseen, l.state.Redeployment(l.state.At(at)))
		}
	}
	return append(slices.DeleteFunc(listed, func(c awsteady.Change) bool {
		// The overrides that are listed for a whole OU are those of its new instances.
		forWholeOU := strings.HasPrefix(c.Path, "Overrides.") && isOU(strings.TrimPrefix(c.Resource, l.name+"/"))
		return notMade[c.Resource] || forWholeOU && !created && len(st.Accounts) > 0
	}), unforeseen...)
}

// targetStandsFor reports whether a new instance is covered by the change that adds its whole OU.
func (l *loop) targetStandsFor(st plan.Step, items map[plan.Place]plan.Item, row types.StackSetOperationResultSummary) bool {
	ous := st.OUs
	if ou := aws.ToString(row.OrganizationalUnitId); slices.Contains(ous, ou) {
		ous = []string{ou}
	}
	return l.state.Organization == nil && slices.ContainsFunc(ous, func(ou string) bool {
		return len(items[plan.Place{Account: ou, Region: aws.ToString(row.Region)}].Changes) > 0
	})
}
