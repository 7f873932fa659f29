package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits on a file. They keep a wrong path, or YAML aliases that multiply, from using up the memory.
const (
	maxBytes  = 32 << 20
	maxValues = 1_000_000
	maxDepth  = 64
)

// ReadFile is [Unmarshal] for the file at path.
func ReadFile(path string, v any) error {
	file, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return err
	}
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return Unmarshal(path, string(content), v)
}

// Unmarshal reads the content of a JSON or YAML file into v, a pointer, by the rules and the tags of encoding/json.
// The file's name tells the format, or else its first character does.
//
// It refuses what encoding/json would pass over: an unknown or repeated key, damaged text, and null where it would
// become a zero value. A field that is null counts as left out. In YAML a string needs no quotes, so an account ID
// keeps its leading zero. An error gives the line and the column.
func Unmarshal(name, content string, v any) error {
	if err := unmarshal(name, content, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func unmarshal(name, content string, v any) error {
	if len(content) > maxBytes {
		return fmt.Errorf("is longer than the limit of %d bytes", maxBytes)
	}
	text, err := decodeText(content)
	if err != nil {
		return err
	}
	if strings.Count(text, ",") > 2*maxValues { // The tree of such a file would take gigabytes.
		return fmt.Errorf("has more than the limit of %d values", maxValues)
	}
	c := converter{fromYAML: isYAML(name, text)}
	parse := parseJSON
	if c.fromYAML {
		parse = parseYAML
	}
	root, err := parse(text)
	if err != nil {
		return err
	}
	if err := c.value(root, reflect.TypeOf(v).Elem(), "", 0); err != nil {
		return err
	}
	if c.fromYAML { // JSON is decoded from its own text, so that a json.RawMessage holds just what the user wrote.
		text = c.out.String()
	}
	return json.Unmarshal([]byte(text), v)
}

// Marshal returns v as [Unmarshal] reads it: as YAML if the name ends in .yaml or .yml, and otherwise as JSON.
func Marshal(name string, v any) ([]byte, error) {
	var text, asYAML bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil || !hasYAMLName(name) {
		return text.Bytes(), err
	}
	root, err := parseJSON(text.String())
	if err != nil {
		return nil, err
	}
	styleAsYAML(root)
	yamlEncoder := yaml.NewEncoder(&asYAML)
	yamlEncoder.SetIndent(2)
	err = errors.Join(yamlEncoder.Encode(root), yamlEncoder.Close())
	return asYAML.Bytes(), err
}

// styleAsYAML leaves numbers bare, and quotes the strings that would not read back the same without.
func styleAsYAML(node *yaml.Node) {
	switch {
	case node.Tag == floatTag:
		node.Tag = ""
	case node.Tag == stringTag && strings.ContainsAny(node.Value, "\n<"+curlyQuotes):
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		styleAsYAML(child)
	}
}

func hasYAMLName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// isYAML is false for broken JSON too. Read as YAML, it would lose its hint or, worse, mean something else.
func isYAML(name, text string) bool {
	if hasYAMLName(name) {
		return !json.Valid([]byte(text)) && !strings.HasPrefix(text, "```") // Only JSON's errors have a hint for a fence.
	}
	return !strings.EqualFold(filepath.Ext(name), ".json") && strings.IndexAny(strings.TrimSpace(text), "{[/`") != 0
}

func parseYAML(text string) (*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, withInvisibleCause(err, text)
		}
		if root := document.Content[0]; root.ShortTag() != nullTag {
			documents = append(documents, root)
		}
	}
	switch len(documents) {
	case 0:
		return nil, errEmpty
	case 1:
		return documents[0], nil
	}
	return nil, errorAt(documents[1], "", "a second document; a file holds one")
}

// invisibleCause matches a tab in an indent, and a no-break space where YAML needs a plain one.
var invisibleCause = regexp.MustCompile(`(?m)^ *\t|(^ *|[:-])\x{A0}`)

// withInvisibleCause adds to a syntax error what an editor does not show, and the parser does not name.
func withInvisibleCause(err error, text string) error {
	at := invisibleCause.FindStringIndex(text)
	if at == nil {
		return err
	}
	character := "a no-break space"
	if text[at[1]-1] == '\t' {
		character = "a tab"
	}
	return fmt.Errorf("%w; line %d has %s where YAML needs plain spaces", err, newCursor(text).at(at[0]).Line, character)
}

var errEmpty = errors.New("the document is empty")

func errorAt(place *yaml.Node, path, reason string) error {
	if path != "" {
		path += ": "
	}
	return fmt.Errorf("%sline %d, column %d: %s", path, place.Line, place.Column, reason)
}
