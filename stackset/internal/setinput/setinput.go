// Package setinput holds the rules by which packages stackset and cloudcontrol read what their
// inputs have in common: a set's name and region, an idempotency token, and a template's URL.
package setinput

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/awsteady/awsteady/internal/ident"
)

const (
	// Masked is what AWS shows for the value of a NoEcho parameter.
	Masked = "****"
	// MaxBodyBytes is the largest template that AWS takes in a request. A larger one goes by URL.
	MaxBodyBytes = 51_200
)

var namePattern = regexp.MustCompile(`^([a-zA-Z][-a-zA-Z0-9]{0,127})(:[-a-zA-Z0-9]{1,64})?$`)

// Ref is a stack set as a caller named it.
type Ref struct {
	Name     string // for people, and for telling that two refs mean one set
	NameOrID string // for AWS: the ID ("name:uuid") if the caller gave an ID or an ARN
	Region   string // empty unless the caller gave an ARN
}

// ParseRef reads a stack set's name, ID or ARN.
func ParseRef(field, value string) (Ref, error) {
	id, err := ident.Required(field, value)
	if err != nil {
		return Ref{}, err
	}
	region := ""
	if parsed, err := arn.Parse(id); err == nil && parsed.Service == "cloudformation" {
		id, region = strings.TrimPrefix(parsed.Resource, "stackset/"), parsed.Region
	}
	match := namePattern.FindStringSubmatch(id)
	if match == nil {
		return Ref{}, ident.Invalid(field, value,
			"want a stack set's name (a letter, then up to 127 letters, digits and hyphens), ID or ARN")
	}
	return Ref{Name: match[1], NameOrID: id, Region: region}, nil
}

// ParseRefIn is [ParseRef] for a client in the given region. It refuses a set of another region:
// AWS would answer that the set is missing, and a provider would then forget it.
func ParseRefIn(field, value, region string) (Ref, error) {
	ref, err := ParseRef(field, value)
	if ref.Region != "" && ref.Region != region {
		return Ref{}, ident.Invalid(field, value, fmt.Sprintf("the set is in %s, and the client is for %s", ref.Region, region))
	}
	return ref, err
}

// Token reads an optional idempotency token. It refuses a blank one, which is what an unset
// variable leaves, since the caller would believe that a rerun is safe.
func Token(field, value string) (string, error) {
	token := ident.TrimSpace(value)
	if token == "" && value != "" {
		return "", ident.Invalid(field, value, "is blank")
	}
	return token, nil
}

// Enum reads one of an SDK enum's values, in upper or lower case. An empty value stays empty.
func Enum[E interface {
	~string
	Values() []E
}](field string, value E) (E, error) {
	clean := E(strings.ToUpper(ident.Trim(string(value))))
	if clean != "" && !slices.Contains(clean.Values(), clean) {
		return "", ident.Invalid(field, string(value), fmt.Sprintf("want one of %v", clean.Values()))
	}
	return clean, nil
}
