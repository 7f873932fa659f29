package stackset_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func TestBadInputIsRefusedWithNoRequest(t *testing.T) {
	e := newEnv(serviceManaged())
	prefer := func(p types.StackSetOperationPreferences) func(*deleteInput) {
		return func(in *deleteInput) { in.Run.Preferences = &p }
	}
	for _, c := range []struct {
		field, text string
		spoil       func(*deleteInput)
	}{
		{"StackSetName", "is required", func(in *deleteInput) { in.StackSetName = " " }},
		{"StackSetName", "want a stack set's name", func(in *deleteInput) { in.StackSetName = "a_b" }},
		{"StackSetName", "the set is in eu-west-1", func(in *deleteInput) { in.StackSetName = "arn:aws:cloudformation:eu-west-1:111122223333:stackset/A:1" }},
		{"CallAs", "DELEGATED_ADMIN", func(in *deleteInput) { in.CallAs = "ADMIN" }},
		{"Targets", "no default", func(in *deleteInput) { in.Targets = strs{} }},
		{"Targets[1]", "is empty", func(in *deleteInput) { in.Targets = strs{prod, " / "} }},
		{"Targets[0]", "leading zero", func(in *deleteInput) { in.Targets = strs{"12345678901"} }},
		{"Targets[0]", "give its root", func(in *deleteInput) { in.Targets = strs{"o-abcdefghij"} }},
		{"Targets[0]", `"r-x"`, func(in *deleteInput) { in.Targets = strs{"r-x"} }},
		{"Targets[0]", "more than one ID", func(in *deleteInput) { in.Targets = strs{a1 + "," + a2} }},
		{"Targets[0]", "the limit is", func(in *deleteInput) { in.Targets = strs{strings.Repeat("/", 1<<20)} }},
		{"AccountFilter", "mixes", func(in *deleteInput) { in.Targets, in.AccountFilter = strs{prod, a1}, "NONE" }},
		{"AccountFilter", "needs both", func(in *deleteInput) { in.AccountFilter = intersection }},
		{"AccountFilter", "needs both", func(in *deleteInput) { in.Targets, in.AccountFilter = strs{a1}, difference }},
		{"Regions", "no default", func(in *deleteInput) { in.Regions = nil }},
		{"Regions[0]", "want one region", func(in *deleteInput) { in.Regions = strs{"us-east-1a"} }},
		{"RetainStacks", "is nil", func(in *deleteInput) { in.RetainStacks = nil }},
		{"Run.IdempotencyToken", "blank", func(in *deleteInput) { in.Run.IdempotencyToken = " " }},
		{"Run.Preferences.MaxConcurrentPercentage", "0 is outside", prefer(types.StackSetOperationPreferences{MaxConcurrentPercentage: aws.Int32(0)})},
		{"Run.Preferences.ConcurrencyMode", "SOFT", prefer(types.StackSetOperationPreferences{ConcurrencyMode: "SOFT"})},
	} {
		in := &deleteInput{StackSetName: name, Targets: strs{prod}, Regions: strs{east}, RetainStacks: destroy}
		c.spoil(in)
		_, err := e.client.DeleteStackInstances(t.Context(), in)
		e.requireRefused(t, err, c.field, c.text)
	}
	groups := []stackset.Group{{Targets: strs{prod}, Regions: strs{east}}}
	for field, in := range map[string]syncInput{
		"Groups":                  {Prune: true, RetainStacks: destroy},
		"RetainStacks":            {Prune: true, Groups: groups},
		"Groups[1].AccountFilter": {Groups: append(groups, stackset.Group{Targets: strs{prod, b1}, AccountFilter: union, Regions: strs{east}})},
	} {
		in.StackSetName = name
		_, err := e.client.SyncStackInstances(t.Context(), &in)
		e.requireRefused(t, err, field, "")
	}
	assert.Empty(t, e.Calls())
}

func TestUntidyInputIsReadAsTheCleanForm(t *testing.T) {
	e := newEnv(serviceManaged(), func(o *stacksettest.Options) { o.Instant = true })
	done(t)(e.client.CreateStackInstances(t.Context(), &createInput{
		StackSetName: "\uFEFF TestStackSet\r\n", CallAs: "self", Targets: strs{" OU-1ABC-ABCDEFG1 / 1000-0000-0001/", a1 + ","}, AccountFilter: "intersection ",
		Regions: strs{"US-EAST-1", " us-east-1"}, SetOverrides: values{" Env ": " kept "},
	}))
	assert.Equal(t, at(east, a1), e.touched())
	assert.Equal(t, values{"Env": " kept "}, e.overrides()[a1])
}

func TestNothingPanicsOnNilOrZero(t *testing.T) {
	for _, client := range []*stackset.Client{nil, {}, stackset.New(nil, nil), newEnv(selfManaged()).client} {
		methods := reflect.ValueOf(client)
		for i := range methods.NumMethod() {
			input := methods.Method(i).Type().In(1)
			for _, in := range []reflect.Value{reflect.Zero(input), reflect.New(input.Elem())} {
				out := methods.Method(i).Call([]reflect.Value{reflect.ValueOf(context.Background()), in})
				err := out[len(out)-1]
				if len(out) == 1 {
					for _, err = range out[0].Seq2() { //nolint:revive // The last is wanted.
					}
				}
				// Only ListStackSets has an input with no required field.
				if method := methods.Type().Method(i).Name; method != "ListStackSets" || !err.IsNil() {
					assert.ErrorContains(t, err.Interface().(error), "stackset: ", method)
				}
			}
		}
	}
}

func TestParseInstanceID(t *testing.T) {
	for id, want := range map[string]stackset.InstanceID{
		"S," + a1 + ",us-east-1":                             {StackSetName: "S", Targets: strs{a1}, Region: east},
		"S," + prod + "/" + root + ",us-east-1,SELF":         {StackSetName: "S", Targets: strs{prod, root}, Region: east, CallAs: "SELF"},
		"S , R-1ABC/r-1abc/ , CN-NORTH-1,delegated_admin,\n": {StackSetName: "S", Targets: strs{root}, Region: "cn-north-1", CallAs: "DELEGATED_ADMIN"},
	} {
		got, err := stackset.ParseInstanceID(id)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, id := range (strs{"", "S", "S,SELF,OU", "S,,us-east-1", "," + a1 + ",us-east-1", "S," + a1 + "," + a2 + ",us-east-1", "S," + a1 + ",us-east-1,SELF,x"}) {
		_, err := stackset.ParseInstanceID(id)
		assert.ErrorAs(t, err, new(*awsteady.InvalidInputError), id)
	}
}

func FuzzParseInstanceID(f *testing.F) {
	f.Add("S," + prod + "/" + a1 + ",us-east-1,SELF")
	f.Add("arn:aws:cloudformation:us-east-1:1:stackset/S:1, 1000-0000-0001/;,EU-WEST-1,")
	f.Fuzz(func(t *testing.T, text string) {
		id, err := stackset.ParseInstanceID(text)
		if err != nil {
			require.ErrorAs(t, err, new(*awsteady.InvalidInputError))
			require.NotContains(t, err.Error(), "\n")
			return
		}
		again, err := stackset.ParseInstanceID(id.String())
		require.NoError(t, err)
		require.Equal(t, id, again)
	})
}
