package cognito

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/ident"
)

// desired is what the caller wants of one resource.
type desired[I any] struct {
	edit        func(*I) error // may be nil
	dropUnknown bool
	create      bool // create the resource if it is missing
	absent      bool // delete it
}

func desire[I any](edit func(*I) error, dropUnknown bool) desired[I] {
	return desired[I]{edit: edit, dropUnknown: dropUnknown}
}

// action is the write that a plan calls for.
type action int

const (
	updates action = iota // or writes nothing, if nothing changed
	creates
	deletes
)

func (a action) String() string { return [...]string{"update", "create", "delete"}[a] }

// plan is the way from one snapshot to what the caller wants. For a create, the snapshot is that of a bare resource.
type plan[S, I any] struct {
	*snapshot[S, I]
	address
	action   action
	want     *I
	assigned map[string]bool // the paths of the fields to which Edit gave a value of its own, even an equal one
	changed  differences
	warnings []string

	// These are set only if there is something to write.
	request   *I
	writeOnly differences            // changes that no read can confirm
	carried   []unknownfields.Member // unknown members to send back
	removed   []unknownfields.Member // unknown members of the objects that the edit removes
	pinned    []unknownfields.Member // false values, which the SDK would leave out
}

func (p *plan[S, I]) writes() bool { return p.action != updates || len(p.changed) > 0 }

// plan works out what to send for a resource as it was seen, which is nil if it is missing. It does no I/O.
// The plan is returned beside an error too, since what Edit gave may hold a secret that the error must not show.
func (k *kind[S, I]) plan(at address, seen *snapshot[S, I], d desired[I]) (*plan[S, I], error) {
	p := &plan[S, I]{snapshot: seen, address: at}
	gone := seen == nil || seen.phase == deleting
	if d.absent {
		if !gone {
			p.action = deletes
		}
		return p, nil
	}
	if gone {
		p.action = creates
		p.snapshot = k.snapshotOf(at, k.bare(cmp.Or(at.name, at.id)), nil)
	}
	if err := p.runEdit(d.edit); err != nil {
		return p, err
	}
	return p, k.complete(p, d.dropUnknown)
}

// runEdit gives the plan what the caller's Edit makes of a copy of the live settings.
func (p *plan[S, I]) runEdit(edit func(*I) error) error {
	edited := deepcopy.Of(p.live)
	if edit == nil {
		p.want = edited
		return nil
	}
	made := makeMaps(edited)
	handed := references(edited)
	editErr := edit(edited)
	if err := checkSize(p.live, edited); err != nil {
		return err
	}
	p.assigned = assignedSince(handed, edited)
	p.want = deepcopy.Of(edited) // It may now refer to the caller's memory.
	dropEmptyMaps(p.want, made)
	if editErr != nil {
		return &callbackError{"Edit", editErr}
	}
	return nil
}

// complete turns the edited settings into changes and a request.
func (k *kind[S, I]) complete(p *plan[S, I], dropUnknown bool) error {
	for _, name := range k.identifiers() {
		if !reflect.DeepEqual(fieldOf(p.live, name).Interface(), fieldOf(p.want, name).Interface()) {
			return ident.Refuse(name, "Edit may not change an identifier by which the call finds the %s", k.noun)
		}
	}
	if err := tidy(p.live, p.want); err != nil {
		return err
	}
	if k.normalize != nil {
		if err := k.normalize(p); err != nil {
			return err
		}
	}
	p.changed = append(k.diff(p.state, p.live, p.want), p.writeOnly...)
	if !p.writes() {
		return nil
	}
	if err := k.check(p); err != nil {
		return err
	}
	unknown := p.withoutRemovedObjects()
	// AWS keeps some omitted fields and resets others, so only an explicit default is sure to clear one.
	k.schema.SpellOut(p.live, p.want)
	if p.request = copyOf(p.want); k.request != nil {
		p.request = k.request(p)
	}
	p.pinFalses()
	p.placeUnknown(unknown, dropUnknown)
	return nil
}

// identifiers returns the fields of the update input that Edit may not change.
func (k *kind[S, I]) identifiers() []string {
	names := append([]string{poolIDField}, k.fixed...)
	if k.idField != "" {
		names = append(names, k.idField)
	}
	return names
}

// visible reports whether any change that a read can show has taken.
func (p *plan[S, I]) visible(notTaken differences) bool {
	for _, d := range p.changed {
		if !slices.ContainsFunc(notTaken, d.Overlaps) && !slices.ContainsFunc(p.writeOnly, d.Overlaps) {
			return true
		}
	}
	return false
}

// pinFalses notes each flag that the edit turns off. The SDK would leave a false out, and AWS may keep what is omitted.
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
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}
