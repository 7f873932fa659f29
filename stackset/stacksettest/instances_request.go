package stacksettest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

const maxOUs = 50

var (
	accountPattern = regexp.MustCompile(`^[0-9]{12}$`)
	ouPattern      = regexp.MustCompile(`^(ou-[a-z0-9]{4,32}-[a-z0-9]{8,32}|r-[a-z0-9]{4,32})$`)
	regionPattern  = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-[0-9]+$`)
)

// deploymentTargets is a request's DeploymentTargets.
type deploymentTargets struct {
	ous, accounts []string
	filter        types.AccountFilterType
}

// instanceRequest is a request to create, update or delete instances.
type instanceRequest struct {
	submission
	action    types.StackSetOperationAction
	accounts  []string // at the top level
	targets   deploymentTargets
	regions   []string
	overrides []parameter // nil keeps them all
	retain    bool
}

// changeInstances starts the operation that the request asks for.
func (f *Fake) changeInstances(set *stackSet, r instanceRequest) (*operation, error) {
	if err := cmp.Or(r.checkPatterns(), r.checkForm(set)); err != nil {
		return nil, err
	}
	if op, err := f.admit(set, r.submission); op != nil || err != nil {
		return op, err
	}
	if err := f.checkAgainst(set, r); err != nil {
		return nil, err
	}
	results, err := f.selectInstances(set, r)
	if err != nil {
		return nil, err
	}
	op := f.newOperation(r.action, r.submission)
	op.results, op.overrides, op.retain, op.targets = results, r.overrides, r.retain, r.targets
	if r.accounts != nil {
		op.targets.accounts = r.accounts
	}
	for _, ou := range r.targets.ous {
		for _, region := range r.regions {
			op.reach = append(op.reach, target{ou, region})
		}
	}
	f.start(set, op)
	return op, nil
}

func (r instanceRequest) checkPatterns() error {
	const accountRule = "Member must have length less than or equal to 12, Member must have length greater than or equal to 12, " +
		"Member must satisfy regular expression pattern: ^[0-9]{12}$"
	check := func(ids []string, pattern *regexp.Regexp, at, rule string) error {
		if !slices.ContainsFunc(ids, func(id string) bool { return !pattern.MatchString(id) }) {
			return nil
		}
		return invalid("1 validation error detected: Value '[%s]' at '%s' failed to satisfy constraint: Member must satisfy constraint: [%s]", strings.Join(ids, ", "), at, rule)
	}
	for _, region := range r.regions {
		if !regionPattern.MatchString(region) {
			return invalid("Region %s is not supported", region)
		}
	}
	return cmp.Or(
		check(r.accounts, accountPattern, "accounts", accountRule),
		check(r.targets.accounts, accountPattern, "deploymentTargets.accounts", accountRule),
		check(r.targets.ous, ouPattern, "deploymentTargets.organizationalUnitIds", "Member must satisfy regular expression pattern: "+ouPattern.String()),
	)
}

func (r instanceRequest) checkForm(set *stackSet) error {
	t, create := r.targets, r.action == types.StackSetOperationActionCreate
	filtered := t.filter != "" && t.filter != types.AccountFilterTypeNone
	switch {
	case len(r.regions) == 0 || len(r.accounts)+len(t.accounts)+len(t.ous) == 0:
		return invalid("Regions, and Accounts or DeploymentTargets, must be specified")
	case len(r.accounts) > 0 && len(t.accounts)+len(t.ous) > 0:
		return invalid("Cannot specify both Accounts and DeploymentTargets")
	case !set.ServiceManaged && (len(t.ous) > 0 || filtered):
		return invalid("StackSets with SELF_MANAGED permission model can only have accounts as target")
	case !set.ServiceManaged:
		return nil
	case len(t.ous) == 0 && (r.action != types.StackSetOperationActionUpdate || len(r.accounts) > 0 || filtered):
		return invalid("StackSets with SERVICE_MANAGED permission model can only have OrganizationalUnit as target")
	case filtered && len(t.accounts) == 0:
		return invalid("Accounts should be specified when Account-level Targeting is enabled")
	case create && len(t.accounts) > 0 && cmp.Or(t.filter, types.AccountFilterTypeUnion) == types.AccountFilterTypeUnion:
		return invalid("UNION is not a valid AccountFilterType")
	case !create && len(t.ous) > maxOUs:
		return invalid("Cannot specify more than %d organizational units", maxOUs)
	}
	return nil
}

func (f *Fake) checkAgainst(set *stackSet, r instanceRequest) error {
	for _, p := range r.overrides {
		if err := set.template.checkDeclared([]string{p.key}); err != nil {
			return err
		}
	}
	if r.action == types.StackSetOperationActionCreate || f.facts.AcceptNestedTargets {
		return nil
	}
	known := set.targetOUs()
	for _, ou := range r.targets.ous {
		if !slices.Contains(known, ou) {
			return invalid("Organizational unit %s not found in StackSet", ou)
		}
	}
	return nil
}

// selectAccounts returns the accounts that a request reaches, each with the OU that
// reaches it, and those of them that it names.
func (f *Fake) selectAccounts(r instanceRequest) (through map[string]string, named map[string]bool) {
	through, named = map[string]string{}, map[string]bool{}
	for _, account := range slices.Concat(r.accounts, r.targets.accounts) {
		named[account] = true
	}
	for account := range f.org.home {
		if ou := f.org.through(r.targets.ous, account); ou != "" && account != adminAccount {
			through[account] = ou
		}
	}
	switch filter := r.targets.filter; {
	case filter == types.AccountFilterTypeIntersection:
		maps.DeleteFunc(through, func(account, _ string) bool { return !named[account] })
	case filter == types.AccountFilterTypeDifference:
		maps.DeleteFunc(through, func(account, _ string) bool { return named[account] })
	case filter != types.AccountFilterTypeNone || len(r.targets.ous) == 0:
		// With no filter, OUs and accounts add up.
		for account := range named {
			through[account] = cmp.Or(through[account], "")
		}
	}
	return through, named
}

func (f *Fake) selectInstances(set *stackSet, r instanceRequest) ([]result, error) {
	through, named := f.selectAccounts(r)
	var results []result
	for _, account := range slices.Sorted(maps.Keys(through)) {
		found := 0
		for _, region := range r.regions {
			p := place{account, region}
			if in, ok := set.instances[p]; ok || r.action == types.StackSetOperationActionCreate {
				found++
				results = append(results, result{place: p, ou: cmp.Or(through[account], in.OU)})
			}
		}
		ragged := r.action == types.StackSetOperationActionUpdate && (found > 0 || named[account])
		if found < len(r.regions) && (ragged || f.facts.RefuseAccountsWithNone) {
			return nil, notFound("StackInstanceNotFoundException", "StackInstance not found")
		}
	}
	return results, nil
}

// overridden returns an instance's overrides after a request's list, or why it cannot have them.
func (f *Fake) overridden(old map[string]string, list []parameter) (overrides map[string]string, failure string) {
	if list == nil {
		return old, ""
	}
	overrides = map[string]string{}
	for _, p := range list {
		value, had := old[p.key]
		switch {
		case !p.usePrevious:
			overrides[p.key] = p.value
		case had:
			overrides[p.key] = value
		case !f.facts.IgnoreAbsentOverrides:
			return old, "No previous value for the override of " + p.key
		}
	}
	return overrides, ""
}
