package main

import (
	"context"
	"fmt"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

const (
	poolID   = "us-east-2_Example01"
	clientID = "1example23456789abcdefghij"
)

var reordered = []string{"ExampleADFS", "COGNITO"}

func providersWithSDK(ctx context.Context) (string, error) {
	fake := cognitotest.New()
	if err := fake.Seed(appClient); err != nil {
		return "", err
	}
	if _, err := sdk.NewFromConfig(fake.Config()).UpdateUserPoolClient(ctx, &sdk.UpdateUserPoolClientInput{
		UserPoolId: aws.String(poolID), ClientId: aws.String(clientID), SupportedIdentityProviders: reordered,
	}); err != nil {
		return "", err
	}
	after := fake.Client(poolID, clientID)
	if len(after.CallbackURLs)+len(after.AllowedOAuthFlows)+len(after.AllowedOAuthScopes)+len(after.ExplicitAuthFlows) > 0 {
		return "", unexpected("the other lists to be wiped", after)
	}
	return "No error, and the callback URLs, OAuth flows, scopes and auth flows are gone.", nil
}

func providersWithLibrary(ctx context.Context) (string, error) {
	fake := cognitotest.New()
	if err := fake.Seed(appClient); err != nil {
		return "", err
	}
	client := cognito.NewFromConfig(fake.Config())
	setProviders := func(providers ...string) (*cognito.Result, error) {
		edit := func(in *sdk.UpdateUserPoolClientInput) error {
			in.SupportedIdentityProviders = providers
			return nil
		}
		return client.UpdateClient(ctx, &cognito.UpdateClientInput{UserPoolID: poolID, ClientID: clientID, Edit: edit})
	}
	if _, err := setProviders(reordered...); err != nil {
		return "", err
	}
	if writes := fake.Calls().Writes(); len(writes) > 0 {
		return "", unexpected("no write", writes.Operations())
	}

	want := fake.Client(poolID, clientID)
	want.SupportedIdentityProviders = []string{"COGNITO"}
	result, err := setProviders("COGNITO")
	if err != nil {
		return "", err
	}
	if got := fake.Client(poolID, clientID); !reflect.DeepEqual(want, got) || len(result.Changes) != 1 {
		return "", unexpected("one change", got)
	}
	return fmt.Sprintf(
		"Order is no change, so nothing is sent.\nA real change moves nothing else: %s",
		result.Changes[0],
	), nil
}
