package iampolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
	"github.com/awsteady/awsteady/internal/jsondoc"
)

// wholePolicy is the Resource of a change that lies in no statement.
const wholePolicy = "Policy"

// Diff says what each statement gains and loses from one policy to the next. It is empty exactly when [Equal] is true.
//
// A change's Resource is the statement, by its Sid or else its position, with its effect. Its Path is the element,
// and each action, resource and condition value is a change of its own:
//
//	remove Statement Audit (Allow) Action: iam:Get*
//	add Statement Audit (Allow) Action: iam:*
//
// A statement that is added or removed has one change with no Path, and then one for each value in it.
// Statements are matched by Sid, or else by what they have in common. Blank text stands for no policy.
// If either text is not a policy, there is one change, which holds both texts.
func Diff(before, after string) []awsteady.Change {
	if Equal(before, after) {
		return nil
	}
	old, oldOK := readOrBlank(before)
	next, nextOK := readOrBlank(after)
	changes := slices.Concat(
		diffEntries(wholePolicy, policyEntries(old), policyEntries(next)),
		diffStatements(statementsOf(old), statementsOf(next)),
	)
	if !oldOK || !nextOK || len(changes) == 0 {
		return []awsteady.Change{change.Between(wholePolicy, "", before, after)}
	}
	return changes
}

// readOrBlank returns a policy's JSON, which is absent for blank text, and reports whether the text is either.
func readOrBlank(document string) (jsondoc.Value, bool) {
	_, root, _ := read(document) // Text that cannot be read has no Statement.
	return root, root.Has("Statement") || strings.TrimSpace(document) == ""
}

// statement is a statement taken apart for comparing.
type statement struct {
	source  jsondoc.Value
	name    string // as a change gives it
	form    string
	entries []entry
}

// statementsOf returns a policy's statements, leaving out any that repeats another.
func statementsOf(policy jsondoc.Value) []*statement {
	var statements []*statement
	seen := map[string]bool{}
	for name, source := range oneOrMore(policy.Get("Statement"), "Statement") {
		form := statementForm(source)
		if source.Kind == jsondoc.Absent || seen[form] {
			continue
		}
		seen[form] = true
		if sid := source.Get("Sid").Text; sid != "" {
			name = "Statement " + sid
		}
		if effect := source.Get("Effect").Text; effect != "" {
			name = fmt.Sprintf("%s (%s)", name, effect)
		}
		statements = append(statements, &statement{source: source, name: name, form: form, entries: statementEntries(source)})
	}
	return statements
}

// diffStatements lists the statements that go, and then those that change or come, each in its policy's order.
func diffStatements(before, after []*statement) []awsteady.Change {
	formOf := func(s *statement) string { return s.form }
	before, after = without(before, after, formOf), without(after, before, formOf)
	partners := matchStatements(before, after)
	var changes []awsteady.Change
	for _, old := range before {
		if partners[old] == nil {
			changes = append(changes, change.Remove(old.name, "", ""))
			changes = append(changes, diffEntries(old.name, old.entries, nil)...)
		}
	}
	for _, next := range after {
		old := partners[next]
		if old == nil {
			changes = append(changes, change.Add(next.name, "", ""))
			changes = append(changes, diffEntries(next.name, nil, next.entries)...)
			continue
		}
		found := diffEntries(next.name, old.entries, next.entries)
		if len(found) == 0 {
			// They differ in no single value, but in something such as the order of keys that IAM takes for one.
			found = append(found, change.Update(next.name, "", old.source.JSON(), next.source.JSON()))
		}
		changes = append(changes, found...)
	}
	return changes
}

// matchStatements maps each statement that seems to have been edited to its other version, both ways round.
func matchStatements(before, after []*statement) map[*statement]*statement {
	// Every pair is scored. No policy that AWS takes comes near this, and unmatched statements are still listed whole.
	const mostPairs = 100_000
	if len(before)*len(after) > mostPairs {
		return nil
	}
	type pair struct {
		old, next *statement
		likeness  int
	}
	var pairs []pair
	for _, old := range before {
		for _, next := range after {
			pairs = append(pairs, pair{old, next, likeness(old, next)})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	partners := map[*statement]*statement{}
	for _, p := range pairs {
		if p.likeness > 0 && partners[p.old] == nil && partners[p.next] == nil {
			partners[p.old], partners[p.next] = p.next, p.old
		}
	}
	return partners
}

// likeness is above zero if two statements seem to be versions of one, and is highest if they share a Sid.
func likeness(a, b *statement) int {
	shared := len(a.entries) - len(without(a.entries, b.entries, entry.identity))
	switch sid := a.source.Get("Sid").Text; {
	case sid != "" && sid == b.source.Get("Sid").Text:
		return jsondoc.MaxValues + shared
	case a.source.Get("Effect").Text != b.source.Get("Effect").Text:
		return 0
	case sid != b.source.Get("Sid").Text:
		return shared - 2 // Unrelated statements often share both their effect and the resource "*".
	}
	return shared - 1 // The effect alone is too little.
}

// without returns the items whose key none of the others has.
func without[T any](items, others []T, key func(T) string) []T {
	taken := make(map[string]bool, len(others))
	for _, other := range others {
		taken[key(other)] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return taken[key(item)] })
}
