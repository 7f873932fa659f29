package organization_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/organization"
)

func (h *harness) findID(t *testing.T, name string) (string, error) {
	t.Helper()
	return h.client.FindID(t.Context(), &organization.FindIDInput{Name: name})
}

// Two OUs are named Prod: https://github.com/aws-ia/terraform-aws-control_tower_account_factory/issues/147
func TestFindIDAndGetNameUndoEachOther(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		for name, id := range map[string]string{"/": root, "/Prod": topProd, "/Workloads/Prod": prod, "web": web} {
			found, err := h.findID(t, name)
			require.NoError(t, err)
			assert.Equal(t, id, found)

			named, err := h.client.GetName(t.Context(), &organization.GetNameInput{ID: id})
			require.NoError(t, err)
			assert.Equal(t, name, named)
		}
	})
}

func TestWhatIsNotInTheOrganizationIsNotFound(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		for _, name := range []string{"/Empty", "/workloads", "Workloads"} {
			_, err := h.findID(t, name)
			assert.ErrorIs(t, err, awsteady.ErrNotFound)
			assert.ErrorContains(t, err, name)
		}
		for _, id := range []string{outsider, missingOU, "r-zz99"} {
			_, err := h.client.GetName(t.Context(), &organization.GetNameInput{ID: id})
			assert.ErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}

// https://github.com/awslabs/landing-zone-accelerator-on-aws/issues/472
func TestAnOUsNameMayHoldASlash(t *testing.T) {
	const slashed, ci, cd = "ou-ab12-0000cicd", "ou-ab12-000000ci", "ou-ab12-000000cd"
	bothWays(t, func(t *testing.T, h *harness) {
		h.org.AddOU(slashed, root, "CI/CD")
		h.org.AddOU(ci, root, "CI")
		id, err := h.findID(t, "/CI/CD")
		require.NoError(t, err)
		assert.Equal(t, slashed, id)

		h.org.AddOU(cd, ci, "CD")
		_, err = h.findID(t, "/CI/CD")
		assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
		assert.ErrorContains(t, err, cd+", "+slashed)
	})
}

// https://github.com/org-formation/org-formation-cli/issues/41
func TestANameThatTwoAccountsHaveIsRefused(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		h.org.AddAccount(lab, topProd, "web")

		_, err := h.findID(t, "web")

		assert.ErrorAs(t, err, new(*awsteady.InvalidInputError))
		assert.ErrorContains(t, err, web+", "+lab)
	})
}
