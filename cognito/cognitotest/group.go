package cognitotest

import (
	"regexp"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

var (
	groupName = regexp.MustCompile(`^[\pL\pM\pS\pN\pP]+$`)
	roleARN   = regexp.MustCompile(`^arn:[^:]+:[^:]+:[^:]*:[0-9]+:.+$`)
)

func (f *Fake) createGroup(in object) (object, error) {
	k := groups.keyIn(in)
	pool := f.latest(pools.keyIn(in))
	caseSensitive := !has(pool, "UsernameConfiguration") || flag(pool, "UsernameConfiguration.CaseSensitive")
	caseTells := f.options.Contrary && caseSensitive
	for other := range f.records {
		sameName := other.id == k.id || !caseTells && strings.EqualFold(other.id, k.id)
		if sameName && other.kind == groups && other.poolID == k.poolID && f.latest(other) != nil {
			return nil, wire.Errorf("GroupExistsException", "A group with the name already exists.")
		}
	}
	return f.create(k, nextGroup, nil, in)
}

// nextGroup keeps what a request omits, and takes an empty description as omitted. So no field can be cleared.
func nextGroup(old, group object) (object, error) {
	err := firstRefusal(
		badName(group, "GroupName", groupName, 128),
		badName(group, "RoleArn", roleARN, 2048),
		refusal{number(group, "Precedence") < 0, "Precedence cannot be negative."},
	)
	if text(group, "Description") == "" {
		delete(group, "Description")
	}
	inherit(group, old, "Description", "Precedence", "RoleArn")
	return group, err
}
