package cloudcontrol

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
)

// RepairPatch returns a JSON Patch that does to a stack set what patch means, in a form that
// Cloud Control accepts. model is the Properties that GetResource has just returned. It makes
// no request, and is for providers that send the patch themselves.
//
// A patch that sets TemplateURL also removes TemplateBody. Write-only properties are sent
// whole, by "add". Pointers get their leading slash. Empty target lists, repeated list items
// and removals of what is not there are left out, and so is RetainStacksOnAccountRemoval while
// auto-deployment is off. The result may be "[]".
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
	if isOtherResource(live) {
		return "", ident.Refuse("model", "is not that of an %s, the only type that RepairPatch knows", typeName)
	}
	p, err := makePlan(live, ops)
	if err != nil {
		return "", err
	}
	return p.document(false)
}

// plan is a repaired patch, and what it does to the model that it was made for.
type plan struct {
	state, wanted model
	ops           []patchOp // those on write-only properties are filled in last
	touched       []string  // the properties that the patch writes, in order
	failedTest    error
	warnings      []string
}

// makePlan applies the caller's operations to the model, and then checks and repairs the outcome. It does no I/O.
// A failed test is kept for later, and wins over any other error, which it probably explains.
func makePlan(live model, ops []patchOp) (*plan, error) {
	p := &plan{state: live, wanted: live}
	for i, o := range ops {
		if err := p.addOp(o, i); err != nil {
			return nil, cmp.Or(p.failedTest, invalidPatch("operation %d: %v", i, err))
		}
	}
	rules := []func() error{p.checkShapes, p.swapTemplate, p.dropRepeats, p.cleanTargets, p.dropRetention, p.checkValues}
	for _, rule := range rules {
		if err := rule(); err != nil {
			return nil, cmp.Or(p.failedTest, err)
		}
	}
	return p, nil
}

// checkShapes holds the properties that the patch writes to the resource schema.
func (p *plan) checkShapes() error {
	written := p.wanted
	written.Children = slices.DeleteFunc(slices.Clone(written.Children), func(v jsondoc.Value) bool {
		return !p.touches(v.Key)
	})
	return stackSet.checkMembers(written, p.state, "")
}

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
	// A template read from a file brings its byte order mark into the string.
	body, marked := strings.CutPrefix(p.wanted.Get(templateBody).Text, "\uFEFF")
	if marked && body != "" && p.differs(templateBody) {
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

// cleanTargets tidies the accounts, OUs and regions that the patch names.
func (p *plan) cleanTargets() error {
	if p.sets(preferences) {
		clean, err := cleanIDs(p.wanted.Get(preferences), "RegionOrder", preferences, ident.Region)
		if err != nil {
			return err
		}
		p.set(preferences, clean)
	}
	if p.sets(instanceGroups) {
		clean, err := cleanGroups(p.wanted.Get(instanceGroups), p.state.Get(permissionModel).Text)
		if err != nil {
			return err
		}
		p.set(instanceGroups, clean)
	}
	return nil
}

// dropRetention leaves RetainStacksOnAccountRemoval out of a definition whose auto-deployment is off.
// AWS takes that member only while it is on, and yet reads it back.
func (p *plan) dropRetention() error {
	path := pointer{autoDeployment, retainStacks}
	if at(p.wanted, pointer{autoDeployment, "Enabled"}).Text != "false" || !exists(p.wanted, path) || !p.redefines() {
		return nil
	}
	if at(p.wanted, path).Text == "true" && at(p.state, path).Text != "true" {
		return invalidPatch("%s.%s: can be true only while Enabled is", autoDeployment, retainStacks)
	}
	off := with(p.wanted.Get(autoDeployment), retainStacks, jsondoc.Value{Kind: jsondoc.Bool, Text: "false"})
	p.record(patchOp{op: opRemove, path: path}, with(p.wanted, autoDeployment, off))
	return nil
}

// pinned reports whether the patch works on a list's item by position.
func (p *plan) pinned() bool {
	return slices.ContainsFunc(p.ops, func(o patchOp) bool { return o.pin })
}

// document returns the patch to send, with or without the tests that pin positions, unless it is unsafe to send.
func (p *plan) document(pinned bool) (string, error) {
	if err := p.checkSendable(); err != nil {
		return "", err
	}
	ops := make([]patchOp, 0, len(p.ops))
	for _, o := range p.ops {
		property := o.path.property()
		switch {
		case o.pin && !pinned:
		case !slices.Contains(writeOnly, property):
			ops = append(ops, o)
		case p.wanted.Has(property) || p.state.Has(property):
			ops = append(ops, setOp(property, p.wanted.Get(property)))
		}
	}
	document := formatPatch(ops...)
	if length := utf8.RuneCountInString(document); length > maxPatchLength {
		return "", invalidPatch("is %d characters long; Cloud Control's limit is %d", length, maxPatchLength)
	}
	return document, nil
}
