package stacksettest

import (
	"cmp"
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

	errNoInstance = notFound("StackInstanceNotFoundException", "StackInstance not found")
)

// instanceRequest is a request to create, update or delete instances.
type instanceRequest struct {
	submission
	selection
	action    types.StackSetOperationAction
	overrides []parameter // nil keeps them all
	retain    bool
}

// changeInstances starts the operation that the request asks for.
func (f *Fake) changeInstances(set *stackSet, r instanceRequest) (*operation, error) {
	if err := f.checkForm(set, r.action, r.selection); err != nil {
		return nil, err
	}
	if op, err := f.admit(set, r.submission); op != nil || err != nil {
		return op, err
	}
	for _, p := range r.overrides {
		if err := set.template.checkDeclared(p.key); err != nil {
			return nil, err
		}
	}
	if err := f.checkReach(set, r.action, r.selection); err != nil {
		return nil, err
	}
	op := f.newOperation(r.action, r.submission)
	op.selection, op.overrides, op.retain = r.selection, r.overrides, r.retain
	f.start(set, op)
	return op, nil
}

// checkForm refuses the targets that no set of this permission model takes.
func (f *Fake) checkForm(set *stackSet, action types.StackSetOperationAction, s selection) error {
	if err := s.checkPatterns(); err != nil {
		return err
	}
	byAccountAlone := action == actionUpdate && !s.filtered() &&
		(len(s.topLevelAccounts) == 0 || f.facts.AcceptTopLevelAccounts)
	union := cmp.Or(s.filter, types.AccountFilterTypeUnion) == types.AccountFilterTypeUnion
	switch {
	case len(s.regions) == 0 || len(s.named())+len(s.ous) == 0:
		return invalid("Regions, and Accounts or DeploymentTargets, must be specified")
	case len(s.topLevelAccounts) > 0 && len(s.accounts)+len(s.ous) > 0:
		return invalid("Cannot specify both Accounts and DeploymentTargets")
	case !set.ServiceManaged && (len(s.ous) > 0 || s.filtered()):
		return invalid("StackSets with SELF_MANAGED permission model can only have accounts as target")
	case !set.ServiceManaged:
		return nil
	case len(s.ous) == 0 && !byAccountAlone:
		return invalid("StackSets with SERVICE_MANAGED permission model can only have OrganizationalUnit as target")
	case s.filtered() && len(s.accounts) == 0:
		return invalid("Accounts should be specified when Account-level Targeting is enabled")
	case action == actionCreate && len(s.accounts) > 0 && union:
		return invalid("UNION is not a valid AccountFilterType")
	case len(s.ous) > maxOUs:
		return invalid("Cannot specify more than %d organizational units", maxOUs)
	}
	return nil
}

func (s selection) checkPatterns() error {
	const (
		message = "1 validation error detected: Value '[%s]' at '%s' failed to satisfy constraint: " +
			"Member must satisfy constraint: [%sMember must satisfy regular expression pattern: %s]"
		twelve = "Member must have length less than or equal to 12, " +
			"Member must have length greater than or equal to 12, "
	)
	check := func(ids []string, field, lengthRule string, pattern *regexp.Regexp) error {
		if !slices.ContainsFunc(ids, func(id string) bool { return !pattern.MatchString(id) }) {
			return nil
		}
		return invalid(message, strings.Join(ids, ", "), field, lengthRule, pattern)
	}
	for _, region := range s.regions {
		if !regionPattern.MatchString(region) {
			return invalid("Region %s is not supported", region)
		}
	}
	return cmp.Or(
		check(s.topLevelAccounts, "accounts", twelve, accountPattern),
		check(s.accounts, "deploymentTargets.accounts", twelve, accountPattern),
		check(s.ous, "deploymentTargets.organizationalUnitIds", "", ouPattern),
	)
}

// checkReach refuses the targets that this set, as it is now, does not have.
func (f *Fake) checkReach(set *stackSet, action types.StackSetOperationAction, s selection) error {
	if action == actionCreate {
		for _, ou := range s.ous {
			if f.facts.RefuseUnknownOUs && !f.org.HasOU(ou) {
				return invalid("Organizational unit %s does not exist", ou)
			}
		}
		return nil
	}
	if len(s.ous) > 0 && !f.facts.AcceptNestedTargets {
		known := set.knownOUs()
		for _, ou := range s.ous {
			if !slices.Contains(known, ou) {
				return invalid("Organizational unit %s not found in StackSet", ou)
			}
		}
	}
	return f.checkInstancesExist(set, action, s)
}

// checkInstancesExist refuses an update unless each account that it names, or that has an instance
// in one of its regions, has one in all of them.
func (f *Fake) checkInstancesExist(set *stackSet, action types.StackSetOperationAction, s selection) error {
	named, deployed := setOf(s.named()), map[string]bool{}
	var missing []string
	for _, r := range f.reach(set, action, s) {
		if _, exists := set.instances[r.place]; exists {
			deployed[r.account] = true
		} else {
			missing = append(missing, r.account)
		}
	}
	strict := f.facts.RefuseAccountsWithNone
	for _, account := range missing {
		if action == actionUpdate && (strict || named[account] || deployed[account]) || strict && named[account] {
			return errNoInstance
		}
	}
	return nil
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
