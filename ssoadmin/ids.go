package ssoadmin

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/awsteady/awsteady/internal/ident"
)

const uuid = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	// A set's ARN may also be its instance's ARN with /ps-… added, which is how the moto simulator makes them.
	ssoARN = regexp.MustCompile(`^(?i)arn:(aws[a-z-]*):sso:::(permissionSet|instance)/` +
		`((?:sso)?ins)-([a-z0-9.-]{16})(?:/(ps)-([a-z0-9./-]{16}))?$`)
	hexID       = regexp.MustCompile(`^[[:xdigit:]]+$`)
	namePattern = regexp.MustCompile(`^[\w+=,.@-]+$`)
	principalID = regexp.MustCompile(`^([0-9a-f]{10}-)?` + uuid + `$`)
	wholeUUID   = regexp.MustCompile(`^` + uuid + `$`)
	requestID   = regexp.MustCompile(`^[\w-]{1,128}$`) // AWS makes UUIDs, and a stub anything
)

// setID names a permission set. One that is sought by name has no ARN until it is found.
type setID struct{ arn, instance, name string }

// String returns the set as the caller named it.
func (s setID) String() string { return cmp.Or(s.name, s.arn, s.instance) }

// short returns the set as an error names it.
func (s setID) short() string {
	if i := strings.Index(s.arn, "/ps-"); i >= 0 {
		return s.arn[i+1:]
	}
	return s.String()
}

// namedTwice reports whether input gave both an ARN and a name, which only a read can compare.
func (s setID) namedTwice() bool { return s.arn != "" && s.name != "" }

func (s setID) partition() string { return strings.Split(s.instance, ":")[1] }

// parseSSOARN reads the ARN of an instance or of a set, in any case.
func parseSSOARN(value string) (setID, bool) {
	m := ssoARN.FindStringSubmatch(value)
	if m == nil {
		return setID{}, false
	}
	// AWS makes IDs of lower-case hex, although its pattern allows more.
	lower := func(id string) string {
		if strings.HasPrefix(value, "ARN") || hexID.MatchString(id) {
			return strings.ToLower(id)
		}
		return id
	}
	prefix, instance := "arn:"+strings.ToLower(m[1])+":sso:::", strings.ToLower(m[3])+"-"+lower(m[4])
	id, kind := setID{instance: prefix + "instance/" + instance}, "permissionSet/"
	if strings.EqualFold(m[2], "instance") {
		kind = "instance/"
	} else if m[5] == "" {
		return setID{}, false
	}
	if m[5] != "" {
		id.arn = prefix + kind + instance + "/ps-" + lower(m[6])
	}
	return id, true
}

func parseSetARN(value string) (setID, error) {
	const field = "PermissionSetARN"
	clean, err := ident.Required(field, value)
	if err != nil {
		return setID{}, err
	}
	id, ok := parseSSOARN(clean)
	if !ok || id.arn == "" {
		return setID{}, ident.Invalid(field, value,
			"want a permission set's ARN, such as arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-0123456789abcdef")
	}
	return id, nil
}

func parseInstanceARN(value string) (setID, error) {
	const field = "InstanceARN"
	clean, err := ident.Required(field, value)
	if err != nil {
		return setID{}, err
	}
	id, ok := parseSSOARN(clean)
	if !ok || id.arn != "" {
		return setID{}, ident.Invalid(field, value,
			"want an instance's ARN, such as arn:aws:sso:::instance/ssoins-0123456789abcdef")
	}
	return id, nil
}

// parseScope reads a set's ARN, an instance's, or both if they agree.
func parseScope(setARN, instanceARN string) (setID, error) {
	if setARN == "" && instanceARN == "" {
		return setID{}, ident.Invalid("PermissionSetARN", "", "is required, unless InstanceARN is given")
	}
	if setARN == "" {
		return parseInstanceARN(instanceARN)
	}
	set, err := parseSetARN(setARN)
	if err != nil || instanceARN == "" {
		return set, err
	}
	instance, err := parseInstanceARN(instanceARN)
	if err == nil && instance.instance != set.instance {
		err = ident.Invalid("InstanceARN", instanceARN, "is not the instance of PermissionSetARN")
	}
	return set, err
}

// parseSet reads a set's ARN, or its instance and name. A name beside an ARN is kept, to be checked.
func parseSet(setARN, instanceARN, name string) (setID, error) {
	if setARN == "" && instanceARN == "" && name != "" {
		return setID{}, ident.Invalid("InstanceARN", "", "is required with Name")
	}
	set, err := parseScope(setARN, instanceARN)
	byARNAlone := set.arn != "" && name == ""
	if err != nil || byARNAlone {
		return set, err
	}
	const maxName = 32
	set.name, err = parseName("Name", name, maxName)
	return set, err
}

func parseName(field, value string, limit int) (string, error) {
	name := ident.TrimSpace(value)
	if len(name) > limit || !namePattern.MatchString(name) {
		return "", ident.Invalid(field, value, fmt.Sprintf("a name is 1 to %d letters, digits or _+=,.@-", limit))
	}
	return name, nil
}

func parsePrincipalID(value string) (string, error) {
	const field = "PrincipalID"
	id, err := ident.Required(field, value)
	if id = strings.ToLower(id); err == nil && !principalID.MatchString(id) {
		return "", ident.Invalid(field, value,
			"want the ID of a user or group in the identity store, such as f81d4fae-7dec-11d0-a765-00a0c91e6bf6")
	}
	return id, err
}

func parseRequestID(value string) (string, error) {
	id := ident.Trim(value)
	if !requestID.MatchString(id) {
		return "", ident.Invalid("RequestID", value, "want the ID that AWS gave the request")
	}
	if lower := strings.ToLower(id); wholeUUID.MatchString(lower) {
		return lower, nil
	}
	return id, nil
}
