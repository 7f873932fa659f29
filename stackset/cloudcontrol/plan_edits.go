package cloudcontrol

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// AWS reads these back for a self-managed set that has no role of its own.
const (
	defaultAdministrationRole = ":role/AWSCloudFormationStackSetAdministrationRole"
	defaultExecutionRole      = "AWSCloudFormationStackSetExecutionRole"
)

// setting is the least that AWS changes by itself: a tag, a parameter, a member of an object, or else a property.
type setting struct{ property, key string }

func (s setting) String() string { return strings.TrimSuffix(s.property+"."+s.key, ".") }

// settingsOf returns the values in one property of a model, by the key of their setting.
// It leaves out those that only spell out a default, since AWS reads them back although they were never set.
func settingsOf(m model, property string) map[string]jsondoc.Value {
	values := map[string]jsondoc.Value{}
	switch v := m.Get(property); {
	case property == tags:
		for key, value := range tagValues(v) {
			values[key] = text(value)
		}
	case property == parameters:
		for key, value := range parameterValues(v) {
			values[key] = text(value)
		}
	case property == autoDeployment, property == managedExecution:
		for _, member := range v.Children {
			if member.Kind != jsondoc.Bool || member.Text == "true" {
				values[member.Key] = member
			}
		}
	case property == administrationRole && strings.HasSuffix(v.Text, defaultAdministrationRole):
	case property == executionRole && v.Text == defaultExecutionRole:
	default:
		values[""] = v
	}
	return values
}

// edit is a plan's change to one setting that can be read back. A value is absent where the set has none.
type edit struct {
	setting
	before, after jsondoc.Value
	// unpredictable means that AWS finds the new value: the template at a URL, or the default of a removed parameter.
	unpredictable bool
}

func (e edit) isTemplateByURL() bool { return e.property == templateBody && e.unpredictable }

// edits returns what a read should show once the plan has been carried out.
func (p *plan) edits() []edit {
	var edits []edit
	for _, property := range p.touched {
		// A property that this package does not know may be write-only too.
		if stackSet.knows(property) && !slices.Contains(writeOnly, property) {
			edits = append(edits, p.editsOf(property)...)
		}
	}
	return edits
}

func (p *plan) editsOf(property string) []edit {
	before, after := settingsOf(p.state, property), settingsOf(p.wanted, property)
	all := maps.Clone(before)
	maps.Copy(all, after)
	var edits []edit
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !same(before[key], after[key]) {
			unpredictable := after[key].Kind == jsondoc.Absent && (property == templateBody || property == parameters)
			edits = append(edits, edit{setting{property, key}, before[key], after[key], unpredictable})
		}
	}
	return edits
}

// valueIn returns the value of the edit's setting in a state.
func (e edit) valueIn(state model) jsondoc.Value {
	values := settingsOf(state, e.property)
	if value, ok := values[e.key]; ok || e.after.Kind == jsondoc.Absent {
		return value
	}
	return values[questionMarks(e.key)]
}

// shownBy reports whether a state has the edit, as far as a read can tell.
func (e edit) shownBy(state model) bool {
	now := e.valueIn(state)
	switch {
	case e.unpredictable:
		return !same(now, e.before)
	case e.property == parameters && now.Text == setinput.Masked:
		return true
	case e.after.Kind == jsondoc.String && same(now, text(questionMarks(e.after.Text))):
		return true
	}
	return same(now, e.after)
}

// questionMarks returns s as CloudFormation may read it back, with "?" for each character beyond ASCII.
func questionMarks(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, s)
}

// differs reports whether the patch changes a property. One that is write-only cannot be compared, and always does.
func (p *plan) differs(property string) bool {
	if slices.Contains(writeOnly, property) {
		return p.sets(property)
	}
	return p.respells(property) && (stackSet.members[property].kind == jsondoc.Array || len(p.editsOf(property)) > 0)
}

// respells reports whether a property's JSON changes, if only from a default that is spelt out to none.
func (p *plan) respells(property string) bool {
	return p.touches(property) && !same(p.state.Get(property), p.wanted.Get(property))
}

// redefines reports whether AWS's handler may call UpdateStackSet for the patch.
// It then sends the whole definition again, as it has just read it.
func (p *plan) redefines() bool {
	outside := []string{managedExecution, instanceGroups, preferences, callAs}
	return slices.ContainsFunc(p.touched, func(property string) bool {
		return p.respells(property) && !slices.Contains(outside, property)
	})
}

// overlaps reports whether two plans change some one thing.
func (p *plan) overlaps(other *plan) bool {
	theirs := other.edits()
	return p.sets(instanceGroups) && other.sets(instanceGroups) || slices.ContainsFunc(p.edits(), func(ours edit) bool {
		return slices.ContainsFunc(theirs, func(e edit) bool { return e.setting == ours.setting })
	})
}
