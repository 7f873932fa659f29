package cognitotest

func (f *Fake) createServer(in object) (object, error) {
	k := servers.keyIn(in)
	switch exists := f.latest(k) != nil; {
	case exists && f.options.Contrary: // AWS declares no code for this, and its words are not known.
		return nil, refuse("The identifier is in use.")
	case exists:
		return nil, refuse("%s already exists in user pool %s.", k.id, k.poolID)
	}
	return f.create(k, nextServer, nil, in)
}

func nextServer(old, server object) (object, error) {
	dropEmpty(server)
	return server, firstRefusal(
		refusal{has(old, "ManagedBy"), "The resource server is managed by Amazon Cognito."},
		refusal{text(server, "Name") == "", "Name is required."},
		badName(server, "Name", namePattern, 256),
		refusal{len(objects(server, "Scopes")) > 100, "A resource server can have 100 scopes."},
	)
}
