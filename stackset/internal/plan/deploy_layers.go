package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
)

// claim is one group's wish for an instance.
type claim struct {
	member
	group *group
}

// want is an instance that must exist, with the groups' overrides laid over one another.
type want struct {
	Place
	claims []claim // the widest first
	edit   Edit
}

// wants returns the instances that must exist, in order, and refuses groups that disagree about one.
func (p *deployer) wants() ([]want, error) {
	var wants []want
	for _, place := range sortedPlaces(p.claims) {
		claims := p.claims[place]
		slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.depth, b.depth) })
		if _, err := layer(place, claims); err != nil {
			return nil, err
		}
		// Only AWS can tell whether a conditional claim holds, so each needs a request of its own.
		conditional, sure := collect.Split(claims, func(c claim) bool { return c.conditional })
		if len(sure) > 0 {
			edit, _ := layer(place, sure)
			wants = append(wants, want{place, sure, edit})
		}
		for _, c := range conditional {
			wants = append(wants, want{place, []claim{c}, c.group.Overrides})
		}
		p.plan.Wanted = append(p.plan.Wanted, place)
	}
	return wants, p.checkSameOUs()
}

// checkSameOUs refuses groups that disagree about an OU, even one that holds no account yet.
func (p *deployer) checkSameOUs() error {
	claims := map[Place][]claim{}
	for _, g := range p.Groups {
		for _, place := range g.targets() {
			if g.Filter == None {
				claims[place] = append(claims[place], claim{group: &group{Group: g}})
			}
		}
	}
	for _, place := range sortedPlaces(claims) {
		if _, err := layer(place, claims[place]); err != nil {
			return err
		}
	}
	return nil
}

// layer lays the claims' overrides over one another, from the widest to the narrowest.
func layer(place Place, claims []claim) (Edit, error) {
	if len(claims) == 1 {
		return claims[0].group.Overrides, nil
	}
	edit := Edit{Set: map[string]string{}}
	for len(claims) > 0 {
		n := 1
		for n < len(claims) && claims[n].depth == claims[0].depth {
			n++
		}
		level, err := agree(place, claims[:n])
		if err != nil {
			return edit, err
		}
		if level.Replace {
			edit = level
		}
		maps.Copy(edit.Set, level.Set)
		claims = claims[n:]
	}
	return edit, nil
}

// agree joins the overrides of equally narrow claims, and refuses those that contradict one another.
func agree(place Place, claims []claim) (Edit, error) {
	joined := Edit{Set: map[string]string{}}
	setBy := map[string]*group{}
	for _, c := range claims {
		for _, key := range collect.SortedKeys(c.group.Overrides.Set) {
			value := c.group.Overrides.Set[key]
			if other := setBy[key]; other != nil && joined.Set[key] != value {
				return joined, ident.Refuse(KeyField(c.group.Field+"SetOverrides", key),
					"%s has another value in %sSetOverrides", place, other.Field)
			}
			joined.Set[key], setBy[key] = value, c.group
		}
	}
	for _, c := range claims {
		if !c.group.Overrides.Replace {
			continue
		}
		joined.Replace = true
		if lost := collect.Where(collect.SortedKeys(joined.Set), c.group.Overrides.removes); len(lost) > 0 {
			return joined, ident.Refuse(KeyField(setBy[lost[0]].Field+"SetOverrides", lost[0]),
				"%sReplaceOverrides removes it from %s", c.group.Field, place)
		}
	}
	return joined, nil
}

func (w want) narrowest() claim { return w.claims[len(w.claims)-1] }
