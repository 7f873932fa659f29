package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/cognito"
	"github.com/awsteady/awsteady/cognito/cognitotest"
	"github.com/awsteady/awsteady/examples/cli"
)

const poolID, clientID = "us-east-1_Example01", "web1"

// tool sets an app client's logout URLs.
type tool struct {
	*cognitotest.Fake
	t     *testing.T
	plan  string // a path for the plan
	input struct {
		URLs   []string
		Secret string
	}
	steps       []string
	afterReview func()
}

func newTool(t *testing.T) *tool {
	tool := &tool{Fake: cognitotest.New(), t: t, plan: filepath.Join(t.TempDir(), "plan.json"), afterReview: func() {}}
	tool.input.URLs = []string{"app://a", "app://b"}
	tool.input.Secret = "hunter2"
	tool.setLive(`"app://old"`)
	return tool
}

func (tool *tool) setLive(urls string) {
	require.NoError(tool.t, tool.Seed(`{"UserPoolClient": {"UserPoolId": "`+poolID+`", "ClientId": "`+clientID+`",
		"ClientName": "web", "LogoutURLs": [`+urls+`]}}`))
}

func (tool *tool) run(ctx context.Context, p *cli.Program) error {
	if err := p.Parse(); err != nil {
		return err
	}
	update := func(options awsteady.Options) (cli.Plan, error) {
		result, err := cognito.NewFromConfig(tool.Config()).UpdateClient(ctx, &cognito.UpdateClientInput{
			UserPoolID: poolID, ClientID: clientID,
			Edit: func(in *sdk.UpdateUserPoolClientInput) error {
				in.LogoutURLs = tool.input.URLs
				return nil
			},
		}, func(o *cognito.Options) { o.Options = options })
		if err != nil {
			return cli.Plan{}, err
		}
		return cli.Plan{Changes: result.Changes, Steps: tool.steps}, nil
	}
	if err := p.Review(tool.input, update); err != nil {
		return err
	}
	tool.afterReview()
	_, err := update(p.Options())
	return err
}

// exits runs the tool, checks its exit code, and returns what it printed.
func (tool *tool) exits(code int, args ...string) string {
	tool.t.Helper()
	var out strings.Builder
	require.Equal(tool.t, code, cli.Run(tool.t.Context(), "tool", args, &out, &out, tool.run), out.String())
	return out.String()
}

func TestASavedPlanIsAppliedAndCanBeRunAgain(t *testing.T) {
	tool := newTool(t)
	tool.exits(0, "-dry-run")
	tool.exits(3, "-dry-run", "-exit-code", "-save-plan", tool.plan)
	first, err := os.ReadFile(tool.plan)
	require.NoError(t, err)
	assert.Contains(t, string(first), "app://old")
	assert.NotContains(t, string(first), "hunter2")

	tool.exits(0, "-dry-run", "-save-plan", tool.plan)
	second, err := os.ReadFile(tool.plan)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	assert.Empty(t, tool.Calls().Writes())

	tool.setLive(`"app://old", "app://a"`) // A run was cut off halfway.
	for range 2 {
		tool.exits(0, "-plan", tool.plan)
		assert.Equal(t, tool.input.URLs, tool.Client(poolID, clientID).LogoutURLs)
	}
	tool.exits(0, "-dry-run", "-exit-code")

	tool.steps = []string{"provision Admin"}
	tool.exits(3, "-dry-run", "-exit-code")
}

func TestASavedPlanStopsAtWhatDiffers(t *testing.T) {
	const removal = "remove " + poolID + "/" + clientID + " LogoutURLs: app://theirs"
	addTheirs := func(tool *tool) { tool.setLive(`"app://old", "app://theirs"`) }
	for want, change := range map[string]func(*tool){
		"not in the plan: " + removal:      addTheirs,
		"not reviewed: " + removal:         func(tool *tool) { tool.afterReview = func() { addTheirs(tool) } },
		"not in the plan: provision Admin": func(tool *tool) { tool.steps = []string{"provision Admin"} },
		"the input has changed at Secret":  func(tool *tool) { tool.input.Secret = "hunter3" },
		"the input has lost URLs[1]":       func(tool *tool) { tool.input.URLs = []string{"app://a"} },
		"the input has gained URLs[2]":     func(tool *tool) { tool.input.URLs = append(tool.input.URLs, "app://old") },
	} {
		tool := newTool(t)
		tool.exits(0, "-dry-run", "-save-plan", tool.plan)
		change(tool)
		output := tool.exits(1, "-plan", tool.plan)
		assert.Contains(t, output, want)
		assert.NotContains(t, output, "hunter")
		assert.Empty(t, tool.Calls().Writes())
	}
}

func TestMisusedPlanFlagsWriteNothing(t *testing.T) {
	tool := newTool(t)
	assert.Contains(t, tool.exits(2, "-save-plan", tool.plan), "need -dry-run")
	assert.Contains(t, tool.exits(2, "-exit-code"), "need -dry-run")
	assert.Contains(t, tool.exits(2, "-plan", ""), "give one file name")
	assert.Contains(t, tool.exits(1, "-plan", tool.plan), "no such file")

	tool.exits(0, "-dry-run", "-save-plan", tool.plan)
	assert.Contains(t, tool.exits(1, "-plan", tool.plan, "-aws"), "is a plan of tool for the fake") // It loads no configuration.

	require.NoError(t, os.WriteFile(tool.plan, []byte("{}"), 0o600))
	assert.Contains(t, tool.exits(1, "-plan", tool.plan), "is not a file that -save-plan wrote")
	assert.Contains(t, tool.exits(1, "-dry-run", "-save-plan", tool.plan), "exists and is not a saved plan")
	assert.Empty(t, tool.Calls().Writes())
}

func TestACommandThatReviewsNothingRefusesAPlan(t *testing.T) {
	var out strings.Builder
	code := cli.Run(t.Context(), "tool", []string{"-plan", "plan.json"}, &out, &out, func(ctx context.Context, p *cli.Program) error {
		require.NoError(t, p.Parse())
		assert.Error(t, p.Options().Approve(ctx, nil))
		return nil
	})
	assert.Equal(t, 1, code)
	assert.Contains(t, out.String(), "this command has no plan")
}
