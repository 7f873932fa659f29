package cloudcontrol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

// addOp applies one of the caller's operations to the wanted model, and notes what to send for it.
func (p *plan) addOp(o patchOp, index int) error {
	property := o.path.property()
	unreadable := slices.Contains(writeOnly, property)
	switch {
	case unreadable && o.op == opTest, o.from != nil && (unreadable || slices.Contains(writeOnly, o.from.property())):
		return fmt.Errorf("%s does not work on a write-only property (%s); use add", o.op, strings.Join(writeOnly, ", "))
	case o.op == opTest:
		if p.failedTest == nil && !identical(at(p.wanted, o.path), o.value) {
			p.failedTest = invalidPatch("operation %d: the test of %s fails", index, o.path.quoted())
		}
		p.ops = append(p.ops, o)
		return nil
	case o.op == opMove && slices.Contains(fixedProperties, o.from.property()):
		return errFixed(o.from.property())
	case slices.Contains(fixedProperties, property):
		// AWS may refuse even the same value, which a provider's diff can hold.
		if len(o.path) > 1 || o.value.Kind == jsondoc.Absent || !identical(o.value, p.state.Get(property)) {
			return errFixed(property)
		}
		return nil
	case property == instanceGroups && o.op == opRemove && (len(o.path) == 1 || !p.touches(property)):
		return fmt.Errorf("cannot remove %s: %s", o.path.quoted(), removeInstancesAdvice)
	case property == instanceGroups && len(o.path) > 1 && !p.touches(property):
		return fmt.Errorf("%s is write-only, so it has no items to patch; add the whole list", property)
	case o.op == opRemove && !exists(p.wanted, o.path):
		return p.skipRemoval(o)
	case unreadable && o.op == opReplace && (len(o.path) == 1 || !exists(p.wanted, o.path)):
		o.op = opAdd
	}
	return p.write(o)
}

func errFixed(property string) error {
	if property == stackSetID {
		return fmt.Errorf("%s is read-only", property)
	}
	return fmt.Errorf("%s is create-only: it cannot change while the set exists", property)
}

// skipRemoval counts the removal of what is not there as done, which it is on a second run.
func (p *plan) skipRemoval(o patchOp) error {
	property := o.path.property()
	if !stackSet.knows(property) {
		return fmt.Errorf("%s is not a property of the set", o.path.quoted())
	}
	if property != templateBody && !slices.Contains(writeOnly, property) {
		p.warnings = append(p.warnings, fmt.Sprintf("the set has nothing at %s to remove", o.path.quoted()))
	}
	return nil
}

// write applies o, first making the list or object that it adds to if the set has none yet.
func (p *plan) write(o patchOp) error {
	property := o.path.property()
	kind := stackSet.members[property].kind
	addsChild := o.op == opAdd && len(o.path) == 2 && (kind == jsondoc.Array || kind == jsondoc.Object)
	if addsChild && !p.wanted.Has(property) {
		p.set(property, jsondoc.Value{Kind: kind})
	}
	wanted, err := apply(p.wanted, o)
	if err != nil {
		return err
	}
	if o.op == opRemove || o.op == opReplace || len(o.path) > 2 {
		p.pin(o.path)
	}
	p.pin(o.from)
	p.record(o, wanted)
	return nil
}

// itemKeys has the lists that AWS keeps in no order, and the member that names an item of each.
var itemKeys = map[string]pointer{tags: {"Key"}, parameters: {parameterKey}, capabilities: nil}

// pin adds a test that a position in an unordered list still holds the item that was read there.
// AWS applies the patch to a read of its own, in which the items may have another order.
func (p *plan) pin(target pointer) {
	if len(target) < 2 {
		return
	}
	if key, unordered := itemKeys[target.property()]; unordered {
		if path := slices.Concat(target[:2], key); exists(p.wanted, path) {
			p.ops = append(p.ops, patchOp{op: opTest, path: path, value: at(p.wanted, path), pin: true})
		}
	}
}

// set gives a whole property a value, or removes it if the value is absent.
func (p *plan) set(property string, value jsondoc.Value) {
	p.record(setOp(property, value), with(p.wanted, property, value))
}

func setOp(property string, value jsondoc.Value) patchOp {
	if value.Kind == jsondoc.Absent {
		return patchOp{op: opRemove, path: pointer{property}}
	}
	return patchOp{op: opAdd, path: pointer{property}, value: value}
}

// record notes an operation to send, and the model after it. A write-only property is sent once and whole, so only
// its first operation is kept, to mark its place.
func (p *plan) record(o patchOp, wanted model) {
	property := o.path.property()
	if !slices.Contains(writeOnly, property) || !p.touches(property) {
		p.ops = append(p.ops, o)
	}
	p.wanted = wanted
	p.touch(property)
	if o.op == opMove {
		p.touch(o.from.property())
	}
}

func (p *plan) touch(property string) {
	if !p.touches(property) {
		p.touched = append(p.touched, property)
	}
}

func (p *plan) touches(property string) bool { return slices.Contains(p.touched, property) }

// sets reports whether the patch leaves a value of its own in a property.
func (p *plan) sets(property string) bool { return p.touches(property) && p.wanted.Has(property) }
