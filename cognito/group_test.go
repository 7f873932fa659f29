package cognito_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
)

func onGroup(change func(*groupInput)) action { return applyGroup("admins", do(change)) }

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/4237.
func TestApplyGroup_NeverSendsAnEmptyOrUnchangedRole(t *testing.T) {
	inEveryMode(t, func(t *testing.T, w *world) {
		w.must(applyGroup("users", do(func(in *groupInput) { in.RoleArn = aws.String("") })))
		assert.NotContains(t, w.lastWrite(), "RoleArn")

		w.seed(groupBody)
		assert.Equal(t, []string{"Precedence = 0"}, w.moves(onGroup(func(in *groupInput) { *in.Precedence = 0 })))
		assert.NotContains(t, w.lastWrite(), "RoleArn")
	})
}

func TestApplyGroup_RefusesWhatAWSCannotDo(t *testing.T) {
	inBestGuess(t, func(_ *testing.T, w *world) {
		w.seed(groupBody)
		w.refuses(onGroup(func(in *groupInput) { *in.RoleArn = "" }), "RoleArn", "cannot clear")
		w.refuses(onGroup(func(in *groupInput) { in.Precedence = nil }), "Precedence", "cannot clear")
		w.refuses(onGroup(func(in *groupInput) { *in.Precedence = -1 }), "Precedence", "negative")
		w.refuses(onGroup(func(in *groupInput) { *in.RoleArn = "admin" }), "RoleArn", "not an ARN")
		w.refuses(applyGroup("shop admins", nil), "GroupName", "no space")
	})
}

// Reported in https://github.com/aws-amplify/amplify-backend/issues/1781.
func TestApplyGroup_NamesTheGroupThatDiffersOnlyInCase(t *testing.T) {
	inBestGuess(t, func(t *testing.T, w *world) {
		w.seed(groupBody)
		_, err := w.try(applyGroup("Admins", nil))
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, `as "admins"`)

		group, err := w.client.GetGroup(t.Context(), &cognito.GetGroupInput{UserPoolID: poolID, GroupName: "admins"})
		require.NoError(t, err)
		assert.Equal(t, "Staff", *group.Description)
	})
}
