package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/paging"
)

// ListPermissionSetsInput names an instance.
type ListPermissionSetsInput struct{ InstanceARN string }

// ListPermissionSets yields every set of an instance, at the cost of one request
// each. An error is the last thing that it yields. It goes on past the sets that
// the caller may not describe, and then yields one error that names them.
func (c *Client) ListPermissionSets(
	ctx context.Context, in *ListPermissionSetsInput, optFns ...func(*Options),
) iter.Seq2[types.PermissionSet, error] {
	walk := func(c call, ctx context.Context, in *ListPermissionSetsInput, emit func(types.PermissionSet) error) error {
		instance, err := parseInstanceARN(in.InstanceARN)
		if err != nil {
			return err
		}
		c = c.on(instance)
		return c.fail(c.eachSet(ctx, emit))
	}
	return list(ctx, c, "ListPermissionSets", in, optFns, walk)
}

// eachSet visits every set of c's instance.
func (c call) eachSet(ctx context.Context, visit func(types.PermissionSet) error) error {
	arns, err := c.setARNs(ctx)
	if err != nil {
		return err
	}
	var skipped skippedSets
	err = readAhead(ctx, arns, c.describeListed, func(arn string, set *types.PermissionSet, err error) error {
		if err != nil {
			return skipped.add(arn, err)
		}
		return visit(*set)
	})
	return cmp.Or(err, skipped.err())
}

// setARNs lists the sets of c's instance.
func (c call) setARNs(ctx context.Context) ([]string, error) {
	arns, err := paging.Collect(paging.All(func(token *string) ([]string, *string, error) {
		out, err := get(ctx, c, c.api.ListPermissionSets,
			&sdk.ListPermissionSetsInput{InstanceArn: &c.set.instance, MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.PermissionSets, out.NextToken, nil
	}))
	if err != nil {
		return nil, err
	}
	c.served.Store(c.set.instance, true)
	return c.withOwnSets(arns), nil
}

// describeListed describes a set of c's instance, and remembers its name.
func (c call) describeListed(ctx context.Context, arn string) (*types.PermissionSet, error) {
	set, err := c.onARN(arn).describe(ctx)
	if err == nil {
		c.names().remember(arn, *set.Name)
	}
	return set, err
}

// skippedSets collects the sets that a list of the whole instance has to pass over.
type skippedSets struct {
	denied []string
	cause  error
}

// add returns err, unless it says that the set was deleted after it was listed, or that the caller may not read it.
func (s *skippedSets) add(arn string, err error) error {
	switch {
	case errors.Is(err, awsteady.ErrNotFound):
	case !isDenied(err):
		return err
	case !slices.Contains(s.denied, arn):
		s.denied, s.cause = append(s.denied, arn), cmp.Or(s.cause, err)
	}
	return nil
}

// err returns the error with which the list ends if a set was denied.
func (s *skippedSets) err() error {
	if s.cause == nil {
		return nil
	}
	return fmt.Errorf("the list lacks what the caller may not read, %s: %w", joinFew(s.denied), s.cause)
}
