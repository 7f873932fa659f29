package cognito

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/change"
)

// poolToDelete is a pool with all that stands in the way of its delete.
type poolToDelete struct {
	pool     *types.UserPoolType
	domains  map[string]phase
	hasUsers bool // read only if the input does not let them go
}

// planPoolDelete returns the changes in the order in which they are made, or names every flag that the input lacks.
func planPoolDelete(poolID string, state *poolToDelete, in *DeleteUserPoolInput) ([]awsteady.Change, error) {
	var (
		changes   []awsteady.Change
		obstacles []string
	)
	if state.hasUsers {
		obstacles = append(obstacles, "users (set DeleteUsers)")
	}
	for _, domain := range slices.Sorted(maps.Keys(state.domains)) {
		switch {
		case state.domains[domain] == deleting: // It has only to be waited for.
		case in.DeleteDomains:
			changes = append(changes, change.Remove(poolID+"/"+domain, "", domainNoun))
		default:
			obstacles = append(obstacles, "the domain "+domain+" (set DeleteDomains)")
		}
	}
	if state.pool.DeletionProtection == types.DeletionProtectionTypeActive {
		changes = append(changes, change.Update(poolID, "DeletionProtection", "ACTIVE", "INACTIVE"))
		if !in.DisableProtection {
			obstacles = append(obstacles, "deletion protection (set DisableProtection)")
		}
	}
	if len(obstacles) > 0 {
		return nil, fmt.Errorf("%w: it has %s", awsteady.ErrInUse, strings.Join(obstacles, ", and "))
	}
	return append(changes, change.Remove(poolID, "", poolNoun)), nil
}
