package request

import (
	"errors"
	"fmt"
	"strings"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	// maxMessage shortens a message in which AWS echoes a whole document.
	maxMessage = 600
	// maxTail is how much of its end is kept, where AWS often puts the broken rule.
	maxTail = 200

	shownFailures = 5
)

// shownError gives an error other words, and keeps its chain.
type shownError struct {
	text string
	err  error
}

func (e *shownError) Error() string { return e.text }
func (e *shownError) Unwrap() error { return e.err }

// Reword returns an error with the given text and err's chain.
func Reword(err error, text string) error { return &shownError{text: text, err: err} }

var errPartWay = errors.New("stopped part-way")

// afterWrite takes any InvalidInputError out of err's chain, since that type promises that nothing was written.
func afterWrite(err error) error {
	if !errors.As(err, new(*awsteady.InvalidInputError)) {
		return err
	}
	return fmt.Errorf("%w: %w", errPartWay, &lateRefusalError{err})
}

// lateRefusalError matches all that its cause does, but for InvalidInputError.
type lateRefusalError struct{ error }

func (e *lateRefusalError) Is(target error) bool { return errors.Is(e.error, target) }

func (e *lateRefusalError) As(target any) bool {
	_, refusal := target.(**awsteady.InvalidInputError)
	return !refusal && errors.As(e.error, target)
}

func (r *reporter) clean(prefix string, err error) error {
	text := prefix + strings.TrimPrefix(err.Error(), prefix)
	return Reword(err, oneline.Escape(r.secrets.redact(text)))
}

// describe rewords an SDK error so that its cause comes first.
func (c *Call[O]) describe(operation string, err error) error {
	var (
		api     smithy.APIError
		reply   *awshttp.ResponseError
		wrapper *smithy.OperationError
	)
	cause := err.Error()
	if errors.As(err, &api) {
		cause = strings.TrimSuffix(api.ErrorCode()+": "+api.ErrorMessage(), ": ")
	} else if errors.As(err, &wrapper) && wrapper.Err != nil {
		cause = wrapper.Err.Error()
	}
	// Redact first: a cut through a secret would leave a part that no longer matches.
	text := operation + ": " + shorten(c.Redact(cause))
	if api != nil && errors.As(err, &reply) && reply.RequestID != "" {
		text += " (AWS request " + oneline.Escape(reply.RequestID) + ")"
	}
	return Reword(err, text)
}

func shorten(message string) string {
	if len(message) <= maxMessage {
		return oneline.Escape(message)
	}
	tail := strings.ToValidUTF8(message[len(message)-maxTail:], "")
	return oneline.Clip(message, maxMessage-maxTail) + oneline.Escape(tail)
}

func batchText(prefix string, failures []error, total int) string {
	var texts []string
	failed := 0
	for _, err := range failures {
		if err == nil {
			continue
		}
		if failed++; failed <= shownFailures {
			texts = append(texts, strings.TrimPrefix(err.Error(), prefix))
		}
	}
	if total == 1 {
		return strings.Join(texts, "; ")
	}
	if more := failed - len(texts); more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%d of %d failed: %s", failed, total, strings.Join(texts, "; "))
}
