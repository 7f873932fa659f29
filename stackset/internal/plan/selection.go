package plan

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// maxOUs is how many OUs AWS takes in one operation.
const maxOUs = 50

// The account filters.
const (
	None         = types.AccountFilterTypeNone
	Intersection = types.AccountFilterTypeIntersection
	Difference   = types.AccountFilterTypeDifference
	Union        = types.AccountFilterTypeUnion
)

// Selection is targets and regions, as checked input.
type Selection struct {
	// Field is what the names of its fields start with in the input, such as "Groups[1].".
	Field         string
	OUs, Accounts []string // sorted
	Filter        types.AccountFilterType
	Regions       []string // in the order of deployment; none means all
}

// IsRoot reports whether a checked ID is a root's.
func IsRoot(id string) bool { return strings.HasPrefix(id, "r-") }

// Open reports whether the selection takes in accounts that it does not name.
func (sel Selection) Open() bool { return len(sel.OUs) > 0 && sel.Filter != Intersection }

// Named returns the accounts that the selection names in order to reach them.
func (sel Selection) Named() []string {
	if sel.Filter == Difference {
		return nil
	}
	return sel.Accounts
}

// InRegion reports whether the selection takes in the region.
func (sel Selection) InRegion(region string) bool {
	return len(sel.Regions) == 0 || slices.Contains(sel.Regions, region)
}

func (sel Selection) excludes(account string) bool {
	return sel.Filter == Difference && has(sel.Accounts, account)
}

// mayHold reports whether the selection takes in the place, provided that the account is in its OUs.
func (sel Selection) mayHold(at Place) bool {
	return sel.Open() && sel.InRegion(at.Region) && !sel.excludes(at.Account)
}

func (sel Selection) hasOU(ou string) bool { return has(sel.OUs, ou) }

// root returns the root among the OUs, or "".
func (sel Selection) root() string {
	if last := len(sel.OUs) - 1; last >= 0 && IsRoot(sel.OUs[last]) { // A root's ID sorts after every OU's.
		return sel.OUs[last]
	}
	return ""
}

// parts cuts the OUs into lists that each fit an operation. A selection of accounts alone has one, which is empty.
func (sel Selection) parts() [][]string {
	if len(sel.OUs) == 0 {
		return [][]string{nil}
	}
	return slices.Collect(slices.Chunk(sel.OUs, maxOUs))
}

// partOf returns the index of the part that has the OU, or 0 if none has.
func (sel Selection) partOf(ou string) int {
	if i, found := slices.BinarySearch(sel.OUs, ou); found {
		return i / maxOUs
	}
	return 0
}

func has(sorted []string, id string) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

func hasAll(ids, wanted []string) bool {
	return every(wanted, func(id string) bool { return slices.Contains(ids, id) })
}

func every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
