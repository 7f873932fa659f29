package jsondoc_test

import (
	"encoding/json"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/jsondoc"
)

type named struct{ Name string }

type set struct {
	named
	Accounts []string          `json:"accounts"`
	Tags     map[string]string `json:"tags,omitempty"`
	Hours    *int8             `json:"hours"`
	Prune    bool              `json:"prune"`
	Policy   json.RawMessage   `json:"policy"`
	Source   netip.Addr        `json:"source"`
	Pair     [2]int            `json:"pair"`
	Skipped  string            `json:"-"`
}

type file struct{ Sets []set }

func TestUnmarshalReadsAnUntidyFile(t *testing.T) {
	var got file
	require.NoError(t, jsondoc.Unmarshal("\uFEFF{\"sets\": [{\r\n"+
		`"name": "a", "accounts": null, "tags": {"Env": "1", "env": "2"}, "hours": 8, "policy": {"x": [null]}, "source": "::1"}]}`, &got))
	hours := int8(8)
	assert.Equal(t, file{Sets: []set{{
		named: named{"a"}, Tags: map[string]string{"Env": "1", "env": "2"}, Hours: &hours,
		Policy: json.RawMessage(`{"x": [null]}`), Source: netip.IPv6Loopback(),
	}}}, got)
}

var misfits = map[string]string{
	`{"acounts": []}`:                    "Sets[0].acounts: line 2, column 2: an unknown key; the keys here are accounts, tags, hours, prune, policy, source, pair, Name",
	`{"Skipped": "hunter2"}`:             "an unknown key",
	`{"prune": false, "Prune": true}`:    `Sets[0].Prune: line 2, column 18: a repeated key, the same as "prune" but for case`,
	`{"tags": null, "tagſ": {}}`:         "a repeated key",
	`{"accounts": [111122223333]}`:       "Sets[0].accounts[0]: line 2, column 15: expected a string, found a number; put it in double quotes",
	`{"accounts": "hunter2"}`:            "expected a list, found a string",
	`{"accounts": [null]}`:               "expected a string, found null",
	`{"tags": {"a b": null}}`:            `Sets[0].tags["a b"]: line 2, column 18: expected a string, found null`,
	`{"prune": "hunter2"}`:               "expected true or false, found a string",
	`{"hours": 1.5}`:                     "Sets[0].hours: line 2, column 11: this number does not fit the type int8",
	`{"hours": 300}`:                     "does not fit",
	`{"source": "x"}`:                    "Sets[0].source: line 2, column 12: ParseAddr",
	`{"pair": [1, 2, 3]}`:                "expected 2 items, found 3",
	`{"policy": {"Sid": "a", "Sid": 1}}`: "Sets[0].policy.Sid: line 2, column 25: a repeated key",
	`null`:                               "Sets[0]: line 2, column 1: expected an object, found null",
}

func TestUnmarshalRefusesWhatWouldBeMisread(t *testing.T) {
	for item, want := range misfits {
		var got file
		err := jsondoc.Unmarshal("{\"Sets\": [\n"+item+"]}", &got)
		require.ErrorContains(t, err, want, item)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Zero(t, got, "nothing is stored beside an error")
	}
	assert.ErrorContains(t, jsondoc.Unmarshal("null", &file{}), "expected an object, found null")
	assert.Error(t, jsondoc.Unmarshal("{}", file{}))
	assert.Error(t, jsondoc.Unmarshal("{}", nil))
}

// FuzzUnmarshal checks that no refusal is left to encoding/json, whose errors have no place.
func FuzzUnmarshal(f *testing.F) {
	for item := range misfits {
		f.Add(item)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if _, err := jsondoc.Decode(raw, 1<<16); err != nil {
			return
		}
		if err := jsondoc.Unmarshal(raw, &set{}); err != nil {
			var fault *jsondoc.Error
			require.ErrorAs(t, err, &fault)
		}
	})
}
