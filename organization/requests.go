package organization

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/internal/sharedread"
	"github.com/awsteady/awsteady/retry"
)

// Each function in this file asks AWS one question, and shares the answer with the Client's other calls.

// pageSize is the most that AWS allows.
const pageSize = 20

// isMissing reports whether AWS said that the ID in a request is not in the organization.
func isMissing(err error) bool {
	code := retry.Code(err)
	return code == "ParentNotFoundException" || code == "ChildNotFoundException" || code == "AccountNotFoundException"
}

func (c *call) readManagementAccount(ctx context.Context) (string, error) {
	return remember(&c.client.managementAccount, func() (string, error) {
		return sharedread.Do(ctx, c.reader, "management account", func() (string, error) {
			out, err := request.Read(ctx, c.Call, c.client.api.DescribeOrganization, &sdk.DescribeOrganizationInput{})
			if err != nil {
				return "", err
			}
			if out.Organization == nil || aws.ToString(out.Organization.MasterAccountId) == "" {
				return "", errors.New("DescribeOrganization: the reply names no management account")
			}
			return *out.Organization.MasterAccountId, nil
		})
	})
}

func (c *call) readRoot(ctx context.Context) (string, error) {
	return remember(&c.client.root, func() (string, error) {
		return sharedread.Do(ctx, c.reader, "root", func() (string, error) {
			root, err := first("ListRoots", func(token *string) ([]types.Root, *string, error) {
				out, err := request.Read(ctx, c.Call, c.client.api.ListRoots, &sdk.ListRootsInput{NextToken: token})
				if err != nil {
					return nil, nil, err
				}
				return out.Roots, out.NextToken, nil
			})
			return checkID("ListRoots", root.Id, err)
		})
	})
}

// readParent returns the OU or root that an account or an OU is directly in.
func (c *call) readParent(ctx context.Context, id string) (string, error) {
	return sharedread.Do(ctx, c.reader, "parent of "+id, func() (string, error) {
		parent, err := first("ListParents", func(token *string) ([]types.Parent, *string, error) {
			in := &sdk.ListParentsInput{ChildId: &id, NextToken: token}
			out, err := request.Read(ctx, c.For(id), c.client.api.ListParents, in)
			if err != nil {
				return nil, nil, err
			}
			return out.Parents, out.NextToken, nil
		})
		return checkID("ListParents", parent.Id, err)
	})
}

// readChildOUs returns the IDs of the OUs directly beneath parent.
// ListChildren gives no names, but it has a quota of its own, which halves the time of a walk.
func (c *call) readChildOUs(ctx context.Context, parent string) ([]types.Child, error) {
	return sharedread.Do(ctx, c.reader, "OUs in "+parent, func() ([]types.Child, error) {
		return paging.Collect(paging.All(func(token *string) ([]types.Child, *string, error) {
			out, err := request.Read(ctx, c.For(parent), c.client.api.ListChildren, &sdk.ListChildrenInput{
				ParentId:   &parent,
				ChildType:  types.ChildTypeOrganizationalUnit,
				MaxResults: aws.Int32(pageSize),
				NextToken:  token,
			})
			if err != nil {
				return nil, nil, err
			}
			return out.Children, out.NextToken, nil
		}))
	})
}

// readOUNames returns the names of the OUs directly beneath parent, by ID.
func (c *call) readOUNames(ctx context.Context, parent string) (map[string]string, error) {
	return sharedread.Do(ctx, c.reader, "names of OUs in "+parent, func() (map[string]string, error) {
		ous, err := paging.Collect(paging.All(func(token *string) ([]types.OrganizationalUnit, *string, error) {
			in := &sdk.ListOrganizationalUnitsForParentInput{
				ParentId: &parent, MaxResults: aws.Int32(pageSize), NextToken: token,
			}
			out, err := request.Read(ctx, c.For(parent), c.client.api.ListOrganizationalUnitsForParent, in)
			if err != nil {
				return nil, nil, err
			}
			return out.OrganizationalUnits, out.NextToken, nil
		}))
		names := map[string]string{}
		for _, ou := range ous {
			names[aws.ToString(ou.Id)] = aws.ToString(ou.Name)
		}
		return names, err
	})
}

// readAccountsIn returns the accounts directly in parent.
func (c *call) readAccountsIn(ctx context.Context, parent string) ([]types.Account, error) {
	return sharedread.Do(ctx, c.reader, "accounts in "+parent, func() ([]types.Account, error) {
		return paging.Collect(paging.All(func(token *string) ([]types.Account, *string, error) {
			in := &sdk.ListAccountsForParentInput{ParentId: &parent, MaxResults: aws.Int32(pageSize), NextToken: token}
			out, err := request.Read(ctx, c.For(parent), c.client.api.ListAccountsForParent, in)
			if err != nil {
				return nil, nil, err
			}
			return out.Accounts, out.NextToken, nil
		}))
	})
}

// readAccounts returns the organization's accounts, or the first limit of them.
func (c *call) readAccounts(ctx context.Context, limit int) ([]types.Account, error) {
	return sharedread.Do(ctx, c.reader, "accounts up to "+strconv.Itoa(limit), func() ([]types.Account, error) {
		var accounts []types.Account
		for account, err := range paging.All(func(token *string) ([]types.Account, *string, error) {
			in := &sdk.ListAccountsInput{MaxResults: aws.Int32(pageSize), NextToken: token}
			out, err := request.Read(ctx, c.Call, c.client.api.ListAccounts, in)
			if err != nil {
				return nil, nil, err
			}
			return out.Accounts, out.NextToken, nil
		}) {
			if err != nil {
				return nil, err
			}
			if accounts = append(accounts, account); len(accounts) == limit {
				break
			}
		}
		return accounts, nil
	})
}

func (c *call) readAccount(ctx context.Context, id string) (types.Account, error) {
	return sharedread.Do(ctx, c.reader, "account "+id, func() (types.Account, error) {
		out, err := request.Read(ctx, c.For(id), c.client.api.DescribeAccount, &sdk.DescribeAccountInput{AccountId: &id})
		if err != nil {
			return types.Account{}, err
		}
		account := *cmp.Or(out.Account, &types.Account{})
		_, err = checkID("DescribeAccount", account.Id, nil)
		return account, err
	})
}

// first returns the one item of a list. Any page of any list may be empty and have a token.
func first[T any](operation string, fetch paging.Fetch[T]) (T, error) {
	for item, err := range paging.All(fetch) {
		return item, err
	}
	return *new(T), fmt.Errorf("%s: the list is empty", operation)
}

// checkID refuses a reply with no ID, which would otherwise read as the root's parent or as a missing account.
func checkID(operation string, id *string, err error) (string, error) {
	if err == nil && aws.ToString(id) == "" {
		err = fmt.Errorf("%s: the reply has no ID", operation)
	}
	return aws.ToString(id), err
}

// remember returns what known holds, after read has filled it if it was empty.
func remember(known *atomic.Pointer[string], read func() (string, error)) (string, error) {
	if value := known.Load(); value != nil {
		return *value, nil
	}
	value, err := read()
	if err == nil {
		known.Store(&value)
	}
	return value, err
}
