package ident_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
)

func TestUntidyAccountsAreReadClean(t *testing.T) {
	for _, value := range []string{"011122223333", " 011122223333\r\n", "\ufeff011122223333,", "0111-2222-3333", "\u00a0011122223333\u200b ;"} {
		got, err := ident.Account("AccountID", value)
		require.NoError(t, err)
		assert.Equal(t, "011122223333", got)
	}
}

func TestBadAccountsNameTheCause(t *testing.T) {
	for value, cause := range map[string]string{
		"":                        "is required",
		"11122223333":             `leading zero, write "011122223333"`,
		"1.11122E+11":             "spreadsheet",
		"1111222233334":           "12 digits",
		"１１１１２２２２３３３３":            "12 digits",
		strings.Repeat("1", 5000): "the limit is 2048",
	} {
		_, err := ident.Account("AccountID", value)
		var invalid *awsteady.InvalidInputError
		require.ErrorAs(t, err, &invalid)
		assert.Equal(t, "AccountID", invalid.Field)
		assert.Contains(t, invalid.Reason, cause)
		assert.Less(t, len(invalid.Reason), 400)
	}
}

func FuzzAccount(f *testing.F) {
	f.Add(" 1111-2222-3333,")
	f.Fuzz(func(t *testing.T, value string) {
		if id, err := ident.Account("AccountID", value); err == nil {
			assert.Regexp(t, `^[0-9]{12}$`, id)
		}
	})
}
