package ssoadmin

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/fanout"
	"github.com/awsteady/awsteady/internal/ident"
)

// accessSet is a permission set that a sync names anywhere.
type accessSet struct {
	id setID // with its name, and with its ARN if it exists
	// item is the set's spec, if it has one.
	item *setItem
	// wanted says that Access names the set, in a spec or a grant.
	wanted, kept, retired bool
}

// failure returns why the set could not be planned or applied.
func (set *accessSet) failure() error {
	if set.item == nil {
		return nil
	}
	return set.item.result.Err
}

func (s *accessSync) sortedSets() []*accessSet {
	return slices.SortedFunc(maps.Values(s.sets), func(a, b *accessSet) int { return cmp.Compare(a.id.name, b.id.name) })
}

// checkInput refuses what is malformed, and finds the instance and the sets.
// A set that does not exist is only noted, to be refused together with the other unknown names.
func (s *accessSync) checkInput(ctx context.Context, c call) (err error) {
	if err := s.in.checkLists(); err != nil {
		return err
	}
	if c, s.identityStore, err = c.onInstance(ctx, s.in.InstanceARN); err != nil {
		return err
	}
	s.instance = c.set
	wants := make([]*desired, len(s.in.PermissionSets))
	if err := c.checkItems(len(wants), "PermissionSets", func(i int) (err error) {
		wants[i], err = checkSpecIn(s.instance, s.in.PermissionSets[i])
		return err
	}); err != nil {
		return err
	}
	refs, err := s.setRefs(wants)
	if err != nil {
		return err
	}
	if s.items, err = c.resolveSets(ctx, "PermissionSets", wants); err != nil {
		return err
	}
	if err := s.identifySets(ctx, c, refs); err != nil {
		return err
	}
	return s.checkSets(refs)
}

// checkLists refuses a list that is empty where it must not be, or that holds a blank. Either is more likely
// a variable that was never set than a wish, and a prune would revoke whatever it should have named.
func (in *SyncAccessInput) checkLists() error {
	for field, g := range in.allGrants() {
		switch {
		case len(g.Groups)+len(g.Users) == 0:
			return ident.Refuse(field+".Groups", "is empty, and so is Users; a grant needs a principal")
		case len(g.Targets) == 0:
			return ident.Refuse(field+".Targets", "is empty; a grant needs an account")
		}
		if err := cmp.Or(
			checkValues(field+".Groups", g.Groups),
			checkValues(field+".Users", g.Users),
			checkValues(field+".Targets", g.Targets),
			checkValues(field+".Except", g.Except),
		); err != nil {
			return err
		}
	}
	return checkValues("SkipAccounts", in.SkipAccounts)
}

func checkValues(list string, values []string) error {
	for field, value := range elements(list, values) {
		if _, err := ident.Required(field, value); err != nil {
			return err
		}
	}
	return nil
}

// allGrants yields Grants and then Revoke, each with its place in the input.
func (in *SyncAccessInput) allGrants() iter.Seq2[string, Grant] {
	return func(yield func(string, Grant) bool) {
		for _, list := range []iter.Seq2[string, Grant]{elements("Grants", in.Grants), elements("Revoke", in.Revoke)} {
			for field, g := range list {
				if !yield(field, g) {
					return
				}
			}
		}
	}
}

// checkSpecIn is [checkSpec] for a spec that may leave its instance out.
func checkSpecIn(instance setID, spec PermissionSetSpec) (*desired, error) {
	spec.InstanceARN = cmp.Or(spec.InstanceARN, instance.instance)
	want, err := checkSpec(&spec)
	if err != nil {
		return nil, err
	}
	if want.set.instance != instance.instance {
		return nil, ident.Invalid("InstanceARN", spec.InstanceARN, "is not the call's instance, "+instance.instance)
	}
	want.skipProvisionIfNew = true // A new set is in no account, and each grant provisions it in its own.
	return want, nil
}

// setRole is what an input says about a set that it names.
type setRole int

const (
	inSpec setRole = iota
	inGrant
	inRevoke
	inKeep
	inRetire
)

// setRef is one place where an input names a set.
type setRef struct {
	role         setRole
	field, value string
	id           setID // with a name or an ARN
}

// setRefs returns every place that names a set, the specs first and in their order.
func (s *accessSync) setRefs(wants []*desired) ([]setRef, error) {
	var refs []setRef
	for field, want := range elements("PermissionSets", wants) {
		refs = append(refs, setRef{role: inSpec, field: field, value: cmp.Or(want.set.arn, want.set.name)})
	}
	for field, g := range elements("Grants", s.in.Grants) {
		refs = append(refs, setRef{role: inGrant, field: field + ".PermissionSet", value: g.PermissionSet})
	}
	for field, g := range elements("Revoke", s.in.Revoke) {
		refs = append(refs, setRef{role: inRevoke, field: field + ".PermissionSet", value: g.PermissionSet})
	}
	for field, value := range elements("KeepAssignments", s.in.KeepAssignments) {
		refs = append(refs, setRef{role: inKeep, field: field, value: value})
	}
	for field, value := range elements("RetirePermissionSets", s.in.RetirePermissionSets) {
		refs = append(refs, setRef{role: inRetire, field: field, value: value})
	}
	for i := range refs {
		var err error
		if refs[i].id, err = parseSetIn(s.instance, refs[i].field, refs[i].value); err != nil {
			return nil, err
		}
	}
	return refs, nil
}

// parseSetIn reads the name or the ARN of one of an instance's sets.
func parseSetIn(instance setID, field, value string) (setID, error) {
	var (
		id      setID
		err     error
		invalid *awsteady.InvalidInputError
	)
	if strings.Contains(value, ":") {
		id, err = parseSetARN(value)
	} else {
		id, err = parseSet("", instance.instance, value)
	}
	switch {
	case errors.As(err, &invalid):
		return id, &awsteady.InvalidInputError{Field: field, Reason: invalid.Reason}
	case id.instance != instance.instance:
		return id, ident.Invalid(field, value, "is not in the call's instance, "+instance.instance)
	}
	return id, err
}

// identifySets finds out which of the places name the same set, and whether it exists.
func (s *accessSync) identifySets(ctx context.Context, c call, refs []setRef) error {
	// A spec's name has been looked up already, and is checked again when the set is planned.
	known := map[setID]setID{}
	for _, item := range s.items {
		if item.set.arn == "" {
			known[item.set] = setID{arn: item.result.PermissionSetARN, instance: item.set.instance, name: item.set.name}
		}
	}
	if err := c.identify(ctx, known, convert(refs, func(ref setRef) setID { return ref.id })); err != nil {
		return err
	}

	s.sets, s.refs = map[string]*accessSet{}, map[string]*accessSet{}
	for i, ref := range refs {
		id := known[ref.id]
		if s.sets[id.name] == nil {
			s.sets[id.name] = &accessSet{id: id}
		}
		set := s.sets[id.name]
		s.refs[ref.value] = set
		if ref.role == inSpec && set.item == nil {
			set.item = s.items[i]
		}
		set.wanted = set.wanted || ref.role == inSpec || ref.role == inGrant
		set.kept = set.kept || ref.role == inKeep
		set.retired = set.retired || ref.role == inRetire
	}
	return nil
}

// identify adds to known the name and the ARN of each set that it lacks. A set that does not exist gets no ARN,
// and keeps what it was asked by as its name.
func (c call) identify(ctx context.Context, known map[setID]setID, ids []setID) error {
	var asked []setID
	for _, id := range ids {
		if _, ok := known[id]; !ok {
			known[id] = setID{}
			asked = append(asked, id)
		}
	}
	found, since := make([]setID, len(asked)), c.names().mark()
	err := fanout.Each(ctx, workers, len(asked), func(ctx context.Context, i int) (err error) {
		found[i] = setID{instance: c.set.instance, name: asked[i].String()}
		// A remembered name may be that of a set which has been deleted since, so each is described.
		describe := func(c call) error {
			if c.set.arn == "" {
				return nil
			}
			set, err := c.describe(ctx)
			if err == nil {
				found[i].arn, found[i].name = c.set.arn, *set.Name
			}
			return err
		}
		c := c.on(asked[i])
		if asked[i].arn != "" {
			err = describe(c)
		} else {
			err = c.byNameSince(ctx, since, describe)
		}
		if errors.Is(err, awsteady.ErrNotFound) {
			return nil
		}
		return c.fail(err)
	})
	for i, id := range asked {
		known[id] = found[i]
	}
	return err
}

// checkSets refuses a set that is both wanted and retired, and notes each that must exist and does not.
func (s *accessSync) checkSets(refs []setRef) error {
	for _, ref := range refs {
		set := s.refs[ref.value]
		willExist := set.id.arn != "" || set.item != nil && set.item.set.arn == ""
		switch {
		case ref.role == inRetire && set.wanted:
			return ident.Invalid(ref.field, ref.value,
				"is in PermissionSets or Grants too; take it out of those to retire it")
		case !willExist && !set.retired:
			s.refused.add(ref.field, ref.value,
				"is not a permission set of the instance, nor one that PermissionSets creates")
		}
	}
	return nil
}
