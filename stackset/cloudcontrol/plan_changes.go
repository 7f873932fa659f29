package cloudcontrol

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// changes lists what the plan does to the named set, in the order of the patch.
func (p *plan) changes(set string) []awsteady.Change {
	var changes []awsteady.Change
	for _, property := range p.touched {
		// A body that gives way to a URL is not removed: the URL's change says it all.
		if p.differs(property) && (property != templateBody || p.wanted.Has(templateBody)) {
			changes = append(changes, p.changesOf(set, property)...)
		}
	}
	return changes
}

func (p *plan) changesOf(set, property string) []awsteady.Change {
	before, after := p.state.Get(property), p.wanted.Get(property)
	switch property {
	case tags:
		return keyedChanges(set, property, tagValues(before), tagValues(after))
	case parameters:
		changes := keyedChanges(set, property, parameterValues(before), parameterValues(after))
		templateStays := !p.differs(templateBody) && !p.differs(templateURL)
		for i, c := range changes {
			// Only a value that AWS shows today, under a template that stays, is known not to be NoEcho.
			secret := c.Action == awsteady.Add || c.Before == setinput.Masked || !templateStays
			changes[i] = change.HiddenIf(secret, c)
		}
		return changes
	}
	// A set always has a template, though its URL is never read back.
	wasPresent := before.Kind != jsondoc.Absent || property == templateURL
	whole := change.BetweenPresent(set, property, show(property, before), show(property, after),
		wasPresent, p.wanted.Has(property))
	return []awsteady.Change{change.HiddenIf(!stackSet.knows(property), whole)}
}

func tagValues(list jsondoc.Value) map[string]string { return byKey(list, "Key", "Value") }

func parameterValues(list jsondoc.Value) map[string]string {
	return byKey(list, parameterKey, parameterValue)
}

func byKey(list jsondoc.Value, key, value string) map[string]string {
	values := make(map[string]string, len(list.Children))
	for _, item := range list.Children {
		values[item.Get(key).Text] = item.Get(value).Text
	}
	return values
}

func keyedChanges(set, property string, before, after map[string]string) []awsteady.Change {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changes []awsteady.Change
	for _, key := range slices.Sorted(maps.Keys(all)) {
		old, had := before[key]
		wanted, has := after[key]
		if had != has || old != wanted {
			changes = append(changes, change.BetweenPresent(set, property+"."+key, old, wanted, had, has))
		}
	}
	return changes
}

// show returns a property's value without the parts that may be secret.
func show(property string, v jsondoc.Value) string {
	switch {
	case v.Kind == jsondoc.Absent:
		return ""
	case property == templateBody:
		sum := sha256.Sum256([]byte(v.Text))
		return fmt.Sprintf("%d bytes, sha256 %x", len(v.Text), sum[:6])
	case property == templateURL:
		return setinput.Unsigned(v.Text)
	case property == instanceGroups:
		shown := jsondoc.Value{Kind: jsondoc.Array}
		for _, group := range v.Children {
			shown.Children = append(shown.Children, showGroup(group))
		}
		return shown.JSON()
	case v.Kind == jsondoc.String:
		return v.Text
	}
	return v.JSON()
}

// showGroup returns a group of instances with only the keys of its overrides.
func showGroup(group jsondoc.Value) jsondoc.Value {
	var keys jsondoc.Value
	for _, override := range group.Get("ParameterOverrides").Children {
		keys.Kind, keys.Children = jsondoc.Array, append(keys.Children, override.Get(parameterKey))
	}
	return with(unsigned(group), "ParameterOverrides", keys)
}

// unsigned returns v with no signature in any URL that it is or holds. v has the key of its property or member.
func unsigned(v jsondoc.Value) jsondoc.Value {
	if v.Key == templateURL || v.Key == "AccountsUrl" {
		v.Text = setinput.Unsigned(v.Text)
	}
	v.Children = slices.Clone(v.Children)
	for i, child := range v.Children {
		v.Children[i] = unsigned(child)
	}
	return v
}

// secrets returns the values in the plan that may be secret, since AWS might echo one.
func (p *plan) secrets() []string {
	secrets := setinput.Secrets(p.wanted.Get(templateURL).Text)
	shown := parameterValues(p.state.Get(parameters))
	for key, value := range parameterValues(p.wanted.Get(parameters)) {
		if shown[key] != value {
			secrets = append(secrets, value)
		}
	}
	for _, group := range p.wanted.Get(instanceGroups).Children {
		secrets = append(secrets, setinput.Secrets(group.Get("DeploymentTargets").Get("AccountsUrl").Text)...)
		secrets = slices.AppendSeq(secrets, maps.Values(parameterValues(group.Get("ParameterOverrides"))))
	}
	return secrets
}
