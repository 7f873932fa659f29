package ssoadmin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/ident"
)

const (
	maxPolicies     = 25 // on a set, by AWS's quota
	policiesPerRole = 10 // by IAM's default quota
)

// stepKind is a write, by the name of its operation.
type stepKind string

const (
	putBoundary    stepKind = "PutPermissionsBoundaryToPermissionSet"
	update         stepKind = "UpdatePermissionSet"
	untag          stepKind = "UntagResource"
	tag            stepKind = "TagResource"
	putInline      stepKind = "PutInlinePolicyToPermissionSet"
	attachManaged  stepKind = "AttachManagedPolicyToPermissionSet"
	attachCustomer stepKind = "AttachCustomerManagedPolicyReferenceToPermissionSet"
	detachManaged  stepKind = "DetachManagedPolicyFromPermissionSet"
	detachCustomer stepKind = "DetachCustomerManagedPolicyReferenceFromPermissionSet"
	deleteInline   stepKind = "DeleteInlinePolicyFromPermissionSet"
	deleteBoundary stepKind = "DeletePermissionsBoundaryFromPermissionSet"
)

// step is one write, with the values that its kind needs.
type step struct {
	kind    stepKind
	part    Parts
	changes []awsteady.Change

	edit       attributesEdit
	attributes attributes // the edit, merged with the rest
	inline     string
	policy     policy
	tags       map[string]string
}

func (s step) attaches() bool { return s.kind == attachManaged || s.kind == attachCustomer }
func (s step) detaches() bool { return s.kind == detachManaged || s.kind == detachCustomer }
func (s step) removes() bool {
	return s.detaches() || s.kind == deleteInline || s.kind == deleteBoundary
}

// shownBy reports whether live shows the step as done.
func (s step) shownBy(live *state) bool {
	switch s.kind {
	case update:
		return s.edit.shownBy(live.attributes)
	case putInline, deleteInline:
		return sameInline(live.inline, s.inline)
	case putBoundary, deleteBoundary:
		return live.boundary.is(s.policy)
	case tag, untag:
		for key, value := range s.tags {
			if now, present := live.tags[key]; (present && now == value) != (s.kind == tag) {
				return false
			}
		}
		return true
	}
	return (has(live.managed, s.policy) || has(live.customer, s.policy)) == s.attaches()
}

// plan is the writes that take a set from its state to what is desired.
type plan struct {
	resource string
	steps    []step
	warnings []string
}

// planSet returns the writes that want needs. A new boundary is written first and an old one is removed last, so that a
// call which is cut off never leaves new permissions without their boundary.
func planSet(live *state, want *desired) (*plan, error) {
	if err := want.refusal(live); err != nil {
		return nil, err
	}
	want = want.withRemovals(live)
	p := &plan{resource: want.set.String(), warnings: slices.Clone(want.warnings)}
	if want.refusals.inline != nil {
		p.warn("stored already, but %v", want.refusals.inline)
	}
	if want.boundary != (policy{}) && !live.boundary.is(want.boundary) {
		p.add(step{kind: putBoundary, part: PartBoundary, policy: want.boundary},
			"Boundary", live.boundary.String(), want.boundary.String())
	}
	if s := updateStep(p.resource, live.attributes, want.attributes); len(s.changes) > 0 {
		p.steps = append(p.steps, s)
	}
	p.planTags(live.tags, want)
	if want.inline != "" && !sameInline(live.inline, want.inline) {
		p.add(step{kind: putInline, part: PartInlinePolicy, inline: want.inline},
			"InlinePolicy", compact(live.inline), compact(want.inline))
	}
	p.planAttach(attachManaged, "ManagedPolicies", live.managed, want.managed)
	p.planAttach(attachCustomer, "CustomerManagedPolicies", live.customer, want.customer)
	p.planDetach(detachManaged, "ManagedPolicies", live.managed, want.managed)
	p.planDetach(detachCustomer, "CustomerManagedPolicies", live.customer, want.customer)
	if want.removeInline && (live.inline != "" || live.omitted&PartInlinePolicy != 0) {
		p.add(step{kind: deleteInline, part: PartInlinePolicy}, "InlinePolicy", compact(live.inline), "")
	}
	if want.removeBoundary && (live.boundary != policy{} || live.omitted&PartBoundary != 0) {
		p.add(step{kind: deleteBoundary, part: PartBoundary}, "Boundary", live.boundary.String(), "")
	}
	return p, p.checkCount(len(live.managed)+len(live.customer), want)
}

// withRemovals returns want with a removal for each thing that live has and an exact spec lacks.
func (want *desired) withRemovals(live *state) *desired {
	if !want.exact {
		return want
	}
	whole := *want
	whole.managed.Prune, whole.customer.Prune = true, true
	whole.attributes.removeRelayState = want.attributes.relayState == ""
	whole.removeInline = want.inline == ""
	whole.removeBoundary = want.boundary == policy{}
	whole.removeTags = slices.DeleteFunc(slices.Sorted(maps.Keys(live.tags)), func(key string) bool {
		_, wanted := want.setTags[key]
		reserved := strings.HasPrefix(strings.ToLower(key), "aws:")
		return wanted || reserved && !slices.Contains(want.removeTags, key)
	})
	return &whole
}

func (p *plan) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

func (p *plan) add(s step, path, before, after string) {
	s.changes = changed(p.resource, path, before, after)
	p.steps = append(p.steps, s)
}

// changed returns the change, if there is one, between two values of which an empty one is absent.
func changed(resource, path, before, after string) []awsteady.Change {
	if before == after {
		return nil
	}
	return []awsteady.Change{change.Between(resource, path, before, after)}
}

// updateStep returns the write that edits the attributes. It has no changes if they are as the edit wants them.
func updateStep(resource string, live attributes, edit attributesEdit) step {
	merged := edit.merge(live)
	return step{kind: update, part: PartAttributes, edit: edit, attributes: merged, changes: slices.Concat(
		changed(resource, "Description", live.description, merged.description),
		changed(resource, "RelayState", live.relayState, merged.relayState),
		changed(resource, "SessionDuration", shortestDuration(live.duration), shortestDuration(merged.duration)),
	)}
}

// planTags removes first, so that a swap works at the quota.
func (p *plan) planTags(live map[string]string, want *desired) {
	if len(want.removeTags)+len(want.setTags) == 0 {
		return
	}
	remove := step{kind: untag, part: PartTags, tags: map[string]string{}}
	for _, key := range want.removeTags {
		if before, present := live[key]; present {
			remove.tags[key] = before
			remove.changes = append(remove.changes, change.Remove(p.resource, "Tags["+key+"]", before))
		}
	}
	set := step{kind: tag, part: PartTags, tags: map[string]string{}}
	for _, key := range slices.Sorted(maps.Keys(want.setTags)) {
		after := want.setTags[key]
		if before, present := live[key]; !present || before != after {
			set.tags[key] = after
			edit := change.BetweenPresent(p.resource, "Tags["+key+"]", before, after, present, true)
			set.changes = append(set.changes, edit)
		}
	}
	for _, s := range []step{remove, set} {
		if len(s.tags) > 0 {
			p.steps = append(p.steps, s)
		}
	}
}

func (p *plan) planAttach(kind stepKind, path string, live []policy, want Attachments[policy]) {
	for _, policy := range want.Attach {
		if !has(live, policy) {
			p.add(step{kind: kind, part: policy.part(), policy: policy}, path, "", policy.String())
		}
	}
}

func (p *plan) planDetach(kind stepKind, path string, live []policy, want Attachments[policy]) {
	for _, policy := range live {
		switch {
		case has(want.Attach, policy):
		case want.Prune || has(want.Detach, policy):
			p.add(step{kind: kind, part: policy.part(), policy: policy}, path, policy.String(), "")
		default:
			// A detach with a mistyped path finds nothing attached, and would succeed in silence.
			if i := slices.IndexFunc(want.Detach, policy.resembles); i >= 0 && !has(live, want.Detach[i]) {
				p.warn("%s: %s is not attached, but %s is, and stays", path, want.Detach[i], policy)
			}
		}
	}
}

// checkCount judges the number of policies, if the plan raises it.
func (p *plan) checkCount(before int, want *desired) error {
	after := before
	var last step
	for _, s := range p.steps {
		if s.attaches() {
			after, last = after+1, s
		} else if s.detaches() {
			after--
		}
	}
	switch {
	case after <= before || want.skipCheck:
	case after > maxPolicies && len(want.managed.Attach)+len(want.customer.Attach) > 1:
		// A single attach is left for AWS to refuse, since that leaves nothing half done.
		return ident.Invalid(last.changes[0].Path, last.policy.String(),
			fmt.Sprintf("the set would have %d managed policies; the limit is %d", after, maxPolicies))
	case after > policiesPerRole:
		p.warn("the set will have %d managed policies, and IAM allows %d on a role unless the account's quota is raised",
			after, policiesPerRole)
	}
	return nil
}

func changesOf(steps []step) []awsteady.Change {
	var changes []awsteady.Change
	for _, s := range steps {
		changes = append(changes, s.changes...)
	}
	return changes
}
