package cognito

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
)

// pageSize is the most that AWS puts on a page of any list but that of resource servers.
const pageSize = 60

var errNameless = errors.New("AWS listed a resource without its name or ID")

// listing is a pool or an app client in a list. AWS chooses their IDs, and lets several have one name.
type listing struct{ id, name string }

func listingOf(id, name *string) listing { return listing{valueOf(id), ident.TrimSpace(valueOf(name))} }

// catalog is how the resources of one such kind are listed.
type catalog[Row any] struct {
	noun    string
	rows    func(*call, context.Context) iter.Seq2[Row, error]
	listing func(Row) listing
}

// named returns the rows that have a name or, given none, all rows, and the name of every resource by its ID.
// It gives errStale if the list does not show what this Client has just done to a resource of that name.
func (cat catalog[Row]) named(ctx context.Context, c *call, name string) ([]Row, map[string]string, error) {
	asked := time.Now()
	var rows []Row
	names := map[string]string{}
	for row, err := range cat.rows(c, ctx) {
		if err != nil {
			return nil, nil, err
		}
		listed := cat.listing(row)
		if listed.id == "" || listed.name == "" {
			return nil, nil, errNameless
		}
		if _, repeated := names[listed.id]; !repeated && (name == "" || listed.name == name) {
			rows = append(rows, row)
		}
		names[listed.id] = listed.name
	}
	if c.staleList(cat.noun, name, names, asked) {
		return nil, nil, errStale
	}
	return rows, names, nil
}

// ids is named, for a kind's find hook. It refuses an ID in place of a name, which would make a second resource.
func (cat catalog[Row]) ids(ctx context.Context, c *call, name string) ([]string, error) {
	rows, names, err := cat.named(ctx, c, name)
	if other, isID := names[name]; isID && len(rows) == 0 {
		reason := fmt.Sprintf("is the ID of the %s %s; give its name", cat.noun, oneline.Quote(other))
		return nil, ident.Invalid("Name", name, reason)
	}
	return cat.idsOf(rows), err
}

func (cat catalog[Row]) idsOf(rows []Row) []string {
	var ids []string
	for _, row := range rows {
		ids = append(ids, cat.listing(row).id)
	}
	slices.Sort(ids)
	return ids
}

// only is the whole of a public find.
func (cat catalog[Row]) only(ctx context.Context, c *call, name string) (*Row, error) {
	rows, err := request.Retry(ctx, c.Call, "find "+cat.noun, func(ctx context.Context) ([]Row, error) {
		rows, _, err := cat.named(ctx, c, name)
		return rows, err
	})
	switch {
	case err != nil:
		return nil, err
	case len(rows) == 0:
		return nil, awsteady.ErrNotFound
	case len(rows) > 1:
		reason := fmt.Sprintf("%d %ss have this name; use one's ID: %s", len(rows), cat.noun, shortList(cat.idsOf(rows)))
		return nil, ident.Invalid("Name", name, reason)
	}
	return &rows[0], nil
}

// locate finds the ID of a resource that is known only by its name. The ID stays empty if there is none.
func (r *resource[S, I]) locate(ctx context.Context) (string, error) {
	if r.id != "" {
		return r.id, nil
	}
	ids, err := r.kind.find(ctx, r.call, r.name)
	switch {
	case err != nil:
		return "", err
	case len(ids) > 1:
		return "", r.sharedName(ids)
	case len(ids) == 1:
		r.setID(ids[0])
	}
	return r.id, nil
}

func (r *resource[S, I]) setID(id string) {
	r.id = id
	if r.kind.topLevel {
		r.poolID = id
	}
}

func (r *resource[S, I]) sharedName(ids []string) error {
	return fmt.Errorf("%w: %d %ss have this name: %s; delete or rename all but one",
		awsteady.ErrAlreadyExists, len(ids), r.kind.noun, shortList(ids))
}

// pages yields the rows of a list. in makes the request for a page, and rows takes its reply apart.
func pages[In, Out, Row any](
	ctx context.Context, c *call, method request.Method[In, Out, sdk.Options],
	in func(token *string) *In, rows func(*Out) ([]Row, *string),
) iter.Seq2[Row, error] {
	return paging.All(func(token *string) ([]Row, *string, error) {
		operation := strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input")
		out, err := request.Retry(ctx, c.Call, operation, func(ctx context.Context) (*Out, error) {
			asked := time.Now()
			out, err := request.ReadOnce(ctx, c.Call, method, in(token))
			return out, c.asNotFound(ctx, asked, err)
		})
		if err != nil {
			return nil, nil, err
		}
		page, next := rows(out)
		return page, next, nil
	})
}

// listPool is the whole of a public list of a pool's resources.
func listPool[Row any](
	ctx context.Context, c *call, what, poolID string, rows func(*call, context.Context) iter.Seq2[Row, error],
) iter.Seq2[Row, error] {
	if err := c.usePool(poolID); err != nil {
		return func(yield func(Row, error) bool) { yield(*new(Row), err) }
	}
	c.announce("list the "+what+" of", c.poolID)
	return rows(c, ctx)
}

func shortList(items []string) string {
	const maxText = 600
	return oneline.Clip(strings.Join(items, ", "), maxText)
}
