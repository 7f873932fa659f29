package cli

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML's tags for the kinds of value.
const (
	nullTag   = "!!null"
	boolTag   = "!!bool"
	floatTag  = "!!float"
	stringTag = "!!str"
	listTag   = "!!seq"
	objectTag = "!!map"
	mergeTag  = "!!merge"
)

// The kinds of value, as they read in an error.
const (
	aNull    = "null"
	aBool    = "true or false"
	aNumber  = "a number"
	aString  = "a string"
	aList    = "a list"
	anObject = "an object"
)

var kindOfTag = map[string]string{
	nullTag: aNull, boolTag: aBool, floatTag: aNumber, "!!int": aNumber, stringTag: aString, "!!timestamp": aString,
	listTag: aList, objectTag: anObject,
}

var anyType = reflect.TypeFor[any]()

// converter writes a document's tree as JSON, and on the way compares it with the Go type that is to hold it.
type converter struct {
	fromYAML bool
	out      strings.Builder
	values   int
}

func (c *converter) value(node *yaml.Node, t reflect.Type, path string, depth int) error {
	node = cmp.Or(node.Alias, node)
	if c.values++; c.values > maxValues || depth > maxDepth {
		return errorAt(node, "", fmt.Sprintf("more than %d values or %d levels, which is the limit", maxValues, maxDepth))
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	found, err := c.kindOfNode(node, kindOfType(t), path)
	switch {
	case err != nil:
		return err
	case found == anObject:
		return c.object(node, t, path, depth)
	case found == aList:
		return c.list(node, t, path, depth)
	}
	scalar := strings.ToLower(node.Value) // YAML also has True and TRUE.
	switch found {
	case aString:
		scalar = quote(node.Value)
	case aNull:
		scalar = "null"
	}
	c.out.WriteString(scalar)
	// Decoding the value alone gives a place to its type's own error, such as that of a number that is too large.
	if err := json.Unmarshal([]byte(scalar), reflect.New(t).Interface()); err != nil && kindOfType(t) != "" {
		return errorAt(node, path, strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// kindOfNode returns the kind of value that a node is read as, where want is the one expected, or "" for any.
func (c *converter) kindOfNode(node *yaml.Node, want, path string) (string, error) {
	found := kindOfTag[node.ShortTag()]
	unquoted := c.fromYAML && node.Kind == yaml.ScalarNode && node.Style == 0 && found != aNull
	switch {
	case found == "":
		return "", errorAt(node, path, "a YAML tag, which is not read; put the value in quotes")
	case unquoted && strings.IndexAny(node.Value, curlyQuotes) == 0:
		return "", errorAt(node, path, curlyHint)
	case unquoted && (want == aString || found == aNumber && !json.Valid([]byte(node.Value))):
		found = aString // YAML would read 012345670123 as an octal number.
	}
	switch {
	case want == "" || want == found:
		return found, nil
	case want == aString && (found == aNumber || found == aBool):
		found += "; put it in double quotes"
	}
	return "", errorAt(node, path, "expected "+want+", found "+found)
}

// kindOfType returns the kind of value that t holds, or "" if it takes any.
func kindOfType(t reflect.Type) string {
	switch kind, pointer := t.Kind(), reflect.PointerTo(t); {
	case kind == reflect.Interface, pointer.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return ""
	case kind == reflect.String, pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return aString
	case kind == reflect.Bool:
		return aBool
	case kind == reflect.Struct, kind == reflect.Map:
		return anObject
	case kind == reflect.Slice:
		return aList
	}
	return aNumber
}

// elem returns the type of the items of a list or a map.
func elem(t reflect.Type) reflect.Type {
	if kindOfType(t) == "" {
		return anyType
	}
	return t.Elem()
}

func (c *converter) list(node *yaml.Node, t reflect.Type, path string, depth int) error {
	c.out.WriteString("[")
	for i, item := range node.Content {
		if i > 0 {
			c.out.WriteString(",")
		}
		if err := c.value(item, elem(t), fmt.Sprintf("%s[%d]", path, i), depth+1); err != nil {
			return err
		}
	}
	c.out.WriteString("]")
	return nil
}

func (c *converter) object(node *yaml.Node, t reflect.Type, path string, depth int) error {
	c.out.WriteString("{")
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		at := strings.TrimPrefix(path+"."+key.Value, ".")
		if key.Kind != yaml.ScalarNode || key.ShortTag() == mergeTag {
			return errorAt(key, path, "only plain keys are read, and no merge (<<); an alias can stand for a whole value")
		}
		name, holds, err := member(t, key.Value)
		switch {
		case err != nil:
			return errorAt(key, at, err.Error())
		case seen[name]:
			return errorAt(key, at, "a repeated key; keep one")
		case len(seen) > 0:
			c.out.WriteString(",")
		}
		seen[name] = true
		if t.Kind() == reflect.Struct && value.ShortTag() == nullTag {
			holds = anyType
		}
		c.out.WriteString(quote(name) + ":")
		if err := c.value(value, holds, at, depth+1); err != nil {
			return err
		}
	}
	c.out.WriteString("}")
	return nil
}

// member returns the name and the type of what a key sets in t. As in encoding/json, a field matches in any case.
func member(t reflect.Type, key string) (string, reflect.Type, error) {
	if t.Kind() != reflect.Struct || kindOfType(t) == "" {
		return key, elem(t), nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || field.Anonymous && tag == "" || tag == "-" {
			continue
		}
		name := cmp.Or(tag, field.Name)
		if strings.EqualFold(name, key) {
			return name, field.Type, nil
		}
		names = append(names, name)
	}
	return "", nil, fmt.Errorf("an unknown key; the keys here are %s", strings.Join(names, ", "))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Every string can be written.
	return string(quoted)
}
