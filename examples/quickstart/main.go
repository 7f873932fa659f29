// Command quickstart runs the five founding cases on in-memory fakes. For each it
// shows what the plain SDK call does, and what awsteady does. It needs no AWS account.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// A step makes its calls on a fresh fake, checks the outcome, and describes it.
type step func(context.Context) (string, error)

type foundingCase struct {
	title     string
	sdk, ours step
}

var foundingCases = []foundingCase{
	{"Give 45 permission sets two policies, in parallel; one set has them already", bulkWithSDK, bulkWithLibrary},
	{"Put an inline policy with a region and an account in a bucket ARN", badPolicyWithSDK, badPolicyWithLibrary},
	{"Patch the template URL of a stack set through Cloud Control", patchWithSDK, patchWithLibrary},
	{"Set an app client's identity providers, in another order", providersWithSDK, providersWithLibrary},
	{"Update stack instances known by an ID that holds an OU", instancesWithSDK, instancesWithLibrary},
}

func main() {
	if err := show(context.Background(), os.Stdout, foundingCases); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func show(ctx context.Context, out io.Writer, all []foundingCase) error {
	var failures []error
	for i, c := range all {
		plain, plainOK := describe(ctx, c.sdk)
		ours, oursOK := describe(ctx, c.ours)
		_, _ = fmt.Fprintf(out, "Case %d. %s\n  plain SDK  %s\n  awsteady   %s\n\n", i+1, c.title, plain, ours)
		if !plainOK || !oursOK {
			failures = append(failures, fmt.Errorf("case %d failed", i+1))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	_, err := fmt.Fprintf(out, "All %d cases work, against simulated services.\n", len(all))
	return err
}

func describe(ctx context.Context, run step) (text string, ok bool) {
	text, err := run(ctx)
	if err != nil {
		text = "UNEXPECTED: " + err.Error()
	}
	return strings.Join(wrap(text), "\n             "), err == nil
}
