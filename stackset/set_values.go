package stackset

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	maxParameters     = 200
	maxParameterBytes = 4096
	maxTags           = 50
	maxKey            = 255
	maxTagKey         = 128
	maxTagValue       = 256
)

// mapEdit is a change to a map of parameters, overrides or tags.
type mapEdit struct {
	Set    map[string]string
	Remove []string // sorted
}

func keyField(field, key string) string { return field + "[" + oneline.Quote(key) + "]" }

// parseEdit trims keys. Values stay as they are, and check says what is wrong with one.
func parseEdit(setField string, set map[string]string, removeField string, remove []string, check func(key, value string) string) (mapEdit, error) {
	edit := mapEdit{Set: make(map[string]string, len(set))}
	for _, raw := range sortedKeys(set) {
		key := ident.TrimSpace(raw)
		if other, repeat := edit.Set[key]; repeat && other != set[raw] {
			return edit, ident.Refuse(keyField(setField, raw), "is given twice, with different values")
		}
		if key == "" || len(key) > maxKey*utf8.UTFMax {
			return edit, ident.Refuse(keyField(setField, raw), "the key is empty or too long")
		}
		if fault := check(key, set[raw]); fault != "" {
			return edit, ident.Refuse(keyField(setField, raw), "%s", fault)
		}
		edit.Set[key] = set[raw]
	}
	for i, raw := range remove {
		key, field := ident.TrimSpace(raw), fmt.Sprintf("%s[%d]", removeField, i)
		if key == "" {
			return edit, ident.Invalid(field, raw, "is empty")
		}
		if _, both := edit.Set[key]; both {
			return edit, ident.Invalid(field, raw, "is in "+setField+" too")
		}
		edit.Remove = append(edit.Remove, key)
	}
	slices.Sort(edit.Remove)
	edit.Remove = slices.Compact(edit.Remove)
	return edit, nil
}

func parseParameters(setField string, set map[string]string, removeField string, remove []string) (mapEdit, error) {
	if len(set) > maxParameters {
		return mapEdit{}, ident.Refuse(setField, "has %d entries; the limit is %d", len(set), maxParameters)
	}
	return parseEdit(setField, set, removeField, remove, func(_, value string) string {
		switch {
		case value == Masked:
			return "is the mask that AWS shows for a NoEcho value, and would be stored as it is; leave the key out to keep the value"
		case len(value) > maxParameterBytes:
			return fmt.Sprintf("the value is %d bytes long; the limit is %d", len(value), maxParameterBytes)
		case !utf8.ValidString(value):
			return "the value is not UTF-8"
		}
		return ""
	})
}

func parseTags(setField string, set map[string]string, removeField string, remove []string) (mapEdit, error) {
	if len(set) > maxTags {
		return mapEdit{}, ident.Refuse(setField, "has %d entries; the limit is %d", len(set), maxTags)
	}
	return parseEdit(setField, set, removeField, remove, func(key, value string) string {
		if value == "" || utf8.RuneCountInString(value) > maxTagValue || utf8.RuneCountInString(key) > maxTagKey {
			return fmt.Sprintf("a tag's key is 1 to %d characters, and its value 1 to %d", maxTagKey, maxTagValue)
		}
		return ""
	})
}

func (e mapEdit) empty() bool { return len(e.Set)+len(e.Remove) == 0 }

// kept returns the keys of old that the edit does not mention.
func (e mapEdit) kept(old map[string]string) []string {
	return where(sortedKeys(old), func(key string) bool {
		_, set := e.Set[key]
		return !set && !slices.Contains(e.Remove, key)
	})
}

// changes lists what the edit does to old. A masked value cannot be compared, so it counts as changed.
func (e mapEdit) changes(resource, path string, old map[string]string, secret func(key string) bool) []awsteady.Change {
	var changes []awsteady.Change
	add := func(key string, action awsteady.Action) {
		change := awsteady.Change{Resource: resource, Path: path + "." + key, Action: action, Sensitive: secret(key)}
		if !change.Sensitive {
			change.Before, change.After = old[key], e.Set[key]
		}
		changes = append(changes, change)
	}
	for _, key := range sortedKeys(e.Set) {
		if value, had := old[key]; !had {
			add(key, awsteady.Add)
		} else if value != e.Set[key] {
			add(key, awsteady.Update)
		}
	}
	for _, key := range e.Remove {
		if _, had := old[key]; had {
			add(key, awsteady.Remove)
		}
	}
	return changes
}

// parameterList gives the values, and has AWS keep the kept keys' own: a read may have masked them.
func parameterList(values map[string]string, kept []string) []types.Parameter {
	list := make([]types.Parameter, 0, len(values)+len(kept))
	for _, key := range sortedKeys(values) {
		list = append(list, types.Parameter{ParameterKey: aws.String(key), ParameterValue: aws.String(values[key])})
	}
	for _, key := range kept {
		list = append(list, types.Parameter{ParameterKey: aws.String(key), UsePreviousValue: aws.Bool(true)})
	}
	return list
}

// secretsIn returns the values whose keys are secret.
func secretsIn(values map[string]string, secret func(key string) bool) []string {
	var secrets []string
	for key, value := range values {
		if secret(key) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
