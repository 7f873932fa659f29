package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/examples/cli"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

const (
	prod, inProd       = "ou-1abc-abcdefg1", "210000000001"
	sandbox, inSandbox = "ou-1abc-sandbox1", "210000000002"
)

// checkout is a folder with the baseline's files, and a fake that lasts from one run of the tool to the next.
type checkout struct {
	*stacksettest.Fake
	t   *testing.T
	dir string
}

func inCheckout(t *testing.T, test func(*testing.T, *checkout)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := &checkout{t: t, dir: t.TempDir()}
		c.Fake = stacksettest.New(func(o *stacksettest.Options) { o.OperationTime = time.Minute })
		c.AddOU(prod, "", inProd)
		c.AddOU(sandbox, "", inSandbox)
		for _, name := range []string{"baseline.yaml", "baseline.template.yaml"} {
			content, err := os.ReadFile(name)
			require.NoError(t, err)
			c.write(name, string(content))
		}
		test(t, c)
	})
}

func (c *checkout) path(name string) string { return filepath.Join(c.dir, name) }

func (c *checkout) write(name, content string) {
	require.NoError(c.t, os.WriteFile(c.path(name), []byte(content), 0o600))
}

func (c *checkout) edit(name, old, replacement string) {
	content, err := os.ReadFile(c.path(name))
	require.NoError(c.t, err)
	require.Contains(c.t, string(content), old)
	c.write(name, strings.Replace(string(content), old, replacement, 1))
}

// exits runs the tool on the baseline, checks its exit code, and returns all that it printed.
func (c *checkout) exits(code int, args ...string) string {
	c.t.Helper()
	var out strings.Builder
	args = append([]string{"-file", c.path("baseline.yaml")}, args...)
	got := cli.Run(c.t.Context(), "stackset", args, &out, &out, func(ctx context.Context, p *cli.Program) error {
		return (&tool{Program: p, fake: c.Fake}).run(ctx)
	})
	assert.Equal(c.t, code, got, out.String())
	return out.String()
}

// changeTemplate deploys the baseline, and then edits its template.
func (c *checkout) changeTemplate() {
	c.exits(0)
	c.edit("baseline.template.yaml", "AuditLog", "NewLog")
	c.ClearCalls()
}

// withNewTemplate returns the places whose stacks have the edited template.
func (c *checkout) withNewTemplate() (places []string) {
	for _, in := range c.Instances("baseline") {
		if stack, _ := c.Stack("baseline", in.Account, in.Region); strings.Contains(stack.TemplateBody, "NewLog") {
			places = append(places, in.Account+"/"+in.Region)
		}
	}
	return places
}

var (
	canary     = []string{inSandbox + "/us-east-1"}
	everywhere = []string{inProd + "/eu-west-1", inProd + "/us-east-1", inSandbox + "/us-east-1"}
)

func TestWholeSetIsMadeFromOneFile(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		assert.Contains(t, c.exits(3, "-dry-run", "-exit-code"), "add baseline/"+inProd+"/eu-west-1")
		assert.Empty(t, c.Calls().Writes())

		c.exits(0)

		stack, _ := c.Stack("baseline", inSandbox, "us-east-1")
		assert.Equal(t, map[string]string{"RetentionDays": "7"}, stack.Parameters)
		assert.Equal(t, map[string]string{"team": "platform"}, stack.Tags)
		assert.Len(t, c.Instances("baseline"), 3)
		assert.NotContains(t, c.exits(0, "-dry-run", "-exit-code"), "warning")
	})
}

func TestWhatIsTakenOutOfTheFileGoesFromAWS(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		c.exits(0)
		c.edit("baseline.yaml", "team: platform", "owner: audit")
		c.edit("baseline.yaml", "    overrides:\n      RetentionDays: 7\n", "")
		c.edit("baseline.yaml", ", eu-west-1", "")

		c.exits(0)

		stack, _ := c.Stack("baseline", inSandbox, "us-east-1")
		assert.Equal(t, map[string]string{"RetentionDays": "90"}, stack.Parameters)
		assert.Equal(t, map[string]string{"owner": "audit"}, stack.Tags)
		assert.Len(t, c.Instances("baseline"), 2)
	})
}

func TestCanaryGoesFirst(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		c.changeTemplate()

		assert.Contains(t, c.exits(0, "-canary-only"), "left OUTDATED: "+inProd+"/eu-west-1")
		assert.Equal(t, canary, c.withNewTemplate())

		c.exits(0)
		assert.Equal(t, everywhere, c.withNewTemplate())
	})
}

func TestFailedCanaryEndsEveryRunUntilItIsMended(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		c.changeTemplate()
		c.FailAccount(inSandbox, "the log group exists")

		for range 2 { // The second time, AWS has the new definition already.
			assert.Regexp(t, "ended at the canary.*the log group exists", c.exits(1))
			assert.Empty(t, c.withNewTemplate())
		}

		c.FailAccount(inSandbox, "")
		c.exits(0)
		assert.Equal(t, everywhere, c.withNewTemplate())
	})
}

func TestStopEndsARollout(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		c.changeTemplate()
		var rollout sync.WaitGroup
		rollout.Go(func() { assert.Contains(t, c.exits(1), "STOPPED") })
		for len(c.Calls().Writes().Applied()) < 2 { // The first is the canary's.
			time.Sleep(time.Second)
		}
		require.NoError(t, os.Remove(c.path("baseline.template.yaml")), "a stop needs no template")

		assert.Contains(t, c.exits(0, "-stop"), inProd+"/us-east-1: CANCELLED")

		rollout.Wait()
		assert.Equal(t, canary, c.withNewTemplate())
		assert.Contains(t, c.exits(0, "-stop"), "no changes")
	})
}

func TestSavedPlanCoversEveryStageAndCanBeRunAgain(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		c.changeTemplate()
		c.edit("baseline.yaml", "enabled: true\n    retainStacksOnAccountRemoval: false", "enabled: false")
		c.edit("baseline.yaml", "RetentionDays: 7", "RetentionDays: 14")
		c.exits(0, "-dry-run", "-save-plan", c.path("plan.json"))
		c.FailAccount(inProd, "no room")
		c.exits(1, "-plan", c.path("plan.json"))
		c.FailAccount(inProd, "")

		c.exits(0, "-plan", c.path("plan.json"))

		assert.Equal(t, everywhere, c.withNewTemplate())
		c.exits(0, "-dry-run", "-exit-code")
	})
}

func TestSavedPlanStopsAtWhatDiffers(t *testing.T) {
	for want, spoil := range map[string]func(*checkout) (args []string){
		"template":     func(c *checkout) []string { c.edit("baseline.template.yaml", "Number", "String"); return nil },
		"-canary-only": func(*checkout) []string { return []string{"-canary-only"} },
		"210000000003": func(c *checkout) []string { c.AddOU(prod, "", "210000000003"); return nil },
	} {
		inCheckout(t, func(t *testing.T, c *checkout) {
			c.changeTemplate()
			c.exits(0, "-dry-run", "-save-plan", c.path("plan.json"))

			assert.Contains(t, c.exits(1, append(spoil(c), "-plan", c.path("plan.json"))...), want)
			assert.Empty(t, c.Calls().Writes())
		})
	}
}

func TestMistakeInTheFileTouchesNotEvenTheCanary(t *testing.T) {
	for want, spoil := range map[string]func(*checkout){
		"is empty":         func(c *checkout) { c.write("baseline.template.yaml", "\n") },
		"no such file":     func(c *checkout) { c.edit("baseline.yaml", "baseline.template", "missing") },
		"ou-1abc-mistyped": func(c *checkout) { c.edit("baseline.yaml", prod, "ou-1abc-mistyped") },
		"ou-1abc-nocanary": func(c *checkout) { c.edit("baseline.yaml", sandbox, "ou-1abc-nocanary") },
		"canary.region":    func(c *checkout) { c.edit("baseline.yaml", "  regions: [us-east-1]", "  region: us-east-1") },
	} {
		inCheckout(t, func(t *testing.T, c *checkout) {
			c.changeTemplate()
			spoil(c)

			assert.Contains(t, c.exits(1), want)
			assert.Empty(t, c.Calls().Writes())
		})
	}
}

// PowerShell saves a file as UTF-16 with a byte order mark and CRLF.
func TestTemplateSavedAgainInAnotherEncodingIsNoChange(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		c.exits(0)
		template, err := os.ReadFile("baseline.template.yaml")
		require.NoError(t, err)
		var saved []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(string(template), "\n", "\r\n"))) {
			saved = append(saved, byte(unit), byte(unit>>8))
		}
		c.write("baseline.template.yaml", string(saved))

		c.exits(0, "-dry-run", "-exit-code")
	})
}

func TestReleasedFileNeedsNoNewIAMAction(t *testing.T) {
	inCheckout(t, func(t *testing.T, c *checkout) {
		released, err := os.ReadFile("testdata/released.json")
		require.NoError(t, err)
		c.write("baseline.yaml", string(released))
		c.AddOU(sandbox, "", "012345678901")
		c.AddStackSet(stacksettest.StackSet{
			Name: "TestStackSet", ServiceManaged: true, AutoDeployment: true,
			Parameters: map[string]string{"RetentionDays": "30"},
		})
		c.AddInstances("TestStackSet", stacksettest.Instance{Account: "999999999999", Region: "us-west-2", OU: "ou-1abc-retired1"})
		allowed := strings.Fields(`CreateStackInstances UpdateStackInstances DeleteStackInstances DescribeStackSet
			DescribeStackInstance DescribeStackSetOperation GetTemplateSummary ListStackInstances
			ListStackSetOperations ListStackSetOperationResults`)
		c.Inject(awstest.Fault{Code: "AccessDenied", Status: 403, Times: awstest.Always, When: func(call awstest.Call) bool {
			return !slices.Contains(allowed, call.Operation)
		}})

		c.exits(0)

		assert.Len(t, c.Instances("TestStackSet"), 3)
	})
}
