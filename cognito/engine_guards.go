package cognito

import (
	"fmt"
	"strings"

	"github.com/awsteady/awsteady/internal/ident"
)

// rule is one of AWS's rules, and whether the wanted state breaks it.
type rule struct {
	broken bool
	fields string // the fields that it concerns, separated by spaces; the error names the first
	reason string
}

// enforce refuses a broken rule only in a new resource, or if the edit changed one of its fields.
// AWS holds old resources that break today's rules, and goes on accepting them.
func (p *plan[S, I]) enforce(rules []rule) error {
	for _, r := range rules {
		if !r.broken {
			continue
		}
		if fields := strings.Fields(r.fields); p.action == creates || p.changed.concern(fields) {
			return ident.Refuse(fields[0], "%s", r.reason)
		}
	}
	return nil
}

func outside(value *int32, lowest, highest int32) bool {
	return value != nil && (*value < lowest || *value > highest)
}

// outgrows reports whether a list grows past a quota. One that AWS already let past it may stay there.
func outgrows[T any](live, want []T, quota int) bool { return len(want) > max(quota, len(live)) }

// nameRules hold for the name of a pool, an app client or a resource server.
func nameRules[S, I any](p *plan[S, I], field string, name *string, limit int) []rule {
	return []rule{
		{name == nil, field, "has no default, so it cannot be empty"},
		{longerThan(valueOf(name), limit), field, fmt.Sprintf("holds at most %d characters", limit)},
		{
			p.action == creates && !namePattern.MatchString(valueOf(name)),
			field, "may hold only ASCII letters, digits, spaces and _+=,.@-",
		},
	}
}
