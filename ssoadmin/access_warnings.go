package ssoadmin

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

// typoWarnings doubts the values that have no effect if they are mistyped, and that cannot be refused: an account may
// have left the organization, and a set may have been retired by an earlier run.
func (s *accessSync) typoWarnings(c call) (warnings []string) {
	for _, id := range s.desired.skip {
		if s.isOutsider(c, id) {
			warnings = append(warnings, "SkipAccounts has "+id+", which is not in the organization")
		}
	}
	revokedIn := setOf(convert(s.revocations, func(step accessStep) string { return step.key.account }))
	for _, g := range s.desired.revokes {
		for _, id := range g.targets {
			if s.isOutsider(c, id) && !revokedIn[id] {
				warnings = append(warnings, "Revoke has "+id+", which is not in the organization and has nothing to revoke")
			}
		}
	}
	for _, set := range s.sortedSets() {
		if !set.retired || set.id.arn != "" {
			continue
		}
		if _, name := c.names().inAnyCase(set.id.name); name != "" && s.sets[name] == nil {
			warnings = append(warnings, "there is no set "+set.id.name+" to retire, but there is "+name+", which stays")
		}
	}
	return warnings
}

// sparedWarnings says, for each account that a prune has left alone, what it would have revoked there.
func (s *accessSync) sparedWarnings(spared []accessKey) []string {
	return s.warnByAccount(spared, " and no grant names it, so these are not pruned: ")
}

// checkUnreached warns of each of the assignments that exists. Whoever revokes a principal's access in the whole
// organization must not be left to think that it is gone from the management account too.
func (s *accessSync) checkUnreached(ctx context.Context, c call, keys []accessKey) (warnings []string) {
	exists, errs := make([]bool, len(keys)), make([]error, len(keys))
	forAll(ctx, len(keys), func(ctx context.Context, i int) {
		if set := s.sets[keys[i].set]; set.id.arn != "" {
			var listed []Assignment
			listed, errs[i] = s.reads.listing(ctx, c.on(set.id).forOptionalRead(), keys[i].account, time.Time{})
			_, exists[i] = s.assignmentOf(keys[i]).findIn(listed)
		}
	})
	var left []accessKey
	unchecked := map[string]bool{}
	for i, key := range keys {
		switch {
		case exists[i]:
			left = append(left, key)
		case errs[i] != nil && !unchecked[key.account]:
			unchecked[key.account] = true
			warnings = append(warnings, s.showSpecialAccount(key.account)+", which no OU stands for, and was not checked "+
				"for what Revoke leaves there; put it in Targets or in Except: "+errs[i].Error())
		}
	}
	return append(warnings, s.warnByAccount(left, ", which no OU stands for, so Revoke leaves these: ")...)
}

// warnByAccount returns one warning for each account, which lists its assignments after the given words.
func (s *accessSync) warnByAccount(keys []accessKey, words string) (warnings []string) {
	byAccount := map[string][]string{}
	for _, key := range keys {
		byAccount[key.account] = append(byAccount[key.account], key.set+" for "+s.showPrincipal(key.principal))
	}
	for _, account := range slices.Sorted(maps.Keys(byAccount)) {
		warnings = append(warnings, s.showSpecialAccount(account)+words+strings.Join(byAccount[account], ", "))
	}
	return warnings
}

// showSpecialAccount says why an account is one that no OU stands for.
func (s *accessSync) showSpecialAccount(id string) string {
	if id == s.state.org.ManagementAccount {
		return s.showAccount(id) + " is the management account"
	}
	return s.showAccount(id) + " is closed"
}
