package cognito_test

import (
	"reflect"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/document"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// oversize returns one edit for each text, list, map and image of an input, which makes that far too large.
func oversize[In any](huge string) map[string]func(*In) error {
	edits := map[string]func(*In) error{}
	var walk func(t reflect.Type, path string, reach func(reflect.Value) reflect.Value)
	walk = func(t reflect.Type, path string, reach func(reflect.Value) reflect.Value) {
		set := func(name string, value func() reflect.Value) {
			edits[name] = do(func(in *In) { reach(reflect.ValueOf(in).Elem()).Set(value().Convert(t)) })
		}
		switch t.Kind() {
		case reflect.String:
			set(path, func() reflect.Value { return reflect.ValueOf(huge) })
		case reflect.Map:
			set(path+"[key]", func() reflect.Value {
				entries := reflect.MakeMap(t)
				entries.SetMapIndex(reflect.ValueOf(huge), reflect.Zero(t.Elem()))
				return entries
			})
		case reflect.Slice:
			length := 10_000
			if t.Elem().Kind() == reflect.Uint8 {
				length = 2 << 20
			}
			set(path+"[many]", func() reflect.Value { return reflect.MakeSlice(t, length, length) })
			walk(t.Elem(), path+"[0]", func(in reflect.Value) reflect.Value {
				list := reach(in)
				list.Set(reflect.MakeSlice(t, 1, 1))
				return list.Index(0)
			})
		case reflect.Pointer:
			walk(t.Elem(), path, func(in reflect.Value) reflect.Value {
				pointer := reach(in)
				pointer.Set(reflect.New(t.Elem()))
				return pointer.Elem()
			})
		case reflect.Struct:
			for _, name := range fieldNames(t) {
				field, _ := t.FieldByName(name)
				walk(field.Type, path+"."+name, func(in reflect.Value) reflect.Value {
					return reach(in).FieldByName(name)
				})
			}
		}
	}
	walk(reflect.TypeFor[In](), "", func(in reflect.Value) reflect.Value { return in })
	return edits
}

func refusesOversize[In any](t *testing.T, w *world, huge string, call func(func(*In) error) action) {
	t.Helper()
	edits := oversize[In](huge)
	require.NotEmpty(t, edits)
	for path, edit := range edits {
		_, err := w.try(call(edit))
		var invalid *awsteady.InvalidInputError
		require.ErrorAs(t, err, &invalid, path)
		assert.Regexp(t, "bytes long|entries; the limit", invalid.Reason, path)
		assert.Less(t, len(err.Error()), 400, path)
	}
	assert.Empty(t, w.Calls().Writes())
}

func TestSize_EveryFieldOfEveryResourceIsBounded(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	inBestGuess(t, func(t *testing.T, w *world) {
		refusesOversize(t, w, huge, func(edit func(*clientInput) error) action { return editClient(edit) })
		refusesOversize(t, w, huge, editPool)
		refusesOversize(t, w, huge, func(edit func(*sdk.CreateUserPoolInput) error) action {
			return applyPool("new", edit, nil)
		})
		refusesOversize(t, w, huge, func(edit func(*providerInput) error) action {
			return applyProvider("Corp", "", edit)
		})
		refusesOversize(t, w, huge, func(edit func(*serverInput) error) action { return applyServer("orders", edit) })
		refusesOversize(t, w, huge, func(edit func(*groupInput) error) action { return applyGroup("admins", edit) })
		refusesOversize(t, w, huge, func(edit func(*domainInput) error) action { return applyDomain("shop", edit) })
		refusesOversize(t, w, huge, applyBranding)
		refusesOversize(t, w, huge, func(edit func(*mfaInput) error) action {
			return bind((*cognito.Client).UpdateMFAConfig, &cognito.UpdateMFAConfigInput{UserPoolID: poolID, Edit: edit})
		})

		w.refuses(addAttributes(textAttribute(huge)), "Attributes.Name", "bytes long")
		w.refuses(applyPool(huge, nil, nil), "Name", "256 characters")
		w.refuses(applyDomain(huge, nil), "Domain", "bytes long")
		w.refuses(onClient(func(in *clientInput) { *in.ClientName = huge[:129] }), "ClientName", "128 characters")
		w.refuses(applyBranding(do(func(in *brandingInput) {
			in.Settings = document.NewLazyDocument(map[string]any{"a": huge, "b": huge})
		})), "Settings", "2 MB")
	})
}

func BenchmarkRefuseAHugeName(b *testing.B) {
	huge := strings.Repeat("x", 100<<20)
	w := newWorld(b, cognitotest.Options{})
	for b.Loop() {
		w.client = cognito.New(w.api) // A new Client has no pace to keep yet.
		w.refuses(onClient(func(in *clientInput) { in.ClientName = &huge }), "ClientName", "bytes long")
		w.refuses(applyClient(huge, false, nil), "Name", "256 characters")
	}
}
