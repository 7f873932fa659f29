package iampolicy_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

func TestAWSManagedPoliciesPass(t *testing.T) {
	lines := fixtures.ReadOutside(t, "managed-policies.jsonl")
	count, warned := 0, 0
	for line := range bytes.Lines(lines) {
		var managed struct {
			Name     string
			Document json.RawMessage
		}
		require.NoError(t, json.Unmarshal(line, &managed))
		document := string(managed.Document)
		assert.NoError(t, iampolicy.Validate(document), managed.Name)

		var tree map[string]any
		require.NoError(t, json.Unmarshal(managed.Document, &tree))
		sorted, err := json.MarshalIndent(tree, "", "\t")
		require.NoError(t, err)
		assert.True(t, iampolicy.Equal(document, asIAMReturns(string(sorted))), managed.Name)

		count++
		if len(iampolicy.Warnings(document)) > 0 {
			warned++
		}
	}
	t.Logf("%d policies, %d with a warning", count, warned)
	assert.Less(t, warned, count/100, "warnings this common would be noise")
}

// sized returns a policy with that many typical statements, in one order or the other.
func sized(statements int, reversed bool) string {
	list := make([]string, statements)
	for i := range list {
		n := i
		if reversed {
			n = statements - 1 - i
		}
		list[i] = fmt.Sprintf(`"Sid": "S%d", "Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:ListBucket"],
			"Resource": ["arn:aws:s3:::b%[1]d", "arn:aws:s3:::b%[1]d/${aws:username}/*"], "Condition": {"Bool": {"aws:SecureTransport": true}}`, n)
	}
	return policy(list...)
}

// The middle size is about the most that an inline policy may hold.
var benchmarkSizes = []int{4, 40, 400}

func BenchmarkValidate(b *testing.B) {
	for _, statements := range benchmarkSizes {
		b.Run(fmt.Sprintf("statements=%d", statements), func(b *testing.B) {
			document := sized(statements, false)
			b.SetBytes(int64(len(document)))
			b.ReportAllocs()
			for b.Loop() {
				if err := iampolicy.Validate(document); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEqual(b *testing.B) {
	for _, statements := range benchmarkSizes {
		b.Run(fmt.Sprintf("statements=%d", statements), func(b *testing.B) {
			one, other := sized(statements, false), sized(statements, true)
			b.SetBytes(int64(len(one) + len(other)))
			b.ReportAllocs()
			for b.Loop() {
				if !iampolicy.Equal(one, other) {
					b.Fatal("not equal")
				}
			}
		})
	}
}
