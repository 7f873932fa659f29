package cognito

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/oneline"
)

const (
	maxURLs         = 100
	maxURLLength    = 1024
	maxClientScopes = 50
	maxGraceSeconds = 60
	minSessionMins  = 3
	maxSessionMins  = 15
)

// allowances are the flags with which an input lifts a guard.
type allowances struct{ defaultAttributes, firstAttribute, impliedAuthFlows, firstAuthFlow bool }

func (allow allowances) check(p *clientPlan) error {
	if p.action == creates {
		// These two guards protect access that somebody already has.
		allow.firstAttribute, allow.firstAuthFlow = true, true
	}
	return cmp.Or(
		allow.checkAttributes("ReadAttributes", p.live.ReadAttributes, p.want.ReadAttributes),
		allow.checkAttributes("WriteAttributes", p.live.WriteAttributes, p.want.WriteAttributes),
		allow.checkImpliedFlows(p),
		checkURLs(p, "CallbackURLs"), checkURLs(p, "LogoutURLs"), checkLifetimes(p),
		p.enforce(nameRules(p, "ClientName", p.want.ClientName, maxShortName)), p.enforce(clientRules(p)),
	)
}

func clientRules(p *clientPlan) []rule {
	in := p.want
	machine := slices.Contains(in.AllowedOAuthFlows, types.OAuthFlowTypeClientCredentials)
	browser := slices.Contains(in.AllowedOAuthFlows, types.OAuthFlowTypeCode) ||
		slices.Contains(in.AllowedOAuthFlows, types.OAuthFlowTypeImplicit)
	legacyFlow := func(flow types.ExplicitAuthFlowsType) bool { return !strings.HasPrefix(string(flow), "ALLOW_") }
	newFlow := func(flow types.ExplicitAuthFlowsType) bool { return !legacyFlow(flow) }
	analytics := valueOf(in.AnalyticsConfiguration)
	return []rule{
		{
			slices.ContainsFunc(in.ExplicitAuthFlows, legacyFlow) && slices.ContainsFunc(in.ExplicitAuthFlows, newFlow),
			"ExplicitAuthFlows",
			"flows that start with ALLOW_ cannot be mixed with ADMIN_NO_SRP_AUTH, " +
				"CUSTOM_AUTH_FLOW_ONLY or USER_PASSWORD_AUTH",
		},
		{
			rotates(in) && slices.Contains(in.ExplicitAuthFlows, types.ExplicitAuthFlowsTypeAllowRefreshTokenAuth),
			"ExplicitAuthFlows RefreshTokenRotation",
			"ALLOW_REFRESH_TOKEN_AUTH cannot be listed while RefreshTokenRotation is enabled",
		},
		{
			outside(valueOf(in.RefreshTokenRotation).RetryGracePeriodSeconds, 0, maxGraceSeconds),
			"RefreshTokenRotation.RetryGracePeriodSeconds", "must be from 0 to 60",
		},
		{
			outside(in.AuthSessionValidity, minSessionMins, maxSessionMins),
			"AuthSessionValidity", "must be from 3 to 15 minutes",
		},
		{
			browser && len(in.CallbackURLs) == 0,
			"CallbackURLs AllowedOAuthFlows", "cannot be empty while AllowedOAuthFlows has code or implicit",
		},
		{
			in.DefaultRedirectURI != nil && !slices.Contains(in.CallbackURLs, *in.DefaultRedirectURI),
			"DefaultRedirectURI CallbackURLs", "must be one of the CallbackURLs; change or empty it in the same edit",
		},
		{
			in.AllowedOAuthFlowsUserPoolClient && len(in.AllowedOAuthFlows) == 0,
			"AllowedOAuthFlows AllowedOAuthFlowsUserPoolClient",
			"cannot be empty while AllowedOAuthFlowsUserPoolClient is true",
		},
		{
			in.AllowedOAuthFlowsUserPoolClient && len(in.AllowedOAuthScopes) == 0,
			"AllowedOAuthScopes AllowedOAuthFlowsUserPoolClient",
			"cannot be empty while AllowedOAuthFlowsUserPoolClient is true",
		},
		{machine && browser, "AllowedOAuthFlows", "client_credentials cannot be mixed with code or implicit"},
		{
			!isZero(&analytics) && analytics.ApplicationArn == nil &&
				(analytics.ApplicationId == nil || analytics.RoleArn == nil),
			"AnalyticsConfiguration", "needs either ApplicationArn, or ApplicationId with RoleArn and ExternalId",
		},
		{outgrows(p.live.CallbackURLs, in.CallbackURLs, maxURLs), "CallbackURLs", "holds at most 100 URLs"},
		{outgrows(p.live.LogoutURLs, in.LogoutURLs, maxURLs), "LogoutURLs", "holds at most 100 URLs"},
		{
			outgrows(p.live.AllowedOAuthScopes, in.AllowedOAuthScopes, maxClientScopes),
			"AllowedOAuthScopes", "holds at most 50 scopes",
		},
	}
}

func (allow allowances) checkAttributes(field string, live, want []string) error {
	switch {
	case len(live) > 0 && len(want) == 0 && !allow.defaultAttributes:
		return ident.Refuse(field,
			"an empty list grants every standard attribute, not none; keep an entry, or set AllowDefaultAttributes")
	case len(live) == 0 && len(want) > 0 && !allow.firstAttribute:
		return ident.Refuse(field,
			"the list is empty, which grants every standard attribute, and a first entry takes the others away; "+
				"list all that the client needs, and set AllowFirstAttribute")
	}
	return nil
}

func (allow allowances) checkImpliedFlows(p *clientPlan) error {
	const field = "ExplicitAuthFlows"
	live, want := p.live.ExplicitAuthFlows, p.want.ExplicitAuthFlows
	if (len(live) == 0) == (len(want) == 0) {
		return nil
	}
	var unlisted []string
	for _, flow := range impliedAuthFlows {
		replacedByRotation := flow == types.ExplicitAuthFlowsTypeAllowRefreshTokenAuth && rotates(p.want)
		if !slices.Contains(live, flow) && !slices.Contains(want, flow) && !replacedByRotation {
			unlisted = append(unlisted, string(flow))
		}
	}
	switch flows := strings.Join(unlisted, ", "); {
	case flows == "":
	case len(live) == 0 && !allow.firstAuthFlow:
		return ident.Refuse(field,
			"the empty list implies %s, which a first entry turns off; list them too, or set AllowFirstAuthFlow", flows)
	case len(want) == 0 && !allow.impliedAuthFlows:
		return ident.Refuse(field, "an empty list turns on %s; keep an entry, or set AllowImpliedAuthFlows", flows)
	}
	return nil
}

func checkURLs(p *clientPlan, field string) error {
	for _, raw := range p.changed.added(field) {
		parsed, err := url.Parse(raw)
		switch {
		case longerThan(raw, maxURLLength):
			return ident.Refuse(field, "%s: a URL holds at most %d characters", oneline.Quote(raw), maxURLLength)
		case err != nil: // Go's grammar is not AWS's, so AWS decides.
		case !parsed.IsAbs():
			return ident.Refuse(field, `%s: needs a scheme, such as "https://"`, oneline.Quote(raw))
		case parsed.Scheme == "http" && !loopback(parsed.Hostname()):
			return ident.Refuse(field, "%s: only a loopback host may use http", oneline.Quote(raw))
		case field == "CallbackURLs" && parsed.Fragment != "":
			return ident.Refuse(field, "%s: a callback URL cannot have a fragment", oneline.Quote(raw))
		}
	}
	return nil
}

func loopback(host string) bool {
	host = strings.ToLower(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}
