package iampolicy

import (
	"iter"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
)

// elements are those of a statement, in the order in which AWS writes them.
var elements = []string{
	"Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition",
}

func (r *report) statement(s jsondoc.Value, path string) {
	r.unknownElements(s, path, elements...)
	for _, name := range [...]string{"Principal", "NotPrincipal"} {
		if s.Has(name) {
			r.errors.addf(path+"."+name, "an identity policy names no principal; is this a resource or trust policy?")
		}
	}
	if sid := s.Get("Sid"); sid.Kind != jsondoc.Absent {
		r.sid(sid, path)
	}
	r.effect(s.Get("Effect"), path+".Effect")
	r.either(s, path, "Action", "NotAction", r.action)
	r.either(s, path, "Resource", "NotResource", r.resource)
	if condition := s.Get("Condition"); condition.Kind != jsondoc.Absent {
		r.condition(condition, path+".Condition")
	}
}

func (r *report) sid(v jsondoc.Value, statement string) {
	path := statement + ".Sid"
	switch {
	case !r.is(v, jsondoc.String, path), v.Text == "":
		return
	case !madeOf(v.Text, ""):
		r.errors.addf(path, "%s: a Sid has only letters and digits (A-Z, a-z, 0-9)", oneline.Quote(v.Text))
	}
	if first, taken := r.sids[v.Text]; taken {
		r.errors.addf(path, "%s is also the Sid of %s; each must be unique", oneline.Quote(v.Text), first)
		return
	}
	r.sids[v.Text] = statement
}

func (r *report) effect(v jsondoc.Value, path string) {
	switch {
	case v.Kind == jsondoc.Absent:
		r.errors.addf(path, `is missing; write "Allow" or "Deny"`)
	case r.is(v, jsondoc.String, path) && v.Text != "Allow" && v.Text != "Deny":
		r.errors.addf(path, `%s: write exactly "Allow" or "Deny"`, oneline.Quote(v.Text))
	}
}

// either checks that a statement has an element or its negation, and checks each of its strings.
func (r *report) either(s jsondoc.Value, path, name, negation string, check func(text, path string)) {
	switch has, hasNegation := s.Has(name), s.Has(negation); {
	case has && hasNegation:
		r.errors.addf(path+"."+negation, "a statement has %s or %s, not both", name, negation)
	case !has && !hasNegation:
		r.errors.addf(path+"."+name, "is missing; a statement needs %s or %s", name, negation)
	}
	for _, element := range s.Children {
		if element.Key != name && element.Key != negation {
			continue
		}
		at := path + "." + element.Key
		if isEmptyList(element) {
			r.errors.addf(at, "is an empty list; name at least one")
		}
		for at, item := range oneOrMore(element, at) {
			if r.is(item, jsondoc.String, at) {
				check(item.Text, at)
			}
		}
	}
}

func (r *report) action(action, path string) {
	service, name, hasColon := strings.Cut(action, ":")
	switch {
	case action == "*":
	case !hasColon:
		r.errors.addf(path, `%s: an action begins with its service and a colon, as in "s3:GetObject"`, oneline.Quote(action))
	case strings.Contains(name, ":"):
		r.errors.addf(path, "%s: an action has only one colon; give each action as its own item of a list",
			oneline.Quote(action))
	case service == "" || !madeOf(service, "-.*?"):
		r.errors.addf(path, "%s: %s is not a service prefix", oneline.Quote(action), oneline.Quote(service))
	case strings.ContainsAny(service, "*?"):
		r.warnings.addf(path, "%s: IAM's guide allows no wildcard in the service prefix", oneline.Quote(action))
	case name == "" || !madeOf(name, "*?-_"):
		r.warnings.addf(path, "%s: no action has such a name; look for a stray space or sign", oneline.Quote(action))
	}
}

// oneOrMore yields a list's items or else the value itself, which the grammar treats alike, each with its path.
func oneOrMore(v jsondoc.Value, path string) iter.Seq2[string, jsondoc.Value] {
	return func(yield func(string, jsondoc.Value) bool) {
		if v.Kind != jsondoc.Array {
			yield(path, v)
			return
		}
		for i, item := range v.Children {
			if !yield(jsondoc.Item(path, i), item) {
				return
			}
		}
	}
}

func isEmptyList(v jsondoc.Value) bool { return v.Kind == jsondoc.Array && len(v.Children) == 0 }

// madeOf reports whether s has only ASCII letters, digits and the given signs.
func madeOf(s, signs string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune(signs, c)
	})
}
