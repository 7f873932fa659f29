package cognito

import (
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/internal/ident"
)

// AddCallbackURLs returns an edit that adds the callback URLs which a client lacks.
func AddCallbackURLs(urls ...string) func(*sdk.UpdateUserPoolClientInput) error {
	return func(in *clientInput) error { return addURLs("CallbackURLs", &in.CallbackURLs, urls) }
}

// RemoveCallbackURLs returns an edit that removes the callback URLs which a client has.
// If one is the DefaultRedirectURI, that is emptied too, as AWS demands.
func RemoveCallbackURLs(urls ...string) func(*sdk.UpdateUserPoolClientInput) error {
	return func(in *clientInput) error {
		if in.DefaultRedirectURI != nil && hasURL(urls, *in.DefaultRedirectURI) {
			in.DefaultRedirectURI = nil
		}
		return removeURLs("CallbackURLs", &in.CallbackURLs, urls)
	}
}

// AddLogoutURLs returns an edit that adds the logout URLs which a client lacks.
func AddLogoutURLs(urls ...string) func(*sdk.UpdateUserPoolClientInput) error {
	return func(in *clientInput) error { return addURLs("LogoutURLs", &in.LogoutURLs, urls) }
}

// RemoveLogoutURLs returns an edit that removes the logout URLs which a client has.
func RemoveLogoutURLs(urls ...string) func(*sdk.UpdateUserPoolClientInput) error {
	return func(in *clientInput) error { return removeURLs("LogoutURLs", &in.LogoutURLs, urls) }
}

func addURLs(field string, list *[]string, urls []string) error {
	present := slices.Clip(*list)
	*list = present
	for _, url := range urls {
		if !hasURL(present, url) {
			*list = append(*list, ident.TrimSpace(url))
		}
	}
	return refuseBlank(field, urls)
}

func removeURLs(field string, list *[]string, urls []string) error {
	// An earlier edit may have put the caller's own slice there.
	*list = slices.DeleteFunc(slices.Clone(*list), func(url string) bool { return hasURL(urls, url) })
	return refuseBlank(field, urls)
}

// refuseBlank keeps an unset variable from passing for a URL that is already added or gone.
func refuseBlank(field string, urls []string) error {
	if hasURL(urls, "") {
		return ident.Refuse(field, "a URL is blank")
	}
	return nil
}

// hasURL matches exactly, spaces aside: to Cognito a trailing slash makes another URL.
func hasURL(urls []string, url string) bool {
	url = ident.TrimSpace(url)
	return slices.ContainsFunc(urls, func(other string) bool { return ident.TrimSpace(other) == url })
}
