package stackset

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
)

const (
	codeSetNotFound       = "StackSetNotFoundException"
	codeInstanceNotFound  = "StackInstanceNotFoundException"
	codeOperationNotFound = "OperationNotFoundException"
	codeOperationExists   = "OperationIdAlreadyExistsException"
	codeInvalidOperation  = "InvalidOperationException"
	codeNameExists        = "NameAlreadyExistsException"
	codeNotEmpty          = "StackSetNotEmptyException"
	codeCapabilities      = "InsufficientCapabilitiesException"
	codeValidation        = "ValidationError"
)

const callAsHint = "a delegated administrator must set CallAs to DELEGATED_ADMIN"

var (
	errOddReply = errors.New("AWS's reply lacks a member that it must have")
	errNoTree   = errors.New("ReadOrganization returned neither a tree nor an error")
)

// also returns err with its text unchanged, matching sentinel as well.
func also(err, sentinel error) error { return request.Reword(errors.Join(err, sentinel), err.Error()) }

func isMissing(err error) bool {
	return retry.Code(err) == codeSetNotFound || errors.Is(err, awsteady.ErrNotFound)
}

// isRefusal reports whether AWS has answered a read with an error that will not pass, other than that the set is missing.
func isRefusal(err error) bool {
	return retry.Code(err) != "" && retry.Classify(err, nil) == retry.Permanent && !isMissing(err) &&
		!errors.As(err, new(*retry.ExhaustedError)) && !awsteady.Pending(err)
}

func isDenial(err error) bool { return strings.HasPrefix(retry.Code(err), "AccessDenied") }

// organizationError is a failed read of the organization, which says nothing about the set.
type organizationError struct{ error }

func (e *organizationError) Error() string { return "cannot read the organization: " + e.error.Error() }

// Unwrap hides an inventory's ErrNotFound, which would make a provider drop the resource, and a delete succeed.
func (e *organizationError) Unwrap() error {
	if errors.Is(e.error, awsteady.ErrNotFound) {
		return nil
	}
	return e.error
}

// explain adds to the call's error the set's name, and what to do about the causes that have a known cure.
func (c *call) explain(err error) error {
	hint := ""
	switch code := retry.Code(err); {
	case code == codeSetNotFound:
		err = also(err, awsteady.ErrNotFound)
		if c.callAs != types.CallAsDelegatedAdmin {
			hint = callAsHint
		}
	case code == codeCapabilities:
		hint = "acknowledge them in Capabilities"
	case code == codeValidation && strings.Contains(strings.ToLower(err.Error()), "delegated admin"):
		hint = callAsHint + ", and needs organizations:ListDelegatedAdministrators; the management account must leave CallAs unset"
	}
	if hint != "" {
		err = fmt.Errorf("%w; %s", err, hint)
	}
	if c.name != "" && !strings.Contains(err.Error(), c.name) && !errors.As(err, new(*awsteady.InvalidInputError)) {
		err = fmt.Errorf("%s: %w", c.name, err)
	}
	return err
}
