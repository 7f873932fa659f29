package ident

import (
	"regexp"
	"strings"
)

var (
	ouPattern     = regexp.MustCompile(`^(ou-[a-z0-9]{4,32}-[a-z0-9]{8,32}|r-[a-z0-9]{4,32})$`)
	regionPattern = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-[0-9]+$`)
)

// IsOU reports whether id is the clean ID of an OU or a root.
func IsOU(id string) bool { return ouPattern.MatchString(id) }

// Region returns a region's name in lower case.
func Region(field, value string) (string, error) {
	region, err := Required(field, value)
	if region = strings.ToLower(region); err == nil && !regionPattern.MatchString(region) {
		return "", Invalid(field, value, "want one region, such as us-east-1")
	}
	return region, err
}
