package stacksettest

import (
	"slices"
	"strings"
)

// organization is what AWS Organizations knows, and the accounts' troubles.
type organization struct {
	parent    map[string]string // of each OU
	home      map[string]string // each account's OU
	failing   map[string]string // the reason, by account
	suspended map[string]bool
}

func newOrganization() organization {
	return organization{parent: map[string]string{}, home: map[string]string{}, failing: map[string]string{}, suspended: map[string]bool{}}
}

// through returns the first of the OUs that holds the account, at any depth, or "".
func (o organization) through(ous []string, account string) string {
	var above []string
	for ou := o.home[account]; ou != "" && !slices.Contains(above, ou); ou = o.parent[ou] {
		above = append(above, ou)
	}
	for _, ou := range ous {
		_, known := o.parent[ou]
		if slices.Contains(above, ou) || strings.HasPrefix(ou, "r-") && known && len(above) > 0 {
			return ou
		}
	}
	return ""
}
