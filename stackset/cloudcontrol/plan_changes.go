package cloudcontrol

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/jsondoc"
)

// changes lists what the plan does to the named set, in the order of the patch.
func (p *plan) changes(set string) []awsteady.Change {
	var changes []awsteady.Change
	for _, property := range p.touched {
		// A body that gives way to a URL is not removed: the URL's change says it all.
		if p.differs(property) && (property != templateBody || p.wanted.Has(templateBody)) {
			changes = append(changes, p.changesOf(property)...)
		}
	}
	for i := range changes {
		changes[i].Resource = set
		if changes[i].Sensitive {
			changes[i].Before, changes[i].After = "", ""
		}
	}
	return changes
}

func (p *plan) changesOf(property string) []awsteady.Change {
	before, after := p.state.Get(property), p.wanted.Get(property)
	switch property {
	case tags:
		return keyedChanges(property, byKey(before, "Key", "Value"), byKey(after, "Key", "Value"))
	case parameters:
		changes := keyedChanges(property, byKey(before, parameterKey, parameterValue), byKey(after, parameterKey, parameterValue))
		for i, c := range changes {
			// Only a value that AWS shows today, under a template that stays, is known not to be NoEcho.
			changes[i].Sensitive = c.Action == awsteady.Add || c.Before == mask || p.differs(templateBody) || p.differs(templateURL)
		}
		return changes
	}
	change := awsteady.Change{
		Path: property, Action: action(before.Kind != jsondoc.Absent || property == templateURL, after.Kind != jsondoc.Absent),
		Before: show(property, before), After: show(property, after), Sensitive: !stackSet.knows(property),
	}
	return []awsteady.Change{change}
}

func action(before, after bool) awsteady.Action {
	switch {
	case !before:
		return awsteady.Add
	case !after:
		return awsteady.Remove
	}
	return awsteady.Update
}

func byKey(list jsondoc.Value, key, value string) map[string]string {
	values := make(map[string]string, len(list.Children))
	for _, item := range list.Children {
		values[item.Get(key).Text] = item.Get(value).Text
	}
	return values
}

func keyedChanges(property string, before, after map[string]string) []awsteady.Change {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changes []awsteady.Change
	for _, key := range slices.Sorted(maps.Keys(all)) {
		old, had := before[key]
		wanted, has := after[key]
		if had != has || old != wanted {
			changes = append(changes, awsteady.Change{Path: property + "." + key, Action: action(had, has), Before: old, After: wanted})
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
		address, _ := splitURL(v.Text)
		return address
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

func showGroup(group jsondoc.Value) jsondoc.Value {
	if targets := group.Get("DeploymentTargets"); targets.Has("AccountsUrl") {
		address, _ := splitURL(targets.Get("AccountsUrl").Text)
		group = with(group, "DeploymentTargets", with(targets, "AccountsUrl", text(address)))
	}
	var keys jsondoc.Value
	for _, override := range group.Get("ParameterOverrides").Children {
		keys.Kind, keys.Children = jsondoc.Array, append(keys.Children, override.Get(parameterKey))
	}
	return with(group, "ParameterOverrides", keys)
}

// splitURL sets apart the query, where a presigned URL has its signature.
func splitURL(url string) (address, query string) {
	address, query, _ = strings.Cut(url, "?")
	return address, query
}

// secrets returns the values in the plan that may be secret, for AWS might echo one.
func (p *plan) secrets() []string {
	var secrets []string
	hideQuery := func(url jsondoc.Value) {
		_, query := splitURL(url.Text)
		for pair := range strings.SplitSeq(query, "&") {
			_, value, _ := strings.Cut(pair, "=")
			secrets = append(secrets, value)
		}
	}
	hideQuery(p.wanted.Get(templateURL))
	if p.touches(parameters) {
		shown := byKey(p.state.Get(parameters), parameterKey, parameterValue)
		for key, value := range byKey(p.wanted.Get(parameters), parameterKey, parameterValue) {
			if shown[key] != value {
				secrets = append(secrets, value)
			}
		}
	}
	for _, group := range p.wanted.Get(instanceGroups).Children {
		hideQuery(group.Get("DeploymentTargets").Get("AccountsUrl"))
		for _, override := range group.Get("ParameterOverrides").Children {
			secrets = append(secrets, override.Get(parameterValue).Text)
		}
	}
	return secrets
}

// allWarnings returns the plan's warnings, with what Cloud Control will not tell about it.
func (p *plan) allWarnings() []string {
	warnings := slices.Clone(p.warnings)
	if p.sets(instanceGroups) && len(p.wanted.Get(parameters).Children) > 0 {
		warnings = append(warnings, "instances that "+instanceGroups+" names may lose the overrides that it does not give; package stackset keeps them")
	}
	given := p.wanted.Get(preferences)
	for _, name := range [...]string{"FailureToleranceCount", "FailureTolerancePercentage"} {
		if n, _ := strconv.ParseFloat(given.Get(name).Text, 64); n > 0 {
			warnings = append(warnings, "Cloud Control reports success even if instances fail within "+name+"; stackset.ListStackInstances shows them")
		}
	}
	return warnings
}
