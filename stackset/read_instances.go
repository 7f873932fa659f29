package stackset

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
)

// listing narrows a list of instances.
type listing struct {
	accounts []string // sorted; none means all
	region   string
	detail   types.StackInstanceDetailedStatus
}

// listingOf returns a narrow listing that holds all the selections' instances.
func listingOf(selections ...plan.Selection) *listing {
	var only listing
	var regions []string
	everyAccount, everyRegion := false, false
	for _, sel := range selections {
		everyAccount = everyAccount || sel.Open() || len(sel.Accounts) == 0
		everyRegion = everyRegion || len(sel.Regions) == 0
		only.accounts, regions = append(only.accounts, sel.Accounts...), append(regions, sel.Regions...)
	}
	if only.accounts = slices.Compact(slices.Sorted(slices.Values(only.accounts))); everyAccount {
		only.accounts = nil
	}
	if regions = collect.Unique(regions); len(regions) == 1 && !everyRegion {
		only.region = regions[0]
	}
	return &only
}

func (only listing) has(at plan.Place) bool {
	_, named := slices.BinarySearch(only.accounts, at.Account)
	return (named || len(only.accounts) == 0) && (only.region == "" || only.region == at.Region)
}

type summarySeq = iter.Seq2[types.StackInstanceSummary, error]

// summaries yields the listed instances. Just after an operation of the Client's, it first reads until they show it.
func (c *call) summaries(ctx context.Context, only listing) summarySeq {
	if only.detail != "" || len(c.recentWrites()) == 0 {
		return c.summariesNow(ctx, only)
	}
	return func(yield func(types.StackInstanceSummary, error) bool) {
		read := func(context.Context) ([]types.StackInstanceSummary, error) {
			writes := c.recentWrites()
			all, err := paging.Collect(c.summariesNow(ctx, only))
			if err == nil && !instancesShow(writes, only, all) {
				err = errBehind
			}
			return all, err
		}
		all, err := request.Retry(ctx, c.WhileBusy(), "ListStackInstances", read)
		if err != nil {
			yield(types.StackInstanceSummary{}, err)
			return
		}
		for _, summary := range all {
			if !yield(summary, nil) {
				return
			}
		}
	}
}

// summariesNow yields the listed instances as AWS gives them.
func (c *call) summariesNow(ctx context.Context, only listing) summarySeq {
	if len(only.accounts) <= 1 {
		return c.pagesOf(ctx, only, strings.Join(only.accounts, ""))
	}
	return func(yield func(types.StackInstanceSummary, error) bool) {
		seen := map[plan.Place]bool{} // The lists of the accounts repeat what the whole list gave.
		for summary, err := range c.cheapestPages(ctx, only) {
			at := plan.Place{Account: aws.ToString(summary.Account), Region: aws.ToString(summary.Region)}
			if err == nil && (!only.has(at) || seen[at]) {
				continue
			}
			seen[at] = true
			if !yield(summary, err) || err != nil {
				return
			}
		}
	}
}

// cheapestPages yields at least the instances of several accounts. AWS filters by one account at most, and does not say
// how large a set is. So this reads the whole list until that has cost as much as a list for each, and then reads those.
func (c *call) cheapestPages(ctx context.Context, only listing) summarySeq {
	return func(yield func(types.StackInstanceSummary, error) bool) {
		budget := len(only.accounts) * pageSize
		for summary, err := range c.pagesOf(ctx, only, "") {
			if !yield(summary, err) {
				return
			}
			if budget--; budget == 0 {
				break
			}
		}
		if budget > 0 {
			return
		}
		for _, account := range only.accounts {
			for summary, err := range c.pagesOf(ctx, only, account) {
				if !yield(summary, err) {
					return
				}
			}
		}
	}
}

func (c *call) pagesOf(ctx context.Context, only listing, account string) summarySeq {
	return paging.All(func(token *string) ([]types.StackInstanceSummary, *string, error) {
		in := &cloudformation.ListStackInstancesInput{
			StackSetName: c.ref, CallAs: c.callAs, MaxResults: aws.Int32(pageSize), NextToken: token,
			StackInstanceAccount: request.Optional(account), StackInstanceRegion: request.Optional(only.region),
		}
		if only.detail != "" {
			in.Filters = []types.StackInstanceFilter{
				{Name: types.StackInstanceFilterNameDetailedStatus, Values: aws.String(string(only.detail))},
			}
		}
		out, err := request.Read(ctx, c.Call, c.api.ListStackInstances, in)
		if err != nil {
			return nil, nil, err
		}
		for _, summary := range out.Summaries {
			if aws.ToString(summary.Account) == "" || aws.ToString(summary.Region) == "" {
				return nil, nil, fmt.Errorf("ListStackInstances: %w", errOddReply)
			}
		}
		return out.Summaries, out.NextToken, nil
	})
}

func (c *call) listInstances(ctx context.Context, only listing) ([]*plan.Instance, error) {
	var instances []*plan.Instance
	for summary, err := range c.summaries(ctx, only) {
		if err != nil {
			return nil, err
		}
		if in := plan.NewInstance(summary); only.detail == "" || in.Detail == only.detail {
			instances = append(instances, in)
		}
	}
	return instances, nil
}

func (c *call) describeInstance(ctx context.Context, p plan.Place) (*types.StackInstance, error) {
	out, err := request.Read(ctx, c.Call, c.api.DescribeStackInstance, &cloudformation.DescribeStackInstanceInput{
		StackSetName: c.ref, CallAs: c.callAs, StackInstanceAccount: &p.Account, StackInstanceRegion: &p.Region,
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("instance %s: %w", p, err)
	case out.StackInstance == nil:
		return nil, fmt.Errorf("instance %s: DescribeStackInstance: %w", p, errOddReply)
	}
	return out.StackInstance, nil
}

// describeInstances gives found the index and the instance of each place that still has one, a few at a time.
func (c *call) describeInstances(ctx context.Context, places []plan.Place, found func(int, *types.StackInstance)) error {
	return fanout.Each(ctx, readers, len(places), func(ctx context.Context, i int) error {
		described, err := c.describeInstance(ctx, places[i])
		if err == nil {
			found(i, described)
		} else if retry.Code(err) != codeInstanceNotFound {
			return err
		}
		return nil
	})
}
