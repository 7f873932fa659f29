package cognito

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito/internal/unknownfields"
	"github.com/awsteady/awsteady/internal/oneline"
)

// withoutRemovedObjects returns the unknown members whose object the edit leaves.
// Emptying an object that already looked empty is no change, and removes none.
func (p *plan[S, I]) withoutRemovedObjects() []unknownfields.Member {
	var kept []unknownfields.Member
	for _, member := range p.unknown {
		if !unknownfields.Fits(member, p.want) && p.changed.touch(member.Field()) {
			p.removed = append(p.removed, member)
		} else {
			kept = append(kept, member)
		}
	}
	return kept
}

// placeUnknown decides which unknown members the write sends back, and warns of the rest.
func (p *plan[S, I]) placeUnknown(members []unknownfields.Member, drop bool) {
	var left []unknownfields.Member
	for _, member := range members {
		if !drop && unknownfields.Fits(member, p.request) {
			p.carried = append(p.carried, member)
		} else {
			left = append(left, member)
		}
	}
	if len(left) > 0 {
		p.warn("not sent back, so AWS may reset them: %s, which this SDK version does not know",
			strings.Join(pathsOf(left), ", "))
	}
}

// lostMembers returns the carried members that after lacks. One that only changed
// gets a warning, since it may be a date or a counter that AWS keeps.
func (p *plan[S, I]) lostMembers(after *snapshot[S, I]) (lost differences, warnings []string) {
	for _, member := range p.carried {
		path := member.Path()
		i := slices.IndexFunc(after.unknown, func(other unknownfields.Member) bool { return other.Path() == path })
		if i < 0 {
			lost = append(lost, hidden(path, awsteady.Remove))
		} else if !reflect.DeepEqual(decoded(member), decoded(after.unknown[i])) {
			warnings = append(warnings,
				path+", which this SDK version does not know, was sent back as it was and now differs")
		}
	}
	return lost, warnings
}

// hideUnknown keeps the text in unknown members out of messages: any of it may be a new kind of secret.
func (c *call) hideUnknown(members []unknownfields.Member) {
	for _, member := range members {
		c.hideStrings(decoded(member))
	}
}

func (c *call) hideStrings(value any) {
	switch value := value.(type) {
	case string:
		c.Hide(value)
	case []any:
		for _, item := range value {
			c.hideStrings(item)
		}
	case map[string]any:
		for _, item := range value {
			c.hideStrings(item)
		}
	}
}

func decoded(member unknownfields.Member) (value any) {
	_ = json.Unmarshal(member.Value, &value) // The finder returns only valid JSON.
	return value
}

func pathsOf(members []unknownfields.Member) []string {
	var paths []string
	for _, member := range members {
		paths = append(paths, oneline.Escape(member.Path()))
	}
	slices.Sort(paths)
	return paths
}
