package cloudcontrol_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/model"
	"github.com/awsteady/awsteady/stackset/cloudcontrol"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// trackedSetting is a setting that only one worker patches, so that the worker knows what it may hold.
type trackedSetting struct {
	values  []string
	patch   func(value string) string
	read    func(stacksettest.StackSet) string
	inStack func(stacksettest.Stack) string // nil if a stack does not show it
	// possible has the value of the last success, and those of the calls since that may have landed.
	possible []string
}

func templateFor(version string) string { return "Parameters: {Size: {}}\nDescription: " + version }

// trackedSettings returns two settings for each worker. The second is a tag, whose repair may rewrite the whole list.
func trackedSettings(w *fixture) [][]*trackedSetting {
	for _, version := range []string{"a", "b"} {
		w.AddTemplate("https://example.test/"+version, templateFor(version))
	}
	workers := [][]*trackedSetting{
		{{
			values: []string{"old", "new"},
			patch:  func(value string) string { return add("/Description", strconv.Quote(value)) },
			read:   func(set stacksettest.StackSet) string { return set.Description },
		}},
		{{
			values: []string{templateFor("a"), templateFor("b"), templateFor("inline")},
			patch: func(body string) string {
				if version := body[strings.LastIndex(body, " ")+1:]; version != "inline" {
					return add("/TemplateURL", `"https://example.test/`+version+`"`)
				}
				return add("/TemplateBody", strconv.Quote(body))
			},
			read:    func(set stacksettest.StackSet) string { return set.TemplateBody },
			inStack: func(stack stacksettest.Stack) string { return stack.TemplateBody },
		}},
		{{
			values: []string{"5", "6"},
			patch: func(value string) string {
				return add("/Parameters", `[{"ParameterKey": "Size", "ParameterValue": "`+value+`"}]`)
			},
			read:    func(set stacksettest.StackSet) string { return set.Parameters["Size"] },
			inStack: func(stack stacksettest.Stack) string { return stack.Parameters["Size"] },
		}},
	}
	for worker := range workers {
		key := fmt.Sprint("worker", worker)
		workers[worker] = append(workers[worker], &trackedSetting{
			values:  []string{"b"},
			patch:   func(string) string { return addTag(key) },
			read:    func(set stacksettest.StackSet) string { return set.Tags[key] },
			inStack: func(stack stacksettest.Stack) string { return stack.Tags[key] },
		})
		for _, setting := range workers[worker] {
			setting.possible = []string{setting.read(w.set())}
		}
	}
	return workers
}

// replayRecentReads makes reads of the set lag further than a request's status does, as the fake's own lag never would.
func replayRecentReads(w *fixture, lag time.Duration) {
	var mu sync.Mutex
	var cached string
	var expires time.Time
	w.Inject(awstest.Fault{Operation: "GetResource", Times: awstest.Always, Effect: awstest.Rewrite,
		Rewrite: func(body string) string {
			mu.Lock()
			defer mu.Unlock()
			if !time.Now().Before(expires) {
				cached, expires = body, time.Now().Add(2*lag)
			}
			return cached
		}})
}

// Up to three workers share a Client, amid faults, cuts, reruns and failing operations.
// After each success the change is in the set and in its stack, and no other setting has moved.
func TestRandomSequences(t *testing.T) {
	const reason = "no room"
	succeeded := 0
	model.Run(t, 40, func(t *testing.T, sequence model.Sequence) {
		opts := stacksettest.Options{Contrary: sequence.Contrary, ReadLag: sequence.ReadLag}
		opts.OperationTime = model.Pick(sequence.Rand, time.Second, 8*time.Second)
		w := newFixture(opts, func(s *stacksettest.StackSet) { s.Tags = nil })
		workers, before := trackedSettings(w), w.set()
		sequence.Disturb(w.Server, "ThrottlingException")
		replayRecentReads(w, sequence.ReadLag)
		successes := make([]int, len(workers))

		sequence.Concurrently(1+sequence.Rand.IntN(len(workers)), func(worker int, random *rand.Rand) {
			var setting *trackedSetting
			var value string
			var err error
			for range 6 {
				if err == nil || random.IntN(2) == 0 { // Otherwise it is a rerun.
					setting = model.Pick(random, workers[worker]...)
					value = model.Pick(random, setting.values...)
				}
				w.FailAccount(account, model.Pick(random, "", "", "", "", "", "", "", reason))
				_, err = w.client.PatchStackSet(model.Context(t, random, 20*time.Second), &input{
					Identifier: setName, Patch: patch(setting.patch(value)),
				})
				setting.possible = append(setting.possible, value)
				if err == nil {
					successes[worker]++
					setting.possible = []string{value}
					if stack, _ := w.Stack(setName, account, "us-east-1"); setting.inStack != nil {
						assert.Equal(t, value, setting.inStack(stack), "in the stack")
					}
				} else if failed := new(cloudcontrol.RequestError); errors.As(err, &failed) {
					assert.ErrorContains(t, err, reason)
				} else if !awsteady.Pending(err) {
					assert.ErrorContains(t, err, "context canceled")
				}
				for _, own := range workers[worker] {
					assert.Contains(t, own.possible, own.read(w.set()))
				}
			}
		})

		time.Sleep(time.Hour)
		for _, setting := range slices.Concat(workers...) {
			assert.Contains(t, setting.possible, setting.read(w.set()), "at the end")
		}
		assert.Equal(t, before.AutoDeployment, w.set().AutoDeployment)
		assert.Len(t, w.Instances(setName), 1)
		succeeded += successes[0] + successes[1] + successes[2]
	})
	t.Logf("%d calls succeeded", succeeded)
	assert.Positive(t, succeeded)
}
