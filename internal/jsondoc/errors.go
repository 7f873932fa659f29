package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/awsteady/awsteady/internal/textfile"
)

// Error is a fault at one place in a document.
type Error struct {
	Path         string // empty for a fault of syntax, and for the document as a whole
	Line, Column int    // from 1
	Reason       string
}

// Error returns one line.
func (e *Error) Error() string {
	return strings.TrimPrefix(fmt.Sprintf("%s: line %d, column %d: %s", e.Path, e.Line, e.Column, e.Reason), ": ")
}

func (p *parser) errorAt(offset int, path, reason string) *Error {
	line, column := textfile.Position(p.text, offset)
	return &Error{Path: path, Line: line, Column: column, Reason: reason}
}

const curlyQuote = `a curly quote, as word processors type; JSON needs the straight one (")`

// slips are the mistakes that people make in JSON. Each has a pattern for the text before the byte that encoding/json
// refuses, and one for the text from that byte on. The first that matches is reported, at the start of its match.
// They leave only punctuation to encoding/json's own message, which quotes the byte.
var slips = []struct{ before, after, reason string }{
	{`^\s*`, `$`, "the document is empty"},
	{`,\s*`, `[\]}]`, "a trailing comma, which JSON does not allow; remove it"},
	{`\\(u[[:xdigit:]]{0,3})?`, `[^\n]`, `a backslash that begins no JSON escape; write \\ for a backslash`},
	{``, `[“”„‟‘’‚‛«»″＂]`, curlyQuote},
	{``, `'`, "a single quote; JSON needs double quotes"},
	{``, `//|/\*|#`, "a comment, which JSON does not allow; remove it"},
	{``, "```", "a Markdown code fence; remove it"},
	{``, `\\"`, "an escaped quote outside a string; the JSON was escaped once too often"},
	{``, `\$\{|\{\{`, "a template placeholder that was not filled in"},
	{``, `ï»¿`, "a byte order mark that was read as Latin-1; remove these three characters"},
	{``, `\x{A0}`, "a no-break space (U+00A0), as copied from a web page; replace it with a plain space"},
	// A string that was meant to end at a curly quote runs on to the next straight one, or to the end of its line.
	{`[“”][^"“”]*"?`, ``, curlyQuote},
	{``, `[\t\r\n]`, `a line break or a tab inside a value; close the string, or write \n or \t`},
	{``, `[^\pL\pM\pN\pP\pS ]`, "an invisible character; remove it"},
	{`-?\b0`, `\d`, "a number with a leading zero; an ID needs double quotes"},
	{`^\s*\w*`, `[^{}\[\]",]`, "this is not JSON, which begins with { or [; YAML and file names are not read"},
	{`[\w.+-]*`, `[^{}\[\]",:]`, "text outside double quotes; JSON's only bare words are true, false and null, in lower case"},
}

// syntaxError says where and why the text is not JSON.
func (p *parser) syntaxError() error {
	// The offsets in a Decoder's errors are not those of the text, so it is read once more.
	// The added space puts the fault of a text that ends too soon after its last byte.
	syntax := new(json.SyntaxError)
	errors.As(json.Unmarshal([]byte(p.text+" "), new(json.RawMessage)), &syntax)
	offset := min(max(int(syntax.Offset)-1, 0), len(p.text))
	for _, slip := range slips {
		if !regexp.MustCompile(`^(?:` + slip.after + `)`).MatchString(p.text[offset:]) {
			continue
		}
		if match := regexp.MustCompile(slip.before + `$`).FindStringIndex(p.text[:offset]); match != nil {
			return p.errorAt(match[0], "", slip.reason)
		}
	}
	if offset == len(p.text) {
		open, _ := p.unfinished()
		return p.errorAt(open.start, "", "this value is never closed; the document may be cut short")
	}
	return p.errorAt(offset, "", syntax.Error())
}
