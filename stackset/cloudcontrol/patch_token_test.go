package cloudcontrol_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// sentFor returns the UpdateResource request that a call sends for the set in plainModel.
func sentFor(t *testing.T, in input) *sdk.UpdateResourceInput {
	t.Helper()
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &sdk.GetResourceOutput{
		ResourceDescription: &types.ResourceDescription{Properties: aws.String(plainModel)},
	})
	var sent *sdk.UpdateResourceInput
	awstest.Handle(stub, func(update *sdk.UpdateResourceInput) (*sdk.UpdateResourceOutput, error) {
		sent = update
		return nil, &types.InvalidRequestException{}
	})
	in.Identifier = setName
	_, err := cloudcontrol.NewFromConfig(stub.Config()).PatchStackSet(t.Context(), &in)
	require.NotNil(t, sent, "%v", err)
	return sent
}

// A rerun finds its request by the client token, also after an upgrade of this library.
// These values were made by the first release, and must never change.
func TestClientTokensKeepTheirReleasedValues(t *testing.T) {
	const controls = `\u0000\u0001\u0007\b\t\n\u000b\f\r\u001b\u001F\u007f\u0080\u0085\u009F`
	for _, c := range []struct {
		name string
		in   input
		want string
	}{
		{
			"a plain patch",
			input{Patch: newDescription},
			"bfe475413caf3e06de8425a799408d171264e8e61ad57e6b96754a88b2e9e332",
		},
		{
			"the same patch, untidy",
			input{Patch: "\uFEFF[\r\n" + `{"value": "\u006eew", "path": " Description", "op": "ADD", "note": 1}` + "\r\n]"},
			"bfe475413caf3e06de8425a799408d171264e8e61ad57e6b96754a88b2e9e332",
		},
		{
			"the same patch, URL-encoded",
			input{Patch: url.QueryEscape(newDescription)},
			"bfe475413caf3e06de8425a799408d171264e8e61ad57e6b96754a88b2e9e332",
		},
		{
			"CallAs",
			input{Patch: newDescription, CallAs: " delegated_admin,"},
			"0371b27b188b9ec8f6965ff5e4ee5ea8929353c05d3da7c5693b409fc5381560",
		},
		{
			"an odd idempotency token",
			input{Patch: newDescription, IdempotencyToken: " \u200Bbuild \"7\",\té\\\xff😀, \n"},
			"09ecda96d6ad8e50d3593bf1ac0d18a4115872f41db4c220cc8f29a14352ab41",
		},
		{
			"a long idempotency token",
			input{Patch: newDescription, IdempotencyToken: strings.Repeat("token ", 1000)},
			"8003e5323db343c1cd333e5a97530eba7085f30f19da9b5719b6d20977ab86e6",
		},
		{
			"control characters",
			input{Patch: patch(add("/Description", `"`+controls+`"`))},
			"0ac7f74f24e213c7640c60a521c8c12d4c3d68f41163011f18f43279ec7e1cd6",
		},
		{
			"characters that encoding/json escapes",
			input{Patch: patch(add("/Description", `"<a href='x'>&\/\"\\ \u2028\u2029 \\u003c"`))},
			"0b2988ca519b1e14942cdd278631d1087de0a38e9e1dc51a4c112252139379e7",
		},
		{
			"text beyond ASCII",
			input{Patch: patch(add("/Description", "\"é e\u0301 \u00A0\u200B\uFEFF\uFFFD 日本 😀 "+`\ud83d\ude00\ufffd"`))},
			"414b862e56e289710ba6b61f38f6a652fe7386f7433c348ee6cbd23e88dc6549",
		},
		{
			"numbers as they were written",
			input{Patch: patch(add("/Newer", `[0, -0, 1.0, 1.50, 1e3, 1E+3, 2e-7, 9007199254740993, 1e400]`))},
			"9db32b07026325e3bdc7cf9ca111992cee0b790a81e65f0fc0ae64fe1466214a",
		},
		{
			"the order of keys, and empty values",
			input{
				Patch: patch(add("/Newer",
					`{"b": [2, 1], "a": {}, "B": [], "é": null, "\n": true, "": false, "😀": "", "\uFFFF": 0}`)),
			},
			"5b6feb51c2402cad2685235424da468b205b4509cfb8cc04a383cf3eb7403f93",
		},
		{
			"every operation, and escapes in a pointer",
			input{Patch: patch(
				op("test", "/Description", `"old"`),
				add("/a~1b~0<", "1"),
				op("replace", "/Tags/0/Value", `"c"`),
				`{"op": "copy", "path": "/Description", "from": "Tags/0/Value", "value": 1}`,
				`{"op": "move", "path": "/Tags/1", "from": "/Tags/0"}`,
				op("remove", "/Parameters", "1"),
			)},
			"5cb33a4a1c458af3d13f9e2b91d7a6dd30a11bfc8a6877672b52e9c35560195d",
		},
		{
			"a patch that needs repair",
			input{Patch: patch(op("replace", "TemplateURL", `"https://b/t?versionId=1"`), group(theOU+`, "Accounts": []`))},
			"28c2d94cae546625cfbfe91db8896a4c84a629550fced3a5eebfa9427ba3d0d1",
		},
	} {
		if c.in.IdempotencyToken == "" {
			c.in.IdempotencyToken = "build 7"
		}
		assert.Equal(t, c.want, *sentFor(t, c.in).ClientToken, c.name)
	}
}

// AWS answers a repeated token with its first request only if the patch is the same too.
func TestPatchesKeepTheirReleasedSpelling(t *testing.T) {
	sent := sentFor(t, input{Patch: patch(add("/Newer", `{"b": "<\t\n\"\\\/\u00e9\u007f>", "a": [1.50, 1E+3]}`))})
	const want = `[{"op":"add","path":"/Newer","value":{"a":[1.50,1E+3],"b":"<\u0009\n\"\\/é` + "\x7f" + `>"}}]`
	assert.Equal(t, want, *sent.PatchDocument) //nolint:testifylint // The spelling is the point.
}

func presigned(signature string) string {
	return patch(add("/TemplateURL", `"https://b/t?X-Amz-Date=20260101T000000Z&versionId=1&X-Amz-Signature=`+signature+`"`))
}

func TestANewSignatureIsTheSameRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		run := func(document string) string {
			var ops []struct{ Value string }
			require.NoError(t, json.Unmarshal([]byte(document), &ops))
			w.AddTemplate(ops[0].Value, "Parameters: {Size: {}}")
			result, err := cloudcontrol.New(w.api).PatchStackSet(t.Context(), &input{
				Identifier: setName, Patch: document, IdempotencyToken: "7",
			})
			require.NoError(t, err)
			return result.RequestToken
		}
		first := run(presigned("0f1e2d"))
		assert.Equal(t, first, run(presigned("a1b2c3")))
		assert.Len(t, w.Operations(setName), 1)
		assert.NotEqual(t, first, run(strings.Replace(presigned("0f1e2d"), "versionId=1", "versionId=2", 1)))
	})
}

func TestARequestUnderAReleasedTokenWithASignatureIsFound(t *testing.T) {
	const released = "ffcd3349778121bb93964317356ed7eba5e125666603577b198074ad339a9100"
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &sdk.GetResourceOutput{
		ResourceDescription: &types.ResourceDescription{Properties: aws.String(plainModel)},
	})
	awstest.Fail[sdk.UpdateResourceInput](stub, &types.ClientTokenConflictException{
		Message: aws.String("ClientToken " + released + " is already associated with an existing operation with RequestToken first"),
	})
	awstest.Reply(stub, &sdk.GetResourceRequestStatusOutput{
		ProgressEvent: &types.ProgressEvent{OperationStatus: types.OperationStatusSuccess},
	})

	result, err := cloudcontrol.NewFromConfig(stub.Config()).PatchStackSet(t.Context(),
		&input{Identifier: setName, Patch: presigned("0f1e2d"), IdempotencyToken: "build 7"})

	require.NoError(t, err)
	assert.Equal(t, "first", result.RequestToken)
	assert.Equal(t, released, *awstest.Inputs[sdk.UpdateResourceInput](stub)[0].ClientToken)
}

func TestATokenJoinsItsOwnRequestAmongOthersThatFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		w.FailAccount(account, "no role")
		_, err := w.patch(t, newDescription)
		require.Error(t, err)
		w.FailAccount(account, "")
		// The second time there is no list of tags to remove, so the repair differs.
		in := &input{
			Identifier: setName, Patch: patch(add("/TemplateURL", `"`+newURL+`"`), remove("/Tags")), IdempotencyToken: "7",
		}
		first, err := w.client.PatchStackSet(t.Context(), in)
		require.NoError(t, err)

		again, err := cloudcontrol.New(w.api).PatchStackSet(t.Context(), in)

		require.NoError(t, err)
		assert.Equal(t, first.RequestToken, again.RequestToken)
		updates := w.Calls().Writes()
		assert.Equal(t, "ClientTokenConflictException", updates[len(updates)-1].Code)
	})
}

func TestATokenRepairsNoDriftAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		in := &input{Identifier: setName, Patch: newDescription, IdempotencyToken: "7"}
		_, err := w.client.PatchStackSet(t.Context(), in)
		require.NoError(t, err)
		w.patchElsewhere(t, patch(add("/Description", `"theirs"`)))

		result, err := w.client.PatchStackSet(t.Context(), in)

		require.NoError(t, err)
		assert.Equal(t, "theirs", w.set().Description)
		assert.Empty(t, result.Changes)
		assert.Equal(t,
			[]string{"Description has changed since the request of this IdempotencyToken; a new token would set it again"}, result.Warnings)
	})
}
