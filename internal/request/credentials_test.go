package request_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
)

func TestAProvidersErrorIsNotTheServices(t *testing.T) {
	for name, tt := range map[string]struct {
		cause   error
		tries   int
		pending bool
	}{
		"a code that the service has too": {awstest.Error("ResourceNotFoundException", "no such role"), 1, false},
		"a busy code":                     {awstest.Error("ConflictException", ""), 1, false},
		"expired at the source":           {awstest.Error("ExpiredToken", ""), 1, false},
		"its own timeout":                 {context.DeadlineExceeded, 1, false},
		"no code":                         {io.EOF, 1, false},
		"a throttle":                      {awstest.Error("Throttling", ""), 8, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, tries := newRig(awsteady.Options{}), 0
				r.api = sdk.New(r.api.Options(), func(o *sdk.Options) {
					o.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
						tries++
						return aws.Credentials{}, fmt.Errorf("sign in again: %w", tt.cause)
					})
				})

				result, err := r.apply(t.Context(), r.adding(&[]string{"a"}))

				assert.Nil(t, result, "nothing was written")
				assert.ErrorContains(t, err, "not sent, for lack of credentials")
				assert.ErrorContains(t, err, "sign in again: "+tt.cause.Error())
				assert.Empty(t, retry.Code(err))
				assert.Equal(t, tt.tries, tries)
				assert.Equal(t, tt.pending, awsteady.Pending(err))
				assert.Zero(t, r.pacer.throttles)
			})
		})
	}
}
