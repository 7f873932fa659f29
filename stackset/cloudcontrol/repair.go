package cloudcontrol

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

// RepairPatch returns a JSON Patch that does to a stack set what patch means, in a form that
// Cloud Control accepts. model is the Properties that GetResource has just returned. It makes
// no request, and is for providers that send the patch themselves.
//
// A patch that sets TemplateURL also removes TemplateBody. Write-only properties are sent
// whole, by "add". Pointers get their leading slash. Empty target lists, repeated list items
// and removals of what is not there are left out. The result may be "[]".
//
// It refuses, with an [*awsteady.InvalidInputError], a patch that is sure to fail, that changes
// a create-only or read-only property, or that would store **** over a NoEcho value.
func RepairPatch(model, patch string) (string, error) {
	ops, err := parsePatch(patch)
	if err != nil {
		return "", err
	}
	live, err := parseModel(model)
	if err != nil {
		return "", err
	}
	p, err := makePlan(live, ops)
	if err != nil {
		return "", err
	}
	return p.document()
}

// plan is a repaired patch, and what it does to the model that it was made for.
type plan struct {
	live, wanted model
	ops          []operation // those on write-only properties are filled in last
	touched      []string    // the properties that the patch writes, in order
	failedTest   error
	warnings     []string
}

func makePlan(live model, ops []operation) (*plan, error) {
	p := &plan{live: live, wanted: live}
	for i, o := range ops {
		if err := p.take(o, i); err != nil {
			return nil, cmp.Or(p.failedTest, invalidPatch("operation %d: %v", i, err))
		}
	}
	for _, step := range []func() error{p.checkShapes, p.swapTemplate, p.dropRepeats, p.cleanTargets, p.checkValues} {
		if err := step(); err != nil {
			return nil, cmp.Or(p.failedTest, err)
		}
	}
	return p, nil
}

// take applies one of the caller's operations to the wanted model, and notes what to send for it.
func (p *plan) take(o operation, index int) error {
	property := o.path.property()
	hidden := slices.Contains(writeOnly, property)
	switch {
	case hidden && o.op == opTest, o.from != nil && (hidden || slices.Contains(writeOnly, o.from.property())):
		return fmt.Errorf("%s does not work on a write-only property (%s); use add", o.op, strings.Join(writeOnly, ", "))
	case o.op == opTest:
		if p.failedTest == nil && !identical(at(p.wanted, o.path), o.value) {
			p.failedTest = invalidPatch("operation %d: the test of %s fails", index, o.path.quoted())
		}
		p.ops = append(p.ops, o)
		return nil
	case o.op == opMove && slices.Contains(fixed, o.from.property()):
		return errFixed(o.from.property())
	case slices.Contains(fixed, property):
		// AWS may refuse even the same value, which a provider's diff can hold.
		if len(o.path) > 1 || o.value.Kind == jsondoc.Absent || !identical(o.value, p.live.Get(property)) {
			return errFixed(property)
		}
		return nil
	case property == instanceGroups && o.op == opRemove && (len(o.path) == 1 || !p.touches(property)):
		return fmt.Errorf("cannot remove %s: %s", o.path.quoted(), removeInstancesAdvice)
	case property == instanceGroups && len(o.path) > 1 && !p.touches(property):
		return fmt.Errorf("%s is write-only, so it has no items to patch; add the whole list", property)
	case o.op == opRemove && !exists(p.wanted, o.path):
		return p.skipRemoval(o)
	case hidden && o.op == opReplace && (len(o.path) == 1 || !exists(p.wanted, o.path)):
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
func (p *plan) skipRemoval(o operation) error {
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
func (p *plan) write(o operation) error {
	property := o.path.property()
	if kind := stackSet.members[property].kind; o.op == opAdd && len(o.path) == 2 && !p.wanted.Has(property) && (kind == jsondoc.Array || kind == jsondoc.Object) {
		p.set(property, jsondoc.Value{Kind: kind})
	}
	wanted, err := apply(p.wanted, o)
	if err != nil {
		return err
	}
	p.record(o, wanted)
	return nil
}

// set gives a whole property a value, or removes it if the value is absent.
func (p *plan) set(property string, value jsondoc.Value) {
	p.record(setOperation(property, value), with(p.wanted, property, value))
}

func setOperation(property string, value jsondoc.Value) operation {
	if value.Kind == jsondoc.Absent {
		return operation{op: opRemove, path: pointer{property}}
	}
	return operation{op: opAdd, path: pointer{property}, value: value}
}

func (p *plan) record(o operation, wanted model) {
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

func (p *plan) checkShapes() error { return stackSet.checkMembers(p.wanted, p.live, "") }

// swapTemplate keeps the schema's rule that a set has a body or a URL, and not both.
func (p *plan) swapTemplate() error {
	switch url, body := p.sets(templateURL), p.sets(templateBody); {
	case url && body:
		return invalidPatch("sets both %s and %s; give one", templateURL, templateBody)
	case url && p.wanted.Has(templateBody):
		p.set(templateBody, jsondoc.Value{})
	case body && p.wanted.Has(templateURL):
		p.set(templateURL, jsondoc.Value{})
	case (p.touches(templateURL) || p.touches(templateBody)) && !p.wanted.Has(templateURL) && !p.wanted.Has(templateBody):
		return invalidPatch("leaves the set with no template; add %s or %s", templateURL, templateBody)
	}
	if body, marked := strings.CutPrefix(p.wanted.Get(templateBody).Text, "\uFEFF"); marked && body != "" && p.differs(templateBody) {
		p.set(templateBody, text(body))
	}
	return nil
}

// dropRepeats removes the second of two equal items, which the schema forbids and an append makes when run again.
func (p *plan) dropRepeats() error {
	for _, property := range []string{tags, parameters, capabilities} {
		if !p.sets(property) {
			continue
		}
		list, seen := p.wanted.Get(property), map[string]bool{}
		list.Children = slices.DeleteFunc(slices.Clone(list.Children), func(item jsondoc.Value) bool {
			spelled := item.JSON()
			repeated := seen[spelled]
			seen[spelled] = true
			return repeated
		})
		if len(list.Children) < len(p.wanted.Get(property).Children) {
			p.set(property, list)
		}
	}
	return nil
}

func (p *plan) cleanTargets() error {
	if p.sets(preferences) {
		clean, err := cleanIDs(p.wanted.Get(preferences), "RegionOrder", preferences, readID(regionPattern, "is not a region"))
		if err != nil {
			return err
		}
		p.set(preferences, clean)
	}
	if p.sets(instanceGroups) {
		clean, err := cleanGroups(p.wanted.Get(instanceGroups), p.live.Get(permissionModel).Text)
		if err != nil {
			return err
		}
		p.set(instanceGroups, clean)
	}
	return nil
}

// document returns the patch to send, unless sending it would fail or do harm.
func (p *plan) document() (string, error) {
	if err := p.checkSendable(); err != nil {
		return "", err
	}
	ops := make([]operation, 0, len(p.ops))
	for _, o := range p.ops {
		property := o.path.property()
		switch {
		case !slices.Contains(writeOnly, property):
			ops = append(ops, o)
		case p.wanted.Has(property) || p.live.Has(property):
			ops = append(ops, setOperation(property, p.wanted.Get(property)))
		}
	}
	document := formatPatch(ops...)
	if length := utf8.RuneCountInString(document); length > maxPatchLength {
		return "", invalidPatch("is %d characters long; Cloud Control's limit is %d", length, maxPatchLength)
	}
	return document, nil
}
