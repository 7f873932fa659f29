package iampolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

// Equal reports whether two policies are sure to mean the same.
//
// It ignores layout; the order of keys, statements and list items; repeats in a list;
// one value against a list of it; quotes around true, false or a whole number in a
// condition; an empty Sid against none; and the case of actions and condition keys.
// Everything else counts, elements that it does not know included.
//
// When unsure it says false, since a spare write is harmless and a skipped one is not.
// Text that is not a policy equals nothing, not even itself.
func Equal(a, b string) bool {
	formA, ok := canonical(a)
	if !ok || a == b {
		return ok
	}
	formB, ok := canonical(b)
	return ok && formA == formB
}

// A form spells a value so that two values have one spelling only if they mean the same.
// Strings carry their length, so no text inside one can pass for structure.
type form func(jsondoc.Value) string

func canonical(document string) (string, bool) {
	_, root, err := read(document)
	if err != nil || !root.Has("Statement") {
		return "", false
	}
	return object(root, func(element jsondoc.Value) string {
		if element.Key == "Statement" {
			return set(element, statementForm)
		}
		return exact(element)
	}), true
}

func statementForm(statement jsondoc.Value) string { return object(statement, elementForm) }

// elementForm spells one element of a statement. It is empty for one that means nothing.
func elementForm(element jsondoc.Value) string {
	switch element.Key {
	case "Sid":
		if element.Kind == jsondoc.String && element.Text == "" {
			return ""
		}
	case "Action", "NotAction":
		return set(element, actionForm)
	case "Resource", "NotResource":
		return set(element, exact)
	case "Principal", "NotPrincipal":
		return object(element, func(ids jsondoc.Value) string { return set(ids, exact) })
	case "Condition":
		return object(element, conditionBlockForm)
	}
	return exact(element)
}

func actionForm(action jsondoc.Value) string {
	action.Text = lowerASCII(action.Text)
	return exact(action)
}

func conditionBlockForm(block jsondoc.Value) string {
	folded := block
	folded.Children = slices.Clone(block.Children)
	seen := map[string]bool{}
	for i, key := range block.Children {
		name := lowerASCII(key.Key)
		if seen[name] {
			// IAM may keep either of two keys that differ only in case, so their order may matter.
			return "?" + list(block.Children, func(key jsondoc.Value) string { return counted(key.Key) + exact(key) })
		}
		seen[name], folded.Children[i].Key = true, name
	}
	return object(folded, func(values jsondoc.Value) string { return set(values, conditionValueForm) })
}

func conditionValueForm(value jsondoc.Value) string {
	if value.Kind == jsondoc.Bool || value.Kind == jsondoc.Number && isDigits(value.Text) {
		value.Kind = jsondoc.String
	}
	return exact(value)
}

// exact ignores only layout and the order of keys.
func exact(v jsondoc.Value) string {
	switch v.Kind {
	case jsondoc.Object:
		return object(v, exact)
	case jsondoc.Array:
		return list(v.Children, exact)
	case jsondoc.String:
		return counted(v.Text)
	}
	return v.Text
}

// object spells an object's members in any order, leaving out those whose form is empty.
func object(v jsondoc.Value, of form) string {
	if v.Kind != jsondoc.Object {
		return exact(v)
	}
	members := make([]string, 0, len(v.Children))
	for _, member := range v.Children {
		if spelled := of(member); spelled != "" {
			members = append(members, counted(member.Key)+spelled)
		}
	}
	slices.Sort(members)
	return "{" + strings.Join(members, ",") + "}"
}

// set spells one value, or a list in any order and with any repeats.
func set(v jsondoc.Value, of form) string {
	if v.Kind != jsondoc.Array {
		return "[" + of(v) + "]"
	}
	items := spell(v.Children, of)
	slices.Sort(items)
	return "[" + strings.Join(slices.Compact(items), ",") + "]"
}

func list(items []jsondoc.Value, of form) string {
	return "[" + strings.Join(spell(items, of), ",") + "]"
}

func spell(values []jsondoc.Value, of form) []string {
	spelled := make([]string, len(values))
	for i, v := range values {
		spelled[i] = of(v)
	}
	return spelled
}

func counted(s string) string { return `"` + strconv.Itoa(len(s)) + `"` + s }
