package iampolicy_test

import (
	"errors"
	"fmt"

	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

func ExampleValidate() {
	err := iampolicy.Validate(`{
	  "Version": "2012-10-17",
	  "Statement": [
	    {"Sid": "read-logs", "Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:us-east-1::logs/*"}
	  ]
	}`)
	var refused *iampolicy.Error
	if errors.As(err, &refused) {
		for _, finding := range refused.Findings {
			fmt.Println(finding)
		}
	}
	// Output:
	// Statement[0].Sid: "read-logs": a Sid has only letters and digits (A-Z, a-z, 0-9)
	// Statement[0].Resource: "arn:aws:s3:us-east-1::logs/*": a bucket ARN has no region or account; write "arn:aws:s3:::logs/*"
}

func ExampleWarnings() {
	for _, warning := range iampolicy.Warnings(`{"Statement": {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}}`) {
		fmt.Println(warning)
	}
	// Output:
	// Version: is missing, so policy variables are read as plain text; write "2012-10-17"
}

func ExampleEqual() {
	written := `{"Statement": {"Effect": "Allow", "Action": ["s3:List*", "s3:Get*"], "Resource": "*"}}`
	stored := `{"Statement": [{"Sid": "", "Resource": ["*"], "Action": ["S3:Get*", "S3:List*"], "Effect": "Allow"}]}`
	fmt.Println(iampolicy.Equal(written, stored))
	// Output: true
}

func ExampleDiff() {
	before := `{"Statement": {"Sid": "Audit", "Effect": "Allow", "Action": ["s3:List*", "iam:Get*"], "Resource": "*"}}`
	after := `{"Statement": {"Sid": "Audit", "Effect": "Allow", "Action": ["iam:*", "s3:List*"], "Resource": "*"}}`
	for _, change := range iampolicy.Diff(before, after) {
		fmt.Println(change)
	}
	// Output:
	// remove Statement Audit (Allow) Action: iam:Get*
	// add Statement Audit (Allow) Action: iam:*
}

func ExampleNormalize() {
	fmt.Println(iampolicy.Normalize("%7B%22Version%22%3A%20%222012-10-17%22%7D"))
	// Output: {"Version": "2012-10-17"} <nil>
}
