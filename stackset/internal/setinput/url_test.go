package setinput_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

const object = "https://bucket.s3.amazonaws.com/base.yaml"

func TestUnsignedKeepsOnlyTheObjectAndItsVersion(t *testing.T) {
	for query, want := range map[string]string{
		"":                                    "",
		"?X-Amz-Date=1&X-Amz-Signature=abc":   "",
		"?versionId=v2":                       "?versionId=v2",
		"?Expires=1&versionId=v2&Signature=a": "?versionId=v2",
	} {
		assert.Equal(t, object+want, setinput.Unsigned(object+query))
	}
}

func TestSecretsAreEachSignedValueInEachSpelling(t *testing.T) {
	secrets := setinput.Secrets(object + "?versionId=version-2&Signature=ab%2Bcd%3D&bare-token")

	assert.Subset(t, secrets, []string{"ab%2Bcd%3D", "ab+cd=", "ab%252Bcd%253D", "bare-token"})
	assert.NotContains(t, secrets, "version-2")
	assert.Empty(t, setinput.Secrets(object))
}
