package stackset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/awsteady/awsteady/internal/ident"
)

// maxTargetsEntry leaves room to join 20,000 accounts with "/".
const maxTargetsEntry = 1 << 18

var (
	setPattern       = regexp.MustCompile(`^([a-zA-Z][-a-zA-Z0-9]{0,127})(:[-a-zA-Z0-9]{1,64})?$`)
	operationPattern = regexp.MustCompile(`^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$`)
)

// setRef is a stack set as the caller named it.
type setRef struct {
	name, ref string
	region    string // if it was named by ARN
}

func parseSetRef(field, value string) (setRef, error) {
	ref, err := ident.Required(field, value)
	if err != nil {
		return setRef{}, err
	}
	region := ""
	if parsed, err := arn.Parse(ref); err == nil && parsed.Service == "cloudformation" {
		ref, region = strings.TrimPrefix(parsed.Resource, "stackset/"), parsed.Region
	}
	match := setPattern.FindStringSubmatch(ref)
	if match == nil {
		return setRef{}, ident.Invalid(field, value, "want a stack set's name (a letter, then up to 127 letters, digits and hyphens), ID or ARN")
	}
	return setRef{name: match[1], ref: ref, region: region}, nil
}

// checkRegion keeps a set in another region from looking deleted.
func (r setRef) checkRegion(api *cloudformation.Client) error {
	if r.region == "" || r.region == api.Options().Region {
		return nil
	}
	return ident.Invalid("StackSetName", r.ref, fmt.Sprintf("the set is in %s, and the client is for %s", r.region, api.Options().Region))
}

// parseEnum reads one of an SDK enum's values in any case. Empty stays empty.
func parseEnum[E interface {
	~string
	Values() []E
}](field string, value E) (E, error) {
	clean := E(strings.ToUpper(ident.Trim(string(value))))
	if clean != "" && !slices.Contains(clean.Values(), clean) {
		return "", ident.Invalid(field, string(value), fmt.Sprintf("want one of %v", clean.Values()))
	}
	return clean, nil
}

// parseRegions keeps their order, which is the order of deployment.
func parseRegions(field string, values []string) ([]string, error) {
	regions := make([]string, len(values))
	for i, value := range values {
		var err error
		if regions[i], err = ident.Region(fmt.Sprintf("%s[%d]", field, i), value); err != nil {
			return nil, err
		}
	}
	return unique(regions), nil
}

// parseTargets returns the IDs in one entry, which may join several with "/".
func parseTargets(field, entry string) ([]string, error) {
	if len(entry) > maxTargetsEntry {
		return nil, ident.Invalid(field, entry, fmt.Sprintf("is %d bytes long; the limit is %d", len(entry), maxTargetsEntry))
	}
	var ids []string
	for part := range strings.SplitSeq(entry, "/") {
		if ident.Trim(part) == "" {
			continue
		}
		id, err := parseTarget(field, part)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		return nil, ident.Invalid(field, entry, "is empty; want an account, OU or root ID")
	}
	return ids, nil
}

func parseTarget(field, value string) (string, error) {
	id := strings.ToLower(ident.Trim(value))
	switch {
	case ident.IsOU(id):
		return id, nil
	case strings.ContainsAny(id, ",; \t\n"):
		return "", ident.Invalid(field, value, `holds more than one ID; give each its own entry, or join them with "/"`)
	case strings.HasPrefix(id, "o-"):
		return "", ident.Invalid(field, value, "is an organisation's ID; to reach every account, give its root (r-…)")
	case '0' <= id[0] && id[0] <= '9':
		return ident.Account(field, value)
	}
	return "", ident.Invalid(field, value, "want an account (12 digits), an OU (ou-1abc-abcdefg1) or a root (r-1abc)")
}

func isOU(id string) bool { return strings.HasPrefix(id, "ou-") || isRoot(id) }

func isRoot(id string) bool { return strings.HasPrefix(id, "r-") }
