package main

import (
	"fmt"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"github.com/awsteady/awsteady/cognito"
)

// settings is the file's content. What it leaves out stays as it is.
type settings struct {
	CallbackURLs, LogoutURLs, SupportedIdentityProviders, AllowedOAuthScopes []string

	AccessTokenLifetime, IDTokenLifetime, RefreshTokenLifetime lifetime
}

func (s *settings) apply(in *sdk.UpdateUserPoolClientInput) error {
	for list, given := range map[*[]string][]string{
		&in.CallbackURLs: s.CallbackURLs, &in.LogoutURLs: s.LogoutURLs,
		&in.SupportedIdentityProviders: s.SupportedIdentityProviders, &in.AllowedOAuthScopes: s.AllowedOAuthScopes,
	} {
		if given != nil {
			*list = given
		}
	}
	return cognito.SetTokenLifetimes(cognito.TokenLifetimes{
		Access: time.Duration(
			s.AccessTokenLifetime,
		),
		ID:      time.Duration(s.IDTokenLifetime),
		Refresh: time.Duration(s.RefreshTokenLifetime),
	})(in)
}

// lifetime is a duration written as "15m" or "168h".
type lifetime time.Duration

func (l *lifetime) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(string(text))))
	if err != nil || d <= 0 {
		return fmt.Errorf(`%q is not a lifetime such as "15m" or "168h"`, text)
	}
	*l = lifetime(d)
	return nil
}
