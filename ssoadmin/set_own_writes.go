package ssoadmin

import (
	"errors"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/writelog"
)

// existenceWrite is the creation or the deletion of a set. A create that was not confirmed has no ARN.
type existenceWrite struct {
	name, arn string
	creates   bool
	confirmed bool
}

// existence is what the Client's own recent writes say about whether a set exists.
type existence struct {
	created, deleted bool
	// mayBeDeleted says that a delete was cut off before its reply.
	mayBeDeleted bool
	// expected is about whether a read finds the set.
	expected []expectation[bool]
}

func (c call) ownExistence() (own existence) {
	for _, write := range c.own.existence.Of(c.set.instance) {
		switch w := write.Value(); {
		case w.arn != c.set.arn && w.arn != "": // A create that was cut off may have made any set.
		case !w.creates && w.confirmed:
			return existence{deleted: true}
		default:
			own.created, own.mayBeDeleted = own.created || w.creates, own.mayBeDeleted || !w.creates
			own.expected = append(own.expected, expect(write, func(found bool) bool { return found == w.creates }))
		}
	}
	return own
}

// logExistence logs the create or the delete that send makes. send returns the set's ARN.
func (c call) logExistence(creates bool, send func() (arn string, err error)) (string, error) {
	w := existenceWrite{name: c.set.name, arn: c.set.arn, creates: creates}
	write := c.own.existence.Begin(c.set.instance, w)
	defer write.End()
	arn, err := send()
	switch {
	case err == nil:
		w.arn, w.confirmed = arn, true
		write.Update(w)
	case !c.Wrote() || errors.Is(err, awsteady.ErrAlreadyExists):
		write.Forget()
	}
	return arn, err
}

// withOwnSets corrects a list of the instance's sets by those that the Client has just created or deleted.
func (c call) withOwnSets(arns []string) []string {
	for _, write := range c.own.existence.Of(c.set.instance) {
		switch w := write.Value(); {
		case !w.confirmed:
		case !w.creates:
			arns = slices.DeleteFunc(arns, func(arn string) bool { return arn == w.arn })
		case !slices.Contains(arns, w.arn):
			arns = append(arns, w.arn)
		}
	}
	return arns
}

// expectedNames returns what a lookup of names must find, because a create of one was cut off before its reply.
func (c call) expectedNames(names []string) (expected []expectation[map[string]string]) {
	for _, write := range c.own.existence.Of(c.set.instance) {
		if w := write.Value(); w.creates && !w.confirmed && slices.Contains(names, w.name) {
			expected = append(expected, expect(write, func(found map[string]string) bool { return found[w.name] != "" }))
		}
	}
	return expected
}

// setPart is one part of one set.
type setPart struct {
	arn  string
	part Parts
}

// fieldWrite is what a step does to one field: an attribute, a tag, an attachment, the inline policy or the boundary.
type fieldWrite struct {
	field string
	step  step
}

// fields splits the step, since a later write may replace only some of what it set.
func (s step) fields() (fields []fieldWrite) {
	switch {
	case s.kind == tag || s.kind == untag:
		for key, value := range s.tags {
			fields = append(fields, fieldWrite{key, step{kind: s.kind, tags: map[string]string{key: value}}})
		}
	case s.kind == update:
		for field, edit := range map[string]attributesEdit{
			"Description":     {description: s.edit.description},
			"RelayState":      {relayState: s.edit.relayState, removeRelayState: s.edit.removeRelayState},
			"SessionDuration": {duration: s.edit.duration},
		} {
			if edit != (attributesEdit{}) {
				fields = append(fields, fieldWrite{field, step{kind: update, edit: edit}})
			}
		}
	case s.attaches() || s.detaches():
		fields = []fieldWrite{{strings.ToLower(s.policy.arn) + s.policy.path + s.policy.name, s}}
	default:
		fields = []fieldWrite{{"", s}}
	}
	return fields
}

// logStep remembers a step that has been sent. Only a confirmed one replaces earlier writes to its fields: if the
// others did not land, a read from before those writes would pass for one that shows them.
func (c call) logStep(s step, confirmed bool) {
	key := setPart{c.set.arn, s.part}
	earlier := c.own.fields.Of(key)
	for _, field := range s.fields() {
		c.own.fields.Begin(key, field).End()
		for _, write := range earlier {
			if confirmed && write.Value().field == field.field {
				write.Forget()
			}
		}
	}
}

// expectedFields returns what a read of one part of the set must show.
func (c call) expectedFields(part Parts) []expectation[*state] {
	return convert(c.own.fields.Of(setPart{c.set.arn, part}), func(write *writelog.Write[fieldWrite]) expectation[*state] {
		return expect(write, write.Value().step.shownBy)
	})
}
