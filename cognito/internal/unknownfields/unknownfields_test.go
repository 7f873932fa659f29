package unknownfields_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
)

type (
	named   struct{ ItemName *string }
	unnamed struct{ Text *string }
	input   struct {
		Block   *unnamed
		Named   []named
		Unnamed []unnamed
		Entries map[string]unnamed
	}
	state struct{ ReadOnly *unnamed }
)

func TestUnknown(t *testing.T) {
	members := unknownfields.Unknown[state, input]([]byte(` { "Other": {"A": 1}, "State" : {
		"ReadOnly": {"Skipped": 1}, "Nothing": null, "__type": "x",
		"T\u006fp": "a \"}, b", "Bl\u006fck": {"Text": "{[", "Inner": [1, {"a": 2}]},
		"Named": [{"Extra": true, "ItemName": "x"}, null], "Unnamed": [{"Lost": 1}], "Entries": {"k": {"Deep": 1.50}}
	}}`), "State")

	full := &input{
		Block: &unnamed{}, Named: []named{{aws.String("x")}}, Unnamed: []unnamed{{}},
		Entries: map[string]unnamed{"k": {}},
	}
	var got []string
	for _, m := range members {
		got = append(got,
			fmt.Sprintf("%s %s %t %t", m.Path(), m.Value, unknownfields.Fits(m, full), unknownfields.Fits(m, &input{})))
	}
	assert.Equal(t, []string{
		`Block.Inner [1, {"a": 2}] true false`, `Entries[k].Deep 1.50 true false`, `Named[x].Extra true true false`,
		`Top "a \"}, b" true true`, `Unnamed[?].Lost 1 false false`,
	}, got)
}

// Every member of a valid object is found with its value as written, and no other body does harm.
func FuzzUnknown(f *testing.F) {
	for _, seed := range []string{
		``, `{`, `{"a":`, `{"a"}`, `{}`, `[1]`, `{"a":"\\","b\"":{"c":[":",","]}, "":0}`,
		`{"Named":[{"ItemName":1,"x":2}],"Block":[]}`, "{\"\xff\":0}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		unknownfields.Unknown[state, input](body, "")
		members := unknownfields.Unknown[struct{}, struct{}](body, "")
		var want map[string]json.RawMessage
		if json.Unmarshal(body, &want) != nil {
			return
		}
		found := map[string]bool{}
		for _, m := range members {
			found[m.Path()+"="+string(m.Value)] = true
		}
		for name, value := range want {
			if string(value) != "null" && name != "__type" {
				assert.Contains(t, found, name+"="+string(value))
			}
		}
	})
}
