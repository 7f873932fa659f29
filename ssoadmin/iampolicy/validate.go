package iampolicy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	currentVersion = "2012-10-17"
	firstVersion   = "2008-10-17"

	// longestPath stops a search of the whole document from going deeper than any policy does.
	longestPath = 200
)

// Validate returns an [*Error] with everything in an identity policy that AWS is sure to
// refuse: in its JSON, its characters, its grammar and its ARNs. It does not check size,
// nor whether an action or a resource exists. Resource and trust policies, which name a
// principal, are refused.
func Validate(document string) error {
	if errs := inspect(document).errors; len(errs) > 0 {
		return &Error{Findings: errs}
	}
	return nil
}

// Warnings lists what is doubtful in a policy: AWS may refuse it, or accept it and never
// match it. None of it is a reason for [Validate] to refuse, and no error is repeated here.
func Warnings(document string) []Finding { return inspect(document).warnings }

// report gathers findings in one walk over a policy.
type report struct {
	errors, warnings findings
	sids             map[string]string // the path of the statement that has each
}

func inspect(document string) *report {
	text, root, err := read(document)
	if err != nil {
		return &report{errors: unreadable(err).Findings}
	}
	if finding, ok := notAPolicy(root); ok {
		return &report{errors: findings{finding}}
	}
	r := &report{sids: map[string]string{}}
	if strings.ContainsFunc(text, isRefusedRune) {
		r.characters(text, root, "")
	}
	r.policy(root)
	return r
}

func (r *report) policy(root jsondoc.Value) {
	r.unknownElements(root, "", "Version", "Id", "Statement")
	r.version(root.Get("Version"))
	if id := root.Get("Id"); id.Kind != jsondoc.Absent && r.is(id, jsondoc.String, "Id") {
		r.warnings.addf("Id", "IAM's guide allows no Id in an identity policy")
	}
	statements := root.Get("Statement")
	if statements.Kind == jsondoc.Absent || isEmptyList(statements) {
		r.errors.addf("Statement", "a policy needs at least one statement; to grant nothing, remove the policy")
		return
	}
	for path, statement := range oneOrMore(statements, "Statement") {
		if r.is(statement, jsondoc.Object, path) {
			r.statement(statement, path)
		}
	}
}

func (r *report) version(v jsondoc.Value) {
	switch {
	case v.Kind == jsondoc.Absent:
		r.warnings.addf("Version", "is missing, so policy variables are read as plain text; write %q", currentVersion)
	case !r.is(v, jsondoc.String, "Version"), v.Text == currentVersion:
	case v.Text == firstVersion:
		r.warnings.addf("Version", "%q reads policy variables as plain text; write %q", firstVersion, currentVersion)
	default:
		r.errors.addf("Version", "%s is not a version of the policy language; write %q", oneline.Quote(v.Text), currentVersion)
	}
}

// is reports whether v is of the wanted kind, and makes it an error if not.
func (r *report) is(v jsondoc.Value, want jsondoc.Kind, path string) bool {
	if v.Kind != want {
		r.errors.addf(path, "expected %s, found %s", want, v.Kind)
	}
	return v.Kind == want
}

func (r *report) unknownElements(object jsondoc.Value, path string, known ...string) {
	for _, member := range object.Children {
		if slices.Contains(known, member.Key) {
			continue
		}
		at := jsondoc.Member(path, member.Key)
		meant := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(member.Key)), "s")
		if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, meant) }); i >= 0 {
			r.errors.addf(at, "unknown element; write %q", known[i])
		} else {
			r.errors.addf(at, "unknown element")
		}
	}
}

// isRefusedRune is true outside the characters that Identity Center accepts in a policy.
func isRefusedRune(c rune) bool { return c > unicode.MaxLatin1 }

// characters reports each refused character in v's source. An escape such as \u2011 is
// plain ASCII on the wire, and passes.
func (r *report) characters(text string, v jsondoc.Value, path string) {
	start, end := v.Span()
	for i, child := range v.Children {
		if len(path) > longestPath {
			break
		}
		at := v.ChildPath(path, i)
		childStart, childEnd := child.Span()
		r.charactersBetween(text, start, childStart, at) // its key
		r.characters(text, child, at)
		start = childEnd
	}
	r.charactersBetween(text, start, end, path)
}

func (r *report) charactersBetween(text string, start, end int, path string) {
	for i, c := range text[start:end] {
		if isRefusedRune(c) && !r.errors.full() {
			r.errors.addf(path, "the character %q (%U) at byte offset %d is not accepted; %s",
				c, c, start+i, characterAdvice(c))
		}
	}
}

func characterAdvice(c rune) string {
	switch {
	case unicode.Is(unicode.Dash, c):
		return "write a plain hyphen (-)"
	case unicode.Is(unicode.Quotation_Mark, c):
		return "it is a curly quote"
	case !unicode.IsPrint(c):
		return "it is invisible, so type the text again"
	}
	return "Identity Center takes none above U+00FF"
}
