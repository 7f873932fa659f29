package ssoadmin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/ident"
)

const (
	maxPolicyName = 128
	maxPolicyPath = 512
)

var (
	policyARN  = regexp.MustCompile(`^(?i)arn:(aws[a-z-]*):iam::(aws|\d{12}):policy((?:/[\w+=,.@-]+)+)$`)
	policyPath = regexp.MustCompile(`^(/[\w+=,.@-]+)*/$`)
)

// policy is a managed policy: AWS's, by its ARN, or the customer's, by its path and name.
type policy struct{ arn, path, name string }

func (p policy) String() string { return cmp.Or(p.arn, p.path+p.name) }

// is reports whether p and other are one policy. No two of AWS's differ only in case.
func (p policy) is(other policy) bool {
	return strings.EqualFold(p.arn, other.arn) && p.path == other.path && p.name == other.name
}

// resembles reports whether the two differ at most in their paths and the case of their names.
func (p policy) resembles(other policy) bool {
	base := func(s string) string { return s[strings.LastIndexByte(s, '/')+1:] }
	return strings.EqualFold(base(p.String()), base(other.String()))
}

func (p policy) part() Parts {
	if p.arn != "" {
		return PartManagedPolicies
	}
	return PartCustomerManagedPolicies
}

func (p policy) reference() *types.CustomerManagedPolicyReference {
	return &types.CustomerManagedPolicyReference{Name: &p.name, Path: &p.path}
}

func (p policy) boundary() *types.PermissionsBoundary {
	if p.arn != "" {
		return &types.PermissionsBoundary{ManagedPolicyArn: &p.arn}
	}
	return &types.PermissionsBoundary{CustomerManagedPolicyReference: p.reference()}
}

func customerPolicy(ref types.CustomerManagedPolicyReference) policy {
	return policy{path: cmp.Or(aws.ToString(ref.Path), "/"), name: aws.ToString(ref.Name)}
}

func (s setID) parsePolicyARN(field, value string) (policy, error) {
	clean, err := ident.Required(field, value)
	if err != nil {
		return policy{}, err
	}
	m := policyARN.FindStringSubmatch(clean)
	switch {
	case m == nil:
		return policy{}, ident.Invalid(field, value,
			"want the ARN of an AWS managed policy, such as arn:"+s.partition()+":iam::aws:policy/ReadOnlyAccess")
	case !strings.EqualFold(m[2], "aws"):
		return policy{}, ident.Invalid(field, value,
			"is a customer managed policy, which is given by its name and path, not by ARN")
	case !strings.EqualFold(m[1], s.partition()):
		return policy{}, ident.Invalid(field, value, "is not in the permission set's partition, "+s.partition())
	}
	return policy{arn: "arn:" + s.partition() + ":iam::aws:policy" + m[3]}, nil
}

func parseReference(field string, ref types.CustomerManagedPolicyReference) (policy, error) {
	name, err := parseName(field+".Name", aws.ToString(ref.Name), maxPolicyName)
	if err != nil {
		return policy{}, err
	}
	path := cmp.Or(ident.TrimSpace(aws.ToString(ref.Path)), "/")
	if len(path) > maxPolicyPath || !policyPath.MatchString(path) {
		return policy{}, ident.Invalid(field+".Path", *ref.Path,
			fmt.Sprintf(`a path starts and ends with "/", and has up to %d letters, digits or /_+=,.@-`, maxPolicyPath))
	}
	return policy{path: path, name: name}, nil
}

func (s setID) parseBoundary(boundary types.PermissionsBoundary) (policy, error) {
	switch arn, ref := boundary.ManagedPolicyArn, boundary.CustomerManagedPolicyReference; {
	case arn != nil && ref != nil:
		return policy{}, ident.Refuse("Boundary", "names two policies; a set has one boundary")
	case arn != nil:
		return s.parsePolicyARN("Boundary.ManagedPolicyArn", *arn)
	case ref != nil:
		return parseReference("Boundary.CustomerManagedPolicyReference", *ref)
	}
	return policy{}, ident.Refuse("Boundary", "names no policy; to remove the boundary, set RemoveBoundary")
}

func has(list []policy, p policy) bool { return slices.ContainsFunc(list, p.is) }
