package cloudcontrol_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
)

const (
	identity = `"StackSetName": "baseline", "StackSetId": "baseline:1", "PermissionModel": "SERVICE_MANAGED"`

	plainModel = `{` + identity + `, "TemplateBody": "{}", "Description": "old", "AutoDeployment": {"Enabled": true},
		"Tags": [{"Key": "team", "Value": "a"}, {"Key": "env", "Value": "b"}], "Parameters": [{"ParameterKey": "Size", "ParameterValue": "1"}]}`
	retainingModel = `{` + identity + `, "TemplateBody": "{}", "AutoDeployment": {"Enabled": true, "RetainStacksOnAccountRemoval": true}}`
	maskedModel    = `{` + identity + `, "TemplateBody": "{}", "Parameters": [{"ParameterKey": "Password", "ParameterValue": "****"}]}`

	removeBody = `{"op": "remove", "path": "/TemplateBody"}`
	theOU      = `"OrganizationalUnitIds": ["ou-1abc-abcdefg1"]`
)

func op(name, path, value string) string {
	return `{"op": "` + name + `", "path": "` + path + `", "value": ` + value + `}`
}

func add(path, value string) string { return op("add", path, value) }
func remove(path string) string     { return `{"op": "remove", "path": "` + path + `"}` }
func patch(ops ...string) string    { return "[" + strings.Join(ops, ",\n") + "]" }

func group(targets string) string {
	return add("/StackInstancesGroup", `[{"DeploymentTargets": {`+targets+`}, "Regions": ["eu-west-1"]}]`)
}

var addURL = add("/TemplateURL", `"https://b/t"`)

// repairs has a patch, and what is sent for it if that differs.
var repairs = map[string]struct{ model, patch, want string }{
	"body to URL":            {plainModel, patch(addURL), patch(addURL, removeBody)},
	"the body removed first": {plainModel, patch(remove("TemplateBody"), addURL, removeBody), patch(removeBody, addURL)},
	"URL to body": {plainModel, patch(remove("/TemplateURL"), add("/TemplateBody", `"x"`)),
		patch(add("/TemplateBody", `"x"`))},
	"URL to body, URL shown": {`{` + identity + `, "TemplateURL": "u"}`, patch(add("/TemplateBody", `"x"`)),
		patch(add("/TemplateBody", `"x"`), remove("/TemplateURL"))},
	"URL, no body shown": {`{` + identity + `}`, patch(addURL, removeBody), patch(addURL)},
	"body with a BOM": {plainModel, patch(add("/TemplateBody", `"\ufeffx"`)),
		patch(add("/TemplateBody", `"\ufeffx"`), add("/TemplateBody", `"x"`))},

	"write-only replaced": {plainModel,
		patch(op("replace", "/TemplateURL", `"https://b/t"`), op("replace", "CallAs", `"SELF"`)),
		patch(addURL, add("/CallAs", `"SELF"`), removeBody)},
	"write-only in parts": {plainModel,
		patch(op("replace", "/OperationPreferences/MaxConcurrentCount", "2"),
			add("/OperationPreferences/RegionOrder", `[" EU-WEST-1"]`)),
		patch(add("/OperationPreferences", `{"MaxConcurrentCount": 2, "RegionOrder": ["eu-west-1"]}`))},
	"write-only added and removed": {plainModel, patch(add("/CallAs", `"SELF"`), remove("/CallAs")), "[]"},

	"nested pointer, no slash": {plainModel, patch(op(" Replace", "Tags/0/Value ", `"c"`)),
		patch(op("replace", "/Tags/0/Value", `"c"`))},
	"removal already done":  {plainModel, patch(remove("/Capabilities"), remove("/Tags/2")), "[]"},
	"create-only, the same": {plainModel, patch(add("/StackSetName", `"baseline"`)), "[]"},
	"append to an absent list": {plainModel, patch(add("/Capabilities/-", `"CAPABILITY_IAM"`)),
		patch(add("/Capabilities", "[]"), add("/Capabilities/-", `"CAPABILITY_IAM"`))},
	"test, copy and move": {plainModel,
		patch(op("test", "/Tags/1", `{"Value": "b", "Key": "env"}`),
			`{"op": "copy", "from": "/Tags/0/Value", "path": "/Description"}`,
			`{"op": "move", "from": "/Tags/0", "path": "/Tags/1"}`),
		""},
	"a newer property": {plainModel, patch(add("/a~1b~0", "1"), add("/AutoDeployment/Newer", "1")), ""},
	"odd live state": {`{` + identity + `, "TemplateBody": "{}", "Description": "", "Tags": [{"Key": "a", "Value": ""}]}`,
		patch(add("/Tags/-", `{"Key": "b", "Value": "c"}`)), ""},
	"the secret given": {maskedModel,
		patch(op("replace", "/Parameters/0/ParameterValue", `"hunter2"`), add("/Description", `"x"`)), ""},
	"the secret is not written": {maskedModel, patch(add("/ManagedExecution", `{"Active": true}`), group(theOU)), ""},

	"auto-deployment off": {retainingModel, patch(add("/AutoDeployment/Enabled", "false")),
		patch(add("/AutoDeployment/Enabled", "false"), remove("/AutoDeployment/RetainStacksOnAccountRemoval"))},

	"untidy targets": {plainModel,
		patch(group(`"OrganizationalUnitIds": [" OU-1abc-abcdefg1,", "ou-1abc-abcdefg1"], "Accounts": ["0111-2222-3333"], "AccountFilterType": "DIFFERENCE"`)),
		patch(group(theOU + `, "Accounts": ["011122223333"], "AccountFilterType": "DIFFERENCE"`))},
	"empty target list": {plainModel, patch(group(theOU + `, "Accounts": []`)), patch(group(theOU))},
	"saved on Windows": {"\uFEFF" + plainModel, "\uFEFF" + strings.ReplaceAll(patch(addURL, removeBody), "\n", "\r\n"),
		patch(addURL, removeBody)},
	"URL-encoded": {plainModel, url.QueryEscape(patch(addURL)), patch(addURL, removeBody)},
}

func TestRepairPatch(t *testing.T) {
	for name, c := range repairs {
		got, err := cloudcontrol.RepairPatch(c.model, c.patch)
		require.NoError(t, err, name)
		if c.want == "" {
			c.want = c.patch
		}
		assert.JSONEq(t, c.want, got, name)
	}
}

// refusals has a patch of plainModel, and a part of its error.
var refusals = map[string]string{
	"":                                  "the document is empty",
	"[\n" + removeBody + ",]":           "line 2, column 42: a trailing comma",
	`[{“op”: "add"}]`:                   "a curly quote",
	removeBody:                          "expected a list of operations",
	`{"PatchDocument": "[]"}`:           "still inside a wrapper",
	`"[]"`:                              "JSON-quoted",
	`[null]`:                            `operation 0: expected an object`,
	`[{"op": "add"}]`:                   `"path" must be a string`,
	`[{"op": "add", "path": "/Tags"}]`:  `add needs a "value"`,
	`[{"op": "move", "path": "/Tags"}]`: `"from" must be a string`,

	patch(op("merge", "/Tags", "[]")):              `"merge" is not add`,
	patch(add("", "{}")):                           "names the whole stack set",
	patch(add("//Description", `"x"`)):             "an empty part",
	patch(add("/a~2", "1")):                        "not ~0 or ~1",
	patch(add(strings.Repeat("/a", 70), "1")):      "more than 64 parts",
	patch(add("/TemplateUrl", `"x"`)):              `is spelt "TemplateURL"`,
	patch(add("/AutoDeployment/enabled", "1")):     `AutoDeployment.enabled: is spelt "Enabled"`,
	patch(remove("/Descripton")):                   "is not a property",
	patch(op("replace", "/Capabilities", "[]")):    `nothing at "/Capabilities" to replace`,
	patch(op("replace", "/Tags/-1", "{}")):         "nothing at",
	patch(add("/Tags/3", "{}")):                    `no place "/Tags/3"`,
	patch(add("/Tags/01", "{}")):                   "no place",
	patch(op("test", "/Description", `"hunter2"`)): `operation 0: the test of "/Description" fails`,
	patch(op("test", "/Capabilities", "null")):     "fails",
	patch(op("test", "/TemplateURL", `"x"`)):       "write-only",

	patch(`{"op": "move", "from": "/TemplateBody", "path": "/TemplateURL"}`): "write-only",
	patch(`{"op": "move", "from": "/StackSetName", "path": "/Description"}`): "StackSetName is create-only",
	patch(op("replace", "/PermissionModel", `"SELF_MANAGED"`)):               "PermissionModel is create-only",
	patch(remove("/StackSetId")):                                             "StackSetId is read-only",

	patch(removeBody):                                                "no template",
	patch(addURL, add("/TemplateBody", `"x"`)):                       "sets both",
	patch(add("/TemplateBody", `"`+strings.Repeat("é", 30_000)+`"`)): "is 60000 bytes long",
	patch(add("/Newer", `"`+strings.Repeat("x", 262_144)+`"`)):       "limit is 262144",

	patch(add("/Description", `""`)):                                      "Description: is 0 characters",
	patch(add("/Description", "null")):                                    "use the operation remove",
	patch(add("/Tags", "[]")):                                             "Tags: an empty value would remove all",
	patch(add("/AutoDeployment", "{}")):                                   "AutoDeployment: an empty value",
	patch(add("/Tags/0/Key", `"aws:x"`)):                                  "is AWS's own",
	patch(add("/Tags", `{"a": "b"}`)):                                     "Tags: expected a list, found an object",
	patch(add("/Tags/-", `{"Key": "a"}`)):                                 "Tags[2].Value: is required",
	patch(add("/Tags/-", `{"Key": "team", "Value": "c"}`)):                `"team" would have two values`,
	patch(add("/Capabilities", `["IAM"]`)):                                "Capabilities[0]: must be one of",
	patch(add("/Parameters/0/ParameterValue", "5")):                       "expected a string, found a number",
	patch(add("/Parameters/0/ParameterValue", `"****"`)):                  `store **** over the NoEcho parameter "Size"`,
	patch(add("/Parameters/0/UsePreviousValue", "true")):                  "stackset.UpdateStackSet keeps",
	patch(add("/OperationPreferences/MaxConcurrentCount", "0")):           "the least allowed is 1",
	patch(add("/OperationPreferences/FailureToleranceCount", "0.5")):      "a whole number",
	patch(add("/OperationPreferences/FailureTolerancePercentage", "101")): "the most allowed is 100",

	patch(remove("/StackInstancesGroup")):                     "stackset.DeleteStackInstances",
	patch(remove("/StackInstancesGroup/0")):                   "stackset.DeleteStackInstances",
	patch(add("/StackInstancesGroup", "[]")):                  "is empty",
	patch(add("/StackInstancesGroup/0/Regions/-", `"x"`)):     "add the whole list",
	patch(group(`"Accounts": []`)):                            "names no account and no OU",
	patch(group(`"Accounts": ["111122223333"]`)):              "reaches accounts through OUs",
	patch(group(theOU + `, "Accounts": ["111122223333"]`)):    "needs an AccountFilterType",
	patch(group(theOU + `, "Accounts": ["11122223333"]`)):     "lost a leading zero",
	patch(group(`"OrganizationalUnitIds": ["o-abcdefghij"]`)): `OrganizationalUnitIds[0]: "o-abcdefghij": is not the ID of an OU`,

	patch(group(theOU + `, "Accounts": [], "AccountFilterType": "INTERSECTION"`)):        "needs at least one account",
	patch(group(theOU + `, "Accounts": ["111122223333"], "AccountFilterType": "NONE"`)):  "INTERSECTION or DIFFERENCE",
	patch(group(theOU + `, "Accounts": ["111122223333"], "AccountFilterType": "UNION"`)): "refuses the filter UNION",
	patch(add("/AutoDeployment",
		`{"Enabled": false, "RetainStacksOnAccountRemoval": true}`)): "only while Enabled is",
	patch(group(theOU), add("/StackInstancesGroup/-",
		`{"DeploymentTargets": {`+theOU+`}, "Regions": ["us-east-1", "eu-west-1"]}`)): "two groups name",
	patch(group(theOU), add("/StackInstancesGroup/0/Regions",
		"[]")): "Regions: is empty",
	patch(group(theOU), add("/StackInstancesGroup/0/ParameterOverrides",
		`[{"ParameterKey": "a", "ParameterValue": "****"}]`)): "would be stored as it is",
}

func TestRepairPatchRefuses(t *testing.T) {
	for bad, want := range refusals {
		_, err := cloudcontrol.RepairPatch(plainModel, bad)
		var invalid *awsteady.InvalidInputError
		if assert.ErrorAs(t, err, &invalid, want) {
			assert.Equal(t, "Patch", invalid.Field)
			assert.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestRepairPatchRefusesABadModel(t *testing.T) {
	for _, model := range []string{"", "null", "[]", "{", `{"ResourceDescription": {"Properties": "{}"}}`,
		`{"Name": "/a", "Tags": {}}`} {
		_, err := cloudcontrol.RepairPatch(model, patch(addURL))
		assert.ErrorContains(t, err, "invalid model: ", model)
	}
}

func TestRepairPatchLimits(t *testing.T) {
	doubling := `{"op": "copy", "from": "/Tags", "path": "/Tags/-"},`
	for want, bad := range map[string]string{
		"the limit is 1048576":               strings.Repeat(" ", 2<<20),
		"nested more than 64 deep":           strings.Repeat("[", 1000),
		"1001 operations; the limit is 1000": "[" + strings.Repeat(removeBody+",", 1000) + removeBody + "]",
		"too large or too deep":              "[" + strings.Repeat(doubling, 100) + removeBody + "]",
	} {
		_, err := cloudcontrol.RepairPatch(plainModel, bad)
		assert.ErrorContains(t, err, want)
	}
}
