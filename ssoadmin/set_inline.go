package ssoadmin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/ssoadmin/iampolicy"
)

// AWS's limits on an inline policy, in bytes.
const (
	maxInline      = 32768
	maxInlineDense = 10240 // without whitespace
)

// CheckInlinePolicy judges a policy offline, exactly as
// [Client.PutInlinePolicyAndProvision] does: grammar, ARNs, characters and size.
// The error is an [*awsteady.InvalidInputError]. Warnings never refuse.
func CheckInlinePolicy(policy string) (warnings []string, err error) {
	clean, err := cleanInline("Policy", policy)
	if err != nil {
		return nil, err
	}
	return validateInline("Policy", clean)
}

func (want *desired) takeInline(spec *PermissionSetSpec) (err error) {
	if spec.InlinePolicy == nil {
		return nil
	}
	want.inline, err = cleanInline("InlinePolicy", *spec.InlinePolicy)
	if err != nil || want.skipCheck {
		return err
	}
	want.warnings, want.refusals.inline = validateInline("InlinePolicy", want.inline)
	if want.refusals.inline != nil && (len(want.inline) > maxInline || !json.Valid([]byte(want.inline))) {
		return want.refusals.inline // No set can have such a policy already, so no read could lift the refusal.
	}
	return nil
}

func cleanInline(field, policy string) (string, error) {
	clean, err := iampolicy.Normalize(policy)
	if err != nil {
		return "", &awsteady.InvalidInputError{Field: field, Err: err}
	}
	if strings.TrimSpace(clean) == "" {
		return "", ident.Refuse(field,
			"is empty; to remove the policy, use RemoveInlinePolicy or DeleteInlinePolicyAndProvision")
	}
	return clean, nil
}

func validateInline(field, policy string) (warnings []string, err error) {
	if err = iampolicy.Validate(policy); err == nil {
		err = checkInlineSize(policy)
	}
	if err != nil {
		return nil, &awsteady.InvalidInputError{Field: field, Err: err}
	}
	for _, finding := range iampolicy.Warnings(policy) {
		warnings = append(warnings, field+": "+finding.String())
	}
	if size := len(compact(policy)); size > maxInlineDense {
		const format = "%s: is %d bytes if spaces inside strings count, and AWS may refuse more than %d"
		warnings = append(warnings, fmt.Sprintf(format, field, size, maxInlineDense))
	}
	return warnings, nil
}

func checkInlineSize(policy string) error {
	dense := len(policy)
	for _, space := range []string{" ", "\t", "\n", "\r"} {
		dense -= strings.Count(policy, space)
	}
	switch {
	case dense > maxInlineDense:
		return fmt.Errorf("is %d bytes without whitespace; the limit is %d", dense, maxInlineDense)
	case len(policy) > maxInline:
		return fmt.Errorf("is %d bytes with its whitespace; the limit is %d", len(policy), maxInline)
	}
	return nil
}

// sameInline compares a stored policy with a clean one. The same text is the same, even if it is no policy.
func sameInline(live, clean string) bool {
	if live == clean || live == "" || clean == "" {
		return live == clean
	}
	text, _ := iampolicy.Normalize(live)
	return text == clean || iampolicy.Equal(live, clean)
}

// compact returns a policy on one line, or as it is if it is not JSON.
func compact(policy string) string {
	var line bytes.Buffer
	if json.Compact(&line, []byte(policy)) != nil {
		return policy
	}
	return line.String()
}
