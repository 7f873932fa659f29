package stackset

import "maps"

// ledger is what a call's operations have covered so far.
type ledger struct {
	reached map[int]map[place]bool // by group: AWS worked there
	asked   map[int]map[place]bool // by phase: AWS was asked to
}

func newLedger() *ledger {
	return &ledger{reached: map[int]map[place]bool{}, asked: map[int]map[place]bool{}}
}

func (l *ledger) clone() *ledger {
	c := newLedger()
	for group, places := range l.reached {
		c.reached[group] = maps.Clone(places)
	}
	for phase, places := range l.asked {
		c.asked[phase] = maps.Clone(places)
	}
	return c
}

func mark(book map[int]map[place]bool, page int, p place) {
	if book[page] == nil {
		book[page] = map[place]bool{}
	}
	book[page][p] = true
}

// progress is the ledger as one phase sees it.
type progress struct {
	*ledger
	phase, group int
	// ours reports whether a run of this same request made the operation.
	ours func(operationID string) bool
}

func (p progress) covered(at place) bool { return p.reached[p.group][at] || p.asked[p.phase][at] }

func (p progress) remaining(instances []*instance) []*instance {
	return where(instances, func(in *instance) bool { return !p.covered(in.place) })
}
