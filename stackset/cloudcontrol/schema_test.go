package cloudcontrol_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
)

// lookahead stands in for Go's regexp, which cannot compile the schema's pattern for tag keys.
type lookahead struct{ *regexp2.Regexp }

func (r lookahead) MatchString(s string) bool {
	matched, err := r.Regexp.MatchString(s)
	return err == nil && matched
}

// schemaCheck returns a function that validates a model against AWS's resource schema.
func schemaCheck(t *testing.T) func(model string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(string(fixtures.ReadOutside(t, "stackset-schema.json"))))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		compiled, err := regexp2.Compile(pattern, regexp2.ECMAScript)
		return lookahead{compiled}, err
	})
	require.NoError(t, compiler.AddResource("stackset.json", document))
	schema, err := compiler.Compile("stackset.json")
	require.NoError(t, err)
	return func(model string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(model))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
}

// applied returns the model after the patch, by RFC 6902 and nothing more.
func applied(model, patch string) (string, error) {
	decoded, err := jsonpatch.DecodePatch([]byte(patch))
	if err != nil {
		return "", err
	}
	patched, err := decoded.ApplyWithOptions([]byte(model), &jsonpatch.ApplyOptions{})
	return string(patched), err
}

func TestPatchOfTemplateURLMeetsTheSchemaOnlyOnceRepaired(t *testing.T) {
	check := schemaCheck(t)
	require.NoError(t, check(plainModel))
	require.Error(t, check(strings.Replace(plainModel, `"team"`, `"aws:team"`, 1)), "the look-ahead is in force")

	naive, err := applied(plainModel, fixtures.TemplateURLPatch)
	require.NoError(t, err)
	assert.ErrorContains(t, check(naive), "oneOf")

	repaired, err := cloudcontrol.RepairPatch(plainModel, fixtures.TemplateURLPatch)
	require.NoError(t, err)
	ours, err := applied(plainModel, repaired)
	require.NoError(t, err)
	assert.NoError(t, check(ours))
}

var patchParts = []string{
	addURL, op("replace", "TemplateURL", `"https://b/u"`), remove("/TemplateURL"), removeBody,
	op("replace", "/TemplateBody", `"x"`),
	add("/Description", `"new"`), add("/Description", `""`), remove("Description"), op("test", "/Description", `"old"`),
	add("/Tags/-", `{"Key": "team", "Value": "a"}`), add("/Tags/0", `{"Key": "new", "Value": "c"}`),
	add("/Tags/-", `{"Key": "aws:x", "Value": "c"}`),
	remove("/Tags/1"), remove("/Tags"), remove("/Tags/0/Value"),
	`{"op": "move", "from": "/Description", "path": "/Tags/0/Value"}`,
	add("/Capabilities/-", `"CAPABILITY_IAM"`), add("/ManagedExecution/Active", "true"),
	add("/AutoDeployment/Enabled", `"yes"`),
	add("/Parameters/0/ParameterValue", `"2"`), `{"op": "copy", "from": "/Parameters/0", "path": "/Parameters/-"}`,
	add("/OperationPreferences/MaxConcurrentCount", "3"),
	op("replace", "/OperationPreferences", `{"FailureToleranceCount": 0}`),
	group(theOU), group(theOU + `, "Accounts": []`), add("/StackInstancesGroup/0/Regions/-", `"eu-west-1"`),
	remove("/StackInstancesGroup/0"),
	op("replace", "/CallAs", `"DELEGATED_ADMIN"`), add("/StackSetName", `"baseline"`), add("/StackSetName", `"other"`),
}

func TestEveryRepairedPatchMeetsTheSchemaAndKeepsTheRest(t *testing.T) {
	check := schemaCheck(t)
	var before map[string]any
	require.NoError(t, json.Unmarshal([]byte(plainModel), &before))
	patches, accepted := rapid.SliceOfN(rapid.SampledFrom(patchParts), 1, 5), 0
	for seed := range 2000 {
		given := patch(patches.Example(seed)...)
		repaired, err := cloudcontrol.RepairPatch(plainModel, given)
		if err != nil {
			continue
		}
		accepted++
		model, err := applied(plainModel, repaired)
		require.NoError(t, err, given)
		require.NoError(t, check(model), given)

		var after map[string]any
		require.NoError(t, json.Unmarshal([]byte(model), &after))
		for property, value := range before {
			if !strings.Contains(given, strings.TrimSuffix(property, "Body")) {
				require.Equal(t, value, after[property], "%s after %s", property, given)
			}
		}
	}
	assert.Greater(t, accepted, 500)
}

// FuzzRepairPatch checks that what we send applies as it is, and needs no second repair.
func FuzzRepairPatch(f *testing.F) {
	for _, c := range repairs {
		f.Add(c.model, c.patch)
	}
	for bad := range refusals {
		if len(bad) < 1000 {
			f.Add(plainModel, bad)
		}
	}
	f.Fuzz(func(t *testing.T, model, given string) {
		repaired, err := cloudcontrol.RepairPatch(model, given)
		if err != nil {
			var invalid *awsteady.InvalidInputError
			require.ErrorAs(t, err, &invalid)
			require.Less(t, len(err.Error()), 2500)
			return
		}
		again, err := cloudcontrol.RepairPatch(model, repaired)
		require.NoError(t, err, repaired)
		if !json.Valid([]byte(model)) || strings.Contains(model+repaired, "null") { // json-patch takes null for absent.
			return
		}
		once, err := applied(model, repaired)
		require.NoError(t, err, repaired)
		twice, err := applied(model, again)
		require.NoError(t, err, again)
		require.True(t, jsonpatch.Equal([]byte(once), []byte(twice)), "%s\n%s", once, twice)
	})
}
