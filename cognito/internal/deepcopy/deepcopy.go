// Package deepcopy copies the SDK's structs by reflection, so that the fields of
// an SDK newer than this library are copied too.
package deepcopy

import (
	"reflect"
	"sync"
)

// Of returns a copy of value that shares no memory with it. Nil lists and maps
// stay nil, and empty ones stay empty.
func Of[T any](value *T) *T {
	if value == nil {
		return nil
	}
	copied := *value
	detach(reflect.ValueOf(&copied).Elem())
	return &copied
}

// detach replaces all that v refers to by copies.
func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				detach(field)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(detached(v.Elem()).Addr())
		}
	case reflect.Slice:
		if !v.IsNil() {
			v.SetCap(v.Len())
			v.Grow(1) // A full slice can only grow by moving.
			for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
				detach(v.Index(i))
			}
		}
	case reflect.Map:
		if !v.IsNil() {
			entries := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, entry := range v.Seq2() {
				entries.SetMapIndex(key, detached(entry))
			}
			v.Set(entries)
		}
	}
}

func detached(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	detach(copied)
	return copied
}

// View returns a To with the value of each field of from that it has by name.
// The two share memory: pass the result to [Of] before changing what it refers to.
func View[To, From any](from *From) *To {
	to := new(To)
	if from != nil {
		assign(reflect.ValueOf(to).Elem(), reflect.ValueOf(from).Elem())
	}
	return to
}

// assign bridges the ways in which the SDK may type one member twice: with or
// without a pointer, and as structs or enums of different names.
func assign(to, from reflect.Value) {
	switch {
	case to.Type() == from.Type():
		to.Set(from)
	case from.Kind() == reflect.Pointer:
		if !from.IsNil() {
			assign(to, from.Elem())
		}
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		assign(to.Elem(), from)
	case to.Kind() != from.Kind():
	case to.Kind() == reflect.Struct:
		for _, pair := range sharedFields(to.Type(), from.Type()) {
			assign(to.Field(pair.to), from.Field(pair.from))
		}
	case to.Kind() == reflect.Slice && !from.IsNil():
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			assign(to.Index(i), from.Index(i))
		}
	case from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
	}
}

type fieldPair struct{ to, from int }

var fieldPairs sync.Map // [2]reflect.Type -> []fieldPair

func sharedFields(to, from reflect.Type) []fieldPair {
	if pairs, ok := fieldPairs.Load([2]reflect.Type{to, from}); ok {
		return pairs.([]fieldPair)
	}
	var pairs []fieldPair
	for i := range to.NumField() {
		if source, ok := from.FieldByName(to.Field(i).Name); ok && source.IsExported() {
			pairs = append(pairs, fieldPair{to: i, from: source.Index[0]})
		}
	}
	fieldPairs.Store([2]reflect.Type{to, from}, pairs)
	return pairs
}
