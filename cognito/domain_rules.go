package cognito

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/deepcopy"
	"github.com/awsteady/awsteady/cognito/internal/fielddiff"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/retry"
)

const (
	maxDomainName = 253

	classicLogin = 1 // the hosted UI, and what a domain that shows no version has
	managedLogin = 2
)

var (
	domainSchema = &fielddiff.Schema[domainInput]{
		Defaults: domainInput{ManagedLoginVersion: aws.Int32(classicLogin)},
		Ignored:  []string{poolIDField, "Domain"},
	}

	domainLabel   = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)
	reservedWords = regexp.MustCompile(`aws|amazon|cognito`)
)

// cleanDomain reads a prefix or a host name, in any case and with or without the root's dot.
func cleanDomain(field, value string) (string, error) {
	name, err := ident.Required(field, value)
	if err != nil {
		return "", err
	}
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	if prefix, _, ok := strings.Cut(name, ".auth."); ok && strings.HasSuffix(name, ".amazoncognito.com") {
		name = prefix
	}
	malformed := func(label string) bool { return !domainLabel.MatchString(label) }
	if len(name) > maxDomainName || slices.ContainsFunc(strings.Split(name, "."), malformed) {
		return "", ident.Invalid(field, value,
			"must be a prefix of up to 63 letters, digits and inner hyphens, or a host name")
	}
	return name, nil
}

func isCustom(domain string) bool { return strings.Contains(domain, ".") }

func domainSettings(domain *domainState) *domainInput {
	in := deepcopy.View[domainInput](domain)
	if in.CustomDomainConfig != nil && isZero(in.CustomDomainConfig) {
		in.CustomDomainConfig = nil // A prefix shows an empty block, which the SDK would refuse to send.
	}
	return in
}

func diffDomain(_ *domainState, before, after *domainInput) differences {
	return domainSchema.Compare(before, after)
}

// normalizeDomain keeps what the edit leaves out of a custom domain's block. AWS needs the certificate in every update,
// and it is not known what becomes of an omitted security policy.
func normalizeDomain(p *domainPlan) error {
	was, is := valueOf(p.live.CustomDomainConfig), valueOf(p.want.CustomDomainConfig)
	is.CertificateArn = cmp.Or(is.CertificateArn, was.CertificateArn)
	is.SecurityPolicy = cmp.Or(is.SecurityPolicy, was.SecurityPolicy)
	if p.want.CustomDomainConfig = &is; isZero(&is) {
		p.want.CustomDomainConfig = nil
	}
	return nil
}

func checkDomain(p *domainPlan) error {
	name, config := *p.want.Domain, p.want.CustomDomainConfig
	certificate, err := arn.Parse(valueOf(valueOf(config).CertificateArn))
	usable := err == nil && certificate.Service == "acm" &&
		(certificate.Partition != "aws" || certificate.Region == "us-east-1")
	return p.enforce([]rule{
		{
			isCustom(name) && valueOf(config).CertificateArn == nil,
			"CustomDomainConfig", "a name with dots is a custom domain, and needs a CertificateArn",
		},
		{
			!isCustom(name) && config != nil,
			"CustomDomainConfig", "is only for a custom domain, and a name with no dot is a prefix",
		},
		{
			config != nil && !usable,
			"CustomDomainConfig.CertificateArn", "must be the ARN of an ACM certificate in us-east-1",
		},
		{
			!isCustom(name) && reservedWords.MatchString(name),
			"Domain", `a prefix may not contain "aws", "amazon" or "cognito"`,
		},
		{outside(p.want.ManagedLoginVersion, classicLogin, managedLogin), "ManagedLoginVersion", "must be 1 or 2"},
	})
}

// inspectDomain judges the rules that depend on the pool.
func inspectDomain(ctx context.Context, c *call, p *domainPlan) error {
	becomesManaged := p.changed.touch("ManagedLoginVersion") && valueOf(p.want.ManagedLoginVersion) == managedLogin
	if p.action != creates && !becomesManaged {
		return nil
	}
	pool, err := poolKind().at(c, "").readFresh(ctx)
	if err != nil {
		return err
	}
	if becomesManaged && pool.state.UserPoolTier == types.UserPoolTierTypeLite {
		return ident.Refuse("ManagedLoginVersion", "managed login needs the UserPoolTier ESSENTIALS or PLUS")
	}
	name, other := *p.want.Domain, valueOf(pool.state.Domain)
	if isCustom(name) {
		other = valueOf(pool.state.CustomDomain)
	}
	if p.action != creates || other == "" || other == name {
		return nil
	}
	// The pool's description may still name a domain that has just been deleted.
	seen, err := domainKind().at(c, other).readFresh(ctx)
	switch {
	case err != nil:
		return unlessMissing(err)
	case seen.phase == deleting && c.Options.DryRun:
		return nil
	case seen.phase == deleting:
		return retry.Mark(fmt.Errorf("the pool's domain %s is still being deleted", other), retry.Busy)
	}
	reason := fmt.Sprintf("the pool has the domain %s, and takes one prefix and one custom domain; "+
		"delete that one first", other)
	return &awsteady.InvalidInputError{Field: "Domain", Reason: reason, Err: awsteady.ErrAlreadyExists}
}

// acceptDomainDefaults accepts what AWS fills in where the domain had nothing and the edit said nothing.
func acceptDomainDefaults(_ *domainPlan, want, got *domainInput) {
	want.ManagedLoginVersion = cmp.Or(want.ManagedLoginVersion, got.ManagedLoginVersion)
	if want.CustomDomainConfig != nil {
		config := copyOf(want.CustomDomainConfig)
		config.SecurityPolicy = cmp.Or(config.SecurityPolicy, valueOf(got.CustomDomainConfig).SecurityPolicy)
		want.CustomDomainConfig = config
	}
}
