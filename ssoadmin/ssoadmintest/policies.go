package ssoadmintest

import (
	"cmp"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

var (
	managedPattern   = regexp.MustCompile(`^arn:aws(-[a-z]{1,5}){0,3}:iam::aws:policy(/[\w+=,.@-]+)+$`)
	referencePattern = regexp.MustCompile(`^(/[\w+=,.@-]+)+$`)
)

func (f *Fake) listManaged(in *input, s *state) (object, error) {
	var policies []object
	for _, arn := range s.ManagedPolicies {
		policies = append(policies, object{"Arn": arn, "Name": path.Base(arn)})
	}
	return page(f, in, "AttachedManagedPolicies", policies)
}

func (f *Fake) checkManaged(arn string) error {
	switch {
	case !managedPattern.MatchString(arn):
		return invalid("managedPolicyArn")
	case slices.Contains(f.opts.UnknownPolicies, arn):
		return wire.Errorf(notFound, "Policy does not exist with ARN: %s", arn)
	}
	return nil
}

func (f *Fake) full(s *state) bool {
	return len(s.ManagedPolicies)+len(s.CustomerManagedPolicies) >= f.opts.MaxPolicies
}

func (f *Fake) attachManaged(in *input, s *state) error {
	arn, id := in.ManagedPolicyArn, path.Base(s.ARN)
	attached := slices.Contains(s.ManagedPolicies, arn)
	switch err := f.checkManaged(arn); {
	case err != nil:
		return err
	case attached && f.opts.DuplicateAttachIs500:
		return &wire.Error{Status: http.StatusInternalServerError, Code: "InternalFailure", Message: "An unknown error occurred"}
	case attached:
		return wire.Errorf(conflict,
			"Permission set with id %s already has a typed link attachment to a manged policy with %s", id, arn)
	case f.full(s):
		return wire.Errorf(overQuota,
			"You have exceeded AWS SSO limits. Cannot create ManagedPolicy more than %d for id %s.", f.opts.MaxPolicies, id)
	}
	s.ManagedPolicies = append(s.ManagedPolicies, arn)
	return nil
}

func detachManaged(in *input, s *state) error {
	i := slices.Index(s.ManagedPolicies, in.ManagedPolicyArn)
	if i < 0 {
		return wire.Errorf(notFound, "Could not find ManagedPolicy with arn %s", in.ManagedPolicyArn)
	}
	s.ManagedPolicies = slices.Delete(s.ManagedPolicies, i, i+1)
	return nil
}

func (f *Fake) listCustomer(in *input, s *state) (object, error) {
	var references []reference
	for _, policy := range s.CustomerManagedPolicies {
		references = append(references, parseReference(policy))
	}
	return page(f, in, "CustomerManagedPolicyReferences", references)
}

func checkReference(ref *reference) error {
	if ref == nil || strings.Contains(ref.Name, "/") || !strings.HasSuffix(cmp.Or(ref.Path, "/"), "/") ||
		!referencePattern.MatchString(ref.String()) {
		return invalid("customerManagedPolicyReference")
	}
	return nil
}

func (f *Fake) attachCustomer(in *input, s *state) error {
	ref := in.CustomerManagedPolicyReference
	switch err := checkReference(ref); {
	case err != nil:
		return err
	case slices.Contains(s.CustomerManagedPolicies, ref.String()):
		return wire.Errorf(conflict,
			"Given customer managed policy with name: %s  and path %s already attached", ref.Name, cmp.Or(ref.Path, "/"))
	case f.full(s):
		return wire.Errorf(overQuota,
			"Cannot attach managed policy: number of attached managed policies is already at maximum %d", f.opts.MaxPolicies)
	}
	s.CustomerManagedPolicies = append(s.CustomerManagedPolicies, ref.String())
	return nil
}

func detachCustomer(in *input, s *state) error {
	ref := in.CustomerManagedPolicyReference
	if err := checkReference(ref); err != nil {
		return err
	}
	i := slices.Index(s.CustomerManagedPolicies, ref.String())
	if i < 0 {
		return wire.Errorf(notFound,
			"Given managed policy with name: %s  and path %s does not exist on PermissionSet", ref.Name, cmp.Or(ref.Path, "/"))
	}
	s.CustomerManagedPolicies = slices.Delete(s.CustomerManagedPolicies, i, i+1)
	return nil
}

func errNoBoundary(s *state) error {
	return wire.Errorf(notFound, "PermissionsBoundary not present in permission set %s", s.ARN)
}

func getBoundary(_ *input, s *state) (object, error) {
	switch {
	case s.Boundary == "":
		return nil, errNoBoundary(s)
	case strings.HasPrefix(s.Boundary, "arn:"):
		return object{"PermissionsBoundary": boundary{ManagedPolicyArn: s.Boundary}}, nil
	}
	ref := parseReference(s.Boundary)
	return object{"PermissionsBoundary": boundary{CustomerManagedPolicyReference: &ref}}, nil
}

func (f *Fake) putBoundary(in *input, s *state) error {
	arn, ref := in.PermissionsBoundary.ManagedPolicyArn, in.PermissionsBoundary.CustomerManagedPolicyReference
	switch {
	case (arn == "") == (ref == nil):
		return invalid("permissionsBoundary")
	case ref != nil:
		s.Boundary = ref.String()
		return checkReference(ref)
	}
	s.Boundary = arn
	return f.checkManaged(arn)
}

func (f *Fake) deleteBoundary(_ *input, s *state) error {
	if s.Boundary == "" && f.opts.Contrary {
		return errNoBoundary(s)
	}
	s.Boundary = ""
	return nil
}
