package cognito

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
)

func TestPlanPoolDelete(t *testing.T) {
	open, protected := &types.UserPoolType{}, &types.UserPoolType{DeletionProtection: "ACTIVE"}
	domains := map[string]phase{"b": ready, "a.example.com": failed}
	for name, c := range map[string]struct {
		state     poolToDelete
		in        DeleteUserPoolInput
		changes   []string
		obstacles string
	}{
		"nothing in the way": {state: poolToDelete{pool: open}, changes: []string{"remove pool"}},
		"a domain that is being deleted needs no flag": {
			state:   poolToDelete{pool: open, domains: map[string]phase{"b": deleting}},
			changes: []string{"remove pool"},
		},
		"domains go first, and protection last": {
			state: poolToDelete{pool: protected, domains: domains},
			in:    DeleteUserPoolInput{DeleteDomains: true, DisableProtection: true},
			changes: []string{
				"remove pool/a.example.com", "remove pool/b", "update pool DeletionProtection", "remove pool",
			},
		},
		"every missing flag is named": {
			state: poolToDelete{pool: protected, domains: map[string]phase{"b": changing}, hasUsers: true},
			obstacles: "it has users (set DeleteUsers), and the domain b (set DeleteDomains), " +
				"and deletion protection (set DisableProtection)",
		},
		"a flag lifts only its own obstacle": {
			state:     poolToDelete{pool: protected, domains: domains},
			in:        DeleteUserPoolInput{DeleteDomains: true},
			obstacles: "it has deletion protection (set DisableProtection)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			changes, err := planPoolDelete("pool", &c.state, &c.in)
			assert.Equal(t, c.changes, summarize(changes))
			if c.obstacles == "" {
				require.NoError(t, err)
				return
			}
			assert.ErrorIs(t, err, awsteady.ErrInUse)
			assert.ErrorContains(t, err, c.obstacles)
		})
	}
}
