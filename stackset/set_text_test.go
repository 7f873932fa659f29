package stackset_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
)

// CloudFormation can give "?" for each character beyond ASCII. The fake does so the other way.
// https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/814
func TestADamagedReadIsNoProofThatASetDiffers(t *testing.T) {
	bestGuess(t, definition{}, func(t *testing.T, e *env) {
		in := &stackset.CreateStackSetInput{
			StackSetName: name, TemplateBody: plainBody + "# Zürich", Description: "Zürich",
			Parameters: values{"Env": "Zürich"}, Tags: values{"Größe": "groß"},
		}
		done(t)(e.client.CreateStackSet(t.Context(), in))

		again := done(t)(e.client.CreateStackSet(t.Context(), in))
		require.Len(t, again.Warnings, 1)
		assert.Contains(t, again.Warnings[0], "Description, Parameters.Env, Tags.Größe, Template cannot be compared")

		in.Description = "Zurich"
		_, err := e.client.CreateStackSet(t.Context(), in)
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
	}, otherWay)
}

func TestADamagedReadIsNeverWrittenBackInSilence(t *testing.T) {
	set := selfManaged()
	set.Description, set.Tags, set.Parameters["Env"] = "Zürich", values{"site": "Zürich", "Größe": "1"}, "Zürich"

	t.Run("kept by the caller", func(t *testing.T) {
		bothWays(t, set, func(t *testing.T, e *env) {
			result := done(t)(e.client.UpdateStackSet(t.Context(), &setInput{
				StackSetName: name, Description: aws.String("Zürich"), SetTags: values{"site": "Zärich"}, RemoveTags: strs{"Größe"},
			}))
			assert.Empty(t, result.Warnings)
			assert.Equal(t, "Zürich", e.definition().Description)
			assert.Equal(t, "Zürich", e.definition().Parameters["Env"])
			assert.Equal(t, values{"site": "Zärich"}, e.definition().Tags)
		})
	})
	t.Run("carried over", func(t *testing.T) {
		bestGuess(t, set, func(t *testing.T, e *env) {
			planned, err := e.client.UpdateStackSet(t.Context(), &setInput{StackSetName: name, SetTags: values{"new": "1"}}, dryRun)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(planned.Warnings, "\n"), "Description, Tags.Gr??e, Tags.site: sent back")
		}, otherWay)
	})
}
