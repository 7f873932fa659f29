package cognito

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/retry"
)

// DeleteUserPoolInput names a user pool, and what may go with it.
type DeleteUserPoolInput struct {
	UserPoolID string
	// DeleteUsers lets the pool be deleted although it has users.
	DeleteUsers bool
	// DeleteDomains deletes the pool's domains first.
	DeleteDomains bool
	// DisableProtection turns the pool's deletion protection off, as the last step before the delete.
	DisableProtection bool
}

// DeleteUserPool deletes a user pool with its app clients, providers, resource servers and groups.
// A pool that is already gone is success.
//
// If the pool has users, a domain or deletion protection, and the input lacks the flag for it, nothing is changed.
// The error then matches [awsteady.ErrInUse], and names every flag that is needed. AWS shows new users
// only after a while, so one who signed up moments ago can be missed.
func (c *Client) DeleteUserPool(ctx context.Context, in *DeleteUserPoolInput, optFns ...func(*Options)) (*Result, error) {
	return runWrite(ctx, c, "DeleteUserPool", in, optFns, (*call).deleteUserPool)
}

func (c *call) deleteUserPool(ctx context.Context, in *DeleteUserPoolInput) error {
	k := poolKind()
	k.explain = explainPoolDelete
	pool, err := k.open(c, "delete", in.UserPoolID, "")
	if err != nil {
		return err
	}
	// A custom domain can take an hour to go. The pool's turn is given up meanwhile, so all is checked again afterwards.
	for range maxRestarts {
		var domains []string
		err := c.inTurn(ctx, c.poolID, func() (err error) {
			domains, err = removePoolOrListDomains(ctx, pool, in)
			return err
		})
		if err != nil || len(domains) == 0 {
			return err
		}
		for _, domain := range domains {
			if err := domainKind().at(c, domain).converge(ctx, desired[domainInput]{absent: true}); err != nil {
				return fmt.Errorf("delete its domain %s: %w", domain, err)
			}
		}
	}
	return &retry.ExhaustedError{Attempts: maxRestarts, Err: errKeepsMoving}
}

// removePoolOrListDomains deletes the pool if it has no domain. Otherwise it returns the domains, which must go first.
func removePoolOrListDomains(
	ctx context.Context, pool *resource[types.UserPoolType, poolInput], in *DeleteUserPoolInput,
) (domains []string, err error) {
	state, err := readPoolToDelete(ctx, pool, in)
	if state == nil {
		return nil, err
	}
	changes, err := planPoolDelete(pool.poolID, state, in)
	if err != nil {
		return nil, err
	}
	if err := pool.Intend(changes...); err != nil {
		return nil, err
	}
	switch {
	case pool.Options.DryRun:
		pool.result.UserPool, pool.result.Changes = state.pool, changes
		return nil, nil
	case len(state.domains) > 0:
		return slices.Sorted(maps.Keys(state.domains)), nil
	case state.pool.DeletionProtection == types.DeletionProtectionTypeActive:
		pool.settle = 0 // The delete follows at once, so there is nothing to watch.
		err := poolKind().at(pool.call, "").converge(ctx, desired[poolInput]{edit: func(in *poolInput) error {
			in.DeletionProtection = types.DeletionProtectionTypeInactive
			return nil
		}})
		if err != nil && !isMissing(err) {
			return nil, fmt.Errorf("turn its deletion protection off: %w", err)
		}
	}
	return nil, pool.converge(ctx, desired[poolInput]{absent: true})
}

// readPoolToDelete returns nil if the pool is gone.
func readPoolToDelete(
	ctx context.Context, pool *resource[types.UserPoolType, poolInput], in *DeleteUserPoolInput,
) (*poolToDelete, error) {
	c := pool.call
	described, err := pool.get(ctx)
	if err != nil {
		return nil, unlessMissing(err)
	}
	state := &poolToDelete{pool: described, domains: map[string]phase{}}

	// The pool's description may lag behind its domains, either way.
	names := []string{valueOf(described.Domain), valueOf(described.CustomDomain)}
	for _, write := range c.recentWrites(domainNoun, time.Now()) {
		names = appendNew(names, write.id)
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		domain, err := domainKind().at(c, name).get(ctx)
		if err == nil {
			state.domains[name], _ = domainPhase(domain)
		} else if !isMissing(err) {
			return nil, err
		}
	}

	if !in.DeleteUsers {
		// The count is an estimate and the list lags, so either one is enough to refuse.
		if state.hasUsers = described.EstimatedNumberOfUsers > 0; !state.hasUsers {
			state.hasUsers, err = c.listsAUser(ctx)
		}
	}
	if err != nil {
		return nil, unlessMissing(err)
	}
	return state, nil
}

func (c *call) listsAUser(ctx context.Context) (bool, error) {
	users := pages(ctx, c, c.client.api.ListUsers, func(token *string) *sdk.ListUsersInput {
		return &sdk.ListUsersInput{UserPoolId: aws.String(c.poolID), Limit: aws.Int32(1), PaginationToken: token}
	}, func(out *sdk.ListUsersOutput) ([]types.UserType, *string) { return out.Users, out.PaginationToken })
	for _, err := range users {
		return err == nil, err
	}
	return false, nil
}

// explainPoolDelete reads AWS's refusal over a domain or protection that came after the check, or that no read showed.
func explainPoolDelete(_ context.Context, _ *call, _ *poolPlan, err error) error {
	if messageHas(err, "has a domain configured") || messageHas(err, "deletion protection is activated") {
		return fmt.Errorf("%w: %w", awsteady.ErrInUse, err)
	}
	return err
}

func unlessMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return err
}
