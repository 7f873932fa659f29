package ssoadmin

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

// AWS's limits.
const (
	maxDescription = 700
	maxRelayState  = 240
	minSession     = time.Hour
	maxSession     = 12 * time.Hour
	maxTags        = 75
	maxTagKey      = 128
	maxTagValue    = 256
)

// maxListed keeps the check of a hostile list of policies quick. A set has at most 25.
const maxListed = 2000

var (
	notInDescription = regexp.MustCompile(`[^\t\n\r\x20-\x7E\x{A1}-\x{FF}]`)
	notInRelayState  = regexp.MustCompile("[^ -~]|[<>^`]")
	notInTag         = regexp.MustCompile(`[^\p{L}\p{Z}\p{N}_.:/=+@-]`)
)

// desired is a spec after its check, with every value in its clean form.
type desired struct {
	set               setID
	attributes        attributesEdit
	inline            string
	managed, customer Attachments[policy]
	boundary          policy
	setTags           map[string]string
	removeTags        []string

	removeInline, removeBoundary             bool
	skipCheck, skipProvision, forceProvision bool

	// skipProvisionIfNew spares the provisioning of a set that the call creates, which is in no account yet.
	skipProvisionIfNew bool
	// exact removes whatever the rest does not name.
	exact bool

	refusals refusals
	warnings []string
}

// refusals say why AWS would not take a value today. A set may have the value from earlier days, and then it stays.
type refusals struct{ description, relayState, inline error }

// refusal returns the error for a value that AWS would not take, and that live does not have already.
func (want *desired) refusal(live *state) error {
	switch merged := want.attributes.merge(live.attributes); {
	case want.refusals.description != nil && merged.description != live.attributes.description:
		return want.refusals.description
	case want.refusals.relayState != nil && merged.relayState != live.attributes.relayState:
		return want.refusals.relayState
	case want.refusals.inline != nil && !sameInline(live.inline, want.inline):
		return want.refusals.inline
	}
	return nil
}

// parts returns what must be read to plan want.
func (want *desired) parts() Parts {
	if want.exact {
		return allParts
	}
	var parts Parts
	add := func(part Parts, named bool) {
		if named {
			parts |= part
		}
	}
	add(PartAttributes, want.attributes != attributesEdit{})
	add(PartInlinePolicy, want.inline != "" || want.removeInline)
	add(PartManagedPolicies, want.managed.named())
	add(PartCustomerManagedPolicies, want.customer.named())
	add(PartBoundary, want.boundary != policy{} || want.removeBoundary)
	add(PartTags, len(want.setTags)+len(want.removeTags) > 0)
	return parts
}

func (a Attachments[T]) named() bool { return len(a.Attach)+len(a.Detach) > 0 || a.Prune }

// alwaysProvisions reports whether want provisions even if nothing changes. AWS's list of stale accounts may lag for
// an unknown time, and a removal that trusted it could leave a permission in force.
func (want *desired) alwaysProvisions() bool {
	return want.forceProvision || want.removeInline || want.removeBoundary || want.attributes.removeRelayState ||
		len(want.managed.Detach)+len(want.customer.Detach)+len(want.removeTags) > 0
}

// checkSpec refuses what is ambiguous or sure to fail, as far as it can tell offline.
func checkSpec(spec *PermissionSetSpec) (*desired, error) {
	set, err := parseSet(spec.PermissionSetARN, spec.InstanceARN, spec.Name)
	if err != nil {
		return nil, err
	}
	want := &desired{
		set: set, exact: spec.Exact, removeInline: spec.RemoveInlinePolicy, removeBoundary: spec.RemoveBoundary,
		skipCheck: spec.SkipPolicyCheck, skipProvision: spec.SkipProvision, forceProvision: spec.ForceProvision,
	}
	for _, check := range []func(*PermissionSetSpec) error{
		checkContradictions, want.takeAttributes, want.takePolicies, want.takeTags, want.takeInline,
	} {
		if err := check(spec); err != nil {
			return nil, err
		}
	}
	return want, nil
}

func checkContradictions(spec *PermissionSetSpec) error {
	both := func(given bool, field, other string) error {
		if !given {
			return nil
		}
		return &awsteady.InvalidInputError{Field: field, Reason: "contradicts " + other + "; give one of them"}
	}
	return cmp.Or(
		both(spec.RemoveInlinePolicy && spec.InlinePolicy != nil, "RemoveInlinePolicy", "InlinePolicy"),
		both(spec.RemoveBoundary && spec.Boundary != nil, "RemoveBoundary", "Boundary"),
		both(spec.RemoveRelayState && spec.RelayState != nil, "RemoveRelayState", "RelayState"),
		both(spec.SkipProvision && spec.ForceProvision, "SkipProvision", "ForceProvision"),
	)
}

func (want *desired) takeAttributes(spec *PermissionSetSpec) error {
	want.attributes = attributesEdit{duration: spec.SessionDuration, removeRelayState: spec.RemoveRelayState}
	if d := spec.SessionDuration; d != 0 && (d < minSession || d > maxSession || d%time.Second != 0) {
		return ident.Invalid("SessionDuration", d.String(), "must be whole seconds, from 1 to 12 hours")
	}
	if spec.Description != nil {
		want.attributes.description = *spec.Description
		if *spec.Description == "" {
			return ident.Invalid("Description", "", "AWS cannot remove a description; nil keeps it")
		}
	}
	if spec.RelayState != nil {
		want.attributes.relayState = ident.TrimSpace(*spec.RelayState)
		if want.attributes.relayState == "" {
			return ident.Invalid("RelayState", *spec.RelayState, "is empty; to remove it, set RemoveRelayState")
		}
	}
	err := cmp.Or(
		checkLength("Description", want.attributes.description, maxDescription),
		checkLength("RelayState", want.attributes.relayState, maxRelayState),
	)
	if err != nil {
		return err
	}
	want.refusals.description = checkCharacters("Description", want.attributes.description, notInDescription)
	want.refusals.relayState = checkCharacters("RelayState", want.attributes.relayState, notInRelayState)
	return nil
}

func checkLength(field, value string, limit int) error {
	if length := utf8.RuneCountInString(value); length > limit {
		return ident.Invalid(field, value, fmt.Sprintf("is %d characters long; the limit is %d", length, limit))
	}
	return nil
}

func checkCharacters(field, value string, forbidden *regexp.Regexp) error {
	if at := forbidden.FindStringIndex(value); at != nil {
		r, _ := utf8.DecodeRuneInString(value[at[0]:])
		return ident.Invalid(field, value, fmt.Sprintf("AWS does not accept the character %#U, at offset %d", r, at[0]))
	}
	return nil
}

func checkTagText(field, value string, limit int) error {
	if err := checkLength(field, value, limit); err != nil {
		return err
	}
	return checkCharacters(field, value, notInTag)
}

func (want *desired) takePolicies(spec *PermissionSetSpec) (err error) {
	if want.managed, err = parseAttachments("ManagedPolicies", spec.ManagedPolicies, want.set.parsePolicyARN); err != nil {
		return err
	}
	want.customer, err = parseAttachments("CustomerManagedPolicies", spec.CustomerManagedPolicies, parseReference)
	if err != nil {
		return err
	}
	if spec.Boundary != nil {
		want.boundary, err = want.set.parseBoundary(*spec.Boundary)
	}
	return err
}

func parseAttachments[T any](
	field string, in Attachments[T], parse func(string, T) (policy, error),
) (Attachments[policy], error) {
	out := Attachments[policy]{Prune: in.Prune}
	if n := len(in.Attach) + len(in.Detach); n > maxListed {
		return out, ident.Refuse(field, "lists %d policies; the limit is %d", n, maxListed)
	}
	for itemField, item := range elements(field+".Attach", in.Attach) {
		p, err := parse(itemField, item)
		if err != nil {
			return out, err
		}
		if !has(out.Attach, p) {
			out.Attach = append(out.Attach, p)
		}
	}
	for itemField, item := range elements(field+".Detach", in.Detach) {
		p, err := parse(itemField, item)
		if err != nil {
			return out, err
		}
		if has(out.Attach, p) {
			return out, ident.Invalid(itemField, p.String(), "is in Attach too")
		}
		if !has(out.Detach, p) {
			out.Detach = append(out.Detach, p)
		}
	}
	return out, nil
}

// takeTags checks the tags. It trims nothing, since spaces are legal in a tag.
func (want *desired) takeTags(spec *PermissionSetSpec) error {
	if len(spec.SetTags) > maxTags {
		return ident.Refuse("SetTags", "has %d tags; the limit is %d", len(spec.SetTags), maxTags)
	}
	for _, key := range slices.Sorted(maps.Keys(spec.SetTags)) {
		field := "SetTags[" + oneline.Quote(key) + "]"
		if err := cmp.Or(checkTagKey("SetTags", key), checkTagText(field, spec.SetTags[key], maxTagValue)); err != nil {
			return err
		}
	}
	for field, key := range elements("RemoveTags", spec.RemoveTags) {
		if err := checkTagKey(field, key); err != nil {
			return err
		}
		if _, set := spec.SetTags[key]; set {
			return ident.Invalid(field, key, "is in SetTags too")
		}
	}
	want.setTags, want.removeTags = spec.SetTags, distinct(spec.RemoveTags)
	return nil
}

func checkTagKey(field, key string) error {
	if key == "" {
		return ident.Invalid(field, key, "a tag's key cannot be empty")
	}
	return checkTagText(field, key, maxTagKey)
}
