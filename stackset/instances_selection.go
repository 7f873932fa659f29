package stackset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// maxOUs is how many OUs AWS takes in one operation.
const maxOUs = 50

const (
	filterNone         = types.AccountFilterTypeNone
	filterIntersection = types.AccountFilterTypeIntersection
	filterDifference   = types.AccountFilterTypeDifference
	filterUnion        = types.AccountFilterTypeUnion
)

// selection is targets and regions, cleaned.
type selection struct {
	OUs, Accounts []string // sorted
	Filter        types.AccountFilterType
	Regions       []string // in the order of deployment
	RegionSet     []string // sorted, so that a rerun may order them otherwise

	field  string          // what its fields' names start with in the input
	named  map[string]bool // Accounts
	allOUs []string        // OUs before it was cut into parts
}

// parseSelection accepts empty targets and regions, which select everything.
func parseSelection(field string, targets []string, filter types.AccountFilterType, regions []string) (selection, error) {
	sel := selection{field: field}
	var ids []string
	for i, entry := range targets {
		parsed, err := parseTargets(fmt.Sprintf("%sTargets[%d]", field, i), entry)
		if err != nil {
			return sel, err
		}
		ids = append(ids, parsed...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	sel.OUs, sel.Accounts = where(ids, isOU), where(ids, func(id string) bool { return !isOU(id) })
	sel.named, sel.allOUs = setOf(sel.Accounts), sel.OUs

	var filterErr, regionsErr error
	sel.Filter, filterErr = parseEnum(field+"AccountFilter", filter)
	sel.Regions, regionsErr = parseRegions(field+"Regions", regions)
	sel.Filter, sel.RegionSet = cmp.Or(sel.Filter, filterNone), slices.Sorted(slices.Values(sel.Regions))
	switch mixed := len(sel.OUs) > 0 && len(sel.Accounts) > 0; {
	case filterErr != nil || regionsErr != nil:
		return sel, cmp.Or(filterErr, regionsErr)
	case mixed && sel.Filter == filterNone:
		// Left to itself AWS takes the union, and so the whole of each OU.
		return sel, ident.Refuse(field+"AccountFilter", "Targets mixes OUs and accounts; say INTERSECTION (only those accounts), DIFFERENCE (all but those) or UNION (both)")
	case !mixed && sel.Filter != filterNone:
		return sel, ident.Refuse(field+"AccountFilter", "%s needs both OUs and accounts in Targets", sel.Filter)
	}
	return sel, nil
}

// parseWriteSelection refuses empty targets and regions.
func parseWriteSelection(field string, targets []string, filter types.AccountFilterType, regions []string) (selection, error) {
	switch {
	case len(targets) == 0:
		return selection{}, ident.Refuse(field+"Targets", "is empty; there is no default")
	case len(regions) == 0:
		return selection{}, ident.Refuse(field+"Regions", "is empty; there is no default")
	}
	return parseSelection(field, targets, filter, regions)
}

// parts cuts the selection into ones that each fit an operation.
func (sel selection) parts() []selection {
	if len(sel.OUs) <= maxOUs {
		return []selection{sel}
	}
	var parts []selection
	for ous := range slices.Chunk(sel.OUs, maxOUs) {
		part := sel
		part.OUs = ous
		if sel.Filter == filterUnion && len(parts) > 0 {
			part.Accounts, part.named, part.Filter = nil, nil, filterNone
		}
		parts = append(parts, part)
	}
	return parts
}

// open reports whether the selection takes in accounts that it does not name.
func (sel selection) open() bool { return len(sel.OUs) > 0 && sel.Filter != filterIntersection }

// wanted returns the accounts that the selection names in order to reach them.
func (sel selection) wanted() []string {
	if sel.Filter == filterDifference {
		return nil
	}
	return sel.Accounts
}

func (sel selection) excludes(account string) bool {
	return sel.Filter == filterDifference && sel.named[account]
}

func (sel selection) inRegions(in *instance) bool {
	return len(sel.Regions) == 0 || slices.Contains(sel.Regions, in.region)
}

// listing returns the narrowest list that holds all the selection's instances.
func (sel selection) listing() listing {
	var only listing
	if len(sel.Regions) == 1 {
		only.region = sel.Regions[0]
	}
	if len(sel.Accounts) == 1 && !sel.open() {
		only.account = sel.Accounts[0]
	}
	return only
}

func (sel selection) checkModel(w *state) error {
	if len(sel.OUs) > 0 && !w.serviceManaged() {
		return ident.Refuse(sel.field+"Targets", "%s: stack set %s is self-managed, and takes only accounts", some(sel.OUs), w.name)
	}
	return nil
}

// scope is a selection laid over the instances that exist.
type scope struct {
	selection
	// through has each account that is known to be selected and to have an instance
	// somewhere, with an OU that is known to hold it ("" in a self-managed set).
	through map[string]string
	// inside are those accounts' instances in the selection's regions.
	inside []*instance
	// membershipUnknown are the instances there that came through other OUs. Those OUs may lie
	// beneath or above the selection's, so only AWS can tell whether they are selected.
	membershipUnknown []*instance
}

func (sel selection) in(w *state) scope {
	sc := scope{selection: sel, through: map[string]string{}}
	ous, root := setOf(sel.OUs), ""
	if i := slices.IndexFunc(sel.OUs, isRoot); i >= 0 && w.targetOUs()[sel.OUs[i]] {
		root = sel.OUs[i] // A root that the set does not know may be a slip.
	}
	elsewhere := setOf(sel.allOUs)
	for _, in := range w.instances {
		switch {
		case sel.excludes(in.account), !sel.open() && !sel.named[in.account]:
		case ous[in.ou]:
			sc.through[in.account] = in.ou
		case sel.Filter == filterIntersection && elsewhere[in.ou]: // Another part has it.
		case sel.named[in.account]:
			sc.through[in.account] = cmp.Or(sc.through[in.account], in.ou)
		case root != "":
			sc.through[in.account] = cmp.Or(sc.through[in.account], root)
		}
	}
	for _, in := range where(w.instances, sel.inRegions) {
		if _, ok := sc.through[in.account]; ok {
			sc.inside = append(sc.inside, in)
		} else if sel.open() && !sel.excludes(in.account) {
			sc.membershipUnknown = append(sc.membershipUnknown, in)
		}
	}
	return sc
}

// full reports whether every selected account that has an instance has one in every region.
func (sc scope) full() bool {
	return len(sc.inside) == len(distinct(sc.inside, accountOf))*len(sc.Regions)
}

func (sc scope) otherOUs() string { return some(distinct(sc.membershipUnknown, ouOf)) }

// underRoot reports whether some membershipUnknown instances came through a root, which surely holds the selection.
func (sc scope) underRoot() bool {
	return slices.ContainsFunc(sc.membershipUnknown, func(in *instance) bool { return isRoot(in.ou) })
}
