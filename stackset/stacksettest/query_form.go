package stacksettest

import (
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// form is a Query request. Its lists are nil if left out, and empty if sent empty.
type form struct{ url.Values }

// parseForm reads one pair at a time, since url.ParseQuery caps their number.
func parseForm(body string) form {
	q := form{url.Values{}}
	for pair := range strings.SplitSeq(body, "&") {
		if values, err := url.ParseQuery(pair); err == nil {
			maps.Copy(q.Values, values)
		}
	}
	return q
}

// members reads the entries of a list. field is one that every entry has.
func members[T any](q form, name, field string, read func(prefix string) T) []T {
	var items []T
	if q.Has(name) {
		items = []T{}
	}
	for i := 1; ; i++ {
		prefix := name + ".member." + strconv.Itoa(i)
		if !q.Has(prefix + field) {
			return items
		}
		items = append(items, read(prefix))
	}
}

func (q form) list(name string) []string { return members(q, name, "", q.Get) }

func (q form) flag(name string) bool { return q.Get(name) == "true" }

func (q form) number(name string) *int32 {
	n, err := strconv.ParseInt(q.Get(name), 10, 32)
	if err != nil {
		return nil
	}
	number := int32(n)
	return &number
}

func (q form) pairs(name, key, value string) map[string]string {
	prefixes := members(q, name, key, func(prefix string) string { return prefix })
	if prefixes == nil {
		return nil
	}
	pairs := map[string]string{}
	for _, prefix := range prefixes {
		pairs[q.Get(prefix+key)] = q.Get(prefix + value)
	}
	return pairs
}

func (q form) filters() map[string]string { return q.pairs("Filters", ".Name", ".Values") }

func (q form) place() place {
	return place{q.Get("StackInstanceAccount"), q.Get("StackInstanceRegion")}
}

func (q form) parameters(name string) []parameter {
	return members(q, name, ".ParameterKey", func(prefix string) parameter {
		return parameter{
			key:         q.Get(prefix + ".ParameterKey"),
			value:       q.Get(prefix + ".ParameterValue"),
			usePrevious: q.flag(prefix + ".UsePreviousValue"),
		}
	})
}

func (q form) submission() submission {
	const p = "OperationPreferences."
	return submission{id: q.Get("OperationId"), request: q.Encode(), preferences: types.StackSetOperationPreferences{
		ConcurrencyMode:            types.ConcurrencyMode(q.Get(p + "ConcurrencyMode")),
		FailureToleranceCount:      q.number(p + "FailureToleranceCount"),
		FailureTolerancePercentage: q.number(p + "FailureTolerancePercentage"),
		MaxConcurrentCount:         q.number(p + "MaxConcurrentCount"),
		MaxConcurrentPercentage:    q.number(p + "MaxConcurrentPercentage"),
		RegionConcurrencyType:      types.RegionConcurrencyType(q.Get(p + "RegionConcurrencyType")),
		RegionOrder:                q.list(p + "RegionOrder"),
	}}
}

func (q form) selection() selection {
	return selection{
		topLevelAccounts: q.list("Accounts"),
		ous:              q.list("DeploymentTargets.OrganizationalUnitIds"),
		accounts:         q.list("DeploymentTargets.Accounts"),
		filter:           types.AccountFilterType(q.Get("DeploymentTargets.AccountFilterType")),
		regions:          q.list("Regions"),
	}
}

// definition reads an UpdateStackSet, or the members that CreateStackSet shares with one.
func (q form) definition() setUpdate {
	capability := func(name string) types.Capability { return types.Capability(q.Get(name)) }
	u := setUpdate{
		submission:          q.submission(),
		selection:           q.selection(),
		body:                q.Get("TemplateBody"),
		url:                 q.Get("TemplateURL"),
		usePreviousTemplate: q.flag("UsePreviousTemplate"),
		parameters:          q.parameters("Parameters"),
		tags:                q.pairs("Tags", ".Key", ".Value"),
		description:         q.Get("Description"),
		capabilities:        members(q, "Capabilities", "", capability),
		adminRole:           q.Get("AdministrationRoleARN"),
		execRole:            q.Get("ExecutionRoleName"),
	}
	if q.Has("AutoDeployment.Enabled") {
		u.autoDeployment = &autoDeployment{
			enabled:   q.flag("AutoDeployment.Enabled"),
			retain:    q.flag("AutoDeployment.RetainStacksOnAccountRemoval"),
			dependsOn: q.list("AutoDeployment.DependsOn"),
		}
	}
	if q.Has("ManagedExecution.Active") {
		active := q.flag("ManagedExecution.Active")
		u.managedExecution = &active
	}
	return u
}

func (q form) instanceRequest(action types.StackSetOperationAction) instanceRequest {
	return instanceRequest{
		submission: q.submission(),
		selection:  q.selection(),
		action:     action,
		overrides:  q.parameters("ParameterOverrides"),
		retain:     q.flag("RetainStacks"),
	}
}
