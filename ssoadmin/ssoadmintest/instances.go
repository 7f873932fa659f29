package ssoadmintest

import (
	"cmp"
	"slices"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// Instance is an instance of Identity Center, as ListInstances shows it.
type Instance struct {
	ARN            string // the default is [InstanceARN]
	Name           string
	OwnerAccountID string // the default is [ManagementAccount]
	PrimaryRegion  string // left out of replies if it is empty
	Status         string // the default is ACTIVE
}

// SetInstances replaces what ListInstances shows, which at first is the one at [InstanceARN].
// They all use the fake's one identity store.
func (f *Fake) SetInstances(instances ...Instance) {
	defer f.enter()()
	f.instances = slices.Clone(instances)
}

func (i Instance) show() object {
	return object{
		"InstanceArn":     cmp.Or(i.ARN, InstanceARN),
		"IdentityStoreId": IdentityStoreID,
		"OwnerAccountId":  cmp.Or(i.OwnerAccountID, ManagementAccount),
		"Status":          cmp.Or(i.Status, "ACTIVE"),
	}.set("Name", i.Name).set("PrimaryRegion", i.PrimaryRegion)
}

func (f *Fake) listInstances(in *input) (object, error) {
	var rows []object
	for _, instance := range f.instances {
		rows = append(rows, instance.show())
	}
	return page(f, in, "Instances", rows)
}

func (f *Fake) describeInstance(in *input) (object, error) {
	for _, instance := range f.instances {
		if cmp.Or(instance.ARN, InstanceARN) == in.InstanceArn {
			return instance.show(), nil
		}
	}
	return nil, wire.Errorf(notFound, "Could not find Instance %s", in.InstanceArn)
}
