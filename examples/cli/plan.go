package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/awsteady/awsteady"
)

// Plan is what a dry run of a tool's whole job found to do.
type Plan struct {
	Changes []awsteady.Change `json:"changes"`
	// Steps names the work that is no change, such as the provisioning of accounts that are stale.
	Steps []string `json:"steps,omitempty"`
	// RerunSteps names the work that is needed only to finish a run that was cut off. A saved plan allows it too.
	RerunSteps []string `json:"rerunSteps,omitempty"`
}

// savedPlan is the file that -save-plan writes.
type savedPlan struct {
	Tool   string `json:"planOf"`
	Target string `json:"target"` // the fake, or a region of AWS
	Plan
	// Input has a digest of each value that the user gave, by its path. Changes alone would not do: they hold no
	// secret, so they read the same when one is swapped for another. A secret that can be guessed can be tested
	// against its digest, so keep the file as private as such an input.
	Input map[string]string `json:"input"`
}

var errNotReviewed = errors.New("this command has no plan, so it takes no -save-plan, -exit-code or -plan")

// review holds the flags for saved plans, and what [Program.Review] found.
type review struct {
	saveTo, loadFrom string
	exitCode         bool

	done, hasWork bool
	expect        func(context.Context, []awsteady.Change) error
}

func (r *review) addFlags(flags *flag.FlagSet) {
	// An empty name, as from a shell variable that is not set, must not turn into a run with no review.
	fileName := func(name *string) func(string) error {
		return func(given string) error {
			if given == "" || *name != "" {
				return errors.New("give one file name")
			}
			*name = given
			return nil
		}
	}
	flags.Func("save-plan", "with -dry-run, save the plan to this `file`", fileName(&r.saveTo))
	flags.BoolVar(&r.exitCode, "exit-code", false, "with -dry-run, exit with 3 if there is anything to do")
	flags.Func("plan", "do only what the plan in this `file` lists, or stop and show what differs", fileName(&r.loadFrom))
}

func (r *review) asked() bool { return r.saveTo != "" || r.loadFrom != "" || r.exitCode }

// approve returns the hook that holds each call to the saved plan, in case AWS changes after [Program.Review].
func (r *review) approve() func(context.Context, []awsteady.Change) error {
	if r.loadFrom == "" {
		return nil
	}
	return func(ctx context.Context, changes []awsteady.Change) error {
		if !r.done {
			return errNotReviewed
		}
		return r.expect(ctx, changes)
	}
}

// Review serves the flags for saved plans, and does nothing without them. Call it once, after [Program.Config] and
// before any write. The input is all that the user asked for, in a form that encoding/json can write. dryRun plans the
// whole job with the options that it is given.
//
// With -plan, Review fails unless the input is the one that was reviewed, and the saved plan lists all that is to be
// done. It may list more, so that the same command can finish a run that was cut off.
func (p *Program) Review(input any, dryRun func(awsteady.Options) (Plan, error)) error {
	if !p.review.asked() {
		return nil
	}
	now := savedPlan{Tool: p.Flags.Name(), Target: "the fake"}
	if p.AWS {
		now.Target = "AWS " + p.region
	}
	var err error
	if now.Input, err = digests(input); err != nil {
		return err
	}
	options := p.Options()
	options.DryRun = true
	options.Approve = nil
	if now.Plan, err = dryRun(options); err != nil {
		return err
	}
	if p.review.loadFrom != "" {
		if err := p.compareWithSaved(now); err != nil {
			return err
		}
	}
	if p.review.saveTo != "" {
		if err := now.save(p.review.saveTo); err != nil {
			return err
		}
		p.Logf("saved the plan to %s", p.review.saveTo)
	}
	p.review.hasWork = len(now.Changes)+len(now.Steps) > 0
	p.review.done = true
	return nil
}

// compareWithSaved prints each way in which now goes beyond the saved plan, and fails if there is any.
func (p *Program) compareWithSaved(now savedPlan) error {
	saved, err := loadPlan(p.review.loadFrom)
	if err != nil {
		return err
	}
	if saved.Tool != now.Tool || saved.Target != now.Target {
		return fmt.Errorf("%s is a plan of %s for %s, and this is %s for %s",
			p.review.loadFrom, saved.Tool, saved.Target, now.Tool, now.Target)
	}
	p.review.expect = awsteady.Expect(saved.Changes)

	differences := compareInputs(saved.Input, now.Input)
	for _, change := range now.Changes {
		if p.review.expect(context.Background(), []awsteady.Change{change}) != nil {
			differences = append(differences, "not in the plan: "+change.String())
		}
	}
	for _, step := range now.Steps {
		if !slices.Contains(saved.Steps, step) && !slices.Contains(saved.RerunSteps, step) {
			differences = append(differences, "not in the plan: "+step)
		}
	}
	for _, difference := range differences {
		p.Logf("%s", difference)
	}
	if len(differences) > 0 {
		return fmt.Errorf("%s: %w; nothing was written, so make a new plan", p.review.loadFrom, awsteady.ErrPlanChanged)
	}
	return nil
}

func compareInputs(saved, now map[string]string) []string {
	both := maps.Clone(now)
	maps.Copy(both, saved)
	var differences []string
	for _, path := range slices.Sorted(maps.Keys(both)) {
		switch {
		case saved[path] == "":
			differences = append(differences, "the input has gained "+path)
		case now[path] == "":
			differences = append(differences, "the input has lost "+path)
		case saved[path] != now[path]:
			differences = append(differences, "the input has changed at "+path)
		}
	}
	return differences
}

func loadPlan(path string) (*savedPlan, error) {
	var saved savedPlan
	if err := ReadFile(path, &saved); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	if saved.Tool == "" {
		return nil, fmt.Errorf("%s is not a file that -save-plan wrote", path)
	}
	return &saved, nil
}

// save replaces an earlier plan, but no other file: one slip of the hand would cost the user their input.
func (s savedPlan) save(path string) error {
	if existing, err := os.Stat(path); err == nil && existing.Size() > 0 {
		if _, err := loadPlan(path); err != nil {
			return fmt.Errorf("%s exists and is not a saved plan; remove it, or choose another name", path)
		}
	}
	content, err := Marshal(path, s)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

// digests returns a digest of each value in input, by its path. The layout of the user's file plays no part.
func digests(input any) (map[string]string, error) {
	text, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	var root any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	found := map[string]string{}
	addDigests(found, "", root)
	return found, nil
}

func addDigests(found map[string]string, path string, value any) {
	members, _ := value.(map[string]any)
	for key, member := range members {
		if strings.ContainsAny(key, `.["`) {
			key = quote(key)
		}
		addDigests(found, strings.TrimPrefix(path+"."+key, "."), member)
	}
	items, _ := value.([]any)
	for i, item := range items {
		addDigests(found, fmt.Sprintf("%s[%d]", path, i), item)
	}
	// An empty list counts, since it may ask for a removal. Null is the same as left out.
	if len(members)+len(items) == 0 && value != nil {
		found[path] = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%s=%#v", path, value)))
	}
}
