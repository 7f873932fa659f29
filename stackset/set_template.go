package stackset

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/textfile"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

const (
	maxURLBytes = 5120
	// maxSavedBytes is the largest template that AWS takes by URL, as UTF-16 with CRLFs.
	maxSavedBytes = 4 << 20
)

var systemsManagerPattern = regexp.MustCompile(`^(?i:ssm[-a-z]*):\S+$`)

// template is given by its body, its URL, or not at all.
type template struct {
	Body, URL string
}

// parseTemplate reads the fields <field>Body and <field>URL.
func parseTemplate(field, body, address string) (template, error) {
	switch {
	case body != "" && address != "":
		return template{}, ident.Refuse(field+"Body", "is set beside %sURL; give one", field)
	case len(body) > maxSavedBytes:
		return template{}, template{Body: body}.checkSize(field)
	case body != "":
		text, err := textfile.Decode(body)
		if err != nil {
			return template{}, &awsteady.InvalidInputError{Field: field + "Body", Err: err}
		}
		if strings.TrimSpace(text) == "" {
			return template{}, ident.Refuse(field+"Body", "is blank")
		}
		return template{Body: text}, nil
	case address == "":
		return template{}, nil
	}
	t := template{URL: ident.TrimSpace(address)}
	// A Systems Manager document, "ssm-doc://arn:aws:ssm:…", is no URL to url.Parse.
	parsed, err := url.Parse(t.URL)
	inS3, inSystemsManager := err == nil && parsed.Scheme == "https", systemsManagerPattern.MatchString(t.URL)
	if !inS3 && !inSystemsManager || len(t.URL) > maxURLBytes {
		return template{}, ident.Invalid(field+"URL", t.String(),
			fmt.Sprintf("want an https:// address in S3, or an ssm-doc:// one in Systems Manager, of at most %d bytes", maxURLBytes))
	}
	return t, nil
}

func (t template) given() bool { return t != template{} }

func (t template) checkSize(field string) error {
	if len(t.Body) > setinput.MaxBodyBytes {
		return ident.Refuse(field+"Body", "is %d bytes long, and AWS takes %d; put it in S3 and give %sURL", len(t.Body), setinput.MaxBodyBytes, field)
	}
	return nil
}

// is reports whether t is known to be the live template. What is at a URL is never known.
func (t template) is(live *string) bool {
	text, err := textfile.Decode(aws.ToString(live))
	return err == nil && t.Body != "" && t.Body == text
}

// String shows nothing that may be secret: a body can hold defaults, and a URL a signature.
func (t template) String() string {
	if t.Body != "" {
		return fmt.Sprintf("%d bytes, sha256 %.4x", len(t.Body), sha256.Sum256([]byte(t.Body)))
	}
	return setinput.Unsigned(t.URL)
}

// declared is a template's parameters by key.
type declared map[string]types.ParameterDeclaration

func declaredBy(summary *cloudformation.GetTemplateSummaryOutput) declared {
	d := declared{}
	for _, p := range summary.Parameters {
		d[aws.ToString(p.ParameterKey)] = p
	}
	return d
}

func (d declared) has(key string) bool {
	_, ok := d[key]
	return ok
}

func (d declared) secret(key string) bool { return !d.has(key) || aws.ToBool(d[key].NoEcho) }

func (d declared) checkKeys(field string, keys []string) error {
	for _, key := range keys {
		if !d.has(key) {
			return ident.Refuse(plan.KeyField(field, key), "the template has no such parameter; it has [%s]", collect.Some(collect.SortedKeys(d)))
		}
	}
	return nil
}

// checkComplete refuses a parameter that would be left with no value. An empty default is a value.
func (d declared) checkComplete(field string, hasValue func(key string) bool) error {
	missing := collect.Where(collect.SortedKeys(d), func(key string) bool { return d[key].DefaultValue == nil && !hasValue(key) })
	if len(missing) > 0 {
		return ident.Refuse(field, "%s: no value and no default; the set needs its own, even if every instance overrides it", collect.Some(missing))
	}
	return nil
}

// summarize describes t or, if that is not given, the set's template.
func (c *call) summarize(ctx context.Context, t template) (*cloudformation.GetTemplateSummaryOutput, error) {
	in := &cloudformation.GetTemplateSummaryInput{
		CallAs: c.callAs, TemplateBody: request.Optional(t.Body), TemplateURL: request.Optional(t.URL),
	}
	if !t.given() {
		in.StackSetName = c.ref
	}
	return request.Read(ctx, c.Call, c.api.GetTemplateSummary, in)
}
