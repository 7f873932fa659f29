// Package outside finds the test data that is not in this repository: AWS's managed
// policies, recorded replies and the stack set schema.
package outside

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns a path in the folder that AWSTEADY_DATA names, and skips the test if that is unset.
func Path(tb testing.TB, elem ...string) string {
	tb.Helper()
	folder := os.Getenv("AWSTEADY_DATA")
	if folder == "" {
		tb.Skipf("set AWSTEADY_DATA to a folder with %s", filepath.Join(elem...))
	}
	return filepath.Join(folder, filepath.Join(elem...))
}

// Read returns the file at [Path].
func Read(tb testing.TB, elem ...string) []byte {
	tb.Helper()
	content, err := os.ReadFile(Path(tb, elem...))
	require.NoError(tb, err)
	require.NotEmpty(tb, content)
	return content
}
