package cloudcontrol

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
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
	IdempotencyToken string
	// IgnoreEarlierFailure lets a patch that changes nothing succeed although the last request
	// on the set failed. Set it once the instances have been brought up to date some other way.
	IgnoreEarlierFailure bool
}

// patchRequest is a PatchStackSetInput, checked and clean.
type patchRequest struct {
	identifier, name     string
	ops                  []patchOp
	callAs               string
	idempotencyToken     string
	ignoreEarlierFailure bool
}

var identifierPattern = regexp.MustCompile(`^[a-zA-Z][-a-zA-Z0-9]{0,127}(:[-a-zA-Z0-9]+)?$`)

// check reads the input of a Client whose region is given by the function.
func (in *PatchStackSetInput) check(region func() string) (*patchRequest, error) {
	if in == nil {
		return nil, ident.NilInput()
	}
	req := &patchRequest{
		callAs:           strings.ToUpper(ident.Trim(string(in.CallAs))),
		idempotencyToken: ident.TrimSpace(in.IdempotencyToken), ignoreEarlierFailure: in.IgnoreEarlierFailure,
	}
	var err error
	if req.identifier, req.name, err = readIdentifier(in.Identifier, region); err != nil {
		return nil, err
	}
	if req.callAs != "" && !slices.Contains(stackSet.members[callAs].oneOf, req.callAs) {
		return nil, ident.Invalid("CallAs", string(in.CallAs), "must be SELF or DELEGATED_ADMIN")
	}
	req.ops, err = parsePatch(in.Patch)
	return req, err
}

// readIdentifier returns the identifier to send, and the set's name.
func readIdentifier(value string, region func() string) (identifier, name string, err error) {
	const field = "Identifier"
	if identifier, err = ident.Required(field, value); err != nil {
		return "", "", err
	}
	id := identifier
	if parsed, err := arn.Parse(identifier); err == nil && parsed.Service == "cloudformation" {
		// In another region the set would look missing, and a provider would forget it.
		if parsed.Region != region() {
			return "", "", ident.Invalid(field, value, "the set is in another region than the client, "+region())
		}
		if rest, ok := strings.CutPrefix(parsed.Resource, "stackset/"); ok {
			identifier, id = rest, rest
		}
	} else if object, err := jsondoc.Parse(identifier); err == nil && len(object.Children) == 1 {
		id = object.Get(stackSetName).Text + object.Get(stackSetID).Text
	}
	if !identifierPattern.MatchString(id) {
		return "", "", ident.Invalid(field, value, `is not a stack set's name, ID ("name:uuid") or ARN`)
	}
	name, _, _ = strings.Cut(id, ":")
	return identifier, name, nil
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
