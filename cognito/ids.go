package cognito

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/awsteady/awsteady/internal/ident"
)

const (
	maxPoolID    = 55
	maxClientID  = 128
	maxShortName = 128 // of a pool, an app client or a group
	maxName      = 256
)

var (
	poolIDPattern   = regexp.MustCompile(`^[\w-]+_[0-9a-zA-Z]+$`)
	clientIDPattern = regexp.MustCompile(`^[\w+-]+$`)
	namePattern     = regexp.MustCompile(`^[\w\s+=,.@-]+$`)
	// awsClientID matches the IDs that AWS makes, in any case. AWS's own are in lower case.
	awsClientID = regexp.MustCompile(`^[0-9a-zA-Z]{25,26}$`)
)

// cleanPoolID reads a pool's ID, or its ARN in the Client's region.
func cleanPoolID(value, clientRegion string) (string, error) {
	const field = "UserPoolID"
	id, err := ident.Required(field, value)
	if err != nil {
		return "", err
	}
	if parsed, err := arn.Parse(id); err == nil && parsed.Service == "cognito-idp" {
		// A replica has its primary's ID, so the ID alone could reach another pool than the ARN names.
		if !strings.EqualFold(parsed.Region, clientRegion) {
			return "", ident.Invalid(field, value, "is in another region than the Client, which is for "+clientRegion)
		}
		id = strings.TrimPrefix(parsed.Resource, "userpool/")
	}
	if len(id) > maxPoolID || !poolIDPattern.MatchString(id) {
		return "", ident.Invalid(field, value, `a user pool's ID looks like "us-east-1_Example01"`)
	}
	region := regionOf(id)
	if region == strings.ToLower(region) {
		return id, nil
	}
	if id == strings.ToUpper(id) {
		return "", ident.Invalid(field, value,
			"is all in upper case, and the case of the part after the region matters; copy the ID again")
	}
	return strings.ToLower(region) + id[len(region):], nil
}

func regionOf(poolID string) string {
	region, _, _ := strings.Cut(poolID, "_")
	return region
}

func cleanClientID(field, value string) (string, error) {
	id, err := ident.Required(field, value)
	switch {
	case err != nil:
		return "", err
	case len(id) > maxClientID || !clientIDPattern.MatchString(id):
		return "", ident.Invalid(field, value,
			"an app client's ID is up to 128 letters and digits; FindClient looks one up by name")
	case awsClientID.MatchString(id) && id == strings.ToUpper(id):
		return strings.ToLower(id), nil
	}
	return id, nil
}

// cleanName reads a name or a resource server's identifier, which may end in a comma.
func cleanName(field, value string) (string, error) {
	name := ident.TrimSpace(value)
	if name == "" || longerThan(name, maxName) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", ident.Invalid(field, value, "must be one line of 1 to 256 characters")
	}
	return name, nil
}
