package stackset

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
)

// overrideEdit is a change to instances' overrides.
type overrideEdit struct {
	mapEdit
	Replace bool
}

// merges reports whether each instance's own overrides shape the request. AWS takes
// one list for all of an operation's instances, and resets what the list leaves out.
func (e overrideEdit) merges() bool { return !e.Replace && !e.empty() }

func (e overrideEdit) listFor(in *instance) []types.Parameter {
	switch {
	case e.Replace:
		return parameterList(e.Set, nil)
	case e.empty():
		return nil
	}
	return parameterList(e.Set, e.kept(in.overrides))
}

// batches groups the instances that can share a list.
func (e overrideEdit) batches(instances []*instance) [][]*instance {
	return groupBy(instances, func(in *instance) string {
		if !e.merges() {
			return ""
		}
		return strings.Join(e.kept(in.overrides), " ")
	})
}

func (e overrideEdit) changesFor(w *state, in *instance) []awsteady.Change {
	resource := w.resource(in.place)
	switch {
	case in.skipped():
		return nil
	case e.Replace:
		change := awsteady.Change{Resource: resource, Path: "Overrides", Action: awsteady.Update, Before: "(not read)"}
		for _, key := range sortedKeys(e.Set) {
			change.After = strings.TrimPrefix(change.After+", "+key+"="+e.Set[key], ", ")
			change.Sensitive = change.Sensitive || w.secret(key)
		}
		if change.Sensitive {
			change.Before, change.After = "", ""
		}
		return []awsteady.Change{change}
	}
	changes := e.changes(resource, "Overrides", in.overrides, w.secret)
	if len(changes) == 0 && (e.empty() || !in.current()) {
		return []awsteady.Change{redeployment(w, in)}
	}
	return changes
}

func redeployment(w *state, in *instance) awsteady.Change {
	change := awsteady.Change{Resource: w.resource(in.place), Action: awsteady.Update}
	if !in.current() {
		change.Path, change.Before, change.After = "Status", string(in.status), string(types.StackInstanceStatusCurrent)
	}
	return change
}

func (e overrideEdit) items(w *state, instances []*instance) []item {
	items := make([]item, len(instances))
	for i, in := range instances {
		items[i] = item{place: in.place, ou: in.ou, changes: e.changesFor(w, in)}
	}
	return items
}

// exactSteps updates those instances and no others.
func (e overrideEdit) exactSteps(w *state, sel selection, instances []*instance) []step {
	var steps []step
	for _, batch := range e.batches(instances) {
		for _, st := range sel.exactSteps(e.items(w, batch)) {
			if slices.ContainsFunc(st.items, func(it item) bool { return !w.at[it.place].inoperable() }) {
				st.overrides = e.listFor(batch[0])
				steps = append(steps, st)
			}
		}
	}
	return steps
}
