package cloudcontrol_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const (
	setName  = "baseline"
	typeName = "AWS::CloudFormation::StackSet"
	account  = "222233334444"
	role     = "arn:aws:iam::111122223333:role/Patcher"
	newURL   = "https://example-templates.s3.eu-west-1.amazonaws.com/baseline.yaml"
	newBody  = "Parameters: {Size: {Default: '1'}, Password: {NoEcho: true, Default: none}}"
)

type input = cloudcontrol.PatchStackSetInput

var (
	newDescription = patch(add("/Description", `"new"`))
	newTemplate    = patch(add("/TemplateURL", `"`+newURL+`"`))
)

func addTag(key string) string { return add("/Tags/-", `{"Key": "`+key+`", "Value": "b"}`) }

// fixture is a fake with one service-managed set, made from a URL and deployed to one account.
type fixture struct {
	*stacksettest.Fake
	id     string
	api    *sdk.Client
	client *cloudcontrol.Client
}

func newFixture(opts stacksettest.Options, edits ...func(*stacksettest.StackSet)) *fixture {
	fake := stacksettest.New(func(o *stacksettest.Options) { *o = opts })
	seed := stacksettest.StackSet{
		Name: setName, ServiceManaged: true, AutoDeployment: true, TemplateURL: "https://example.test/old.yaml",
		Description: "old", Parameters: map[string]string{"Size": "5"}, Tags: map[string]string{"team": "a"},
	}
	for _, edit := range edits {
		edit(&seed)
	}
	fake.AddOU("r-ab12", "", account)
	fake.AddTemplate(newURL, "Parameters: {Size: {Default: '1'}}")
	w := &fixture{Fake: fake, id: fake.AddStackSet(seed), api: sdk.NewFromConfig(fake.Config())}
	if seed.ServiceManaged {
		fake.AddInstances(setName, stacksettest.Instance{Account: account, Region: "us-east-1", OU: "r-ab12"})
	}
	w.client = cloudcontrol.New(w.api)
	return w
}

func withSecret(s *stacksettest.StackSet) {
	s.TemplateBody, s.Parameters["Password"] = newBody, "hunter2"
}

func (w *fixture) set() stacksettest.StackSet {
	set, _ := w.StackSet(setName)
	return set
}

func (w *fixture) patch(t *testing.T, document string) (*cloudcontrol.Result, error) {
	return w.client.PatchStackSet(t.Context(), &input{Identifier: setName, Patch: document})
}

// patchWithin is patch with a deadline.
func (w *fixture) patchWithin(t *testing.T, limit time.Duration, document string, optFns ...func(*cloudcontrol.Options)) (*cloudcontrol.Result, error) {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	return w.client.PatchStackSet(ctx, &input{Identifier: setName, Patch: document}, optFns...)
}

// patchElsewhere patches the set through another Client.
func (w *fixture) patchElsewhere(t *testing.T, document string) {
	t.Helper()
	_, err := cloudcontrol.New(w.api).PatchStackSet(t.Context(), &input{Identifier: setName, Patch: document})
	require.NoError(t, err)
}

// send starts a request with the plain SDK.
func (w *fixture) send(ctx context.Context, document string) (*sdk.UpdateResourceOutput, error) {
	return w.api.UpdateResource(ctx, &sdk.UpdateResourceInput{
		TypeName: aws.String(typeName), Identifier: aws.String(setName), PatchDocument: &document,
	})
}

func TestChangesNameEachPartAndNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{}, withSecret)
		result, err := w.patch(t, patch(
			add("/Parameters",
				`[{"ParameterKey": "Size", "ParameterValue": "6"}, {"ParameterKey": "Password", "ParameterValue": "swordfish"}]`),
			add("/Tags", `[{"Key": "env", "Value": "b"}]`), add("/Description", `"old"`),
			add("/AutoDeployment/Enabled", "false"),
			group(`"OrganizationalUnitIds": ["r-ab12"]`),
			add("/StackInstancesGroup/0/ParameterOverrides", `[{"ParameterKey": "Password", "ParameterValue": "marlin"}]`),
		))
		require.NoError(t, err)
		var lines []string
		for _, change := range result.Changes {
			lines = append(lines, change.String())
		}
		assert.Equal(t, []string{
			"update baseline Parameters.Password: (sensitive)",
			"update baseline Parameters.Size: 5 -> 6",
			"add baseline Tags.env: b",
			"remove baseline Tags.team: a",
			`update baseline AutoDeployment: {"Enabled":true,"RetainStacksOnAccountRemoval":false} -> {"Enabled":false,"RetainStacksOnAccountRemoval":false}`,
			`add baseline StackInstancesGroup: [{"DeploymentTargets":{"OrganizationalUnitIds":["r-ab12"]},"ParameterOverrides":["Password"],"Regions":["eu-west-1"]}]`,
		}, lines)
		assert.Equal(t, w.id, result.StackSetID)
		assert.Equal(t, map[string]string{"Size": "6", "Password": "swordfish"}, w.set().Parameters)
		assert.Contains(t, strings.Join(result.Warnings, ""), "may lose the overrides")
	})
}

func TestSwapFromURLToBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{Contrary: true})
		result, err := w.patch(t, patch(remove("/TemplateURL"), add("/TemplateBody", `"Parameters: {Size: {}}"`)))
		require.NoError(t, err)
		assert.Equal(t, "Parameters: {Size: {}}", w.set().TemplateBody)
		require.Len(t, result.Changes, 1)
		assert.Regexp(t, `^22 bytes, sha256 \w{12}$`, result.Changes[0].After)
	})
}

func TestAPatchThatChangesNothingIsNotSent(t *testing.T) {
	for _, document := range []string{
		"[]",
		patch(add("/Description", `"old"`), remove("/Capabilities")),
		patch(add("/Tags/-", `{"Value": "a", "Key": "team"}`)),
		patch(add("/Parameters",
			`[{"ParameterKey": "Size", "ParameterValue": "5"}, {"ParameterKey": "Password", "ParameterValue": "****"}]`)),
		patch(op("test", "/Description", `"older"`), op("replace", "/Description", `"old"`)),
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newFixture(stacksettest.Options{}, withSecret)
			result, err := w.client.PatchStackSet(t.Context(), &input{
				Identifier: setName, Patch: document, CallAs: cfntypes.CallAsSelf,
			})
			require.NoError(t, err, document)
			assert.Empty(t, result.Changes)
			assert.Empty(t, result.RequestToken)
			assert.Empty(t, w.Calls().Writes())
		})
	}
}

func TestNoChangeWithNoRightToListRequestsWarns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		w.Inject(awstest.Fault{Operation: "ListResourceRequests", Code: "AccessDeniedException"})
		result, err := w.patch(t, "[]")
		require.NoError(t, err)
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0],
			"an earlier request may be running or have failed: ListResourceRequests: AccessDeniedException")
	})
}

func TestRoleThatMayNotDeleteKeepsTheInstances(t *testing.T) {
	for _, handlerDeletes := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var opts stacksettest.Options
			stackfacts.In(&opts).DeleteOmittedInstances = handlerDeletes
			w := newFixture(opts)
			w.DenyRole(role, "DeleteStackInstances")

			_, err := w.client.PatchStackSet(t.Context(), &input{
				Identifier: setName, Patch: newDescription, RoleARN: role + "\n",
			})

			if handlerDeletes {
				assert.ErrorContains(t, err, "do not grant that action")
			} else {
				assert.NoError(t, err)
			}
			assert.Len(t, w.Instances(setName), 1)
			for _, call := range append(w.Calls().To("GetResource"), w.Calls().Writes()...) {
				assert.Contains(t, call.Body, `"RoleArn":"`+role+`"`)
			}
		})
	}
}

func TestApproveRefusesAPatchThatMayDropOverrides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked, instances := 0, patch(group(`"OrganizationalUnitIds": ["r-ab12"]`))
		approve := func(o *cloudcontrol.Options) {
			o.Approve = func(context.Context, []awsteady.Change) error { asked++; return nil }
		}
		w := newFixture(stacksettest.Options{})
		_, err := w.patchWithin(t, time.Hour, instances, approve)
		var invalid *awsteady.InvalidInputError
		require.ErrorAs(t, err, &invalid)
		assert.ErrorContains(t, err, "use stackset.SyncStackInstances")
		assert.Zero(t, asked)
		assert.Empty(t, w.Calls().Writes())

		w = newFixture(stacksettest.Options{}, func(s *stacksettest.StackSet) { s.Parameters = nil })
		_, err = w.patchWithin(t, time.Hour, instances, approve)
		require.NoError(t, err, "a set with no parameters has no overrides")
		assert.Equal(t, 1, asked)
	})
}

func TestATestThatOnlyAStaleReadPassesIsJudgedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{ReadLag: 8 * time.Second})
		_, err := w.send(t.Context(), newDescription)
		require.NoError(t, err)
		w.Inject(awstest.Fault{
			Operation: "UpdateResource", Code: "ValidationException", Message: "[TEST Operation] value mismatch",
		})

		result, err := w.patch(t, patch(op("test", "/Description", `"old"`), add("/Description", `"new"`)))

		require.NoError(t, err)
		assert.Empty(t, result.Changes)
		assert.Len(t, w.Operations(setName), 1)
	})
}

func TestAPositionThatMovedIsNotPatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{}, func(s *stacksettest.StackSet) {
			s.Tags = map[string]string{"first": "x", "second": "x"}
		})
		w.Inject(awstest.Fault{
			Operation: "GetResource", Effect: awstest.Rewrite,
			Rewrite: strings.NewReplacer("first", "second", "second", "first").Replace,
		})
		_, err := w.patch(t, patch(remove("/Tags/0")))
		assert.ErrorContains(t, err, "a list's items have moved since the read")
		assert.Len(t, w.set().Tags, 2)

		in := &input{Identifier: setName, Patch: patch(remove("/Tags/0")), IdempotencyToken: "once"}
		first, err := w.client.PatchStackSet(t.Context(), in)
		require.NoError(t, err)
		again, err := w.client.PatchStackSet(t.Context(), in)
		require.NoError(t, err)
		assert.Equal(t, first.RequestToken, again.RequestToken)
		assert.Empty(t, again.Changes, "the position now means an item that stays")
		assert.Equal(t, map[string]string{"second": "x"}, w.set().Tags)
	})
}

func TestEachFormOfIdentifier(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		for _, id := range []string{
			" baseline,\n", w.id, "arn:aws-us-gov:cloudformation:us-east-1:111122223333:stackset/" + w.id,
			`{"StackSetName": "baseline"}`, `{"StackSetId": "` + w.id + `"}`,
		} {
			result, err := w.client.PatchStackSet(t.Context(), &input{
				Identifier: id, Patch: newDescription,
			}, func(o *cloudcontrol.Options) { o.DryRun = true })
			require.NoError(t, err, id)
			assert.Equal(t, w.id, result.StackSetID)
			assert.Equal(t, []awsteady.Change{{
				Resource: setName, Path: "Description", Action: awsteady.Update, Before: "old", After: "new",
			}}, result.Changes)
		}
	})
}

func TestBadInputIsRefusedBeforeAnyWrite(t *testing.T) {
	for want, in := range map[string]*input{
		"input: is nil":               nil,
		`Identifier: "": is required`: {Patch: "[]"},
		`Identifier: "a b": want`:     {Identifier: "a b", Patch: "[]"},
		"want a stack set's name":     {Identifier: "arn:aws:cloudformation:us-east-1:111122223333:stack/a/1", Patch: "[]"},
		"the set is in eu-west-1": {
			Identifier: "arn:aws:cloudformation:eu-west-1:111122223333:stackset/a:1", Patch: "[]",
		},
		"Patch: line 1, column 1":         {Identifier: setName},
		`IdempotencyToken: " ": is blank`: {Identifier: setName, Patch: "[]", IdempotencyToken: " "},
		"want a JSON identifier":          {Identifier: `{"Name": "baseline"}`, Patch: "[]"},
		`RoleARN: " ": want the ARN`:      {Identifier: setName, Patch: "[]", RoleARN: " "},
		`RoleARN: "Patcher": want`:        {Identifier: setName, Patch: "[]", RoleARN: "Patcher"},
		`CallAs: "ADMIN": want one of`:    {Identifier: setName, Patch: "[]", CallAs: "ADMIN"},
		"the patch sets CallAs to SELF": {
			Identifier: setName, Patch: patch(add("/CallAs", `"SELF"`)), CallAs: cfntypes.CallAsDelegatedAdmin,
		},
		"only on a service-managed set":   {Identifier: setName, Patch: newDescription, CallAs: cfntypes.CallAsDelegatedAdmin},
		"a self-managed set takes only":   {Identifier: setName, Patch: patch(group(theOU))},
		`the test of "/Description" fail`: {Identifier: setName, Patch: patch(op("test", "/Description", `"x"`))},
		`the test of "/Tags" fails`: {
			Identifier: setName, Patch: patch(op("test", "/Tags", "[]"), add("/Description", `"x"`)),
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newFixture(stacksettest.Options{}, func(s *stacksettest.StackSet) {
				s.ServiceManaged, s.AutoDeployment = false, false
			})
			result, err := w.client.PatchStackSet(t.Context(), in)
			var invalid *awsteady.InvalidInputError
			require.ErrorAs(t, err, &invalid, want)
			assert.Regexp(t, "^cloudcontrol: invalid ", err.Error())
			assert.ErrorContains(t, err, want)
			assert.Nil(t, result)
			assert.Empty(t, w.Calls().Writes())
		})
	}
}

func TestOnlyAMissingSetIsNotFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		result, err := w.client.PatchStackSet(t.Context(), &input{Identifier: "other", Patch: newDescription})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Nil(t, result)

		_, err = w.client.WaitForRequest(t.Context(), &cloudcontrol.WaitForRequestInput{RequestToken: "unknown"})
		assert.ErrorContains(t, err, "RequestTokenNotFoundException")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestAClientWithNoSDKClientReturnsErrors(t *testing.T) {
	for _, client := range []*cloudcontrol.Client{nil, {}, cloudcontrol.New(nil, nil)} {
		_, err := client.PatchStackSet(t.Context(), &input{Identifier: setName, Patch: "[]"})
		assert.ErrorContains(t, err, "no SDK client")
		_, err = client.WaitForRequest(t.Context(), nil)
		assert.ErrorContains(t, err, "no SDK client")
	}
}

func TestNewKeepsTheClientsOwnSettings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		hosts := map[string]bool{}
		api := sdk.NewFromConfig(w.Config(), func(o *sdk.Options) {
			inner := o.HTTPClient
			o.BaseEndpoint = aws.String("https://own.invalid")
			o.APIOptions = append(o.APIOptions, smithyhttp.AddHeaderValue("X-Own", "yes"))
			o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
				hosts[r.URL.Host] = true
				return inner.Do(r)
			})
		})
		_, err := cloudcontrol.New(api).PatchStackSet(t.Context(), &input{Identifier: setName, Patch: newDescription})
		require.NoError(t, err)
		assert.Equal(t, map[string]bool{"own.invalid": true}, hosts)
		for _, call := range w.Calls() {
			assert.Equal(t, "yes", call.Header.Get("X-Own"))
			assert.Contains(t, call.Header.Get("Authorization"), "Credential=dummy/")
		}
	})
}
