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
	codeNameExists        = "NameAlreadyExistsException"
	codeNotEmpty          = "StackSetNotEmptyException"
	codeCapabilities      = "InsufficientCapabilitiesException"
	codeValidation        = "ValidationError"
)

const callAsHint = "a delegated administrator must set CallAs to DELEGATED_ADMIN"

var errOddReply = errors.New("AWS's reply lacks a member that it must have")

// also returns err with its text unchanged, matching sentinel as well.
func also(err, sentinel error) error { return request.Reword(errors.Join(err, sentinel), err.Error()) }

func isMissing(err error) bool {
	return retry.Code(err) == codeSetNotFound || errors.Is(err, awsteady.ErrNotFound)
}

// fail returns err as the caller gets it, with what to do about the causes that have a known cure.
func (s *call) fail(err error) error {
	if err == nil {
		return nil
	}
	hint := ""
	switch code := retry.Code(err); {
	case code == codeSetNotFound:
		err = also(err, awsteady.ErrNotFound)
		if s.callAs != types.CallAsDelegatedAdmin {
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
	if s.name != "" && !strings.Contains(err.Error(), s.name) && !errors.As(err, new(*awsteady.InvalidInputError)) {
		err = fmt.Errorf("%s: %w", s.name, err)
	}
	return s.Fail(err)
}

// some lists the first few of the items.
func some(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
