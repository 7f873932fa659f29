package cognito_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
)

// exampleConfig stands for config.LoadDefaultConfig. It reaches a fake that holds one pool.
func exampleConfig(more ...string) aws.Config {
	fake := cognitotest.New()
	mustSeed(fake, append([]string{poolBody, clientBody, oidcBody, serverBody}, more...)...)
	return fake.Config()
}

func show(result *cognito.Result, err error) {
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, change := range result.Changes {
		fmt.Println(change)
	}
}

func ExampleClient_UpdateClient() {
	ctx, cfg := context.Background(), exampleConfig()

	client := cognito.NewFromConfig(cfg)
	result, err := client.UpdateClient(ctx, &cognito.UpdateClientInput{
		UserPoolID: "us-east-1_Example01",
		ClientID:   "web1example23456789",
		Edit: func(in *sdk.UpdateUserPoolClientInput) error {
			in.AllowedOAuthScopes = append(in.AllowedOAuthScopes, "email")
			return nil
		},
	})
	show(result, err)
	// Output:
	// add us-east-1_Example01/web1example23456789 AllowedOAuthScopes: email
}

func ExampleEdits() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())

	result, err := client.UpdateClient(ctx, &cognito.UpdateClientInput{
		UserPoolID: poolID,
		ClientID:   clientID,
		Edit: cognito.Edits(
			cognito.AddCallbackURLs("https://new.example.com/in"),
			cognito.SetTokenLifetimes(cognito.TokenLifetimes{Access: 15 * time.Minute}),
		),
	}, func(o *cognito.Options) { o.DryRun = true })
	show(result, err)
	// Output:
	// add us-east-1_Example01/web1example23456789 CallbackURLs: https://new.example.com/in
	// update us-east-1_Example01/web1example23456789 AccessTokenValidity: 1 hour -> 15 minutes
}

func ExampleClient_UpdateUserPool() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.UpdateUserPool(context.Background(), &cognito.UpdateUserPoolInput{
		UserPoolID: poolID,
		Edit: cognito.SetTrigger(cognito.PostConfirmation,
			"arn:aws:lambda:us-east-1:123456789012:function:welcome"),
	}))
	// Output:
	// add us-east-1_Example01 LambdaConfig.PostConfirmation: arn:aws:lambda:us-east-1:123456789012:function:welcome
}

func ExampleClient_UpdateIdentityProvider() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.UpdateIdentityProvider(context.Background(), &cognito.UpdateIdentityProviderInput{
		UserPoolID:   poolID,
		ProviderName: "Partner",
		Edit: func(in *sdk.UpdateIdentityProviderInput) error {
			in.ProviderDetails["client_secret"] = "the rotated secret"
			return nil
		},
	}))
	// Output:
	// update us-east-1_Example01/Partner ProviderDetails[client_secret]: (sensitive)
}

func ExampleClient_UpdateResourceServer() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.UpdateResourceServer(context.Background(), &cognito.UpdateResourceServerInput{
		UserPoolID: poolID,
		Identifier: "orders",
		Edit: func(in *sdk.UpdateResourceServerInput) error {
			in.Scopes = append(in.Scopes, types.ResourceServerScopeType{
				ScopeName: aws.String("refund"), ScopeDescription: aws.String("Refund"),
			})
			return nil
		},
	}))
	// Output:
	// add us-east-1_Example01/orders Scopes[refund]: {ScopeDescription: Refund, ScopeName: refund}
}

func ExampleClient_UpdateMFAConfig() {
	client := cognito.NewFromConfig(exampleConfig())
	show(client.UpdateMFAConfig(context.Background(), &cognito.UpdateMFAConfigInput{
		UserPoolID: poolID,
		Edit: func(in *sdk.SetUserPoolMfaConfigInput) error {
			in.MfaConfiguration = types.UserPoolMfaTypeOn
			return nil
		},
	}))
	// Output:
	// update us-east-1_Example01 MfaConfiguration: OPTIONAL -> ON
}

func ExampleClient_FindClient() {
	client := cognito.NewFromConfig(exampleConfig())
	found, err := client.FindClient(context.Background(), &cognito.FindClientInput{UserPoolID: poolID, Name: "web"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*found.ClientId)
	// Output: web1example23456789
}

func ExampleDiffClient() {
	ctx, client := context.Background(), cognito.NewFromConfig(exampleConfig())

	described, err := client.GetClient(ctx, &cognito.GetClientInput{UserPoolID: poolID, ClientID: clientID})
	if err != nil {
		log.Fatal(err) // errors.Is(err, awsteady.ErrNotFound) if it is gone
	}
	live, wanted := cognito.ClientSettings(described), cognito.ClientSettings(described)
	wanted.SupportedIdentityProviders = []string{"Google", "COGNITO"} // the same set
	wanted.LogoutURLs = nil
	for _, drift := range cognito.DiffClient(live, wanted) {
		fmt.Println(drift)
	}
	// Output:
	// remove us-east-1_Example01/web1example23456789 LogoutURLs: https://a.example.com/out
}
