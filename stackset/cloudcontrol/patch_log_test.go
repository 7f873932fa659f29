package cloudcontrol_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// pass is how long a controller gives a call, and slow is a fake whose requests outlast that.
const pass = 5 * time.Second

var slow = stacksettest.Options{OperationTime: 8 * time.Second, ReadLag: 3 * time.Second}

// requeue runs a patch as a controller would, for as long as it is pending.
func (w *fixture) requeue(t *testing.T, document string, optFns ...func(*cloudcontrol.Options)) (*cloudcontrol.Result, error) {
	t.Helper()
	for range 20 {
		if result, err := w.patchWithin(t, pass, document, optFns...); !awsteady.Pending(err) {
			return result, err
		}
		time.Sleep(10 * time.Second)
	}
	require.FailNow(t, "the reruns get nowhere")
	return nil, nil
}

// leaveRunning starts a patch, and runs out of time before it ends.
func (w *fixture) leaveRunning(t *testing.T, document string) *cloudcontrol.Result {
	t.Helper()
	result, err := w.patchWithin(t, time.Second, document)
	require.True(t, awsteady.Pending(err), "%v", err)
	return result
}

func TestALaterPatchHasTheLastWord(t *testing.T) {
	for name, earlier := range map[string]func(*testing.T, *fixture){
		"left running": func(t *testing.T, w *fixture) { w.leaveRunning(t, newDescription) },
		"reply lost": func(t *testing.T, w *fixture) {
			w.Inject(awstest.Fault{Operation: "UpdateResource", Effect: awstest.LoseReply, Times: awstest.Always})
			w.leaveRunning(t, newDescription)
			w.ClearFaults()
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newFixture(slow)
				earlier(t, w)

				result, err := w.patch(t, patch(add("/Description", `"old"`)))

				require.NoError(t, err)
				assert.Equal(t, "old", w.set().Description)
				assert.Equal(t, []awsteady.Change{{
					Resource: setName, Path: "Description", Action: awsteady.Update, Before: "new", After: "old",
				}}, result.Changes)
			})
		})
	}
}

func TestAReadThatMissesTheClientsPatchIsNeverPlannedFrom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{}, func(s *stacksettest.StackSet) { s.Tags = nil })
		var untagged string
		w.Inject(awstest.Fault{
			Operation: "GetResource", Effect: awstest.Rewrite,
			Rewrite: func(body string) string { untagged = body; return body },
		})
		_, err := w.patch(t, patch(addTag("first")))
		require.NoError(t, err)
		// On this read the repair would start the list of tags afresh.
		w.Inject(awstest.Fault{
			Operation: "GetResource", Effect: awstest.Rewrite, Times: awstest.Always,
			Rewrite: func(string) string { return untagged },
		})

		_, err = w.patchWithin(t, time.Hour, patch(addTag("second")), func(o *cloudcontrol.Options) { o.Retry.Timeout = pass })

		assert.True(t, awsteady.Pending(err), "%v", err)
		assert.Equal(t, map[string]string{"first": "b"}, w.set().Tags)
	})
}

func TestARerunJoinsItsRequestAndAsksNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, asked := newFixture(slow), 0
		result, err := w.requeue(t, newTemplate, func(o *cloudcontrol.Options) {
			o.Approve = func(context.Context, []awsteady.Change) error { asked++; return nil }
		})
		require.NoError(t, err)
		assert.Len(t, result.Changes, 1)
		assert.Len(t, w.Operations(setName), 1)
		assert.Equal(t, 1, asked)
	})
}

func TestARerunReportsAFailureOnceAndThenTriesAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(slow)
		w.FailAccount(account, "no role")
		w.leaveRunning(t, newTemplate)
		time.Sleep(time.Minute)
		w.FailAccount(account, "")
		_, err := w.patch(t, newDescription)
		require.NoError(t, err, "another patch neither takes the failure nor hides it")

		_, err = w.requeue(t, newTemplate)
		assert.ErrorContains(t, err, "no role")
		_, err = w.requeue(t, newTemplate)
		assert.NoError(t, err)
	})
}

func TestARerunSendsAgainWhatNoLongerHolds(t *testing.T) {
	const otherBody = `"Parameters: {Size: {}}"`
	both := patch(add("/TemplateURL", `"`+newURL+`"`), add("/Description", `"new"`))
	for name, c := range map[string]struct {
		meanwhile func(*testing.T, *fixture)
		requests  int // of the patch that is run again
	}{
		"nothing": {func(*testing.T, *fixture) {}, 1},
		"the Client changes something else": {func(t *testing.T, w *fixture) {
			_, err := w.patch(t, patch(addTag("env")))
			require.NoError(t, err)
		}, 1},
		"the Client changes the template": {func(t *testing.T, w *fixture) {
			_, err := w.patch(t, patch(add("/TemplateBody", otherBody)))
			require.NoError(t, err)
		}, 2},
		"somebody changes the description back": {func(t *testing.T, w *fixture) {
			w.patchElsewhere(t, patch(add("/Description", `"old"`)))
		}, 2},
		"hours pass": {func(*testing.T, *fixture) { time.Sleep(2 * time.Hour) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newFixture(slow)
				first := w.leaveRunning(t, both)
				time.Sleep(time.Minute)
				c.meanwhile(t, w)

				last, err := w.requeue(t, both)

				require.NoError(t, err)
				assert.Equal(t, c.requests == 1, first.RequestToken == last.RequestToken)
				assert.Equal(t, "new", w.set().Description)
				assert.Equal(t, "Parameters: {Size: {Default: '1'}}", w.set().TemplateBody)
			})
		})
	}
}

func TestARerunNeverRemovesASecondItem(t *testing.T) {
	for _, effect := range []awstest.Effect{awstest.LoseReply, awstest.Drop} {
		synctest.Test(t, func(t *testing.T) {
			w := newFixture(slow, func(s *stacksettest.StackSet) { s.Tags = map[string]string{"first": "x", "second": "x"} })
			w.Inject(awstest.Fault{Operation: "UpdateResource", Effect: effect, Times: awstest.Always})
			w.leaveRunning(t, patch(remove("/Tags/0")))
			w.ClearFaults()
			time.Sleep(time.Minute)

			result, err := w.requeue(t, patch(remove("/Tags/0")))

			require.NoError(t, err)
			assert.Equal(t, map[string]string{"second": "x"}, w.set().Tags)
			assert.Equal(t, []awsteady.Change{{
				Resource: setName, Path: "Tags.first", Action: awsteady.Remove, Before: "x",
			}}, result.Changes)
		})
	}
}

func TestWaitForRequestEndsTheCallThatItResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(slow)
		w.FailAccount(account, "no role")
		cut := w.leaveRunning(t, newTemplate)
		_, err := w.client.WaitForRequest(t.Context(), &cloudcontrol.WaitForRequestInput{RequestToken: cut.RequestToken})
		require.ErrorContains(t, err, "no role")
		w.FailAccount(account, "")

		_, err = w.patch(t, newTemplate)

		assert.NoError(t, err)
	})
}

func TestAListThatLagsHidesNoFailureOfTheClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{})
		w.FailAccount(account, "no role")
		_, err := w.patch(t, newDescription)
		require.Error(t, err)
		w.Inject(awstest.Fault{
			Operation: "ListResourceRequests", Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" },
		})

		_, err = w.patch(t, newDescription)

		assert.ErrorContains(t, err, "the last request failed")
	})
}

func TestACallKeepsItsTimeoutWhileAnotherHasTheTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{OperationTime: time.Hour})
		done := make(chan error)
		go func() {
			_, err := w.patch(t, newDescription)
			done <- err
		}()
		synctest.Wait()

		start := time.Now()
		_, err := w.patchWithin(t, 2*time.Hour, newTemplate, func(o *cloudcontrol.Options) { o.Wait.Timeout = time.Minute })

		assert.Equal(t, time.Minute, time.Since(start))
		assert.Equal(t, retry.Busy, retry.Classify(err, nil))
		assert.True(t, awsteady.Pending(err))
		assert.NoError(t, <-done)
	})
}
