package iampolicy_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

const allowAll = `"Effect": "Allow", "Action": "*", "Resource": "*"`

func policy(statements ...string) string {
	return `{"Version": "2012-10-17", "Statement": [{` + strings.Join(statements, "}, {") + `}]}`
}

func withAction(action string) string {
	return policy(`"Effect": "Allow", "Resource": "*", "Action": "` + action + `"`)
}

func withResource(resource string) string {
	return policy(`"Effect": "Allow", "Action": "*", "Resource": "` + resource + `"`)
}

func withCondition(condition string) string { return policy(allowAll + `, "Condition": ` + condition) }

func findings(t *testing.T, document string) []iampolicy.Finding {
	t.Helper()
	var refusal *iampolicy.Error
	require.ErrorAs(t, iampolicy.Validate(document), &refusal, "%.200s", document)
	return refusal.Findings
}

// sureErrors has the one error of each document: its path, and a part of its message.
var sureErrors = []struct{ document, path, message string }{
	{"", "", "the document is empty"},
	{"null", "", "expected an object with a Statement, found null"},
	{"{\n  \"Statement\": [],\n}", "", "line 2, column 18: a trailing comma"},
	{`{“Statement”: []}`, "", "line 1, column 2: a curly quote"},
	{"{\"Statement\": \"caf\xE9\"}", "", "line 1, column 19: a byte that is not UTF-8"},
	{policy(allowAll + `, "Effect": "Deny"`), "Statement[0].Effect", "a repeated key"},

	{`{"PolicyVersion": {"Document": ` + policy(allowAll) + `, "VersionId": "v1"}}`, "PolicyVersion.Document", "still inside a wrapper"},
	{`{"InlinePolicy": ` + strconv.Quote(policy(allowAll)) + `}`, "InlinePolicy", "still inside a wrapper"},
	{`{"InlinePolicy": ""}`, "InlinePolicy", "still inside a wrapper"},
	{`{"Policy": "%7B%22Statement%22%3A%5B%5D%7D"}`, "Policy", "still inside a wrapper"},
	{`[` + policy(allowAll) + `]`, "[0]", "still inside a wrapper"},
	{strconv.Quote(policy(allowAll)), "", "JSON-quoted as a string"},
	{`{` + allowAll + `}`, "", "no policy around them"},
	{`[{` + allowAll + `}]`, "", "no policy around them"},

	{`{}`, "Statement", "at least one statement"},
	{`{"Statement": []}`, "Statement", "at least one statement"},
	{`{"Statement": [null]}`, "Statement[0]", "expected an object, found null"},
	{`{"Statement": "x"}`, "Statement", "expected an object, found a string"},
	{`{"Version": "2012-10-18", "Statement": {` + allowAll + `}}`, "Version", `write "2012-10-17"`},
	{`{"Version": 2012, "Statement": {` + allowAll + `}}`, "Version", "expected a string"},
	{`{"Comment": "x", "Statement": {` + allowAll + `}}`, "Comment", "unknown element"},
	{policy(allowAll + `, "Conditions": {}`), "Statement[0].Conditions", `unknown element; write "Condition"`},
	{policy(allowAll + `, "Principal": "*"`), "Statement[0].Principal", "names no principal"},
	{policy(allowAll + `, "NotPrincipal": {"AWS": "*"}`), "Statement[0].NotPrincipal", "names no principal"},
	{policy(allowAll + `, "NotAction": "s3:*"`), "Statement[0].NotAction", "not both"},
	{policy(allowAll + `, "NotResource": "*"`), "Statement[0].NotResource", "not both"},
	{policy(allowAll + `, "Sid": 1`), "Statement[0].Sid", "expected a string"},
	{policy(allowAll + `, "Sid": "é"`), "Statement[0].Sid", "only letters and digits"},
	{policy(allowAll+`, "Sid": "A"`, allowAll+`, "Sid": "A"`), "Statement[1].Sid", "also the Sid of Statement[0]"},
	{policy(`"Action": "*", "Resource": "*"`), "Statement[0].Effect", "is missing"},
	{policy(`"Effect": "allow", "Action": "*", "Resource": "*"`), "Statement[0].Effect", `write exactly "Allow" or "Deny"`},
	{policy(`"Effect": "Deny", "Resource": "*"`), "Statement[0].Action", "is missing"},
	{policy(`"Effect": "Deny", "Action": "*"`), "Statement[0].Resource", "is missing"},
	{policy(`"Effect": "Deny", "Action": [], "Resource": "*"`), "Statement[0].Action", "empty list"},
	{policy(`"Effect": "Deny", "Action": "*", "NotResource": []`), "Statement[0].NotResource", "empty list"},
	{policy(`"Effect": "Deny", "Action": ["*", ["*"]], "Resource": "*"`), "Statement[0].Action[1]", "expected a string, found a list"},
	{`{"Statement": {"Effect": "Deny", "NotAction": ["*", "x"], "Resource": "*"}}`, "Statement.NotAction[1]", "its service and a colon"},

	{withAction(""), "Statement[0].Action", "its service and a colon"},
	{withAction("s3:Get*, s3:List*"), "Statement[0].Action", "only one colon"},
	{withAction(" s3:GetObject"), "Statement[0].Action", `" s3" is not a service prefix`},
	{withAction(":GetObject"), "Statement[0].Action", "not a service prefix"},

	{withResource(""), "Statement[0].Resource", `"*" or an ARN`},
	{withResource("s3://logs"), "Statement[0].Resource", `"*" or an ARN`},
	{withResource("arn::s3:::logs"), "Statement[0].Resource", `"" is not a partition`},
	{withResource("arn:s3:::logs"), "Statement[0].Resource", `"s3" is not a partition`},
	{withResource("arn:aws:s3::logs"), "Statement[0].Resource", "a colon is missing"},
	{withResource("arn:aws::::logs"), "Statement[0].Resource", "the service is missing"},
	{withResource("arn:aws:s3:us-east-1::*"), "Statement[0].Resource", `write "arn:aws:s3:::*"`},
	{withResource("arn:aws-cn:s3:cn-north-1:111122223333:job-logs/*"), "Statement[0].Resource", `write "arn:aws-cn:s3:::job-logs/*"`},
	{withResource("arn:${aws:x}:s3:us-east-1:${aws:PrincipalAccount}:b/${aws:username}"), "Statement[0].Resource", `write "arn:${aws:x}:s3:::b/${aws:username}"`},
	{withResource("arn:aws:iam:us-east-1:111122223333:role/a"), "Statement[0].Resource", `write "arn:aws:iam::111122223333:role/a"`},
	{withResource("arn:aws:route53:us-east-1::hostedzone/Z1"), "Statement[0].Resource", `write "arn:aws:route53:::hostedzone/Z1"`},
	{withResource("arn:aws:route53::111122223333:hostedzone/Z1"), "Statement[0].Resource", `write "arn:aws:route53:::hostedzone/Z1"`},

	{withCondition(`[]`), "Statement[0].Condition", "expected an object, found a list"},
	{withCondition(`{"StringEqual": {"aws:a": "b"}}`), "Statement[0].Condition.StringEqual", "not a known condition operator"},
	{withCondition(`{"DateLessThan": {"aws:a": "31/01/2030"}}`), `Statement[0].Condition.DateLessThan["aws:a"]`, "is not a date"},
	{withCondition(`{"DateEqualsIfExists": {"aws:a": "2030-31-01"}}`), `Statement[0].Condition.DateEqualsIfExists["aws:a"]`, "is not a date"},
	{withCondition(`{"DateEquals": {"aws:a": [1, 9223372036854775808]}}`), `Statement[0].Condition.DateEquals["aws:a"][1]`, "is not a date"},
	{withCondition(`{"Bool": true}`), "Statement[0].Condition.Bool", "expected an object"},
	{withCondition(`{"Bool": {"aws:x": [true, null]}}`), `Statement[0].Condition.Bool["aws:x"][1]`, "found null"},
	{withCondition(`{"Bool": {"aws:€": true}}`), `Statement[0].Condition.Bool["aws:€"]`, "U+20AC"},
	{withResource("arn:aws:s3:::a\u200B"), "Statement[0].Resource", "invisible"},
}

func TestValidateFindsEachSureError(t *testing.T) {
	for _, c := range sureErrors {
		found := findings(t, c.document)
		if assert.Len(t, found, 1, c.document) {
			assert.Equal(t, c.path, found[0].Path, c.document)
			assert.Contains(t, found[0].Message, c.message, c.document)
		}
	}
}

func TestSoundPoliciesHaveNoFinding(t *testing.T) {
	documents := []string{
		fixtures.AssumeRolePolicy,
		`{"Version": "2012-10-17", "Statement": {` + allowAll + `}}`,
		policy(allowAll+`, "Sid": ""`, allowAll+`, "Sid": ""`, allowAll+`, "Sid": "1"`),
		withAction("SNS:Publish"), withAction("execute-api:*"),
		withCondition(`{}`),
		withCondition(`{"DateLessThan": {"aws:a": ["2030", "2030-01-31", "2030-01-31T23:59:59.5+01:00", 1900000000, "${aws:b}"]}}`),
		withCondition(`{"ForAnyValue:StringLikeIfExists": {"aws:a": ["é", 1, true, "\u20ac"]}, "Null": {"aws:b": false}}`),
	}
	for _, resource := range []string{
		"arn:*:s3:::logs/*", "arn:aws-us-gov:s3:::logs", "arn:aws:s3::*:codepipeline-*", "arn:aws:iam::aws:policy/*",
		"arn:aws:iam::${aws:PrincipalAccount}:user/${aws:username}", "arn:aws:iam::111122223333:root", "arn:aws:iam::*:*",
		"arn:aws:s3:us-east-1:111122223333:accesspoint/a/object/*", "arn:aws:s3:us-east-1:111122223333:accesspoint*",
		"arn:aws:s3:us-east-1:111122223333:job/*", "arn:aws:s3:us-east-1:111122223333:storage-lens/*",
		"arn:aws:s3:us-east-1:111122223333:storage-lens-group/*", "arn:aws:s3:us-east-1:111122223333:access-grants/default",
		"arn:aws:s3:us-west-2:111122223333:async-request/mrap/*", "arn:aws:s3::111122223333:accesspoint/a.mrap",
		"arn:aws:s3-object-lambda:us-east-1:111122223333:a", "arn:aws:waf:us-east-1:111122223333:rule/*",
	} {
		documents = append(documents, withResource(resource))
	}
	for _, document := range documents {
		assert.NoError(t, iampolicy.Validate(document))
		assert.Empty(t, iampolicy.Warnings(document))
	}
}

func TestWarningsNeverRefuse(t *testing.T) {
	for document, want := range map[string]string{
		`{"Statement": {` + allowAll + `}}`:                                     "Version: is missing",
		`{"Version": "2008-10-17", "Statement": {` + allowAll + `}}`:            `Version: "2008-10-17" reads policy variables`,
		`{"Version": "2012-10-17", "Id": "a", "Statement": {` + allowAll + `}}`: "Id: ",

		withResource("arn:aws:s3::111122223333:logs"):            "a bucket ARN has no account",
		withResource("arn:aws:s3:*:*:logs"):                      "has no region",
		withResource("arn:aws:iam:${aws:RequestedRegion}::role"): "has no region",
		withResource("arn:aws:route53:us-*::hostedzone/*"):       "has no region",
		withResource("arn:aws:*:::x"):                            "no wildcard",
		withResource("arn:aws:iam::*:roles/a"):                   "not a known type",
		withResource("arn:aws:s3:logs"):                          "six parts",
		withResource("arn:aws:sqs:*:11122223333:q"):              "leading zero",
		withResource("arn:aws:sqs:${AWS::Region}:*:q"):           "CloudFormation placeholder",
		withResource("arn:aws:s3:::logs "):                       "ends in a space",
		withAction("*:Describe*"):                                "no wildcard in the service prefix",
		withAction("s3: GetObject"):                              "no action has such a name",
		withCondition(`{"StringEqual": {}}`):                     "Statement[0].Condition.StringEqual: not a known condition operator",
		withCondition(`{"Bool": {"aws:a": true, "aws:A": 1}}`):   `the same key as "aws:a"`,
		withCondition(`{"Bool": {"a": true}}`):                   "its service and a colon",
		withCondition(`{"Bool": {"aws:a": []}}`):                 "empty list",
	} {
		assert.NoError(t, iampolicy.Validate(document))
		if warnings := iampolicy.Warnings(document); assert.Len(t, warnings, 1, document) {
			assert.Contains(t, warnings[0].String(), want)
		}
	}
}

// https://github.com/hashicorp/terraform-provider-aws/issues/31456
func TestBucketARNWithRegionAndAccountIsRefused(t *testing.T) {
	const want = `Statement[2].Resource: "arn:aws:s3:us-east-1:111122223333:shop-*": a bucket ARN has no region or account; write "arn:aws:s3:::shop-*"`
	err := iampolicy.Validate(fixtures.BadBucketPolicy)
	assert.EqualError(t, err, want)
	var invalid *awsteady.InvalidInputError
	require.ErrorAs(t, err, &invalid)
	assert.EqualError(t, invalid, "invalid Policy: "+want)
}

// https://github.com/hashicorp/terraform-provider-aws/issues/20767
func TestSidWithAHyphenIsRefused(t *testing.T) {
	assert.EqualError(t, iampolicy.Validate(policy(allowAll, allowAll+`, "Sid": "read-only"`)),
		`Statement[1].Sid: "read-only": a Sid has only letters and digits (A-Z, a-z, 0-9)`)
}

// https://github.com/hashicorp/terraform-provider-aws/issues/32010
func TestPastedNonBreakingHyphenIsRefused(t *testing.T) {
	document := withAction("sso‑directory:Search*")
	assert.Contains(t, findings(t, document), iampolicy.Finding{
		Path:    "Statement[0].Action",
		Message: fmt.Sprintf("the character '‑' (U+2011) at byte offset %d is not accepted; write a plain hyphen (-)", strings.Index(document, "‑")),
	})
}

func TestErrorHoldsEveryFindingAndShowsAFew(t *testing.T) {
	document := policy(strings.Split(strings.Repeat(`"Effect": "x\ny", "Action": "*", "Resource": "*"|`, 300)+allowAll, "|")...)
	assert.Len(t, findings(t, document), 300)
	text := iampolicy.Validate(document).Error()
	assert.True(t, strings.HasSuffix(text, ". And 295 more"), text)
	assert.NotContains(t, text, "\n")
}

func TestHostileDocumentsCostLittle(t *testing.T) {
	key := `{"` + strings.Repeat("€", 100) + `":`
	for want, document := range map[string]string{
		"the limit is 1048576":     strings.Repeat(" ", 8<<20),
		"nested more than 64 deep": strings.Repeat("[", 90_000),
		"more than 100000 values":  `{"Statement": [` + strings.Repeat("0,", 400_000) + `0]}`,
		"many times over":          "%" + strings.Repeat("25", 400_000) + "7B",
		"And 996 more":             withResource("arn:aws:s3:::" + strings.Repeat("€", 300_000)),
		"is not accepted":          `{"Statement":` + strings.Repeat(key, 60) + "[" + strings.Repeat("0,", 5000) + "0]" + strings.Repeat("}", 61),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := iampolicy.Validate(document)
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, want)
		assert.Less(t, len(err.Error()), 2500, want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(80<<20), want)
	}
}

func FuzzValidate(f *testing.F) {
	for _, c := range sureErrors {
		f.Add(c.document)
	}
	f.Add(fixtures.AssumeRolePolicy)
	f.Fuzz(func(t *testing.T, document string) {
		shown := iampolicy.Warnings(document)
		if iampolicy.Validate(document) == nil {
			require.True(t, iampolicy.Equal(document, document), "a valid policy equals itself")
		} else {
			shown = append(shown, findings(t, document)...)
		}
		for _, finding := range shown {
			require.NotEmpty(t, finding.Message)
			require.False(t, strings.ContainsAny(finding.String(), "\n\r\x1b"), finding.String())
		}
	})
}
