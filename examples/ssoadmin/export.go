package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/ssoadmin"
)

// export writes an instance's sets and assignments to a new file, which changes nothing when it is applied.
func export(ctx context.Context, p *cli.Program, client *ssoadmin.Client, instanceARN, path string) error {
	if instanceARN == "" {
		instance, err := client.GetInstance(ctx, &ssoadmin.GetInstanceInput{})
		if err != nil {
			return err
		}
		instanceARN = *instance.InstanceArn
	}
	access, err := client.GetAccess(ctx, &ssoadmin.GetAccessInput{InstanceARN: instanceARN})
	if err != nil {
		return err
	}
	content, err := cli.Marshal(path, file{
		InstanceARN:    instanceARN,
		PermissionSets: convert(access.PermissionSets, entryOf),
		Grants:         convert(access.Grants, func(g ssoadmin.Grant) grant { return grant(g) }),
	})
	if err != nil {
		return err
	}
	// A file that exists may be the one that a team has been editing.
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // The user names the file.
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	p.Printf("exported %d permission sets and %d grants to %s", len(access.PermissionSets), len(access.Grants), path)
	return nil
}

func entryOf(spec ssoadmin.PermissionSetSpec) setEntry {
	referenceOf := func(policy types.CustomerManagedPolicyReference) reference {
		return reference{Name: policy.Name, Path: policy.Path}
	}
	entry := setEntry{
		Name:                    spec.Name,
		Description:             spec.Description,
		RelayState:              spec.RelayState,
		ManagedPolicies:         attachments[string](spec.ManagedPolicies),
		CustomerManagedPolicies: attachments[reference]{Attach: convert(spec.CustomerManagedPolicies.Attach, referenceOf)},
		Tags:                    spec.SetTags,
	}
	if spec.SessionDuration != 0 {
		iso8601 := strings.NewReplacer("h0m0s", "H", "m0s", "M", "h", "H", "m", "M", "s", "S")
		duration := "PT" + iso8601.Replace(spec.SessionDuration.String())
		entry.SessionDuration = &duration
	}
	if spec.InlinePolicy != nil {
		entry.InlinePolicy = json.RawMessage(*spec.InlinePolicy)
	}
	if spec.Boundary != nil {
		entry.Boundary = &boundary{ManagedPolicyARN: spec.Boundary.ManagedPolicyArn}
		if policy := spec.Boundary.CustomerManagedPolicyReference; policy != nil {
			customer := referenceOf(*policy)
			entry.Boundary.Customer = &customer
		}
	}
	return entry
}
