package ssoadmintest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const (
	defaultDuration = "PT1H"
	maxDescription  = 700
	maxRelayState   = 240
	maxTags         = 75
)

var (
	namePattern        = regexp.MustCompile(`^[\w+=,.@-]{1,32}$`)
	descriptionPattern = regexp.MustCompile(`^[\t\n\r\x20-\x7E\x{A1}-\x{FF}]+$`)
	relayStatePattern  = regexp.MustCompile(`^[a-zA-Z0-9&$@#\\/%?=~\-_'"|!:,.;*+\[\] (){}]+$`)
)

func (f *Fake) listSets(in *input) (object, error) {
	return f.pageOfSets(in, func(*state) bool { return true })
}

func (f *Fake) pageOfSets(in *input, keep func(*state) bool) (object, error) {
	if !instancePattern.MatchString(in.InstanceArn) {
		return nil, invalid("instanceArn")
	}
	prefix := strings.Replace(in.InstanceArn, ":instance/", ":permissionSet/", 1)
	var arns []string
	for _, r := range f.order {
		if seen := f.visible(r); seen != nil && strings.HasPrefix(seen.ARN, prefix) && keep(seen) {
			arns = append(arns, seen.ARN)
		}
	}
	return page(f, in, "PermissionSets", arns)
}

func (f *Fake) createSet(in *input) (object, error) {
	switch {
	case !instancePattern.MatchString(in.InstanceArn):
		return nil, invalid("instanceArn")
	case !namePattern.MatchString(in.Name):
		return nil, invalid("name")
	}
	draft := &state{PermissionSet: &PermissionSet{Name: in.Name}}
	if err := f.updateSet(in, draft); err != nil {
		return nil, err
	}
	if err := tagSet(in, draft); err != nil {
		return nil, err
	}
	for _, r := range f.order {
		sameName := r.Name == in.Name || f.opts.Contrary && strings.EqualFold(r.Name, in.Name)
		if sameName && !r.deleted && instanceOf(r.ARN) == in.InstanceArn {
			return nil, wire.Errorf(conflict, "PermissionSet with name %s already exists.", in.Name)
		}
	}
	r := f.add(in.InstanceArn, *draft.PermissionSet)
	f.commit(r, time.Now())
	return f.describeSet(in, &r.state)
}

func (f *Fake) describeSet(_ *input, s *state) (object, error) {
	duration := s.SessionDuration
	if f.opts.Contrary {
		duration = fmt.Sprintf("PT%.0fS", parseDuration(duration).Seconds())
	}
	set := object{"PermissionSetArn": s.ARN, "Name": s.Name, "SessionDuration": duration, "CreatedDate": wire.Epoch(s.created)}
	return object{"PermissionSet": set.set("Description", s.Description).set("RelayState", s.RelayState)}, nil
}

// updateSet keeps an omitted description, and clears an omitted relay state.
func (f *Fake) updateSet(in *input, s *state) error {
	if in.Description != nil {
		s.Description = *in.Description
		if !descriptionPattern.MatchString(s.Description) || utf8.RuneCountInString(s.Description) > maxDescription {
			return invalid("description")
		}
	}
	s.RelayState = ""
	if in.RelayState != nil {
		if s.RelayState = *in.RelayState; !relayStatePattern.MatchString(s.RelayState) || len(s.RelayState) > maxRelayState {
			return invalid("relayState")
		}
	}
	if in.SessionDuration == nil {
		if f.opts.Contrary {
			s.SessionDuration = defaultDuration
		}
		return nil
	}
	d := parseDuration(*in.SessionDuration)
	if d < time.Hour || d > 12*time.Hour {
		return invalid("sessionDuration")
	}
	s.SessionDuration = canonicalDuration(d)
	return nil
}

// canonicalDuration returns a duration of an hour or more as AWS stores it: PT90M becomes PT1H30M.
func canonicalDuration(d time.Duration) string {
	return "PT" + strings.NewReplacer("h0m0s", "H", "h0m", "H", "m0s", "M", "h", "H", "m", "M", "s", "S").Replace(d.String())
}

// parseDuration reads the hours, minutes and seconds of ISO 8601, and gives 0 for anything else.
func parseDuration(iso string) time.Duration {
	clock, ok := strings.CutPrefix(iso, "PT")
	if !ok {
		return 0
	}
	d, _ := time.ParseDuration(strings.ToLower(clock))
	return d
}

func (f *Fake) deleteSet(_ *input, s *state) error {
	if len(s.assignments) > 0 || f.count(func(op *operation) bool { return op.set.ARN == s.ARN }) > 0 {
		return wire.Errorf(conflict, "Could not delete because PermissionSet has ApplicationProfile associated with it.")
	}
	s.deleted = true
	return nil
}

func (f *Fake) listTags(in *input, s *state) (object, error) {
	var tags []tag
	for _, key := range slices.Sorted(maps.Keys(s.Tags)) {
		tags = append(tags, tag{key, s.Tags[key]})
	}
	return page(f, in, "Tags", tags)
}

func tagSet(in *input, s *state) error {
	if len(in.Tags) > maxTags {
		return invalid("tags")
	}
	for _, t := range in.Tags {
		if t.Key == "" {
			return invalid("tags")
		}
		if s.Tags == nil {
			s.Tags = map[string]string{}
		}
		s.Tags[t.Key] = t.Value
	}
	return nil
}

func untagSet(in *input, s *state) error {
	if len(in.TagKeys) == 0 || len(in.TagKeys) > maxTags {
		return invalid("tagKeys")
	}
	for _, key := range in.TagKeys {
		delete(s.Tags, key)
	}
	return nil
}
