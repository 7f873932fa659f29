package setinput_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

const setARN = "arn:aws:cloudformation:eu-west-1:111122223333:stackset/base:1234-abcd"

func refusedField(t *testing.T, err error) string {
	t.Helper()
	var invalid *awsteady.InvalidInputError
	require.ErrorAs(t, err, &invalid)
	return invalid.Field
}

func TestASetIsNamedByNameIDOrARN(t *testing.T) {
	for given, want := range map[string]setinput.Ref{
		"\tbase,\n":      {Name: "base", NameOrID: "base"},
		"base:1234-abcd": {Name: "base", NameOrID: "base:1234-abcd"},
		setARN:           {Name: "base", NameOrID: "base:1234-abcd", Region: "eu-west-1"},
	} {
		ref, err := setinput.ParseRefIn("Name", given, "eu-west-1")
		require.NoError(t, err)
		assert.Equal(t, want, ref)
	}
	stack := "arn:aws:cloudformation:eu-west-1:111122223333:stack/base/1234"
	for _, given := range []string{"", " ", "1st", "a_b", "base:", strings.Repeat("a", 129), stack} {
		_, err := setinput.ParseRef("Name", given)
		assert.Equal(t, "Name", refusedField(t, err), given)
	}
}

func TestASetOfAnotherRegionIsRefused(t *testing.T) {
	_, err := setinput.ParseRefIn("Name", setARN, "us-east-1")

	assert.Equal(t, "Name", refusedField(t, err))
	assert.ErrorContains(t, err, "the set is in eu-west-1, and the client is for us-east-1")
}

func TestATokenMayBeAbsentButNotBlank(t *testing.T) {
	for given, want := range map[string]string{"": "", "\trun 7,\n": "run 7,"} {
		token, err := setinput.Token("Token", given)
		require.NoError(t, err)
		assert.Equal(t, want, token)
	}
	_, err := setinput.Token("Token", " \ufeff\n")
	assert.Equal(t, "Token", refusedField(t, err))
}

func TestAnEnumIsReadInEitherCase(t *testing.T) {
	callAs, err := setinput.Enum("CallAs", types.CallAs(" delegated_admin"))
	require.NoError(t, err)
	assert.Equal(t, types.CallAsDelegatedAdmin, callAs)

	_, err = setinput.Enum("CallAs", types.CallAs("admin"))
	assert.ErrorContains(t, err, "want one of [SELF DELEGATED_ADMIN]")
}
