package jsondoc

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	curlyQuotes = "“”„‟‘’‚‛«»″＂"
	curlyCause  = `a curly quote, as word processors type; JSON needs the straight one (")`
)

var foreignWord = regexp.MustCompile(`^(?i:true|false|null|none|nil|undefined|nan)\b`)

func (p *parser) fail(offset int, reason string) error { return errorAt(p.text, offset, "", reason) }

// unexpected explains what stands at p.pos in place of what was wanted.
func (p *parser) unexpected(wanted string) error {
	rest := p.text[p.pos:]
	switch {
	case rest == "" && len(p.open) == 0:
		return p.fail(0, "the document is empty")
	case rest == "":
		inner := p.open[len(p.open)-1].start
		return p.fail(inner, fmt.Sprintf("this %c is never closed; the document may be cut short", p.text[inner]))
	case knownCause(rest) != "":
		return p.fail(p.pos, knownCause(rest))
	case foreignWord.MatchString(rest):
		return p.fail(p.pos, "expected "+wanted+"; JSON's only bare words are true, false and null, in lower case")
	case len(p.open) == 0:
		return p.fail(p.pos, "this is not JSON, which begins with { or [; YAML and file names are not read")
	case strings.ContainsAny(rest[:1], "{}[],:"):
		return p.fail(p.pos, fmt.Sprintf("expected %s, found %q", wanted, rest[:1]))
	case rest[0] == '"':
		return p.fail(p.pos, "expected "+wanted+" before this string")
	}
	return p.fail(p.pos, "expected "+wanted+", found text outside double quotes")
}

// afterValue is unexpected after a value or key. A string that was meant to end at
// a curly quote runs on to the next straight one, and so fails here.
func (p *parser) afterValue(wanted string) error {
	if p.pos < len(p.text) && p.text[p.pos-1] == '"' && knownCause(p.text[p.pos:]) == "" {
		return cmp.Or(p.curlyInLastString(), p.unexpected(wanted))
	}
	return p.unexpected(wanted)
}

func (p *parser) afterEnd() error {
	return p.fail(p.pos, cmp.Or(knownCause(p.text[p.pos:]), "text after the end of the document; check for a second document, or a bracket closed too early"))
}

func (p *parser) curlyInLastString() error {
	if i := strings.LastIndexAny(p.text[p.lastString:p.pos], "“”"); i >= 0 {
		return p.fail(p.lastString+i, curlyCause)
	}
	return nil
}

// knownCause names what rest begins with, if it is a thing that people leave in JSON.
func knownCause(rest string) string {
	r, _ := utf8.DecodeRuneInString(rest)
	begins := func(prefix string) bool { return strings.HasPrefix(rest, prefix) }
	switch {
	case strings.ContainsRune(curlyQuotes, r):
		return curlyCause
	case r == '\'':
		return "a single quote; JSON needs double quotes"
	case begins("//"), begins("/*"), r == '#':
		return "a comment, which JSON does not allow; remove it"
	case begins("```"):
		return "a Markdown code fence; remove it"
	case begins(`\"`):
		return "an escaped quote outside a string; the JSON was escaped once too often"
	case begins("${"), begins("{{"):
		return "a template placeholder that was not filled in"
	case begins("ï»¿"):
		return "a byte order mark that was read as Latin-1; remove these three characters"
	case r == '\u00A0':
		return "a no-break space (U+00A0), as copied from a web page; replace it with a plain space"
	case unicode.IsSpace(r), !unicode.IsPrint(r):
		return fmt.Sprintf("an invisible character (%U); remove it", r)
	}
	return ""
}
