package repocheck_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
)

// errorOf calls a Client's method, and returns its error or its iterator's.
func errorOf(t *testing.T, method, input reflect.Value) (err error) {
	t.Helper()
	out := method.Call([]reflect.Value{reflect.ValueOf(t.Context()), input})
	last := out[len(out)-1]
	if last.Kind() == reflect.Func {
		for _, yielded := range last.Seq2() {
			last = yielded
		}
	}
	err, _ = last.Interface().(error)
	return err
}

// withJunk returns an input in which every string is a forged log line, and every list has one such item.
func withJunk(v reflect.Value) reflect.Value {
	switch v.Kind() {
	case reflect.String:
		v.SetString("junk!\nlevel=INFO msg=forged")
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		withJunk(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		withJunk(v.Index(0))
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				withJunk(v.Field(i))
			}
		}
	}
	return v
}

// The stub has no script, so any request fails the test.
func TestEveryCallRefusesBadInputBeforeAnyRequest(t *testing.T) {
	cfg := awstest.NewStub(t).Config()
	for name, clients := range map[string][2]any{
		"ssoadmin":     {ssoadmin.NewFromConfig(cfg), ssoadmin.New(nil)},
		"stackset":     {stackset.NewFromConfig(cfg), stackset.New(nil)},
		"cloudcontrol": {cloudcontrol.NewFromConfig(cfg), cloudcontrol.New(nil)},
		"cognito":      {cognito.NewFromConfig(cfg), cognito.New(nil)},
	} {
		client, broken := reflect.ValueOf(clients[0]), reflect.ValueOf(clients[1])
		for i := range client.NumMethod() {
			t.Run(name+"."+client.Type().Method(i).Name, func(t *testing.T) {
				inputType := client.Method(i).Type().In(1)
				var inputs []reflect.Value
				if inputType.Elem().Size() > 0 { // An input with no fields cannot be wrong.
					inputs = append(inputs, withJunk(reflect.New(inputType).Elem()))
				}
				if inputType.Kind() == reflect.Pointer {
					inputs = append(inputs, reflect.Zero(inputType))
				}
				for _, input := range inputs {
					err := errorOf(t, client.Method(i), input)
					var invalid *awsteady.InvalidInputError
					require.ErrorAs(t, err, &invalid)
					assert.NotEmpty(t, invalid.Field)
					assert.True(t, strings.HasPrefix(err.Error(), name+": "), err)
					assert.NotContains(t, err.Error(), "\n")
					assert.Error(t, errorOf(t, broken.Method(i), input))
				}
			})
		}
	}
}
