package cognito

import (
	"strings"

	"github.com/awsteady/awsteady/internal/pace"
	"github.com/awsteady/awsteady/internal/request"
)

const (
	poolRate     = 5 // a second, for each operation on one pool's clients and resources
	accountBurst = 5
)

// quota is a request rate that an account's operations of one category share.
type quota struct {
	category  string
	perSecond float64
	perPool   bool // each operation is also held to poolRate
}

func quotaOf(operation string) quota {
	switch operation {
	case "DescribeUserPool", "ListUserPools":
		return quota{"UserPoolRead", 15, false}
	case "CreateUserPool", "UpdateUserPool", "DeleteUserPool":
		return quota{"UserPoolUpdate", 15, false}
	case "DescribeUserPoolClient", "ListUserPoolClients", "ListUserPoolClientSecrets":
		return quota{"UserPoolClientRead", 15, true}
	case "CreateUserPoolClient", "UpdateUserPoolClient", "DeleteUserPoolClient":
		return quota{"UserPoolClientUpdate", 15, true}
	case "ListUsers":
		return quota{"UserList", 30, false}
	}
	for _, verb := range []string{"Describe", "Get", "List"} {
		if strings.HasPrefix(operation, verb) {
			return quota{"UserPoolResourceRead", 20, true}
		}
	}
	return quota{"UserPoolResourceUpdate", 15, true}
}

func (c *call) pacer(operation string) request.Pacer {
	q := quotaOf(operation)
	account := c.client.pacers.Get([2]string{"", q.category}, q.perSecond, accountBurst)
	if !q.perPool {
		return account
	}
	// AWS documents no burst, and evenly spaced requests fit however it counts a second.
	return pace.Chain{c.client.pacers.Get([2]string{c.poolID, operation}, poolRate, 1), account}
}
