package cognitotest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/cognito/cognitotest"
)

func Example() {
	fake := cognitotest.New()
	err := fake.Seed(`{"UserPoolClient": {
		"UserPoolId": "us-east-1_Example01", "ClientId": "web1", "ClientName": "web",
		"LogoutURLs": ["https://example.com/out"]
	}}`)
	if err != nil {
		log.Fatal(err)
	}

	// As on AWS, the plain call resets what it omits.
	_, err = sdk.NewFromConfig(fake.Config()).UpdateUserPoolClient(context.Background(), &sdk.UpdateUserPoolClientInput{
		UserPoolId: aws.String("us-east-1_Example01"), ClientId: aws.String("web1"), ClientName: aws.String("shop"),
	})
	client := fake.Client("us-east-1_Example01", "web1")
	fmt.Println(err, *client.ClientName, client.LogoutURLs)
	// Output: <nil> shop []
}
