package cloudcontrol

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	// maxPatchLength is Cloud Control's limit, in characters, on the patch as sent.
	maxPatchLength = 262_144
	// maxPatchBytes leaves room for layout and UTF-16 in the patch as given.
	maxPatchBytes = 1 << 20
	maxOperations = 1000
)

// The operations of RFC 6902.
const (
	opAdd     = "add"
	opRemove  = "remove"
	opReplace = "replace"
	opMove    = "move"
	opCopy    = "copy"
	opTest    = "test"
)

// patchOp is one operation of a JSON Patch.
type patchOp struct {
	op         string
	path, from pointer
	value      jsondoc.Value
	pin        bool // a test that the repair added, that a position still holds the item that was read there
}

// pointer is a JSON Pointer, unescaped. Its first part is a property of the stack set.
type pointer []string

func (p pointer) property() string { return p[0] }

var (
	escapePart   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapePart = strings.NewReplacer("~1", "/", "~0", "~")
)

func (p pointer) String() string {
	var text strings.Builder
	for _, part := range p {
		text.WriteString("/" + escapePart.Replace(part))
	}
	return text.String()
}

func (p pointer) quoted() string { return oneline.Quote(p.String()) }

// invalidPatch is the error for a patch that is ambiguous or sure to fail.
func invalidPatch(format string, args ...any) error {
	return ident.Refuse("Patch", format, args...)
}

// readJSON reads a document as people save it.
func readJSON(field, raw string, maxBytes int) (jsondoc.Value, error) {
	var root jsondoc.Value
	text, err := jsondoc.Decode(raw, maxBytes)
	if err == nil {
		root, err = jsondoc.Parse(text)
	}
	if err != nil {
		return root, &awsteady.InvalidInputError{Field: field, Err: err}
	}
	return root, nil
}

func parsePatch(raw string) ([]patchOp, error) {
	root, err := readJSON("Patch", raw, maxPatchBytes)
	switch {
	case err != nil:
		return nil, err
	case root.Has("PatchDocument"):
		return nil, invalidPatch("is still inside a wrapper, such as the AWS CLI's input; pass only its PatchDocument")
	case root.Kind == jsondoc.String:
		return nil, invalidPatch("is JSON-quoted as a string; pass what is inside the quotes")
	case root.Kind != jsondoc.Array:
		return nil, invalidPatch(`expected a list of operations, such as %s, found %s`,
			`[{"op": "add", "path": "/Description", "value": "…"}]`, root.Kind)
	case len(root.Children) > maxOperations:
		return nil, invalidPatch("has %d operations; the limit is %d", len(root.Children), maxOperations)
	}
	ops := make([]patchOp, len(root.Children))
	for i, item := range root.Children {
		if ops[i], err = parseOp(item); err != nil {
			return nil, invalidPatch("operation %d: %v", i, err)
		}
	}
	return ops, nil
}

func parseOp(item jsondoc.Value) (patchOp, error) {
	name := item.Get("op")
	if name.Kind != jsondoc.String {
		return patchOp{}, errors.New(`expected an object with the strings "op" and "path"`)
	}
	o := patchOp{op: strings.ToLower(strings.TrimSpace(name.Text))}
	var err error
	if o.path, err = parsePointer(item, "path"); err != nil {
		return o, err
	}
	switch o.op {
	case opAdd, opReplace, opTest:
		if o.value = item.Get("value"); o.value.Kind == jsondoc.Absent {
			err = fmt.Errorf(`%s needs a "value"`, o.op)
		}
	case opMove, opCopy:
		o.from, err = parsePointer(item, "from")
	case opRemove:
	default:
		err = fmt.Errorf("%s is not add, remove, replace, move, copy or test", oneline.Quote(name.Text))
	}
	return o, err
}

// parsePointer accepts a pointer with no leading slash, as AWS's examples write it.
func parsePointer(item jsondoc.Value, member string) (pointer, error) {
	v := item.Get(member)
	if v.Kind != jsondoc.String {
		return nil, fmt.Errorf("%q must be a string, found %s", member, v.Kind)
	}
	text := strings.TrimPrefix(strings.TrimSpace(v.Text), "/")
	switch {
	case text == "":
		return nil, fmt.Errorf("%q names the whole stack set; name one property", member)
	case strings.Count(text, "/") >= jsondoc.MaxDepth:
		return nil, fmt.Errorf("%q has more than %d parts", member, jsondoc.MaxDepth)
	case strings.Count(text, "~") != strings.Count(text, "~0")+strings.Count(text, "~1"):
		return nil, fmt.Errorf("%s has a ~ that is not ~0 or ~1", oneline.Quote(v.Text))
	}
	parts := pointer(strings.Split(text, "/"))
	if slices.Contains(parts, "") {
		return nil, fmt.Errorf("%s has an empty part; remove the extra slash", oneline.Quote(v.Text))
	}
	for i, part := range parts {
		parts[i] = unescapePart.Replace(part)
	}
	if meant := stackSet.misspelt(parts.property()); meant != "" {
		return nil, fmt.Errorf("%s: the property is spelt %q", parts.quoted(), meant)
	}
	return parts, nil
}

// listIndex reads a part of a pointer as RFC 6901 does: digits, with no sign or leading zero.
func listIndex(part string) (int, bool) {
	i, err := strconv.Atoi(part)
	return i, err == nil && i >= 0 && strconv.Itoa(i) == part
}

// formatPatch returns the patch as it is sent.
func formatPatch(ops ...patchOp) string {
	list := jsondoc.Value{Kind: jsondoc.Array, Children: make([]jsondoc.Value, len(ops))}
	for i, o := range ops {
		members := append(make([]jsondoc.Value, 0, 3), named("op", text(o.op)), named("path", text(o.path.String())))
		if o.from != nil {
			members = append(members, named("from", text(o.from.String())))
		}
		if o.value.Kind != jsondoc.Absent {
			members = append(members, named("value", o.value))
		}
		list.Children[i] = jsondoc.Value{Kind: jsondoc.Object, Children: members}
	}
	return list.JSON()
}
