package stackset_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
)

func TestOrganizationThatCannotBeReadFailsTheCall(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1)
		e.Inject(awstest.Fault{Operation: "ListAccountsForParent", Code: "AccessDeniedException", Times: awstest.Always})
		_, err := e.client.DeleteStackInstances(t.Context(), deleteOf(dev))
		assert.ErrorContains(t, err, "organizations:ListAccountsForParent")

		for _, broken := range []error{awsteady.ErrNotFound, nil} {
			_, err = e.client.DeleteStackInstances(t.Context(), deleteOf(dev), func(o *stackset.Options) {
				o.Organization = organizationFunc(func([]string) (*awsteady.OrgTree, error) { return nil, broken })
			})
			assert.ErrorContains(t, err, "cannot read the organization")
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		}
		assert.Empty(t, e.Calls().Writes())
	})
}

func TestSelfManagedSetDoesNotReadTheOrganization(t *testing.T) {
	bestGuess(t, selfManaged(), func(t *testing.T, e *env) {
		done(t)(e.client.CreateStackInstances(t.Context(), createOf(bystander), func(o *stackset.Options) {
			o.Organization = organizationFunc(func([]string) (*awsteady.OrgTree, error) {
				return nil, errors.New("not to be asked")
			})
		}))
	})
}

func TestAccountThatTheListsMissedIsAskedForByID(t *testing.T) {
	bothWays(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(dev, east, nil, b1, b2)
		missing := organizationFunc(func(targets []string) (*awsteady.OrgTree, error) {
			tree, err := wholeOrganization()(targets)
			if !slices.Contains(targets, b2) {
				delete(tree.Accounts, b2)
			}
			return tree, err
		})
		result := done(t)(e.client.SyncStackInstances(t.Context(), pruneTo(inEast(nil, dev)),
			func(o *stackset.Options) { o.Organization = missing }))
		assert.Empty(t, result.Operations)
	})
}
