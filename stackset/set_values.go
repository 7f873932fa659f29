package stackset

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

const (
	maxParameters     = 200
	maxParameterBytes = 4096
	maxTags           = 50
	maxKey            = 255
	maxTagKey         = 128
	maxTagValue       = 256
)

// parseEdit trims keys. Values stay as they are, and check says what is wrong with one.
func parseEdit(setField string, set map[string]string, removeField string, remove []string, check func(key, value string) string) (plan.Edit, error) {
	edit := plan.Edit{Set: make(map[string]string, len(set))}
	for _, raw := range collect.SortedKeys(set) {
		key := ident.TrimSpace(raw)
		if other, repeat := edit.Set[key]; repeat && other != set[raw] {
			return edit, ident.Refuse(plan.KeyField(setField, raw), "is given twice, with different values")
		}
		if key == "" || len(key) > maxKey*utf8.UTFMax {
			return edit, ident.Refuse(plan.KeyField(setField, raw), "the key is empty or too long")
		}
		if fault := check(key, set[raw]); fault != "" {
			return edit, ident.Refuse(plan.KeyField(setField, raw), "%s", fault)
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

func parseParameters(setField string, set map[string]string, removeField string, remove []string) (plan.Edit, error) {
	if len(set) > maxParameters {
		return plan.Edit{}, ident.Refuse(setField, "has %d entries; the limit is %d", len(set), maxParameters)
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

func parseTags(setField string, set map[string]string, removeField string, remove []string) (plan.Edit, error) {
	if len(set) > maxTags {
		return plan.Edit{}, ident.Refuse(setField, "has %d entries; the limit is %d", len(set), maxTags)
	}
	return parseEdit(setField, set, removeField, remove, func(key, value string) string {
		if value == "" || utf8.RuneCountInString(value) > maxTagValue || utf8.RuneCountInString(key) > maxTagKey {
			return fmt.Sprintf("a tag's key is 1 to %d characters, and its value 1 to %d", maxTagKey, maxTagValue)
		}
		return ""
	})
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
