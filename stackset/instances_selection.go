package stackset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/plan"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// maxTargetsEntry leaves room to join 20,000 accounts with "/".
const maxTargetsEntry = 1 << 18

// parseSelection accepts empty targets and regions, which select everything. field is what their names start with.
func parseSelection(
	field string, targets []string, filter types.AccountFilterType, regions []string,
) (plan.Selection, error) {
	sel := plan.Selection{Field: field}
	var ids []string
	for i, entry := range targets {
		parsed, err := parseTargets(fmt.Sprintf("%sTargets[%d]", field, i), entry)
		if err != nil {
			return sel, err
		}
		ids = append(ids, parsed...)
	}
	slices.Sort(ids)
	sel.OUs, sel.Accounts = collect.Split(slices.Compact(ids), isOU)

	var filterErr, regionsErr error
	sel.Filter, filterErr = setinput.Enum(field+"AccountFilter", filter)
	sel.Regions, regionsErr = parseRegions(field+"Regions", regions)
	sel.Filter = cmp.Or(sel.Filter, plan.None)
	switch mixed := len(sel.OUs) > 0 && len(sel.Accounts) > 0; {
	case filterErr != nil || regionsErr != nil:
		return sel, cmp.Or(filterErr, regionsErr)
	case mixed && sel.Filter == plan.None:
		// Left to itself AWS takes the union, and so the whole of each OU.
		return sel, ident.Refuse(field+"AccountFilter",
			"Targets mixes OUs and accounts; say INTERSECTION (only those accounts), DIFFERENCE (all but those) or UNION (both)")
	case !mixed && sel.Filter != plan.None:
		return sel, ident.Refuse(field+"AccountFilter", "%s needs both OUs and accounts in Targets", sel.Filter)
	}
	return sel, nil
}

// parseWriteSelection refuses empty targets and regions.
func parseWriteSelection(
	field string, targets []string, filter types.AccountFilterType, regions []string,
) (plan.Selection, error) {
	switch {
	case len(targets) == 0:
		return plan.Selection{}, ident.Refuse(field+"Targets", "is empty; there is no default")
	case len(regions) == 0:
		return plan.Selection{}, ident.Refuse(field+"Regions", "is empty; there is no default")
	}
	return parseSelection(field, targets, filter, regions)
}

// parseRegions keeps their order, which is the order of deployment.
func parseRegions(field string, values []string) ([]string, error) {
	regions := make([]string, len(values))
	for i, value := range values {
		var err error
		if regions[i], err = ident.Region(fmt.Sprintf("%s[%d]", field, i), value); err != nil {
			return nil, err
		}
	}
	return collect.Unique(regions), nil
}

// parseTargets returns the IDs in one entry, which may join several with "/".
func parseTargets(field, entry string) ([]string, error) {
	if len(entry) > maxTargetsEntry {
		return nil, ident.Invalid(field, entry, fmt.Sprintf("is %d bytes long; the limit is %d", len(entry), maxTargetsEntry))
	}
	var ids []string
	for part := range strings.SplitSeq(entry, "/") {
		if ident.Trim(part) == "" {
			continue
		}
		id, err := parseTarget(field, part)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		return nil, ident.Invalid(field, entry, "is empty; want an account, OU or root ID")
	}
	return ids, nil
}

func parseTarget(field, value string) (string, error) {
	id := strings.ToLower(ident.Trim(value))
	switch {
	case ident.IsOU(id):
		return id, nil
	case strings.ContainsAny(id, ",; \t\n"):
		return "", ident.Invalid(field, value, `holds more than one ID; give each its own entry, or join them with "/"`)
	case strings.HasPrefix(id, "o-"):
		return "", ident.Invalid(field, value, "is an organisation's ID; to reach every account, give its root (r-…)")
	case '0' <= id[0] && id[0] <= '9':
		return ident.Account(field, value)
	}
	return "", ident.Invalid(field, value, "want an account (12 digits), an OU (ou-1abc-abcdefg1) or a root (r-1abc)")
}

func isOU(id string) bool { return strings.HasPrefix(id, "ou-") || plan.IsRoot(id) }
