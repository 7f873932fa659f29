package cloudcontrol_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
	"github.com/awsteady/awsteady/waiter"
)

func TestAFailureGivesCodeMessageAndOperation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{}, withSecret)
		w.FailAccount(account, "swordfish is too short")
		result, err := w.patch(t, patch(add("/Parameters/0/ParameterValue", `"swordfish"`)))

		operation := w.Operations(setName)[0].ID
		var failure *cloudcontrol.RequestError
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, types.HandlerErrorCodeNotStabilized, failure.ErrorCode)
		assert.Contains(t, failure.StatusMessage, "[(sensitive) is too short]")
		assert.Equal(t, operation, failure.OperationID)
		assert.Equal(t, result.RequestToken, failure.RequestToken)
		assert.Len(t, result.Changes, 1)

		var failed *waiter.FailedError
		require.ErrorAs(t, err, &failed)
		assert.Equal(t, "NotStabilized: "+failure.StatusMessage, failed.FailureReason)
		assert.ErrorContains(t, err, "cloudcontrol: patch baseline (request "+result.RequestToken+"): FAILED: NotStabilized: ")
		assert.ErrorContains(t, err, "stackset.WaitForOperation with operation "+operation)
	})
}

func TestARerunAfterAFailureIsNoSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{PageSize: 1, EmptyPages: true})
		_, err := w.patch(t, patch(add("/Description", `"earlier"`)))
		require.NoError(t, err)
		w.FailAccount(account, "no role")
		_, err = w.patch(t, newDescription)
		require.Error(t, err)
		require.Equal(t, "new", w.set().Description, "AWS keeps the definition")
		_, err = w.patch(t, patch(add("/TemplateURL", `"https://example.test/denied"`)))
		require.ErrorContains(t, err, "InvalidRequest", "a later refusal mends nothing")

		_, err = w.patch(t, newDescription)
		var failure *cloudcontrol.RequestError
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, w.Operations(setName)[1].ID, failure.OperationID)
		assert.ErrorContains(t, err, "set IgnoreEarlierFailure")

		_, err = w.client.PatchStackSet(t.Context(), &input{
			Identifier: setName, Patch: newDescription, IgnoreEarlierFailure: true,
		})
		assert.NoError(t, err)

		w.FailAccount(account, "")
		for range 2 {
			_, err = w.patch(t, patch(add("/Description", `"later"`)))
			assert.NoError(t, err, "a later success brings the instances up to date")
		}
	})
}

func TestIdempotencyTokenReportsTheSameOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		run := func(token string) error {
			_, err := w.client.PatchStackSet(t.Context(), &input{
				Identifier: setName, Patch: patch(add("/TemplateURL", `"`+newURL+`"`)), IdempotencyToken: token,
			})
			return err
		}
		w.FailAccount(account, "no role")
		require.ErrorContains(t, run("build 1"), "no role")
		w.FailAccount(account, "")
		assert.ErrorContains(t, run("build 1"), "no role")
		assert.Len(t, w.Operations(setName), 1)
		assert.NoError(t, run("build 2"))
		assert.True(t, w.Instances(setName)[0].Current())
	})
}

func TestAWaitResumesByToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{OperationTime: time.Hour})
		result, err := w.client.PatchStackSet(t.Context(), &input{
			Identifier: setName, Patch: newDescription,
		}, func(o *cloudcontrol.Options) { o.Wait.Timeout = time.Minute })
		var timeout *waiter.TimeoutError
		require.ErrorAs(t, err, &timeout)
		assert.Equal(t, "IN_PROGRESS", timeout.LastStatus)
		assert.Equal(t, result.RequestToken, timeout.Operation.ID)

		result, err = cloudcontrol.NewFromConfig(w.Config()).WaitForRequest(t.Context(), &cloudcontrol.WaitForRequestInput{
			RequestToken: " " + timeout.Operation.ID + "\n",
		})
		require.NoError(t, err)
		assert.Equal(t, w.id, result.StackSetID)
		assert.True(t, w.Instances(setName)[0].Current())
		assert.Len(t, w.Calls().Writes(), 1)

		for _, in := range []*cloudcontrol.WaitForRequestInput{nil, {}, {RequestToken: "a b"}} {
			_, err = w.client.WaitForRequest(t.Context(), in)
			var invalid *awsteady.InvalidInputError
			assert.ErrorAs(t, err, &invalid)
		}
	})
}

func TestACancelledRequestIsAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		out, err := w.send(t.Context(), newDescription)
		require.NoError(t, err)
		_, err = w.api.CancelResourceRequest(t.Context(), &sdk.CancelResourceRequestInput{
			RequestToken: out.ProgressEvent.RequestToken,
		})
		require.NoError(t, err)

		_, err = w.client.WaitForRequest(t.Context(), &cloudcontrol.WaitForRequestInput{
			RequestToken: *out.ProgressEvent.RequestToken,
		})
		var failed *waiter.FailedError
		require.ErrorAs(t, err, &failed)
		assert.Equal(t, "CANCEL_COMPLETE", failed.Status)
		assert.Equal(t, w.id, failed.Operation.Resource)
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{OperationTime: 100 * time.Second, RetryAfter: 40 * time.Second})
		start := time.Now()
		_, err := w.patch(t, newDescription)
		require.NoError(t, err)
		var polls []time.Duration
		for _, call := range w.Calls().To("GetResourceRequestStatus") {
			polls = append(polls, call.Time.Sub(start))
		}
		assert.Equal(t, []time.Duration{40 * time.Second, 80 * time.Second, 120 * time.Second}, polls)
	})
}

func TestFailuresWithinTheToleranceGetAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		w.FailAccount(account, "no role")
		result, err := w.patch(t, patch(add("/Description", `"new"`), add("/OperationPreferences/FailureToleranceCount", "1")))
		require.NoError(t, err)
		require.False(t, w.Instances(setName)[0].Current())
		assert.Contains(t, strings.Join(result.Warnings, ""), "reports success even if instances fail")
	})
}

func TestAFailedHookGivesItsReason(t *testing.T) {
	stub := awstest.NewStub(t)
	awstest.Reply(stub, &sdk.GetResourceRequestStatusOutput{
		ProgressEvent: &types.ProgressEvent{OperationStatus: types.OperationStatusFailed},
		HooksProgressEvent: []types.HookProgressEvent{
			{HookTypeName: aws.String("Org::A"), HookStatus: aws.String("HOOK_COMPLETE_SUCCEEDED")},
			{
				HookTypeName: aws.String("Org::B"), HookStatus: aws.String("HOOK_COMPLETE_FAILED"),
				HookStatusMessage: aws.String("no owner tag"),
			},
		},
	})
	_, err := cloudcontrol.NewFromConfig(stub.Config()).WaitForRequest(t.Context(),
		&cloudcontrol.WaitForRequestInput{RequestToken: "t"})
	assert.EqualError(t, err, "cloudcontrol: patch (request t): FAILED: hook Org::B: no owner tag")
}

func TestRepliesThatAWSHasGiven(t *testing.T) {
	accepted := string(fixtures.ReadOutside(t, "responses/cloudcontrol.UpdateResource.in-progress.json"))
	failed := string(fixtures.ReadOutside(t, "responses/cloudcontrol.GetResourceRequestStatus.failed.json"))
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		answer := func(operation, body string) awstest.Fault {
			return awstest.Fault{Operation: operation, Effect: awstest.Rewrite, Rewrite: func(string) string { return body }}
		}
		w.Inject(answer("UpdateResource", accepted))
		result, _ := w.patch(t, newDescription)
		assert.Equal(t, "26daf9d4-7a63-458c-bb4f-cbd8a53e40f7", result.RequestToken)

		w.Inject(answer("GetResourceRequestStatus", failed))
		_, err := w.patch(t, patch(add("/Description", `"later"`)))
		assert.ErrorContains(t, err,
			"FAILED: AlreadyExists: Resource of type 'AWS::Kinesis::Stream' with identifier 'Demo' already exists.")
	})
}

func TestARerunAfterAHandlerLostSightOfItsOperationIsNoSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		w.FailAccount(account, "no role")
		_, err := w.patch(t, newDescription)
		require.Error(t, err)
		lost := strings.NewReplacer("NotStabilized", "ServiceInternalError", "Stack set operation", "Something")
		w.Inject(awstest.Fault{Operation: "ListResourceRequests", Effect: awstest.Rewrite, Rewrite: lost.Replace})
		_, err = cloudcontrol.New(w.api).PatchStackSet(t.Context(), &input{Identifier: setName, Patch: newDescription})
		assert.ErrorContains(t, err, "the last request failed")
	})
}
