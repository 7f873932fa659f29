package cognitotest

import "github.com/awsteady/awsteady/internal/testing/wire"

// list is the shape of one List operation.
type list struct {
	kind
	rows         string   // the member of the reply that holds them
	columns      []string // the members of a row; none for the whole resource
	limit, token string   // the members that page it
	maxPage      int
}

var (
	poolList = list{
		kind: pools, rows: "UserPools", limit: "MaxResults", token: "NextToken", maxPage: 60,
		columns: []string{"Id", "Name", "LambdaConfig", "CreationDate", "LastModifiedDate"},
	}
	clientList = list{
		kind: clients, rows: "UserPoolClients", limit: "MaxResults", token: "NextToken", maxPage: 60,
		columns: []string{"UserPoolId", "ClientId", "ClientName"},
	}
	providerList = list{
		kind: providers, rows: "Providers", limit: "MaxResults", token: "NextToken", maxPage: 60,
		columns: []string{"ProviderName", "ProviderType", "CreationDate", "LastModifiedDate"},
	}
	serverList = list{kind: servers, rows: "ResourceServers", limit: "MaxResults", token: "NextToken", maxPage: 50}
	groupList  = list{kind: groups, rows: "Groups", limit: "Limit", token: "NextToken", maxPage: 60}
	userList   = list{kind: users, rows: "Users", limit: "Limit", token: "PaginationToken", maxPage: 60}
)

// lister lists the resources of one pool.
func (f *Fake) lister(l list) handler {
	return func(in object) (object, error) {
		if _, err := f.find(pools.keyIn(in), f.visible); err != nil {
			return nil, err
		}
		return f.page(l, in)
	}
}

func (f *Fake) listPools(in object) (object, error) {
	if !has(in, poolList.limit) {
		return nil, refuse("MaxResults is required.")
	}
	return f.page(poolList, in)
}

func (f *Fake) page(l list, in object) (object, error) {
	limit := l.maxPage
	if has(in, l.limit) {
		limit = int(number(in, l.limit))
	}
	paging := wire.Paging{Size: f.options.PageSize, Empty: f.options.EmptyPages}
	keys, next, ok := wire.Page(paging, f.keys(l.kind, text(in, "UserPoolId"), f.listed), text(in, l.token), limit)
	if !ok || limit < 1 || limit > l.maxPage {
		return nil, refuse("Invalid %s or %s.", l.token, l.limit)
	}
	rows := make([]object, len(keys))
	for i, k := range keys {
		rows[i] = f.listed(k)
		if l.columns != nil {
			rows[i] = pick(rows[i], l.columns...)
		}
	}
	out := object{l.rows: rows}
	if next != "" {
		out[l.token] = next
	}
	return out, nil
}
