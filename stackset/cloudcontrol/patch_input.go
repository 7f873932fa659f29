package cloudcontrol

import (
	"cmp"
	"regexp"
	"strings"

	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// PatchStackSetInput is the input of [Client.PatchStackSet].
type PatchStackSetInput struct {
	// Identifier is the set's name, its ID ("name:uuid"), its ARN, or a JSON identifier as Cloud Control takes.
	Identifier string
	// Patch is a JSON Patch (RFC 6902) over the properties of AWS::CloudFormation::StackSet.
	Patch string
	// CallAs goes into the patch, where a delegated administrator needs it every time.
	CallAs cfntypes.CallAs
	// IdempotencyToken makes a rerun within 36 hours join the request that this patch started,
	// and report its outcome, failure included. With a new token, or none, the patch is tried again.
	// A token repairs no drift: a setting that has changed since that request is left as it is.
	IdempotencyToken string
	// IgnoreEarlierFailure lets a patch that changes nothing succeed although the last request
	// on the set failed. Set it once the instances have been brought up to date some other way.
	IgnoreEarlierFailure bool
	// RoleARN is an IAM role with which Cloud Control reads and updates the set, in place of the caller's credentials.
	//
	// Deny cloudformation:DeleteStackInstances in it. No patch from this package needs that action, and AWS does not
	// document that a patch without StackInstancesGroup leaves instances alone. If it ever did not, the request would
	// then fail and delete nothing.
	RoleARN string
}

// desiredPatch is a PatchStackSetInput, checked and clean.
type desiredPatch struct {
	identifier           string // as AWS takes it
	name                 string
	ops                  []patchOp
	callAs               string
	roleARN              string
	idempotencyToken     string
	ignoreEarlierFailure bool
}

// check reads the input of a Client in the given region.
func (in *PatchStackSetInput) check(region string) (*desiredPatch, error) {
	identifier, name, identifierErr := readIdentifier(in.Identifier, region)
	callAs, callAsErr := setinput.Enum("CallAs", in.CallAs)
	token, tokenErr := setinput.Token("IdempotencyToken", in.IdempotencyToken)
	role, roleErr := readRole(in.RoleARN)
	ops, patchErr := parsePatch(in.Patch)
	return &desiredPatch{
		identifier: identifier, name: name, ops: ops, callAs: string(callAs), roleARN: role,
		idempotencyToken: token, ignoreEarlierFailure: in.IgnoreEarlierFailure,
	}, cmp.Or(identifierErr, callAsErr, tokenErr, roleErr, patchErr)
}

// readIdentifier returns the identifier to send, and the set's name.
func readIdentifier(value, region string) (identifier, name string, err error) {
	const field = "Identifier"
	if identifier, err = ident.Required(field, value); err != nil {
		return "", "", err
	}
	if !strings.HasPrefix(identifier, "{") {
		ref, err := setinput.ParseRefIn(field, value, region)
		return ref.NameOrID, ref.Name, err
	}
	object, err := jsondoc.Parse(identifier)
	inner := object.Get(stackSetName).Text + object.Get(stackSetID).Text
	if err != nil || len(object.Children) != 1 || inner == "" {
		return "", "", ident.Invalid(field, value, "want a JSON identifier with either StackSetName or StackSetId")
	}
	// It is sent as it is, since that is the only form that AWS documents for a name.
	ref, err := setinput.ParseRefIn(field, inner, region)
	return identifier, ref.Name, err
}

var rolePattern = regexp.MustCompile(`^arn:[-a-z]+:iam::[0-9]{12}:role/[!-~]+$`)

// readRole reads an optional role. A blank one is refused, lest the patch run with the caller's wider rights.
func readRole(value string) (string, error) {
	role := ident.Trim(value)
	if value != "" && (len(role) > ident.MaxLength || !rolePattern.MatchString(role)) {
		return "", ident.Invalid("RoleARN", value,
			"want the ARN of an IAM role, such as arn:aws:iam::111122223333:role/Patcher")
	}
	return role, nil
}

// addCallAs puts the input's CallAs into the patch.
func (p *plan) addCallAs(value string) error {
	if value == "" {
		return nil
	}
	if own := p.wanted.Get(callAs).Text; p.sets(callAs) && own != value {
		return ident.Invalid("CallAs", value, "the patch sets CallAs to "+own+"; give one")
	}
	p.set(callAs, text(value))
	return p.checkValues()
}
