package cloudcontrol

import (
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
)

// maxModelBytes leaves room for a template of 1 MB with every character escaped.
const maxModelBytes = 8 << 20

// model is a stack set's properties, as an object. Its values are never changed in place.
type model = jsondoc.Value

func parseModel(raw string) (model, error) {
	root, err := readJSON("model", raw, maxModelBytes)
	switch {
	case err != nil:
		return root, err
	case root.Kind != jsondoc.Object:
		return root, ident.Refuse("model", "expected the object in GetResource's Properties, found %s", root.Kind)
	case root.Has("ResourceDescription"), root.Has("Properties"):
		return root, ident.Refuse("model", "is still inside GetResource's reply; pass only its Properties")
	}
	return root, nil
}

// isOtherResource reports whether m has a property that no stack set has, and none that only a stack set has.
func isOtherResource(m model) bool {
	return !slices.ContainsFunc([]string{stackSetID, stackSetName, permissionModel}, m.Has) &&
		slices.ContainsFunc(m.Children, func(property jsondoc.Value) bool { return !stackSet.knows(property.Key) })
}

func text(s string) jsondoc.Value { return jsondoc.Value{Kind: jsondoc.String, Text: s} }

// named returns v as the member of an object that has the given key.
func named(key string, v jsondoc.Value) jsondoc.Value {
	v.Key = key
	return v
}

// with returns a copy of object in which key has the value v, or is gone if v is absent.
func with(object jsondoc.Value, key string, v jsondoc.Value) jsondoc.Value {
	members := append(make([]jsondoc.Value, 0, len(object.Children)+1), object.Children...)
	object.Children = slices.DeleteFunc(members, func(m jsondoc.Value) bool { return m.Key == key })
	if v.Kind != jsondoc.Absent {
		object.Children = append(object.Children, named(key, v))
	}
	return object
}

// at returns the value that p points to, which may be absent.
func at(v jsondoc.Value, p pointer) jsondoc.Value {
	for _, part := range p {
		if i, ok := listIndex(part); ok && v.Kind == jsondoc.Array && i < len(v.Children) {
			v = v.Children[i]
		} else {
			v = v.Get(part)
		}
	}
	return v
}

func exists(m model, p pointer) bool { return at(m, p).Kind != jsondoc.Absent }

// apply returns m after one operation other than test, or says why RFC 6902 makes it fail.
func apply(m model, o patchOp) (model, error) {
	source := o.from
	if o.op == opRemove || o.op == opReplace {
		source = o.path
	}
	if source != nil && !exists(m, source) {
		return m, fmt.Errorf("the set has nothing at %s to %s", source.quoted(), o.op)
	}
	if o.from == nil {
		return applyToProperty(m, o)
	}
	value := at(m, o.from)
	if o.op == opMove {
		var err error
		if m, err = applyToProperty(m, patchOp{op: opRemove, path: o.from}); err != nil {
			return m, err
		}
	}
	return applyToProperty(m, patchOp{op: opAdd, path: o.path, value: value})
}

// applyToProperty applies an add, a remove or a replace. It hands json-patch only the one property,
// since the template beside it may be a megabyte long.
func applyToProperty(m model, o patchOp) (model, error) {
	property := o.path.property()
	if len(o.path) == 1 {
		return with(m, property, o.value), nil
	}
	if o.op == opAdd && !canAdd(m, o.path) {
		return m, fmt.Errorf("the set has no place %s to add to", o.path.quoted())
	}
	patch, err := jsonpatch.DecodePatch([]byte(formatPatch(o)))
	if err != nil {
		return m, unpatchable(o)
	}
	patched, err := patch.Apply([]byte(with(model{Kind: jsondoc.Object}, property, m.Get(property)).JSON()))
	if err != nil || len(patched) > maxPatchBytes {
		return m, unpatchable(o)
	}
	part, err := jsondoc.Parse(string(patched))
	if err != nil {
		return m, unpatchable(o)
	}
	return with(m, property, part.Get(property)), nil
}

// unpatchable leaves out json-patch's own error, which may quote a value.
func unpatchable(o patchOp) error {
	return fmt.Errorf("cannot %s %s: the property would be too large or too deep", o.op, o.path.quoted())
}

// canAdd reports whether p points into an object, or to a position in a list or just after its end.
func canAdd(m model, p pointer) bool {
	parent, last := at(m, p[:len(p)-1]), p[len(p)-1]
	if parent.Kind == jsondoc.Array {
		i, ok := listIndex(last)
		return last == "-" || ok && i <= len(parent.Children)
	}
	return parent.Kind == jsondoc.Object
}

// same compares two values of a property by meaning: a list has no order and no repeats, and an empty one is none.
func same(a, b jsondoc.Value) bool {
	if a.Kind == jsondoc.Array || b.Kind == jsondoc.Array {
		return isList(a) && isList(b) && slices.Equal(sortedItems(a), sortedItems(b))
	}
	return identical(a, b)
}

// identical compares two values as a JSON Patch test does.
func identical(a, b jsondoc.Value) bool {
	return a.Kind == b.Kind && a.Text == b.Text && (len(a.Children)+len(b.Children) == 0 || a.JSON() == b.JSON())
}

func isList(v jsondoc.Value) bool { return v.Kind == jsondoc.Array || v.Kind == jsondoc.Absent }

func sortedItems(list jsondoc.Value) []string {
	items := make([]string, len(list.Children))
	for i, item := range list.Children {
		items[i] = item.JSON()
	}
	slices.Sort(items)
	return slices.Compact(items)
}
