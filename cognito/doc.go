// Package cognito creates, edits and deletes Amazon Cognito user pools and what is in them: app clients, identity
// providers, resource servers, groups, domains, managed login styles, custom attributes and MFA settings.
//
// Cognito's own updates reset what they omit, and its creates make a second pool or app client if they are sent twice.
// So each call here reads the resource, gives your Edit function the whole of it as the SDK's update input, writes the
// result if it differs in meaning, and checks that AWS stored what was meant:
//
//	client := cognito.NewFromConfig(cfg)
//	result, err := client.ApplyClient(ctx, &cognito.ApplyClientInput{
//		UserPoolID: poolID, Name: "web",
//		Edit: func(in *sdk.UpdateUserPoolClientInput) error {
//			in.CallbackURLs = append(in.CallbackURLs, "https://example.com/callback")
//			return nil
//		},
//	})
//
// Here sdk is github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider. An Apply call finds its resource by name,
// and creates it with the edit in it if it is missing. An Update call needs a resource that exists. A Delete call
// succeeds if the resource is gone already. Package cognitotest is a fake for your tests.
//
// # Edit
//
// Edit gets a deep copy of the live settings or, for a new resource, what AWS describes for a bare one. Its own maps
// are never nil, but a block that AWS does not describe is. Emptying a field asks for its default. Lists are sets, so
// append is safe to repeat. Where AWS holds one setting in two fields, editing either changes both.
//
// Edit can run several times in one call, each time on a fresh read, so it should do nothing but change its input.
// It may not change an identifier. Its error comes back wrapped, with nothing written. The writes to one pool take
// turns within a [Client], so Edit must not start another write to that pool.
//
// # Other writers
//
// Cognito has no version token, so two processes that edit one resource at once can undo each other's write with no
// error. [Options] has two remedies: Lock rules that out, and Settle makes it unlikely with no lock service.
package cognito
