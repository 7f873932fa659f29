package cognito

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

// edit is what the caller asked of an update.
type edit[I any] struct {
	apply       func(*I) error
	allow       allowances
	dropUnknown bool
}

// allowances are the flags with which an input lifts a guard.
type allowances struct{ defaultAttributes, firstAttribute, impliedAuthFlows, firstAuthFlow bool }

// plan is the way from one snapshot to what the caller wants.
type plan[S, I any] struct {
	*snapshot[S, I]
	allow    allowances
	want     *I
	assigned []bool // for each of the kind's mirrored fields, whether Edit gave it a value of its own
	changed  differences
	warnings []string

	// These are set only if something changed.
	request   *I
	writeOnly differences            // changes that no read can confirm
	carried   []unknownfields.Member // unknown members to send back
	removed   []unknownfields.Member // unknown members of the objects that the edit removes
	pinned    []unknownfields.Member // false values, which the SDK would leave out
}

// makePlan runs the edit on a copy of seen, and works out what to send. It does no I/O.
func (k *kind[S, I]) makePlan(seen *snapshot[S, I], e edit[I]) (*plan[S, I], error) {
	p := &plan[S, I]{snapshot: seen, allow: e.allow}
	if err := k.runEdit(p, e.apply); err != nil {
		return nil, err
	}
	if err := k.checkFixed(p); err != nil {
		return nil, err
	}
	if err := tidy(p.live, p.want); err != nil {
		return nil, err
	}
	if err := k.normalize(p); err != nil {
		return nil, err
	}
	p.changed = append(k.diff(p.state, p.live, p.want), p.writeOnly...)
	if len(p.changed) == 0 {
		return p, nil
	}
	if err := k.check(p); err != nil {
		return nil, err
	}
	unknown := p.withoutRemovedObjects()
	// AWS keeps some omitted fields and resets others, so only an explicit default is sure to clear one.
	k.schema.SpellOut(p.live, p.want)
	p.request = k.request(p)
	p.pinFalses()
	p.placeUnknown(unknown, e.dropUnknown)
	return p, nil
}

func (k *kind[S, I]) runEdit(p *plan[S, I], apply func(*I) error) error {
	edited := deepcopy.Of(p.live)
	var handed []*string
	if k.mirroredFields != nil {
		handed = k.mirroredFields(edited)
	}
	if err := apply(edited); err != nil {
		return &editError{err}
	}
	if k.mirroredFields != nil {
		for i, field := range k.mirroredFields(edited) {
			p.assigned = append(p.assigned, field != nil && field != handed[i])
		}
	}
	p.want = deepcopy.Of(edited) // It may now refer to the caller's memory.
	return nil
}

// editError wraps Edit's error, and matches all that it does but [awsteady.ErrNotFound]:
// what Edit missed is not the call's own resource, which has just been read.
type editError struct{ err error }

func (e *editError) Error() string      { return "Edit: " + e.err.Error() }
func (e *editError) As(target any) bool { return errors.As(e.err, target) }
func (e *editError) Is(target error) bool {
	return target != awsteady.ErrNotFound && errors.Is(e.err, target)
}

func (k *kind[S, I]) checkFixed(p *plan[S, I]) error {
	for _, name := range k.fixed {
		if reflect.DeepEqual(fieldOf(p.live, name).Interface(), fieldOf(p.want, name).Interface()) {
			continue
		}
		if name == publishSecrets {
			return ident.Refuse(name, "Edit may not set it: true rotates the client's secret at once, and false deletes it from Secrets Manager for good")
		}
		return ident.Refuse(name, "Edit may not change an identifier")
	}
	return nil
}

// pinFalses notes each flag that the edit turns off.
func (p *plan[S, I]) pinFalses() {
	for _, d := range p.changed {
		if d.Before == "true" && d.After == "false" && isFlag[I](d.Path) {
			p.pinFalse(d.Path)
		}
	}
}

func (p *plan[S, I]) pinFalse(path string) {
	p.pinned = append(p.pinned, unknownfields.At(path, []byte("false")))
}

func (p *plan[S, I]) warn(format string, args ...any) {
	p.warnings = append(p.warnings, oneline.Escape(fmt.Sprintf(format, args...)))
}
