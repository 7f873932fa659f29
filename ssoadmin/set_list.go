package ssoadmin

import (
	"context"
	"errors"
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
// each. An error is the last thing that it yields.
func (c *Client) ListPermissionSets(ctx context.Context, in *ListPermissionSetsInput, optFns ...func(*Options)) iter.Seq2[types.PermissionSet, error] {
	check := func(in *ListPermissionSetsInput) (setID, error) {
		return parseInstanceARN("InstanceARN", in.InstanceARN)
	}
	return list(ctx, c, "ListPermissionSets", in, optFns, check, call.eachSet)
}

// eachSet visits every set of c's instance.
func (c call) eachSet(ctx context.Context, visit func(types.PermissionSet) error) error {
	arns, err := paging.Collect(c.setARNs(ctx))
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(arns, describeChunk) {
		sets, errs := c.describeAll(ctx, chunk)
		for i, err := range errs {
			if err == nil {
				err = visit(*sets[i])
			}
			if err != nil && !errors.Is(err, awsteady.ErrNotFound) {
				return err
			}
		}
	}
	return nil
}

// setARNs lists the sets of c's instance.
func (c call) setARNs(ctx context.Context) iter.Seq2[string, error] {
	return paging.All(func(token *string) ([]string, *string, error) {
		out, err := get(ctx, c, c.api.ListPermissionSets,
			&sdk.ListPermissionSetsInput{InstanceArn: &c.set.instance, MaxResults: aws.Int32(pageSize), NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return slices.DeleteFunc(slices.Clone(out.PermissionSets), c.justDeleted), out.NextToken, nil
	})
}

// describeAll describes sets of c's instance at once, and remembers their names.
func (c call) describeAll(ctx context.Context, arns []string) ([]*types.PermissionSet, []error) {
	sets, errs := make([]*types.PermissionSet, len(arns)), make([]error, len(arns))
	forAll(ctx, len(arns), func(ctx context.Context, i int) {
		if sets[i], errs[i] = c.onARN(arns[i]).describe(ctx); errs[i] == nil {
			c.names.of(c.set.instance).remember(arns[i], *sets[i].Name)
		}
	})
	return sets, errs
}
