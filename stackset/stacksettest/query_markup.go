package stacksettest

import (
	"encoding/xml"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// markup is a run of XML elements.
type markup string

func join(parts ...markup) markup {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(string(part))
	}
	return markup(b.String())
}

func element(name string, children ...markup) markup {
	return markup("<"+name+">") + join(children...) + markup("</"+name+">")
}

func escape[S ~string](value S) markup {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(value))
	return markup(b.String())
}

// text leaves an empty value out.
func text[S ~string](name string, value S) markup {
	if value == "" {
		return ""
	}
	return element(name, escape(value))
}

func boolean(name string, value bool) markup { return text(name, strconv.FormatBool(value)) }

func number(name string, value int) markup { return text(name, strconv.Itoa(value)) }

func timestamp(name string, t time.Time) markup {
	if t.IsZero() {
		return ""
	}
	return text(name, t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

func list[T any](name string, items []T, show func(T) markup) markup {
	shown := make([]markup, len(items))
	for i, item := range items {
		shown[i] = element("member", show(item))
	}
	return element(name, shown...)
}

func pairList(name, keyName, valueName string, pairs map[string]string, more ...markup) markup {
	return list(name, slices.Sorted(maps.Keys(pairs)), func(key string) markup {
		return text(keyName, key) + element(valueName, escape(pairs[key])) + join(more...)
	})
}

func parameterList(name string, values map[string]string) markup {
	return pairList(name, "ParameterKey", "ParameterValue", values, boolean("UsePreviousValue", false))
}
