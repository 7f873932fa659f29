package plan

// partPhases are the phases of one part of a group. The first two are for a group whose accounts are not known.
type partPhases struct {
	open           int
	offers         map[string]int // by region
	create, update int
}

type deployPhases struct {
	all          []Phase
	parts        [][]partPhases // by group
	prune, probe int
}

// Phases returns the phases of the call.
func (d Deploy) Phases() []Phase { return d.layOut().all }

// layOut numbers the phases. Their order is fixed, since operation IDs are made of the numbers.
func (d Deploy) layOut() deployPhases {
	l := deployPhases{parts: make([][]partPhases, len(d.Groups))}
	next := func(phase Phase) int {
		l.all = append(l.all, phase)
		return len(l.all) - 1
	}
	for i, g := range d.Groups {
		for range g.parts() {
			part := partPhases{offers: map[string]int{}}
			if g.Open() {
				part.open = next(Phase{Group: i, Single: true})
			}
			if g.Open() && (d.Prune || !g.Overrides.Empty()) {
				for _, region := range g.Regions {
					part.offers[region] = next(Phase{Group: i, Offers: true, Region: region})
				}
			}
			part.create = next(Phase{Group: i})
			part.update = next(Phase{Group: i})
			l.parts[i] = append(l.parts[i], part)
		}
	}
	if d.Prune {
		l.prune = next(Phase{Group: AllGroups})
		l.probe = next(Phase{Group: len(d.Groups), Offers: true, Shared: true})
	}
	next(Phase{Group: AllGroups, Shared: true})
	return l
}

// phaseFor returns the phase of the one group that wants the instance, or the shared phase if several do.
func (p *deployer) phaseFor(w want, action Action) int {
	c := w.narrowest()
	if len(w.claims) > 1 || c.group.merged != nil {
		return p.sharedPhase()
	}
	part := p.layout.parts[c.group.index][c.group.partOf(c.ou)]
	if action == actionCreate {
		return part.create
	}
	return part.update
}
