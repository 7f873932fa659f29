package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseJSON returns JSON as the tree that YAML gives, with a line and a column on each key and value.
func parseJSON(text string) (*yaml.Node, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errEmpty
	}
	// With a NUL at the end, text that is cut short fails at a character too.
	var syntax *json.SyntaxError
	if !json.Valid([]byte(text)) && errors.As(json.Unmarshal([]byte(text+"\x00"), new(any)), &syntax) {
		offset, reason := explain(text, int(syntax.Offset)-1, syntax.Error())
		return nil, errorAt(newCursor(text).at(offset), "", reason)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return readValue(decoder, newCursor(text))
}

func readValue(decoder *json.Decoder, place *cursor) (*yaml.Node, error) {
	start := len(place.text) - len(strings.TrimLeft(place.text[decoder.InputOffset():], " \t\r\n,:"))
	node := place.at(start)
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node.Kind = yaml.ScalarNode
	node.Value = fmt.Sprint(token)
	switch token.(type) {
	case nil:
		node.Tag = nullTag
	case bool:
		node.Tag = boolTag
	case json.Number:
		node.Tag = floatTag
	case string:
		node.Tag = stringTag
		source := strings.ToLower(place.text[start:decoder.InputOffset()])
		if strings.Count(node.Value, "\uFFFD") > strings.Count(source, "\uFFFD")+strings.Count(source, `\ufffd`) {
			return nil, errorAt(node, "", `a \u escape that is half of a surrogate pair`)
		}
	case json.Delim:
		node.Kind = map[string]yaml.Kind{"{": yaml.MappingNode, "[": yaml.SequenceNode}[node.Value]
		for decoder.More() {
			child, err := readValue(decoder, place)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = decoder.Token()
	}
	return node, err
}

const (
	curlyQuotes = "“”„‟‘’‚‛«»″＂"
	curlyHint   = `a curly quote, as word processors type; use the straight one (")`
)

// hints name what people leave in JSON, by the text at which it fails.
var hints = []struct {
	at     *regexp.Regexp
	reason string
}{
	{regexp.MustCompile(`^$`), "the document ends too soon; it may be cut short"},
	{regexp.MustCompile(`^[` + curlyQuotes + `]`), curlyHint},
	{regexp.MustCompile(`^(//|/\*|#)`), "a comment, which JSON does not allow; remove it"},
	{regexp.MustCompile(`^'`), "a single quote; JSON needs double quotes"},
	{regexp.MustCompile("^```"), "a Markdown code fence; remove it"},
	{regexp.MustCompile(`^\x{A0}`), "a no-break space (U+00A0), as copied from a web page; replace it with a plain space"},
	{regexp.MustCompile(`^[0-9]`), "a number with a leading zero, or after a missing comma; an ID needs double quotes"},
}

// runOnString matches the end of text whose last string has a curly quote. If that was meant to close it, the string
// runs on to the next straight quote or the end of the line, and the document fails only there.
var runOnString = regexp.MustCompile(`([“”])[^"“”\n]*"?$`)

// explain returns the place and the cause of a syntax error that encoding/json met at offset.
func explain(text string, offset int, message string) (int, string) {
	before := strings.TrimRight(text[:offset], " \t\r\n")
	if strings.HasSuffix(before, ",") && strings.IndexAny(text[offset:], "]}") == 0 {
		return len(before) - 1, "a trailing comma, which JSON does not allow; remove it"
	}
	for _, hint := range hints {
		if hint.at.MatchString(text[offset:]) {
			return offset, hint.reason
		}
	}
	if match := runOnString.FindStringSubmatchIndex(text[:offset]); match != nil {
		return match[2], curlyHint
	}
	if before == "" {
		return offset, "this is not JSON, which begins with {; the name of a YAML file ends in .yaml"
	}
	return offset, message
}
