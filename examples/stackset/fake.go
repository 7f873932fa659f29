package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

// makeUpFake returns an organisation and a set that fit the deployment. Each OU gets two accounts of its own, and
// the set one instance that no group wants. If the job is to update instances, the groups have theirs already.
func (t *tool) makeUpFake(d *deployment) *stacksettest.Fake {
	delegated := strings.EqualFold(cli.Trim(string(d.CallAs)), string(types.CallAsDelegatedAdmin))
	fake := stacksettest.New(func(o *stacksettest.Options) {
		o.OperationTime, o.DelegatedAdmin = time.Second, delegated
	})
	set := stacksettest.StackSet{Parameters: map[string]string{"RetentionDays": "30"}}
	set.Name, _, _ = strings.Cut(cli.Trim(d.StackSet[strings.LastIndex(d.StackSet, "/")+1:]), ":")

	groups := d.Groups
	if d.Canary != nil {
		regions := d.Canary.Regions
		if len(regions) == 0 {
			regions = []string{"us-east-1"}
		}
		groups = append(slices.Clip(groups), group{Targets: d.Canary.Targets, Regions: regions})
	}
	org := madeUpOrganization{fake: fake, homes: map[string]string{}}
	var instances []stacksettest.Instance
	for _, g := range groups {
		for _, account := range org.accountsOf(g.Targets) {
			for _, region := range g.Regions {
				in := stacksettest.Instance{Account: account, Region: strings.ToLower(cli.Trim(region))}
				instances = append(instances, in)
			}
		}
		for key := range g.Overrides {
			set.Parameters[cli.Trim(key)] = "30"
		}
	}
	if t.id == nil && d.Definition == nil {
		instances = nil
	}
	set.ServiceManaged = delegated || len(org.ous) > 0
	if def := d.Definition; def != nil {
		for key := range def.Parameters {
			set.Parameters[cli.Trim(key)] = "30"
		}
		model := cli.Trim(string(def.PermissionModel))
		set.ServiceManaged = set.ServiceManaged || strings.EqualFold(model, string(types.PermissionModelsServiceManaged))
	}
	fake.AddStackSet(set)
	if def := d.Definition; def != nil && def.TemplateURL != "" {
		stored, _ := fake.StackSet(set.Name)
		fake.AddTemplate(def.TemplateURL, stored.TemplateBody)
	}
	for _, in := range append(instances, stacksettest.Instance{Account: "999999999999", Region: "us-west-2"}) {
		if set.ServiceManaged {
			in.OU = cmp.Or(org.homes[in.Account], "ou-1abc-retired1")
		}
		fake.AddInstances(set.Name, in)
	}
	if t.stop {
		fake.StartOperation(set.Name, time.Hour)
	}
	return fake
}

// madeUpOrganization gives the fake each OU and account when it is first named.
type madeUpOrganization struct {
	fake  *stacksettest.Fake
	ous   []string
	homes map[string]string // each account's OU
}

// accountsOf returns the accounts among the targets, and those of the OUs among them.
func (o *madeUpOrganization) accountsOf(targets []string) []string {
	ous, accounts := split(targets)
	for _, account := range accounts {
		if len(ous) > 0 {
			o.homes[account] = ous[0]
		}
		o.fake.AddOU(o.homes[account], "", account)
	}
	for _, ou := range ous {
		if !slices.Contains(o.ous, ou) {
			o.ous = append(o.ous, ou)
		}
		for _, last := range []int{1, 2} {
			account := fmt.Sprintf("2%010d%d", slices.Index(o.ous, ou)+1, last)
			o.homes[account] = ou
			o.fake.AddOU(ou, "", account)
			accounts = append(accounts, account)
		}
	}
	return accounts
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
