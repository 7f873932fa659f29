package cognitotest

func nextServer(old, server object) (object, error) {
	dropEmpty(server)
	return server, firstRefusal(
		refusal{has(old, "ManagedBy"), "The resource server is managed by Amazon Cognito."},
		refusal{text(server, "Name") == "", "Name is required."},
	)
}
