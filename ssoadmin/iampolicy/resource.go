package iampolicy

import (
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/oneline"
)

const arnParts = "an ARN has six parts: arn:partition:service:region:account:resource"

// regionalS3Types are the S3 resources that, unlike buckets and objects, have a region and an account.
var regionalS3Types = []string{"accesspoint", "job", "storage-lens", "storage-lens-group", "access-grants", "async-request"}

// iamTypes are those in IAM's own refusal and in its service reference. The list grows, so another type is only a warning.
var iamTypes = []string{
	"root", "user", "federated-user", "role", "group", "instance-profile", "mfa", "server-certificate",
	"policy", "sms-mfa", "saml-provider", "oidc-provider", "report", "access-report", "role-template",
	"delegation-request", "assumed-role", "contextProvider",
}

// arnPattern is an ARN in a policy. The SDK's arn.Parse would split it inside ${aws:username}.
type arnPattern struct {
	partition, service, region, account, resource string
	complete                                      bool
}

func parseARN(text string) arnPattern {
	var a arnPattern
	rest := strings.TrimPrefix(text, "arn:")
	for _, field := range [...]*string{&a.partition, &a.service, &a.region, &a.account} {
		*field, rest, a.complete = cutField(rest)
	}
	a.resource = rest
	return a
}

// cutField cuts at the first colon that is outside a policy variable.
func cutField(s string) (field, rest string, found bool) {
	lastBrace, inVariable := strings.LastIndexByte(s, '}'), false
	for i := range len(s) {
		switch {
		case i < lastBrace && strings.HasPrefix(s[i:], "${"):
			inVariable = true
		case s[i] == '}':
			inVariable = false
		case s[i] == ':' && !inVariable:
			return s[:i], s[i+1:], true
		}
	}
	return s, "", false
}

// quoted returns the ARN in quotes, for advice on what to write.
func (a arnPattern) quoted() string {
	return oneline.Quote(strings.Join([]string{"arn", a.partition, a.service, a.region, a.account, a.resource}, ":"))
}

// isPattern reports whether a field has a wildcard or a policy variable.
func isPattern(field string) bool {
	return strings.ContainsAny(field, "*?") || strings.Contains(field, "${")
}

func isLiteral(field string) bool { return field != "" && !isPattern(field) }

func (r *report) resource(text, path string) {
	if problem := resourceError(text); problem != "" {
		r.errors.addf(path, "%s: %s", oneline.Quote(text), problem)
	} else if doubt := resourceDoubt(text); doubt != "" {
		r.warnings.addf(path, "%s: %s", oneline.Quote(text), doubt)
	}
}

// resourceError says why IAM refuses a resource, or returns "".
func resourceError(text string) string {
	switch a := parseARN(text); {
	case text == "*":
	case !strings.HasPrefix(text, "arn:"):
		return `a resource is "*" or an ARN, which begins "arn:"`
	case !isPattern(a.partition) && !strings.HasPrefix(a.partition, "aws"):
		return oneline.Quote(a.partition) + ` is not a partition; write "aws", "aws-cn", "aws-us-gov" or "*"`
	case !a.complete && strings.Contains(text, "::") && !strings.Contains(text, "${"):
		return "a colon is missing; " + arnParts
	case !a.complete: // IAM accepts an ARN that only stops early, such as arn:aws:sqs.
	case a.service == "":
		return "the service is missing; " + arnParts
	case a.isBucket() && isLiteral(a.region):
		a.region, a.account = "", ""
		return "a bucket ARN has no region or account; write " + a.quoted()
	case a.service == "route53" && (isLiteral(a.region) || isLiteral(a.account)):
		a.region, a.account = "", ""
		return "a Route 53 ARN has no region or account; write " + a.quoted()
	case a.service == "iam" && isLiteral(a.region):
		a.region = ""
		return "an IAM ARN has no region; write " + a.quoted()
	}
	return ""
}

// resourceDoubt says what is odd about a resource that has no sure error, or returns "".
func resourceDoubt(text string) string {
	switch a := parseARN(text); {
	case text == "*":
	case strings.Contains(text, "${AWS::"):
		return "a CloudFormation placeholder that was not filled in"
	case !a.complete:
		return arnParts
	case isPattern(a.service):
		return "IAM's guide allows no wildcard or variable in the service"
	case a.region != "" && (a.isBucket() || a.service == "iam" || a.service == "route53"):
		return "such a resource has no region; leave that part empty"
	case a.isBucket() && isLiteral(a.account):
		return "a bucket ARN has no account; leave that part empty"
	case isLiteral(a.account) && a.account != "aws" && !isAccountID(a.account):
		return "an account ID is 12 digits; it may have lost a leading zero"
	case a.service == "iam" && !a.hasIAMType():
		return "not a known type of IAM resource, such as role/ or user/"
	case text != strings.TrimSpace(text):
		return "ends in a space, which is part of the name to match"
	}
	return ""
}

// isBucket reports whether a names buckets or objects. IAM counts a bare * among them.
func (a arnPattern) isBucket() bool {
	end := strings.IndexAny(a.resource, "/*")
	return a.service == "s3" && (end < 0 || !slices.Contains(regionalS3Types, a.resource[:end]))
}

func (a arnPattern) hasIAMType() bool {
	kind, _, _ := strings.Cut(a.resource, "/")
	return a.resource == "*" || slices.Contains(iamTypes, kind)
}

func isAccountID(s string) bool { return len(s) == 12 && isDigits(s) }

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }
