package cloudcontrol

import (
	"errors"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// cleanGroups returns a StackInstancesGroup of the right shape with its IDs tidied and
// its empty target lists left out, since the schema wants an item in each.
func cleanGroups(groups jsondoc.Value, permissions string) (jsondoc.Value, error) {
	if len(groups.Children) == 0 {
		return groups, invalidPatch("%s: is empty; %s", instanceGroups, removeInstancesAdvice)
	}
	clean, seen := jsondoc.Value{Kind: jsondoc.Array}, map[string]bool{}
	for i, group := range groups.Children {
		group, err := cleanGroup(group, permissions, jsondoc.Item(instanceGroups, i))
		if err != nil {
			return groups, err
		}
		if spelled := group.JSON(); !seen[spelled] {
			seen[spelled], clean.Children = true, append(clean.Children, group)
		}
	}
	return clean, checkDisjoint(clean)
}

// checkDisjoint refuses groups that name one target in one region twice, as AWS's handler does.
// A group with an account filter is passed over, since what it reaches depends on the organisation.
func checkDisjoint(groups jsondoc.Value) error {
	const mostInstances = 100_000 // AWS's limit for a set, which bounds the work here.
	seen := map[[2]string]bool{}
	for _, group := range groups.Children {
		targets := group.Get("DeploymentTargets")
		accounts, units := targets.Get("Accounts").Children, targets.Get("OrganizationalUnitIds").Children
		if len(units) > 0 && (len(accounts) > 0 || targets.Has("AccountsUrl")) {
			continue
		}
		regions := group.Get("Regions").Children
		for _, target := range slices.Concat(accounts, units) {
			for _, region := range regions {
				place := [2]string{target.Text, region.Text}
				if seen[place] {
					return invalidPatch("%s: two groups name %s in %s; keep it in one", instanceGroups, target.Text, region.Text)
				}
				if seen[place] = true; len(seen) > mostInstances {
					return invalidPatch("%s: names more than %d instances, which is AWS's limit", instanceGroups, mostInstances)
				}
			}
		}
	}
	return nil
}

const removeInstancesAdvice = "Cloud Control cannot see instances, so remove them with stackset.DeleteStackInstances"

func cleanGroup(group jsondoc.Value, permissions, path string) (jsondoc.Value, error) {
	targets, targetsPath := group.Get("DeploymentTargets"), path+".DeploymentTargets"
	targets, err := cleanIDs(targets, "Accounts", targetsPath, readAccount)
	if err == nil {
		targets, err = cleanIDs(targets, "OrganizationalUnitIds", targetsPath, readOU)
	}
	if err == nil {
		group, err = cleanIDs(group, "Regions", path, ident.Region)
	}
	if err != nil {
		return group, err
	}
	if !group.Has("Regions") {
		return group, invalidPatch("%s.Regions: is empty; there is no default", path)
	}
	if problem := targetsProblem(targets, permissions); problem != "" {
		return group, invalidPatch("%s: %s", targetsPath, problem)
	}
	overrides := group.Get("ParameterOverrides")
	if key, ok := maskedKey(overrides); ok {
		return group, invalidPatch("%s.ParameterOverrides: %s is %s, which would be stored as it is; give its value",
			path, key, setinput.Masked)
	}
	if key, ok := repeatedKey(overrides, parameterKey); ok {
		return group, invalidPatch("%s.ParameterOverrides: %s is given twice", path, key)
	}
	return with(group, "DeploymentTargets", targets), nil
}

func targetsProblem(targets jsondoc.Value, permissions string) string {
	accounts, units := targets.Has("Accounts") || targets.Has("AccountsUrl"), targets.Has("OrganizationalUnitIds")
	switch filter := targets.Get("AccountFilterType").Text; {
	case !accounts && !units:
		return "names no account and no OU; there is no default"
	case !accounts && (filter == "INTERSECTION" || filter == "DIFFERENCE"):
		// Leaving out an empty list here would widen the target to the whole OU.
		return "the filter " + filter + " needs at least one account"
	case units && filter == "UNION":
		return "AWS's handler refuses the filter UNION; " +
			"give the OUs in one group, and the accounts with INTERSECTION in another"
	case accounts && units && (filter == "" || filter == "NONE"):
		return "has both OUs and accounts, so it needs an AccountFilterType of INTERSECTION or DIFFERENCE"
	case !units && permissions == "SERVICE_MANAGED":
		return "a service-managed set reaches accounts through OUs; " +
			"give OrganizationalUnitIds, and INTERSECTION to name accounts"
	case units && permissions == "SELF_MANAGED":
		return "a self-managed set takes only accounts"
	}
	return ""
}

// idReader returns the clean form of an ID, or an [*awsteady.InvalidInputError] for field.
type idReader func(field, id string) (string, error)

func readOU(field, id string) (string, error) {
	if clean := strings.ToLower(ident.Trim(id)); ident.IsOU(clean) {
		return clean, nil
	}
	return "", ident.Invalid(field, id, "is not the ID of an OU or a root")
}

func readAccount(field, id string) (string, error) {
	if ident.IsOU(id) {
		return "", ident.Invalid(field, id, "is not an account; put it in OrganizationalUnitIds")
	}
	return ident.Account(field, id)
}

// cleanIDs returns object with each ID in one of its lists clean and given once, or with no such list if it is empty.
func cleanIDs(object jsondoc.Value, member, path string, read idReader) (jsondoc.Value, error) {
	var clean jsondoc.Value
	seen := map[string]bool{}
	for i, item := range object.Get(member).Children {
		id, err := read(jsondoc.Item(path+"."+member, i), item.Text)
		var invalid *awsteady.InvalidInputError
		if errors.As(err, &invalid) {
			return object, invalidPatch("%s: %s", invalid.Field, invalid.Reason)
		}
		if !seen[id] {
			seen[id], clean.Kind, clean.Children = true, jsondoc.Array, append(clean.Children, text(id))
		}
	}
	return with(object, member, clean), nil
}
