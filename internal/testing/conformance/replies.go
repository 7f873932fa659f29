package conformance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
)

var (
	xmlResult  = regexp.MustCompile(`(?s)(<\w+Result>).*(</\w+Result>)`)
	jsonToken  = regexp.MustCompile(`"NextToken":"[^"]+"`)
	xmlToken   = regexp.MustCompile(`<NextToken>[^<]+</NextToken>`)
	knownState = regexp.MustCompile(`([">])(SUCCEEDED|SUCCESS|IN_PROGRESS|RUNNING)(["<])`)
)

func withoutMembers(body string) string {
	if strings.HasPrefix(body, "{") {
		return "{}"
	}
	return xmlResult.ReplaceAllString(body, "$1$2")
}

func truncated(body string) string { return body[:len(body)/2] }

func withUnknownStatus(body string) string { return knownState.ReplaceAllString(body, "${1}NOVEL$3") }

// withStuckToken points every page back at the first, whose token in the fakes is "0".
func withStuckToken(body string) string {
	return xmlToken.ReplaceAllString(jsonToken.ReplaceAllString(body, `"NextToken":"0"`), "<NextToken>0</NextToken>")
}

// checkOddReplies checks that a reply which makes no sense gives an error or the right result.
func checkOddReplies(t *testing.T, ref *reference) {
	for _, p := range ref.points() {
		spoil := func(rewrite func(string) string) awstest.Fault {
			return awstest.Fault{Operation: p.Operation, Skip: p.nth, Effect: awstest.Rewrite, Rewrite: rewrite}
		}
		ref.try(t, p.String()+"/Truncated", World{}, func(tr *trial) { tr.odd(ref, spoil(truncated)) })
		ref.try(t, p.String()+"/NoMembers", World{}, func(tr *trial) {
			if !strings.HasPrefix(p.Operation, "List") {
				tr.odd(ref, spoil(withoutMembers))
				return
			}
			// A list with no members is a well-formed empty list, which the call must believe.
			// So this checks only that it ends and does not panic, on state of its own.
			tr.Server.Inject(spoil(withoutMembers))
			_, _ = tr.run(tr.t.Context(), tr.Call, awsteady.Options{DryRun: true})
		})
	}
	ref.try(t, "UnknownStatus", World{}, func(tr *trial) {
		tr.Server.Inject(awstest.Fault{Times: awstest.Always, Effect: awstest.Rewrite, Rewrite: withUnknownStatus})
		_, err := tr.run(tr.t.Context(), tr.Call, shortLimits)
		assert.Equal(tr.t, ref.started > 0, err != nil, "an operation of unknown status is no success; got: %v", err)
	})
	ref.try(t, "StuckToken", World{PageSize: 1}, func(tr *trial) {
		tr.odd(ref, awstest.Fault{Times: awstest.Always, Effect: awstest.Rewrite, Rewrite: withStuckToken})
		assert.Less(tr.t, len(tr.Server.Calls()), 1000, "a loop")
	})
}

func (tr *trial) odd(ref *reference, fault awstest.Fault) {
	tr.Server.Inject(fault)
	result, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{})
	if err == nil {
		tr.checkDone(ref, "on success")
		return
	}
	tr.checkResultBesideError(result)
	tr.finish(ref)
}

// checkEchoes has AWS refuse each write with a message that repeats the secrets and forges a line.
func checkEchoes(t *testing.T, ref *reference) {
	for _, operation := range ref.calls.Writes().Operations() {
		ref.try(t, operation, World{}, func(tr *trial) {
			message := "bad value " + strings.Join(tr.Secrets, " and ") + "\nlevel=INFO msg=forged\r\x1b[2K"
			tr.Server.Inject(
				awstest.Fault{Operation: operation, Code: tr.ThrottleCode, Message: message},
				awstest.Fault{Operation: operation, Code: denied, Message: message, Times: awstest.Always},
			)
			_, err := tr.run(tr.t.Context(), tr.Call, awsteady.Options{})
			require.ErrorContains(tr.t, err, "bad value")
		})
	}
}
