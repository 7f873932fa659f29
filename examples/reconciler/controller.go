package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/stackset"
)

// passTime is all that one pass gets, however long AWS's operations take.
const passTime = 5 * time.Second

// team is what the controller keeps as wanted: a team's access, its baseline stacks and its app client.
type team struct {
	Name, Account, GroupID string
	InstanceARN            string
	Policies               []string
	StackSet               string
	Regions                []string
	UserPoolID             string
	CallbackURLs           []string
}

// controller holds nothing but its Clients. They remember the operations that a pass left running, so keep them
// between passes. After a restart, new ones find what is left to do by reading AWS.
type controller struct {
	access *ssoadmin.Client
	stacks *stackset.Client
	pools  *cognito.Client
}

func newController(cfg aws.Config, opts awsteady.Options) *controller {
	return &controller{
		access: ssoadmin.NewFromConfig(cfg, func(o *ssoadmin.Options) { o.Options = opts }),
		stacks: stackset.NewFromConfig(cfg, func(o *stackset.Options) { o.Options = opts }),
		pools:  cognito.NewFromConfig(cfg, func(o *cognito.Options) { o.Options = opts }),
	}
}

// run makes a pass, and another after each interval, for as long as the work is pending.
func (c *controller) run(ctx context.Context, want team, interval time.Duration, report func(error)) error {
	for {
		err := c.pass(ctx, want)
		if !awsteady.Pending(err) {
			return err // The team is as wanted, or something needs a person.
		}
		report(err)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(interval):
		}
	}
}

// pass works on the three services side by side. It returns nil only if all that is wanted is live.
func (c *controller) pass(ctx context.Context, want team) error {
	ctx, cancel := context.WithTimeout(ctx, passTime)
	defer cancel()
	var (
		errs    [3]error
		running sync.WaitGroup
	)
	running.Go(func() { errs[0] = c.keepAccess(ctx, want) })
	running.Go(func() { errs[1] = c.keepStacks(ctx, want) })
	running.Go(func() { errs[2] = c.keepAppClient(ctx, want) })
	running.Wait()
	return errors.Join(errs[:]...)
}

func (c *controller) keepAccess(ctx context.Context, want team) error {
	set, err := c.access.ApplyPermissionSet(ctx, &ssoadmin.PermissionSetSpec{
		InstanceARN:     want.InstanceARN,
		Name:            want.Name,
		ManagedPolicies: ssoadmin.Attachments[string]{Attach: want.Policies, Prune: true},
	})
	if err != nil {
		return err
	}
	_, err = c.access.AssignAccounts(ctx, &ssoadmin.AssignmentsInput{Assignments: []ssoadmin.Assignment{{
		PermissionSetARN: set.PermissionSetARN,
		AccountID:        want.Account,
		PrincipalID:      want.GroupID,
		PrincipalType:    types.PrincipalTypeGroup,
	}}})
	return err
}

func (c *controller) keepStacks(ctx context.Context, want team) error {
	_, err := c.stacks.CreateStackInstances(ctx, &stackset.CreateStackInstancesInput{
		StackSetName: want.StackSet,
		Targets:      []string{want.Account},
		Regions:      want.Regions,
	})
	return err
}

func (c *controller) keepAppClient(ctx context.Context, want team) error {
	_, err := c.pools.ApplyClient(ctx, &cognito.ApplyClientInput{
		UserPoolID: want.UserPoolID,
		Name:       want.Name,
		Edit: func(in *idp.UpdateUserPoolClientInput) error {
			in.CallbackURLs = want.CallbackURLs
			return nil
		},
	})
	return err
}
