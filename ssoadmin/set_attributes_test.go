package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/17411
func TestANewDurationKeepsTheRelayState(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		set := fakeSet{Description: "kept", RelayState: "https://example.com/"}
		naive, ours := w.seed(set), w.seed(set)
		_, err := w.plain.UpdatePermissionSet(t.Context(), &sdk.UpdatePermissionSetInput{InstanceArn: instance, PermissionSetArn: &naive, SessionDuration: aws.String("PT2H")})
		require.NoError(t, err)
		assert.Empty(t, w.stored(naive).RelayState)

		result := w.mustApply(spec{PermissionSetARN: ours, SessionDuration: 150 * time.Minute})
		assert.Equal(t, []string{"update SessionDuration: PT1H -> PT2H30M"}, lines(result.Changes))
		live := w.live(ours)
		assert.Equal(t, []string{"kept", "https://example.com/", "PT2H30M"}, []string{live.Description, live.RelayState, live.SessionDuration})
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/41897
func TestAnEmptyDescriptionIsRefused(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{Description: "stuck"})
		_, err := w.plain.UpdatePermissionSet(t.Context(), &sdk.UpdatePermissionSetInput{InstanceArn: instance, PermissionSetArn: &arn})
		require.NoError(t, err)
		assert.Equal(t, "stuck", w.stored(arn).Description)

		_, err = w.apply(spec{PermissionSetARN: arn, Description: aws.String("")})
		assert.Contains(t, requireInvalid(t, err).Reason, "cannot remove a description")
		assert.Empty(t, w.mustApply(spec{PermissionSetARN: arn}).Changes)
	})
}

func TestTextOutsideAWSsPatternsIsRefusedUnlessTheSetHasIt(t *testing.T) {
	const description, relayState = "Audit – read only", "https://example.com/#Übersicht"
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		for field, bad := range map[string]spec{"Description": {Description: aws.String(description)}, "RelayState": {RelayState: aws.String(relayState)}} {
			bad.PermissionSetARN, bad.ManagedPolicies.Attach = w.seed(fakeSet{}), []string{power}
			_, err := w.apply(bad)
			assert.Equal(t, field, requireInvalid(t, err).Field)
			assert.ErrorContains(t, err, "U+")
			_, err = w.client.ApplyPermissionSets(t.Context(), []spec{named("Good"), bad})
			assert.Equal(t, "specs[1]."+field, requireInvalid(t, err).Field)
		}
		old := w.seed(fakeSet{Description: description, RelayState: relayState})
		w.mustApply(spec{PermissionSetARN: old, Description: aws.String(description), RelayState: aws.String(relayState)})
		assert.Empty(t, w.writes())

		w.mustApply(spec{PermissionSetARN: old, RemoveRelayState: true})
		assert.Equal(t, description, w.live(old).Description)
	})
}
