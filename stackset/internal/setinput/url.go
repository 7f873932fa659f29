package setinput

import (
	"net/url"
	"strings"
)

// versionPrefix starts the only part of an S3 URL's query that says which object is meant.
const versionPrefix = "versionId="

// Unsigned returns the URL with nothing of its query but the object's version. That is safe to show,
// and is the same however often the object is presigned, so it can stand for the URL in a call's identity.
func Unsigned(address string) string {
	object, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if strings.HasPrefix(pair, versionPrefix) {
			return object + "?" + pair
		}
	}
	return object
}

// Secrets returns the values in the URL's query that [Unsigned] drops, for a call to hide. AWS may echo
// a URL with other separators or escapes, so each value is given alone: as it is, decoded, and encoded again.
func Secrets(address string) []string {
	var secrets []string
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" || strings.HasPrefix(pair, versionPrefix) {
			continue
		}
		value := pair[strings.IndexByte(pair, '=')+1:]
		decoded, _ := url.PathUnescape(value) // It is empty, and so hides nothing, if an escape is broken.
		secrets = append(secrets, value, decoded, url.QueryEscape(value))
	}
	return secrets
}
