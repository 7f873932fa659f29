package iampolicy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
)

var operators = []string{
	"StringEquals", "StringNotEquals", "StringEqualsIgnoreCase", "StringNotEqualsIgnoreCase", "StringLike", "StringNotLike",
	"NumericEquals", "NumericNotEquals",
	"NumericLessThan", "NumericLessThanEquals", "NumericGreaterThan", "NumericGreaterThanEquals",
	"DateEquals", "DateNotEquals", "DateLessThan", "DateLessThanEquals", "DateGreaterThan", "DateGreaterThanEquals",
	"Bool", "BinaryEquals", "IpAddress", "NotIpAddress", "ArnEquals", "ArnLike", "ArnNotEquals", "ArnNotLike", "Null",
}

func (r *report) condition(condition jsondoc.Value, path string) {
	if !r.is(condition, jsondoc.Object, path) {
		return
	}
	for _, block := range condition.Children {
		at := jsondoc.Member(path, block.Key)
		switch {
		case isOperator(block.Key):
		case hasMembers(block):
			r.errors.addf(at, "not a known condition operator")
		default:
			r.warnings.addf(at, "not a known condition operator, which IAM accepts only while its block is empty")
		}
		if r.is(block, jsondoc.Object, at) {
			r.conditionKeys(block, at)
		}
	}
}

func (r *report) conditionKeys(block jsondoc.Value, path string) {
	seen := map[string]string{}
	comparesDates := isOperator(block.Key) && strings.Contains(block.Key, "Date")
	for _, key := range block.Children {
		at := jsondoc.Member(path, key.Key)
		folded := lowerASCII(key.Key)
		switch first, repeated := seen[folded]; {
		case repeated:
			r.warnings.addf(at, "the same key as %s, since IAM ignores its case; keep one", oneline.Quote(first))
		case !strings.Contains(key.Key, ":"):
			r.warnings.addf(at, `a condition key begins with its service and a colon, as in "aws:SourceIp"`)
		case isEmptyList(key):
			r.warnings.addf(at, "is an empty list, so there is nothing to compare with")
		}
		seen[folded] = key.Key
		for at, value := range oneOrMore(key, at) {
			switch {
			case value.Kind != jsondoc.String && value.Kind != jsondoc.Number && value.Kind != jsondoc.Bool:
				r.errors.addf(at, "expected a string, a number, true or false, found %s", value.Kind)
			case comparesDates && !isDate(value.Text):
				r.errors.addf(at, `%s is not a date; write one such as "2030-01-31T00:00:00Z", or seconds since 1970`,
					oneline.Quote(value.Text))
			}
		}
	}
}

func isOperator(name string) bool {
	if set, rest, ok := strings.Cut(name, ":"); ok && (set == "ForAllValues" || set == "ForAnyValue") {
		name = rest
	}
	return name != "NullIfExists" && slices.Contains(operators, strings.TrimSuffix(name, "IfExists"))
}

// isoDate is loose, since IAM takes a date cut short at any part. It has a year, month, day and time.
var isoDate = regexp.MustCompile(`^-?\d{1,9}(-(0?[1-9]|1[0-2])(-(0?[1-9]|[12]\d|3[01]))?)?([Tt][-+:.,\dZz]*)?$`)

// isDate reports whether IAM may take text for a date. What it does with a policy variable there is not known.
func isDate(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil || isoDate.MatchString(text) || strings.Contains(text, "${")
}

// lowerASCII leaves other letters alone: how IAM folds them is not known.
func lowerASCII(s string) string {
	return strings.Map(func(c rune) rune {
		if 'A' <= c && c <= 'Z' {
			return c - 'A' + 'a'
		}
		return c
	}, s)
}
