package ssoadmin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

func TestGetInstanceReturnsTheOnlyOne(t *testing.T) {
	const own = "arn:aws:sso:::instance/ssoins-ffffffffffffffff"
	inVirtualTime(t, fakeOptions{PageSize: 1, EmptyPages: true}, func(t *testing.T, h *harness) {
		found, err := h.client.GetInstance(t.Context(), &ssoadmin.GetInstanceInput{})
		require.NoError(t, err)
		assert.Equal(t, ssoadmintest.InstanceARN, *found.InstanceArn)
		assert.Equal(t, ssoadmintest.IdentityStoreID, *found.IdentityStoreId)

		h.SetInstances(ssoadmintest.Instance{}, ssoadmintest.Instance{ARN: own, Name: "apps", OwnerAccountID: dev})
		_, err = h.client.GetInstance(t.Context(), &ssoadmin.GetInstanceInput{})
		assert.ErrorContains(t, err, ssoadmintest.InstanceARN)
		assert.ErrorContains(t, err, own+` "apps" (ACTIVE, owned by account `+dev+")")

		h.SetInstances()
		_, err = h.client.GetInstance(t.Context(), &ssoadmin.GetInstanceInput{})
		assert.ErrorContains(t, err, "region us-east-1 has no instance")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestSyncGuessesNoInstanceAndNoRegion(t *testing.T) {
	inCompany(t, nil, func(t *testing.T, c *company) {
		in := granting(groupIn("Admin", "Ops", "dev"))
		c.SetInstances(ssoadmintest.Instance{ARN: "arn:aws:sso:::instance/ssoins-ffffffffffffffff"}, ssoadmintest.Instance{})
		_, err := c.sync(in)
		assert.ErrorContains(t, err, "there are 2 instances")

		in.InstanceARN = ssoadmintest.InstanceARN
		c.mustSync(in, dryRun)

		c.SetInstances(ssoadmintest.Instance{PrimaryRegion: "eu-west-1"})
		_, err = c.sync(in)
		assert.ErrorContains(t, err, "eu-west-1, its primary region")
		assert.Empty(t, c.writes())
	})
}
