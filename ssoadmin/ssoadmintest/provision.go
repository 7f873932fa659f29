package ssoadmintest

import (
	"maps"
	"regexp"
	"slices"
)

const (
	oneAccount     = "AWS_ACCOUNT"
	allAccounts    = "ALL_PROVISIONED_ACCOUNTS"
	notProvisioned = "LATEST_PERMISSION_SET_NOT_PROVISIONED"

	maxAllAccounts  = 3500
	malformedPolicy = "Received a 400 status error: Invalid input value for InlinePolicy."
)

var accountPattern = regexp.MustCompile(`^\d{12}$`)

func (f *Fake) provision(in *input) (object, error) {
	r, err := f.target(in)
	if err != nil {
		return nil, err
	}
	overlaps := func(op *operation) bool {
		account := op.assignment.AccountID
		return op.kind == provisioning && op.set == r && (account == "" || in.TargetID == "" || account == in.TargetID)
	}
	full := f.opts.MaxProvisionings > 0 &&
		f.count(func(op *operation) bool { return op.kind == provisioning }) >= f.opts.MaxProvisionings
	switch {
	case in.TargetType != oneAccount && in.TargetType != allAccounts,
		in.TargetType == allAccounts && len(r.roles) > maxAllAccounts:
		return nil, invalid("targetType")
	case (in.TargetType == oneAccount) != accountPattern.MatchString(in.TargetID):
		return nil, invalid("targetId")
	case f.count(overlaps) > 0, full && f.opts.Contrary:
		return nil, errBusy
	case full:
		return nil, errTooManyOperations
	}
	return f.begin(&operation{kind: provisioning, set: r, assignment: Assignment{AccountID: in.TargetID}}), nil
}

func (f *Fake) endProvisioning(op *operation) {
	// A named account gets the role even if nobody is assigned there.
	accounts := []string{op.assignment.AccountID}
	if op.assignment.AccountID == "" {
		accounts = op.set.accounts("")
	}
	if len(accounts) > 0 && iamRefuses(op.definition.InlinePolicy) {
		op.fail(malformedPolicy)
		return
	}
	if failure := f.failure(op, accounts...); failure != nil {
		op.fail(failure.Reason)
		accounts = slices.DeleteFunc(accounts, func(account string) bool {
			return f.opts.Contrary || failure.AccountID == "" || failure.AccountID == account
		})
	}
	for _, account := range accounts {
		op.set.roles[account] = op.definition
	}
}

// accounts returns where the set is provisioned, sorted, under a ProvisioningStatus filter.
func (s *state) accounts(filter string) []string {
	var accounts []string
	for _, account := range slices.Sorted(maps.Keys(s.roles)) {
		if s.matches(account, filter) {
			accounts = append(accounts, account)
		}
	}
	return accounts
}

func (s *state) matches(account, filter string) bool {
	return s.roles[account] != nil && (filter == "" || s.stale(account) == (filter == notProvisioned))
}

func (f *Fake) listAccounts(in *input, s *state) (object, error) {
	return page(f, in, "AccountIds", s.accounts(in.ProvisioningStatus))
}

func (f *Fake) listSetsInAccount(in *input) (object, error) {
	return f.pageOfSets(in, func(s *state) bool { return s.matches(in.AccountID, in.ProvisioningStatus) })
}
