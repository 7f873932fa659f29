package ssoadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/request"
)

// GetInstanceInput is the input of [Client.GetInstance]. It has no fields yet.
type GetInstanceInput struct{}

// GetInstance returns the one instance of Identity Center that the caller can see in the Client's region.
// If there are several, as in a member account with an instance of its own, the error lists them.
//
// If there is none, the error does not match [awsteady.ErrNotFound], since the instance may be in another region.
func (c *Client) GetInstance(
	ctx context.Context, in *GetInstanceInput, optFns ...func(*Options),
) (*types.InstanceMetadata, error) {
	work := func(c call, ctx context.Context, _ *GetInstanceInput) (*types.InstanceMetadata, error) {
		return c.findInstance(ctx, "")
	}
	return request.Run(ctx, c.frame(), "GetInstance", in, optFns, work)
}

// findInstance returns the instance with the given ARN or, given none, the only one.
func (c call) findInstance(ctx context.Context, arn string) (*types.InstanceMetadata, error) {
	instances, err := paging.Collect(paging.All(func(token *string) ([]types.InstanceMetadata, *string, error) {
		out, err := get(ctx, c, c.api.ListInstances, &sdk.ListInstancesInput{NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.Instances, out.NextToken, nil
	}))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(instances, func(instance types.InstanceMetadata) bool {
		return aws.ToString(instance.InstanceArn) == arn
	})
	switch {
	case len(instances) == 0:
		return nil, fmt.Errorf("region %s has no instance of Identity Center that the caller can see; "+
			"an instance is listed only in its own regions", c.api.Options().Region)
	case arn != "" && i >= 0:
		return &instances[i], nil
	case arn != "":
		return nil, ident.Invalid("InstanceARN", arn,
			"is not among the instances of this region: "+describeInstances(instances))
	case len(instances) > 1:
		return nil, fmt.Errorf("there are %d instances, so choose one by its ARN: %s",
			len(instances), describeInstances(instances))
	case i >= 0:
		return nil, missingMember("ListInstances", "the instance's ARN")
	}
	return &instances[0], nil
}

// describeInstances gives what tells instances apart. The organization's is the one that the management account owns.
func describeInstances(instances []types.InstanceMetadata) string {
	return strings.Join(convert(instances, func(instance types.InstanceMetadata) string {
		text := aws.ToString(instance.InstanceArn)
		if instance.Name != nil {
			text += " " + oneline.Quote(*instance.Name)
		}
		return fmt.Sprintf("%s (%s, owned by account %s)", text, instance.Status, aws.ToString(instance.OwnerAccountId))
	}), ", ")
}

// onInstance returns the part of c that acts on the instance which an input names, and the ID of its identity store.
// The instances are listed only if the input names none, or if a Directory needs the store.
func (c call) onInstance(ctx context.Context, instanceARN string) (_ call, identityStore string, err error) {
	var id setID
	if instanceARN != "" {
		if id, err = parseInstanceARN(instanceARN); err != nil || c.options.Directory == nil {
			return c.on(id), "", err
		}
	}
	instance, err := c.findInstance(ctx, id.instance)
	if err != nil {
		return c, "", err
	}
	id, ok := parseSSOARN(*instance.InstanceArn)
	if !ok {
		return c, "", errors.New("ListInstances: AWS gave an ARN of an unknown form: " + oneline.Quote(*instance.InstanceArn))
	}
	primary, region := aws.ToString(instance.PrimaryRegion), c.api.Options().Region
	if primary != "" && primary != region {
		return c, "", fmt.Errorf("%s has its permission sets in %s, its primary region, and the Client is for %s",
			id, primary, region)
	}
	return c.on(id), aws.ToString(instance.IdentityStoreId), nil
}
