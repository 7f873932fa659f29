package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/ssoadmin"
)

type tool struct {
	*cli.Program
	client *ssoadmin.Client
}

// pass is one run over the file: the plan, or the real thing.
type pass struct {
	client *ssoadmin.Client
	option func(*ssoadmin.Options)

	names    map[string]string // by ARN
	lines    []string
	warnings []string
}

// plan prints what would change, and reports whether there is anything.
func (t tool) plan(ctx context.Context, wanted []wantedSet) (bool, error) {
	t.Logf("planning")
	p := &pass{client: t.client, option: func(o *ssoadmin.Options) {
		o.Options = t.Options()
		o.DryRun = true
	}}
	if err := p.run(ctx, wanted); err != nil {
		return false, err
	}
	for _, warning := range p.warnings {
		t.Logf("warning: %s", warning)
	}
	for _, line := range p.lines {
		t.Printf("%s", line)
	}
	if len(p.lines) == 0 {
		t.Printf("no changes")
	}
	return len(p.lines) > 0, nil
}

func (t tool) apply(ctx context.Context, wanted []wantedSet) error {
	t.Logf("applying")
	p := &pass{client: t.client, option: func(o *ssoadmin.Options) { o.Options = t.Options() }}
	err := p.run(ctx, wanted)
	if err == nil {
		t.Printf("applied %d steps", len(p.lines))
		return nil
	}
	for _, line := range p.lines {
		t.Printf("done: %s", line)
	}
	return err
}

// run applies the sets, then the grants, then the revocations, so that no account's role is deleted and made anew.
func (p *pass) run(ctx context.Context, wanted []wantedSet) error {
	specs := make([]ssoadmin.PermissionSetSpec, len(wanted))
	for i, w := range wanted {
		specs[i] = w.spec
	}
	sets, setsErr := p.client.ApplyPermissionSets(ctx, specs, p.option)

	p.names = map[string]string{}
	var assign, unassign []ssoadmin.Assignment
	for i, set := range sets {
		w, arn := wanted[i], set.PermissionSetARN
		p.names[arn] = strings.TrimSpace(w.spec.Name)
		p.note(set)
		if arn == "" {
			if set.Created { // Only in a plan: there is no set yet to ask about.
				p.foresee(w)
			}
			continue
		}
		// A set that failed gets no new access, but still loses what it should.
		if set.Err == nil {
			assign = append(assign, of(arn, w.assign)...)
		}
		surplus, err := p.surplus(ctx, arn, w)
		setsErr = cmp.Or(setsErr, err)
		unassign = append(append(unassign, of(arn, w.unassign)...), surplus...)
	}

	granted, grantErr := p.client.AssignAccounts(ctx, &ssoadmin.AssignmentsInput{Assignments: assign}, p.option)
	revoked, revokeErr := p.client.UnassignAccounts(ctx, &ssoadmin.AssignmentsInput{Assignments: unassign}, p.option)
	for _, result := range slices.Concat(granted, revoked) {
		p.note(result)
	}
	return errors.Join(setsErr, grantErr, revokeErr)
}

// surplus returns the set's assignments that a prune removes.
func (p *pass) surplus(ctx context.Context, arn string, w wantedSet) (surplus []ssoadmin.Assignment, err error) {
	if !w.prune {
		return nil, nil
	}
	kept := setOf(of(arn, w.assign))
	for a, err := range p.client.ListAssignments(ctx, &ssoadmin.ListAssignmentsInput{PermissionSetARN: arn}, p.option) {
		if err == nil {
			a, err = a.Normalize()
		}
		if err != nil {
			return nil, err
		}
		if !kept[a] {
			surplus = append(surplus, a)
		}
	}
	return surplus, nil
}

func (p *pass) note(result ssoadmin.Result) {
	name := p.names[result.PermissionSetARN]
	for _, change := range result.Changes {
		change.Resource = name
		p.lines = append(p.lines, change.String())
	}
	if result.Provisioned {
		p.lines = append(p.lines, "provision "+name)
	}
	for _, warning := range result.Warnings {
		p.warnings = append(p.warnings, name+": "+warning)
	}
}

// foresee lists the assignments of a set that does not exist yet.
func (p *pass) foresee(w wantedSet) {
	seen := map[ssoadmin.Assignment]bool{}
	for _, a := range w.assign {
		if !seen[a] {
			p.lines = append(p.lines, awsteady.Change{
				Resource: p.names[""], Path: "Assignments[" + a.AccountID + "]", Action: awsteady.Add, After: fmt.Sprint(a.PrincipalType, " ", a.PrincipalID),
			}.String())
		}
		seen[a] = true
	}
}

// of returns the assignments with the given set as theirs.
func of(arn string, assignments []ssoadmin.Assignment) []ssoadmin.Assignment {
	assignments = slices.Clone(assignments)
	for i := range assignments {
		assignments[i].PermissionSetARN = arn
	}
	return assignments
}
