package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// The limits of a document.
const (
	MaxDepth  = 64
	MaxValues = 100_000
)

// Parse reads one JSON value from text that [Decode] returned. It refuses all that encoding/json does, and also a
// repeated key and half a surrogate pair, on which readers disagree. The error is an [*Error].
func Parse(text string) (Value, error) {
	p := parser{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	p.decoder.UseNumber()
	err := p.value(&p.root, 0)
	if refusal := new(Error); errors.As(err, &refusal) {
		return Value{}, err
	}
	if err != nil || strings.Trim(text[p.root.end:], space) != "" {
		return Value{}, p.syntaxError()
	}
	return p.root, nil
}

// parser walks encoding/json's tokens, since its Unmarshal keeps neither order, offsets nor repeated keys.
type parser struct {
	text    string
	decoder *json.Decoder
	root    Value // filled in as it is read
	values  int
}

// wholeCharacters matches a string's source up to the first escape that is half of a surrogate pair.
var wholeCharacters = regexp.MustCompile(`(?i)^(?:[^\\]|\\[^u]|\\u[^d]|\\ud[0-7]|\\ud[89ab]..\\ud[c-f])*`)

func (p *parser) value(v *Value, depth int) error {
	v.start = len(p.text) - len(strings.TrimLeft(p.text[p.decoder.InputOffset():], space+",:"))
	token, err := p.decoder.Token()
	if err != nil {
		return err
	}
	source := p.text[v.start:p.decoder.InputOffset()]
	switch token := token.(type) {
	case json.Delim:
		if err := p.children(v, token, depth); err != nil {
			return err
		}
	case string:
		// encoding/json reads half a pair as U+FFFD, with no error.
		if strings.ContainsRune(token, utf8.RuneError) && wholeCharacters.FindString(source) != source {
			half := v.start + len(wholeCharacters.FindString(source))
			return p.errorAt(half, "", `a \u escape that is half of a surrogate pair`)
		}
		v.Kind, v.Text = String, token
	case json.Number:
		v.Kind, v.Text = Number, source
	case bool:
		v.Kind, v.Text = Bool, source
	default:
		v.Kind, v.Text = Null, source
	}
	v.end = int(p.decoder.InputOffset())
	return nil
}

// children reads the rest of a list or an object, whose opening bracket has been read.
func (p *parser) children(v *Value, bracket json.Delim, depth int) error {
	if depth == MaxDepth {
		return p.errorAt(v.start, "", fmt.Sprintf("nested more than %d deep, which is the limit", MaxDepth))
	}
	if v.Kind = Array; bracket == '{' {
		v.Kind = Object
	}
	keys := map[string]bool{}
	for p.decoder.More() {
		if p.values++; p.values >= MaxValues {
			reason := fmt.Sprintf("more than %d values, which is the limit", MaxValues)
			return p.errorAt(int(p.decoder.InputOffset()), "", reason)
		}
		v.Children = append(v.Children, Value{})
		child := &v.Children[len(v.Children)-1]
		if v.Kind == Object {
			if err := p.value(child, depth+1); err != nil {
				return err
			}
			*child = Value{Key: child.Text, start: child.start}
			if keys[child.Key] {
				_, path := p.unfinished()
				return p.errorAt(child.start, path, "a repeated key; keep one")
			}
			keys[child.Key] = true
		}
		if err := p.value(child, depth+1); err != nil {
			return err
		}
	}
	_, err := p.decoder.Token() // the closing bracket
	return err
}

// unfinished returns the innermost value that has begun and not ended, and its path.
func (p *parser) unfinished() (v Value, path string) {
	for v = p.root; len(v.Children) > 0; {
		last := len(v.Children) - 1
		if child := v.Children[last]; child.end > 0 || child.start == len(p.text) {
			break
		}
		v, path = v.Children[last], v.ChildPath(path, last)
	}
	return v, path
}
