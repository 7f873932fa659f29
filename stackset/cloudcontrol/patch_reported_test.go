package cloudcontrol_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// refusedEarly checks that the patch is refused with no write.
func (w *fixture) refusedEarly(t *testing.T, document, want string) {
	t.Helper()
	w.ClearCalls()
	_, err := w.patch(t, document)
	var invalid *awsteady.InvalidInputError
	require.ErrorAs(t, err, &invalid)
	assert.ErrorContains(t, err, want)
	assert.Empty(t, w.Calls().Writes())
}

// sendAndWait returns how a request made with the plain SDK ends.
func (w *fixture) sendAndWait(t *testing.T, document string) error {
	t.Helper()
	out, err := w.send(t.Context(), document)
	require.NoError(t, err)
	_, err = w.client.WaitForRequest(t.Context(), &cloudcontrol.WaitForRequestInput{
		RequestToken: *out.ProgressEvent.RequestToken,
	})
	return err
}

// https://github.com/hashicorp/terraform-provider-awscc/issues/1987
func TestPlainSDKCannotPatchTemplateURL(t *testing.T) {
	_, err := newFixture(stacksettest.Options{}).send(t.Context(), fixtures.TemplateURLPatch)
	assert.Equal(t, "ValidationException", retry.Code(err))
	assert.ErrorContains(t, err,
		"Model validation failed (#: #: only 1 subschema matches out of 2\n#: #: 2 subschemas matched instead of one)")
}

// https://github.com/hashicorp/terraform-provider-awscc/issues/1987
func TestPatchOfTemplateURLSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		want := w.set()
		result, err := w.patch(t, fixtures.TemplateURLPatch)
		require.NoError(t, err)

		want.TemplateURL, want.TemplateBody = newURL, "Parameters: {Size: {Default: '1'}}"
		assert.Equal(t, want, w.set())
		instances := w.Instances(setName)
		require.Len(t, instances, 2)
		assert.True(t, instances[0].Current() && instances[1].Current())
		require.Len(t, result.Changes, 2)
		assert.Equal(t, awsteady.Change{
			Resource: setName, Path: "TemplateURL", Action: awsteady.Update, After: newURL,
		}, result.Changes[1])
		assert.Equal(t, []string{"GetResource", "UpdateResource"}, w.Calls().Operations()[:2])
	})
}

// https://github.com/hashicorp/terraform-provider-aws/issues/40675
func TestOUGivenAsAnAccountIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		document := patch(group(`"Accounts": ["ou-1abc-abcdefg1"]`))
		require.Error(t, w.sendAndWait(t, document))
		w.refusedEarly(t, document, "put it in OrganizationalUnitIds")
	})
}

// https://github.com/hashicorp/terraform-provider-aws/issues/29405
func TestMaskIsNeverWrittenOverASecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		document := patch(add("/Tags/-", `{"Key": "env", "Value": "b"}`))
		naive := newFixture(stacksettest.Options{}, withSecret)
		require.NoError(t, naive.sendAndWait(t, document))
		require.Equal(t, "****", naive.set().Parameters["Password"])

		w := newFixture(stacksettest.Options{}, withSecret)
		w.refusedEarly(t, document, `NoEcho parameter "Password"; give its value in the patch, or use stackset.UpdateStackSet`)
		w.refusedEarly(t, fixtures.TemplateURLPatch, "NoEcho")

		_, err := w.patch(t, patch(add("/ManagedExecution/Active", "true")))
		require.NoError(t, err)
		assert.True(t, w.set().ManagedExecution)
		assert.Equal(t, "hunter2", w.set().Parameters["Password"])
	})
}

// https://github.com/aws-cloudformation/rain/issues/585
func TestMissingCallAsGetsAHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{DelegatedAdmin: true})
		_, err := w.patch(t, newDescription)
		assert.ErrorContains(t, err, "A delegated administrator must set CallAs")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)

		result, err := w.client.PatchStackSet(t.Context(), &input{
			Identifier: setName, Patch: newDescription, CallAs: " delegated_admin",
		})
		require.NoError(t, err)
		assert.Equal(t, "new", w.set().Description)
		assert.Len(t, result.Changes, 1)
	})
}

// https://github.com/hashicorp/terraform-provider-aws/issues/32536
func TestRefusedDelegatedAdminGetsAHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{DelegatedAdmin: true})
		w.Inject(awstest.Fault{Code: "InvalidRequestException", Message: "Account used is not a delegated administrator"})
		_, err := w.patch(t, newDescription)
		assert.ErrorContains(t, err, "organizations:ListDelegatedAdministrators")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

// https://github.com/cdklabs/cdk-stacksets/issues/265
func TestManagementAccountThatCallsAsDelegateGetsAHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		_, err := w.client.PatchStackSet(t.Context(), &input{
			Identifier: setName, Patch: newDescription, CallAs: cfntypes.CallAsDelegatedAdmin,
		})
		assert.ErrorContains(t, err, "InvalidRequest: Account used is not a delegated administrator")
		assert.ErrorContains(t, err, "The management account must leave CallAs out")

		_, err = w.patch(t, newDescription)
		assert.NoError(t, err)
	})
}

// https://github.com/hashicorp/terraform-provider-aws/issues/28675
func TestRetryNeverCollidesWithItsOwnRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{OperationTime: 50 * time.Minute})
		w.Inject(
			awstest.Fault{Operation: "UpdateResource", Effect: awstest.LoseReply},
			awstest.Fault{Operation: "UpdateResource", Code: "ConcurrentOperationException", Times: 3},
		)
		result, err := w.patch(t, patch(add("/Tags/-", `{"Key": "env", "Value": "b"}`)))
		require.NoError(t, err)
		assert.Len(t, result.Changes, 1)
		assert.Len(t, w.Operations(setName), 1)
		sent := w.Calls().Writes()
		require.Len(t, sent, 5)
		assert.Equal(t, sent[0].Body, sent[4].Body, "the same patch under the same token")
	})
}

// https://github.com/aws/copilot-cli/issues/1637
func TestPatchWaitsForAnotherRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{OperationTime: 30 * time.Minute})
		_, err := w.send(t.Context(), patch(add("/Description", `"theirs"`)))
		require.NoError(t, err)
		_, err = w.send(t.Context(), newDescription)
		require.Equal(t, "ConcurrentOperationException", retry.Code(err))

		_, err = w.client.PatchStackSet(t.Context(), &input{
			Identifier: setName, Patch: newDescription,
		}, func(o *cloudcontrol.Options) { o.Wait.Timeout = time.Minute })
		var exhausted *retry.ExhaustedError
		require.ErrorAs(t, err, &exhausted)

		result, err := w.patch(t, newDescription)
		require.NoError(t, err)
		assert.Equal(t, "theirs", result.Changes[0].Before)
		assert.Equal(t, "new", w.set().Description)
	})
}

// https://github.com/aws/copilot-cli/issues/1637
func TestHandlerThatMeetsABusySetGetsAHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		w.StartOperation(setName, time.Minute)
		_, err := w.patch(t, patch(group(`"OrganizationalUnitIds": ["r-ab12"]`)))
		assert.ErrorContains(t, err, "Another operation held the set; run the patch again")

		_, err = w.patch(t, newDescription)
		assert.NoError(t, err, "the handler waits for an update's turn")
	})
}

// https://github.com/hashicorp/terraform-provider-aws/pull/24250
func TestToleranceGivenBothWaysIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		document := patch(add("/Description", `"new"`),
			add("/OperationPreferences", `{"FailureToleranceCount": 0, "FailureTolerancePercentage": 0}`))
		require.ErrorContains(t, w.sendAndWait(t, document),
			"Exactly one of FailureTolerancePercentage and FailureToleranceCount")
		w.refusedEarly(t, document, "not both")
	})
}

// https://github.com/hashicorp/terraform-provider-awscc/issues/1987
func TestSetMadeFromAURLTakesANewURL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{Contrary: true})
		_, err := w.send(t.Context(), patch(op("replace", "/TemplateURL", `"`+newURL+`"`), removeBody))
		require.ErrorContains(t, err, "can only be updated using 'add'")

		// The workaround as AWS Support gives it.
		_, err = w.patch(t, patch(op("replace", "/TemplateURL", `"`+newURL+`"`), remove("TemplateBody")))
		require.NoError(t, err)
		assert.Equal(t, newURL, w.set().TemplateURL)
	})
}

// https://github.com/awslabs/landing-zone-accelerator-on-aws/issues/51
func TestPatchThatWouldResendALargeTemplateIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const declared = "Parameters: {Size: {}}\n"
		w := newFixture(stacksettest.Options{}, func(s *stacksettest.StackSet) {
			s.TemplateBody = declared + strings.Repeat("#", 94_352-len(declared))
		})
		_, err := w.send(t.Context(), newDescription)
		require.ErrorContains(t, err, "#/TemplateBody: expected maxLength: 51200, actual: 94352")
		w.refusedEarly(t, newDescription, "add TemplateURL to the patch, or use stackset.UpdateStackSet")

		_, err = w.patch(t, patch(add("/Description", `"new"`), add("/TemplateURL", `"`+w.set().TemplateURL+`"`)))
		require.NoError(t, err)
		assert.Equal(t, "new", w.set().Description)
	})
}

// https://github.com/awslabs/landing-zone-accelerator-on-aws/issues/810
func TestEmptyAccountListIsLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		document := patch(group(`"OrganizationalUnitIds": ["r-ab12"], "Accounts": []`))
		_, err := w.send(t.Context(), document)
		require.ErrorContains(t, err,
			"#/StackInstancesGroup/0/DeploymentTargets/Accounts: expected minimum item count: 1, found: 0")

		_, err = w.patch(t, document)
		require.NoError(t, err)
		assert.Len(t, w.Instances(setName), 2)
	})
}

// https://github.com/aws-solutions/aws-control-tower-customizations/issues/73
func TestConcurrencyThatTheToleranceHoldsBackGetsAWarning(t *testing.T) {
	for preferences, warned := range map[string]bool{
		`{"MaxConcurrentCount": 10}`:                                              true,
		`{"MaxConcurrentPercentage": 100}`:                                        true,
		`{"MaxConcurrentCount": 10, "FailureToleranceCount": 8}`:                  true,
		`{"MaxConcurrentCount": 10, "FailureToleranceCount": 9}`:                  false,
		`{"MaxConcurrentCount": 10, "FailureTolerancePercentage": 50}`:            false,
		`{"MaxConcurrentCount": 10, "ConcurrencyMode": "SOFT_FAILURE_TOLERANCE"}`: false,
	} {
		synctest.Test(t, func(t *testing.T) {
			result, err := newFixture(stacksettest.Options{}).patch(t,
				patch(addTag("env"), add("/OperationPreferences", preferences)))
			require.NoError(t, err)
			assert.Equal(t, warned, strings.Contains(strings.Join(result.Warnings, ""), "SOFT_FAILURE_TOLERANCE"), preferences)
		})
	}
}

// https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/814
func TestTextBeyondASCIIIsNotWrittenBackInSilence(t *testing.T) {
	for _, damaged := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var opts stacksettest.Options
			stackfacts.In(&opts).QuestionMarks = damaged
			w := newFixture(opts, func(s *stacksettest.StackSet) { s.Description = "Zürich?" })

			result, err := w.patch(t, patch(addTag("env"), add("/Description", `"Zärich?"`)))
			require.NoError(t, err, "a read that cannot show the change is no proof that it was skipped")
			assert.Empty(t, result.Warnings, "the patch gives the true text")

			result, err = w.patch(t, patch(addTag("owner")))
			require.NoError(t, err)
			if damaged {
				require.Len(t, result.Warnings, 1)
				assert.Contains(t, result.Warnings[0], `if a "?" in Description stood for one`)
			} else {
				assert.Empty(t, result.Warnings)
				assert.Equal(t, "Zärich?", w.set().Description)
			}
		})
	}
}

// https://github.com/hashicorp/terraform-provider-aws/issues/19015
func TestRetentionIsLeftOutWhileAutoDeploymentIsOff(t *testing.T) {
	for _, contrary := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			w := newFixture(stacksettest.Options{Contrary: contrary}, func(s *stacksettest.StackSet) {
				s.RetainStacksOnAccountRemoval = true
			})
			off := patch(op("replace", "/AutoDeployment/Enabled", "false"))
			for _, document := range []string{off, off, newDescription} {
				_, err := w.patch(t, document)
				require.NoError(t, err)
			}
			assert.False(t, w.set().AutoDeployment)
			assert.Len(t, w.Operations(setName), 2)
		})
	}
}
