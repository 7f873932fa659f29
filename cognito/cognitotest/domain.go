package cognitotest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// The two sorts of domain, named for the members of a pool's description that show them.
const (
	prefixDomain = "Domain"
	customDomain = "CustomDomain"
)

const (
	certificate    = "CustomDomainConfig.CertificateArn"
	securityPolicy = "CustomDomainConfig.SecurityPolicy"
	loginVersion   = "ManagedLoginVersion"

	maxCustomDomains = 4
)

var (
	domainSorts   = []string{prefixDomain, customDomain}
	prefixPattern = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9\-]{0,61}[a-z0-9])?$`)
	reservedWord  = regexp.MustCompile(`aws|amazon|cognito`)
)

// TakeDomain gives a domain to a pool in another account, so that no pool here can have it.
func (f *Fake) TakeDomain(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.foreignDomains[name] = true
}

// FailDomain makes the next create or update of a domain end in the status FAILED, for which AWS gives no reason.
func (f *Fake) FailDomain(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failingDomains[name] = true
}

func sortOf(name string) string {
	if strings.Contains(name, ".") {
		return customDomain
	}
	return prefixDomain
}

func domainKeyIn(request object) key {
	return key{domains, text(request, "UserPoolId"), sortOf(text(request, "Domain"))}
}

// domain returns the domain of that name in any pool of the account, or nil.
func (f *Fake) domain(name string, read view) object {
	for _, k := range f.keys(domains, "", read) {
		if domain := read(k); text(domain, "Domain") == name {
			return domain
		}
	}
	return nil
}

// newDomain adds to a request what AWS describes of every domain.
func (f *Fake) newDomain(request object) object {
	domain := clone(request)
	fill(domain, object{
		"AWSAccountId":           accountID,
		"CloudFrontDistribution": fmt.Sprintf("d%013d.cloudfront.net", f.serial),
		"CustomDomainConfig":     object{}, // The SDK refuses to send this back.
		"S3Bucket":               "example-assets",
		"Version":                "20260101000000",
		loginVersion:             1.0,
	})
	if f.options.Contrary && has(domain, certificate) {
		fill(domain, object{securityPolicy: "TLS_V1_2_2021"})
	}
	return domain
}

func (f *Fake) describeDomain(in object) (object, error) {
	name := text(in, "Domain")
	domain := f.domain(name, f.visible)
	if domain == nil && f.options.Contrary {
		if !f.foreignDomains[name] {
			return nil, wire.Errorf("ResourceNotFoundException", "User pool domain was not found.")
		}
		domain = f.newDomain(object{
			"Domain": name, "UserPoolId": f.region + "_Foreign01", "AWSAccountId": "999999999999", "Status": "ACTIVE",
		})
	}
	return object{domains.envelope: clone(domain)}, nil
}

func (f *Fake) createDomain(in object) (object, error) {
	if _, err := f.find(pools.keyIn(in), f.latest); err != nil {
		return nil, err
	}
	name := text(in, "Domain")
	custom := has(in, certificate)
	err := firstRefusal(
		refusal{
			!custom && !prefixPattern.MatchString(name),
			"The domain name contains an invalid character. Domain names can only contain lower-case letters, numbers, " +
				"and hyphens.",
		},
		refusal{
			!custom && reservedWord.MatchString(name),
			"Domain cannot contain reserved word: " + reservedWord.FindString(name),
		},
		refusal{custom && sortOf(name) != customDomain, "Custom domain is not a valid subdomain."},
		refusal{f.domain(name, f.latest) != nil, "Domain already exists."}, // AWS says this to the domain's own pool too.
		refusal{
			f.foreignDomains[name] || time.Now().Before(f.takenUntil[name]),
			"Domain already associated with another user pool.",
		},
		refusal{f.latest(domainKeyIn(in)) != nil, "User pool already has a domain configured."},
	)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(f.keys(domains, "", f.latest), func(k key) bool { return k.id != customDomain })
	if custom && len(others) >= maxCustomDomains {
		return nil, overQuota("custom domains")
	}
	return f.deployDomain("CREATING", nil, f.newDomain(in))
}

func (f *Fake) updateDomain(in object) (object, error) {
	old, err := f.ownDomain(in, "User pool domain was not found.")
	err = cmp.Or(err, firstRefusal(
		refusal{text(old, "Status") == "DELETING", "The domain is being deleted."},
		refusal{has(old, certificate) && !has(in, certificate), "Cannot convert custom domain to prefix domain."},
		refusal{!has(old, certificate) && has(in, certificate), "Cannot convert prefix domain to custom domain."},
	))
	if err != nil {
		return nil, err
	}
	inherit(in, old, "AWSAccountId", "CloudFrontDistribution", "S3Bucket", "Version")
	if !f.options.Contrary && !f.options.ResetEverything {
		inherit(in, old, loginVersion, "Routing", securityPolicy)
	}
	return f.deployDomain("UPDATING", old, f.newDomain(in))
}

// deployDomain stores a domain, which has the given status until it is ACTIVE or has FAILED.
func (f *Fake) deployDomain(status string, old, domain object) (object, error) {
	name := text(domain, "Domain")
	version := number(domain, loginVersion)
	newCertificate := text(domain, certificate) != text(old, certificate)
	err := cmp.Or(
		firstRefusal(
			refusal{version != 1 && version != 2, "ManagedLoginVersion is 1 or 2."},
			refusal{
				newCertificate && !strings.Contains(text(domain, certificate), ":acm:us-east-1:"),
				"The specified SSL certificate doesn't exist, isn't in us-east-1 region, or isn't valid.",
			},
		),
		f.checkAboveLite(text(domain, "UserPoolId"), "Managed Login", version == 2 && number(old, loginVersion) != 2),
	)
	if err != nil {
		return nil, err
	}
	took := f.options.DomainTime
	if newCertificate {
		took = max(took, f.options.CertificateTime)
	}
	domain["Status"] = "ACTIVE"
	if f.failingDomains[name] {
		domain["Status"] = "FAILED"
		delete(f.failingDomains, name)
	}
	f.passThrough(domain, status, took, domain)

	out := pick(domain, loginVersion, "Routing")
	if has(domain, certificate) {
		out["CloudFrontDomain"] = domain["CloudFrontDistribution"]
	}
	return out, nil
}

func (f *Fake) deleteDomain(in object) (object, error) {
	domain, err := f.ownDomain(in, "No such domain or user pool exists.")
	if err != nil || text(domain, "Status") == "DELETING" {
		return object{}, err
	}
	f.passThrough(domain, "DELETING", f.options.DomainTime, nil)
	if has(domain, certificate) {
		f.takenUntil[text(domain, "Domain")] = time.Now().Add(2 * f.options.DomainTime)
	}
	return object{}, nil
}

// ownDomain returns the domain that a write names, if it is that pool's and can be written.
func (f *Fake) ownDomain(in object, missing string) (object, error) {
	name := text(in, "Domain")
	domain := f.domain(name, f.latest)
	status := text(domain, "Status")
	return domain, firstRefusal(
		refusal{f.latest(pools.keyIn(in)) == nil, "No such domain or user pool exists."},
		refusal{domain == nil && !f.foreignDomains[name], missing},
		refusal{text(domain, "UserPoolId") != text(in, "UserPoolId"), "The domain is not configured for this user pool."},
		refusal{f.options.Contrary && status != "ACTIVE" && status != "FAILED", "The domain is " + status + "."},
	)
}

// passThrough gives a domain a status for a time, and then its final state, which is nil if it is gone.
func (f *Fake) passThrough(domain object, status string, took time.Duration, final object) {
	k := domainKeyIn(domain)
	busy := clone(domain)
	busy["Status"] = status
	f.save(k, busy)
	f.records[k] = append(f.records[k], version{since: time.Now().Add(took), state: final})
}
