package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// fakeFor makes up an organisation and a set that fit the groups. Each OU gets two accounts
// of its own, and the set one instance that no group wants. With deployed, the groups have theirs already.
func fakeFor(set string, callAs types.CallAs, groups []stackset.Group, deployed bool) aws.Config {
	seed := stacksettest.StackSet{Parameters: map[string]string{"RetentionDays": "30"}}
	seed.Name, _, _ = strings.Cut(cli.Trim(set[strings.LastIndex(set, "/")+1:]), ":")
	delegated := strings.EqualFold(cli.Trim(string(callAs)), string(types.CallAsDelegatedAdmin))
	fake := stacksettest.New(func(o *stacksettest.Options) { o.OperationTime, o.DelegatedAdmin = time.Second, delegated })

	var (
		instances []stacksettest.Instance
		seen      []string
	)
	for _, g := range groups {
		ous, accounts := split(g.Targets)
		home := map[string]string{}
		for _, ou := range ous {
			if !slices.Contains(seen, ou) {
				seen = append(seen, ou)
				home[fmt.Sprintf("2%010d1", len(seen))], home[fmt.Sprintf("2%010d2", len(seen))] = ou, ou
			}
		}
		for _, account := range accounts {
			if home[account] = ""; len(ous) > 0 {
				home[account] = ous[0]
			}
		}
		for account, ou := range home {
			fake.AddOU(ou, "", account)
			if deployed {
				instances = append(instances, stacksettest.Instance{Account: account, Region: g.Regions[0], OU: ou})
			}
		}
		for key := range g.SetOverrides {
			seed.Parameters[cli.Trim(key)] = "30"
		}
	}
	leftover := stacksettest.Instance{Account: "999999999999", Region: "us-west-2"}
	if seed.ServiceManaged = delegated || len(seen) > 0; seed.ServiceManaged {
		leftover.OU = "ou-1abc-retired1"
	}
	fake.AddStackSet(seed)
	fake.AddInstances(seed.Name, append(instances, leftover)...)
	return fake.Config()
}

func split(targets []string) (ous, accounts []string) {
	for target := range strings.SplitSeq(strings.Join(targets, "/"), "/") {
		id := strings.ToLower(cli.Trim(target))
		if strings.HasPrefix(id, "ou-") || strings.HasPrefix(id, "r-") {
			ous = append(ous, id)
		} else if id != "" {
			accounts = append(accounts, strings.ReplaceAll(id, "-", "")) // The console groups the digits.
		}
	}
	return ous, accounts
}
