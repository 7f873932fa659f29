package ssoadmintest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const (
	maxInline      = 32768
	maxInlineDense = 10240
)

var (
	inlinePattern = regexp.MustCompile(`^[\t\n\r\x20-\x{FF}]+$`)
	sidPattern    = regexp.MustCompile(`^[0-9A-Za-z]*$`)
	// regional matches an ARN of a global service that has a literal region.
	regional = regexp.MustCompile(`^arn:[^:]*:(s3|iam|route53):[a-z0-9-]+:`)
	// regionalS3 matches the S3 resources that do have one.
	regionalS3 = regexp.MustCompile(`^arn:[^:]*:s3:[^:]*:[^:]*:` +
		`(accesspoint|job|storage-lens|storage-lens-group|access-grants|async-request)/`)
)

// oneOrMore is a policy element that is a value or a list of values.
type oneOrMore[T any] []T

func (list *oneOrMore[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(list))
}

type statement struct {
	Sid, Effect             string
	Action, NotAction       oneOrMore[string]
	Resource, NotResource   oneOrMore[string]
	Principal, NotPrincipal json.RawMessage
}

// statements returns a policy's statements, or none if it cannot be read.
func statements(policy string) []statement {
	var document struct{ Statement oneOrMore[statement] }
	if json.Unmarshal([]byte(policy), &document) != nil {
		return nil
	}
	return document.Statement
}

func getInline(_ *input, s *state) (object, error) {
	return object{"InlinePolicy": s.InlinePolicy}, nil
}

// putInline checks characters, size and a little grammar. IAM checks the rest, in each account.
func (f *Fake) putInline(in *input, s *state) error {
	s.InlinePolicy = in.InlinePolicy
	size := len(strings.Join(strings.Fields(in.InlinePolicy), ""))
	var compact bytes.Buffer
	if f.opts.Contrary && json.Compact(&compact, []byte(in.InlinePolicy)) == nil {
		s.InlinePolicy, size = compact.String(), compact.Len()
	}
	parsed := statements(in.InlinePolicy)
	switch {
	case !inlinePattern.MatchString(in.InlinePolicy):
		return wire.Errorf(validation,
			`Value of input 'inlinePolicy' failed to satisfy constraint: `+
				`Member must satisfy regular expression pattern: [\u0009\u000A\u000D\u0020-\u00FF]+`)
	case len(in.InlinePolicy) > maxInline:
		return invalid("inlinePolicy")
	case size > maxInlineDense:
		return wire.Errorf(validation,
			"Current size of the non-whitespace characters present in the InlinePolicy Document is %d bytes "+
				"which has exceeded the maximum limit of %d bytes", size, maxInlineDense)
	case len(parsed) == 0 || slices.ContainsFunc(parsed, func(s statement) bool { return !sidPattern.MatchString(s.Sid) }):
		return wire.Errorf(validation, "Invalid PermissionsPolicy Document %s.", in.InlinePolicy)
	}
	return nil
}

func (f *Fake) deleteInline(_ *input, s *state) error {
	if s.InlinePolicy == "" && f.opts.Contrary {
		return wire.Errorf(notFound, "Could not find InlinePolicy for PermissionSet %s", s.ARN)
	}
	s.InlinePolicy = ""
	return nil
}

// iamRefuses reports whether IAM would find the policy malformed.
func iamRefuses(policy string) bool {
	return slices.ContainsFunc(statements(policy), func(s statement) bool {
		return s.Principal != nil || s.NotPrincipal != nil || s.Effect != "Allow" && s.Effect != "Deny" ||
			(len(s.Action) == 0) == (len(s.NotAction) == 0) || (len(s.Resource) == 0) == (len(s.NotResource) == 0) ||
			slices.ContainsFunc(slices.Concat(s.Resource, s.NotResource), malformedResource)
	})
}

func malformedResource(resource string) bool {
	if !strings.HasPrefix(resource, "arn:") {
		return resource != "*"
	}
	return regional.MatchString(resource) && !regionalS3.MatchString(resource)
}
