// Package ident reads IDs as people paste them, and refuses what is not one.
package ident

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/oneline"
)

// MaxLength is the longest ID or ARN accepted, in bytes. It is AWS's own limit for an ARN.
const MaxLength = 2048

const accountDigits = 12

var (
	digits         = regexp.MustCompile(`^[0-9]+$`)
	consoleAccount = regexp.MustCompile(`^[0-9]{4}-[0-9]{4}-[0-9]{4}$`)
	scientific     = regexp.MustCompile(`^[0-9]([.,][0-9]+)?[eE]\+?[0-9]+$`)
)

// Trim removes the spaces, byte order marks and zero-width characters around s,
// and a comma or semicolon left from a list.
func Trim(s string) string {
	s = strings.TrimRightFunc(s, func(r rune) bool { return r == ',' || r == ';' || blank(r) })
	return strings.TrimLeftFunc(s, blank)
}

// TrimSpace is [Trim] for a name in which a comma is legal: it removes only what cannot be seen.
func TrimSpace(s string) string { return strings.TrimFunc(s, blank) }

func blank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// Invalid returns the error for a field whose value is not secret.
func Invalid(field, value, reason string) error {
	return &awsteady.InvalidInputError{Field: field, Reason: oneline.Quote(value) + ": " + reason}
}

// Refuse returns the error for a field, with a reason that says all there is to say.
func Refuse(field, format string, args ...any) error {
	return &awsteady.InvalidInputError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// Required returns value after [Trim], and refuses one that is empty or over [MaxLength].
func Required(field, value string) (string, error) {
	if len(value) > MaxLength {
		return "", Invalid(field, value, fmt.Sprintf("is %d bytes long; the limit is %d", len(value), MaxLength))
	}
	clean := Trim(value)
	if clean == "" {
		return "", Invalid(field, value, "is required")
	}
	return clean, nil
}

// Account returns the 12 digits of an account ID, which may be grouped as the console shows it.
func Account(field, value string) (string, error) {
	id, err := Required(field, value)
	switch {
	case err != nil:
		return "", err
	case consoleAccount.MatchString(id):
		return strings.ReplaceAll(id, "-", ""), nil
	case scientific.MatchString(id):
		return "", Invalid(field, value, "a spreadsheet has rounded this account ID as a number; copy its 12 digits again, as text")
	case !digits.MatchString(id) || len(id) > accountDigits:
		return "", Invalid(field, value, "an account ID is 12 digits")
	case len(id) < accountDigits:
		padded := strings.Repeat("0", accountDigits-len(id)) + id
		return "", Invalid(field, value, fmt.Sprintf("an account ID is 12 digits, and this has %d; if it lost a leading zero, write %q", len(id), padded))
	}
	return id, nil
}
