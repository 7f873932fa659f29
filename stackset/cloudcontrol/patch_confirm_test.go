package cloudcontrol_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset/internal/stackfacts"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

func selfManaged(s *stacksettest.StackSet) {
	s.ServiceManaged, s.AutoDeployment, s.ExecutionRoleName = false, false, "Deployer"
}

func TestAChangeThatAWSSkipsIsAnError(t *testing.T) {
	withDependency := func(s *stacksettest.StackSet) {
		s.DependsOn = []string{"arn:aws:cloudformation:us-east-1:111122223333:stackset/network:1"}
	}
	for _, c := range []struct {
		setting, document string
		seed              func(*stacksettest.StackSet)
	}{
		{"Capabilities", patch(add("/Capabilities/-", `"CAPABILITY_IAM"`)), selfManaged},
		{"Description", patch(remove("/Description")), selfManaged},
		{"ExecutionRoleName", patch(remove("/ExecutionRoleName")), selfManaged},
		{"AutoDeployment.DependsOn", patch(add("/AutoDeployment", `{"Enabled": true, "RetainStacksOnAccountRemoval": true}`)),
			withDependency},
	} {
		for _, skipped := range []bool{true, false} {
			synctest.Test(t, func(t *testing.T) {
				opts := stacksettest.Options{ReadLag: 5 * time.Second}
				*stackfacts.In(&opts) = stackfacts.Facts{KeepOmitted: skipped, CompareCapabilities: !skipped}
				w := newFixture(opts, c.seed)
				result, err := w.patch(t, c.document)
				if skipped {
					assert.ErrorContains(t, err,
						"reported success, but left "+c.setting+" as it was; use stackset.UpdateStackSet")
					assert.Empty(t, result.Changes)
					return
				}
				require.NoError(t, err)
				assert.Len(t, result.Changes, 1)
				again, err := w.patch(t, c.document)
				require.NoError(t, err)
				assert.Empty(t, again.Changes, "a default that AWS reads back is no difference")
			})
		}
	}
}

func TestShortRerunsOfASkippedChangeEndInItsError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{Contrary: true, OperationTime: 8 * time.Second})
		_, err := w.requeue(t, patch(remove("/Description")))
		assert.ErrorContains(t, err, "left Description as it was")
		assert.False(t, awsteady.Pending(err))
	})
}

func TestARemovedParameterThatHadItsDefaultIsNoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newFixture(stacksettest.Options{}, func(s *stacksettest.StackSet) {
			s.TemplateBody = "Parameters: {Size: {Default: '5'}}"
		})
		result, err := w.patch(t, patch(remove("/Parameters")))
		require.NoError(t, err)
		assert.Empty(t, result.Changes)
		assert.Equal(t, []string{"Parameters.Size reads as it did, which is right only if that is the template's default"},
			result.Warnings)
	})
}
