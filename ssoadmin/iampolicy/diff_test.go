package iampolicy_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

func TestDiff(t *testing.T) {
	const (
		readLogs = `"Effect": "Allow", "Action": ["s3:Get*", "s3:List*"], "Resource": "arn:aws:s3:::logs"`
		denyIAM  = `"Effect": "Deny", "Action": "iam:*", "Resource": "*"`
	)
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"one action widens": {withAction("iam:Get*"), withAction("iam:*"), []string{
			"remove Statement[0] (Allow) Action: iam:Get*",
			"add Statement[0] (Allow) Action: iam:*",
		}},
		"a statement moves, and gains an action among respelt ones": {
			policy(readLogs, allowAll, denyIAM),
			policy(denyIAM, allowAll, `"Effect": "Allow", "Action": ["S3:LIST*", "s3:Put*", "s3:put*", "s3:Get*"], "Resource": ["arn:aws:s3:::logs"]`),
			[]string{"add Statement[2] (Allow) Action: s3:Put*"},
		},
		"the likest statement is the edited one": {
			policy(allowAll, readLogs),
			policy(readLogs + `, "Sid": "Logs"`),
			[]string{
				"remove Statement[0] (Allow)",
				"remove Statement[0] (Allow) Effect: Allow",
				"remove Statement[0] (Allow) Action: *",
				"remove Statement[0] (Allow) Resource: *",
				"add Statement Logs (Allow) Sid: Logs",
			},
		},
		"a Sid matches whatever else changes": {
			policy(`"Sid": "A", ` + denyIAM),
			policy(`"Sid": "A", "Effect": "Allow", "NotAction": "iam:*", "Resource": "*"`),
			[]string{
				"update Statement A (Allow) Effect: Deny -> Allow",
				"remove Statement A (Allow) Action: iam:*",
				"add Statement A (Allow) NotAction: iam:*",
			},
		},
		"conditions": {
			withCondition(`{"Bool": {"aws:A": true}, "StringEquals": {"aws:b": ["x", "y"]}}`),
			withCondition(`{"Bool": {"AWS:a": "true"}, "StringEquals": {"aws:b": ["y", ""]}, "Null": {}}`),
			[]string{
				`remove Statement[0] (Allow) Condition.StringEquals["aws:b"]: x`,
				`add Statement[0] (Allow) Condition.StringEquals["aws:b"]: ""`,
				`add Statement[0] (Allow) Condition.Null: {}`,
			},
		},
		"the version": {`{"Version": "2008-10-17", "Statement": {` + denyIAM + `}}`, asIAMReturns(policy(denyIAM)), []string{
			"update Policy Version: 2008-10-17 -> 2012-10-17",
		}},
		"a first policy": {"", policy(denyIAM), []string{
			"add Policy Version: 2012-10-17",
			"add Statement[0] (Deny)",
			"add Statement[0] (Deny) Effect: Deny",
			"add Statement[0] (Deny) Action: iam:*",
			"add Statement[0] (Deny) Resource: *",
		}},
		"text that is no policy": {"{", `{"Statement": []}`, []string{`update Policy: { -> {"Statement": []}`}},
	} {
		var lines []string
		for _, change := range iampolicy.Diff(c.before, c.after) {
			lines = append(lines, change.String())
		}
		assert.Equal(t, c.want, lines, name)
	}
}

func TestDiffOfAWSManagedPolicies(t *testing.T) {
	const planted = "made-up:Everything*"
	previous := ""
	for line := range bytes.Lines(fixtures.ReadOutside(t, "managed-policies.jsonl")) {
		var managed struct {
			Name     string
			Document map[string]any
		}
		require.NoError(t, json.Unmarshal(line, &managed))
		text := func() string {
			document, err := json.Marshal(managed.Document)
			require.NoError(t, err)
			return string(document)
		}
		original := text()
		assert.Equal(t, iampolicy.Equal(previous, original), len(iampolicy.Diff(previous, original)) == 0, managed.Name)
		previous = original

		statements := asList(managed.Document["Statement"])
		slices.Reverse(statements)
		managed.Document["Statement"] = statements
		assert.Empty(t, iampolicy.Diff(original, text()), managed.Name)

		edited, element := statements[0].(map[string]any), "Action"
		if edited[element] == nil {
			element = "NotAction"
		}
		edited[element] = append(asList(edited[element]), planted)
		changes := iampolicy.Diff(original, text())
		require.NotEmpty(t, changes, managed.Name)
		want := awsteady.Change{Resource: changes[0].Resource, Path: element, Action: awsteady.Add, After: planted}
		assert.Equal(t, []awsteady.Change{want}, changes, managed.Name)
	}
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func FuzzDiff(f *testing.F) {
	for i, c := range sureErrors[1:] {
		f.Add(sureErrors[i].document, c.document)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		require.Equal(t, iampolicy.Equal(before, after), len(iampolicy.Diff(before, after)) == 0)
	})
}
