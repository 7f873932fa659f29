package stackset_test

import (
	"context"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/stackset"
)

type applyInput = stackset.ApplyStackSetInput

const plainBody = "Parameters:\n  Env: {Type: String}\n  Size: {Type: String, Default: small}\nResources: {}\n"

func newBaseline(groups ...stackset.Group) *applyInput {
	return &applyInput{
		UpdateStackSetInput: setInput{
			StackSetName: name, TemplateBody: plainBody, SetParameters: values{"Env": "prod"}, SetTags: values{"team": "ops"},
			AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(true)},
		},
		PermissionModel: types.PermissionModelsServiceManaged, Groups: groups, Prune: len(groups) > 0, RetainStacks: destroy,
	}
}

// applyAsPlanned makes a dry run, and then requires the real run to make the same changes under that plan.
func (e *env) applyAsPlanned(t *testing.T, in *applyInput) *stackset.Result {
	t.Helper()
	writes := len(e.Calls().Writes())
	planned, err := e.client.ApplyStackSet(t.Context(), in, dryRun)
	require.NoError(t, err)
	require.Len(t, e.Calls().Writes(), writes)

	result := done(t)(e.client.ApplyStackSet(t.Context(), in, func(o *stackset.Options) { o.Approve = awsteady.Expect(planned.Changes) }))
	assert.Equal(t, lines(planned.Changes), lines(result.Changes))
	assert.Equal(t, placesIn(planned.Outdated), placesIn(result.Outdated))
	return result
}

func TestApplyPlansANewSetWithItsInstances(t *testing.T) {
	withOrganization(t, definition{}, func(t *testing.T, e *env) {
		in := newBaseline(inEast(values{"Size": "tiny"}, team))
		result := e.applyAsPlanned(t, in)

		assert.Equal(t, strs{
			"update " + name + " AutoDeployment.Enabled: false -> true",
			"add " + name + " Parameters.Env: prod",
			"add " + name + " PermissionModel: SERVICE_MANAGED",
			"add " + name + " Tags.team: ops",
			"add " + name + "/" + a3 + "/" + east,
			"add " + name + "/" + a3 + "/" + east + " Overrides.Size: tiny",
		}, lines(result.Changes)[1:7])
		assert.NotEmpty(t, result.StackSetID)
		assert.Equal(t, map[string]values{a3: {"Size": "tiny"}}, e.overrides())

		again := e.applyAsPlanned(t, in)
		assert.Equal(t, &stackset.Result{StackSetID: result.StackSetID, Done: true}, again)
	}, lagging)
}

func TestApplyWithNoOrganizationCreatesASetAndItsInstances(t *testing.T) {
	bothWays(t, definition{}, func(t *testing.T, e *env) {
		e.applyAsPlanned(t, newBaseline(inEast(nil, dev)))
		assert.Equal(t, at(east, b1, b2), e.running("prod"))
	})
}

func TestApplyOverridesAParameterThatItAdds(t *testing.T) {
	withOrganization(t, autoDeploying(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		in := &applyInput{
			UpdateStackSetInput: setInput{StackSetName: name, TemplateBody: smallerBody + "# adds Zone\n", SetTags: values{"team": "ops"}, PruneTags: true},
			Groups:              []stackset.Group{{Targets: strs{dev}, Regions: strs{east}, SetOverrides: values{"Zone": "b"}, ReplaceOverrides: true}},
			Prune:               true, RetainStacks: destroy,
		}
		e.applyAsPlanned(t, in)
		assert.Equal(t, at(east, b1, b2), e.places())
		assert.Equal(t, map[string]values{b1: {"Zone": "b"}, b2: {"Zone": "b"}}, e.overrides())
		assert.Equal(t, values{"team": "ops"}, e.definition().Tags)
	}, lagging)
}

func TestApplyRefusesBeforeItsFirstWrite(t *testing.T) {
	for _, c := range []struct {
		spoil       func(*applyInput)
		field, text string
	}{
		{func(in *applyInput) { in.Groups[0].SetOverrides = values{"Sizes": "x"} }, `Groups[0].SetOverrides["Sizes"]`, "no such parameter"},
		{func(in *applyInput) { in.Groups[0].Targets = strs{"ou-1abc-mistyped"} }, "Groups[0].Targets", "no such OU"},
		{func(in *applyInput) { in.Groups = nil }, "Groups", "is empty"},
		{func(in *applyInput) { in.RetainStacks = nil }, "RetainStacks", "is nil"},
		{func(in *applyInput) { in.SetParameters["Zone"] = "a" }, `SetParameters["Zone"]`, "no such parameter"},
	} {
		for title, set := range map[string]definition{"new": {}, "existing": serviceManaged()} {
			t.Run(c.field+"/"+title, func(t *testing.T) {
				bestGuess(t, set, func(t *testing.T, e *env) {
					in := newBaseline(inEast(nil, dev))
					c.spoil(in)
					_, err := e.client.ApplyStackSet(t.Context(), in, e.organization)
					e.requireRefused(t, err, c.field, c.text)
				})
			})
		}
	}
}

func TestApplyNeitherChangesAPermissionModelNorCreatesByID(t *testing.T) {
	bestGuess(t, selfManaged(), func(t *testing.T, e *env) {
		in := newBaseline()
		_, err := e.client.ApplyStackSet(t.Context(), in)
		require.ErrorIs(t, err, awsteady.ErrAlreadyExists)

		in.StackSetName = "Gone:00000000-0000-4000-8000-000000000099"
		_, err = e.client.ApplyStackSet(t.Context(), in)
		require.ErrorIs(t, err, awsteady.ErrNotFound)
		assert.Empty(t, e.Calls().Writes())
	})
}

func TestApplyPrunesNothingAfterAFailedDeployment(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		e.FailAccount(a1, "the account is broken")
		in := &applyInput{UpdateStackSetInput: *stageOf("new", nil), Groups: []stackset.Group{inEast(nil, dev)}, Prune: true, RetainStacks: aws.Bool(true)}
		_, err := e.client.ApplyStackSet(t.Context(), in)
		assert.Equal(t, a1, requireFailed(t, err).Failures[0].Account)
		assert.Empty(t, e.deleted())

		// The definition is stored now, so the account that is to go no longer stands in the way.
		e.applyAsPlanned(t, in)
		assert.Equal(t, at(east, b1, b2), e.places())
		assert.Equal(t, at(east, b1, b2), e.running("new"))
	})
}

func TestApplyInStages(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2)
		e.seed(dev, east, nil, b1)
		in := &applyInput{UpdateStackSetInput: *stageOf("new", only(dev)), Groups: []stackset.Group{
			inEast(values{"Size": "huge"}, dev), inEast(values{"Size": "huge"}, a1),
		}}

		canary := e.applyAsPlanned(t, in)
		assert.Equal(t, at(east, b1, b2), e.running("new"), "a new instance gets the new definition")
		assert.Equal(t, at(east, a1, a2), placesIn(canary.Outdated))
		assert.NotContains(t, e.overrides(), a1, "an override would have deployed to it")
		assert.Empty(t, e.applyAsPlanned(t, in).Operations)

		in.Only = nil
		e.applyAsPlanned(t, in)
		assert.Len(t, e.running("new"), 4, "the rollout also reaches the instance that no group names")
		assert.Equal(t, values{"Size": "huge"}, e.overrides()[a1])
	}, lagging)
}

func TestApplyWithOnlyCreatesASet(t *testing.T) {
	withOrganization(t, definition{}, func(t *testing.T, e *env) {
		for _, groups := range [][]stackset.Group{nil, nil, {inEast(nil, dev)}} {
			in := newBaseline(groups...)
			in.Only = only(b1)
			e.applyAsPlanned(t, in)
		}
		assert.Equal(t, at(east, b1, b2), e.running("prod"))
	})
}

func TestASavedPlanFinishesANewSetThatHasASecretAndAURL(t *testing.T) {
	bothWays(t, definition{}, func(t *testing.T, e *env) {
		e.AddTemplate(templateURL, smallerBody)
		in := &applyInput{
			UpdateStackSetInput: setInput{StackSetName: name, TemplateURL: templateURL, SetParameters: values{"Password": secret}},
			Groups:              []stackset.Group{inEast(nil, a1)},
		}
		planned, err := e.client.ApplyStackSet(t.Context(), in, dryRun)
		require.NoError(t, err)
		reviewed := func(o *stackset.Options) { o.Approve = awsteady.Expect(planned.Changes) }

		e.MustInject(t, awstest.Fault{Operation: "CreateStackInstances", Code: "AccessDenied"})
		result, err := e.client.ApplyStackSet(t.Context(), in, reviewed)
		require.Error(t, err)
		assert.NotEmpty(t, result.StackSetID)

		done(t)(stackset.NewFromConfig(e.Config()).ApplyStackSet(t.Context(), in, reviewed))
		assert.Equal(t, at(east, a1), e.places())
	})
}

func TestApplyEndsInShortPassesAlthoughASecretAlwaysDeploys(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		in := &applyInput{
			UpdateStackSetInput: setInput{StackSetName: name, SetParameters: values{"Password": newSecret}},
			Groups:              []stackset.Group{inEast(nil, a1, a2)},
		}
		err := context.DeadlineExceeded
		for pass := 0; pass < 20 && awsteady.Pending(err); pass++ {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			_, err = e.client.ApplyStackSet(ctx, in)
			cancel()
			time.Sleep(30 * time.Second)
		}
		require.NoError(t, err)
		assert.Equal(t, strs{"UpdateStackSet", "CreateStackInstances"}, e.Calls().Writes().Operations())
	}, lasting(time.Minute))
}

func TestApplyReadsAgainWhenItsCheckOfTheGroupsMeetsALaggingRead(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, values{"Env": "old"}, a1)
		e.MustInject(t, awstest.Fault{Operation: "DescribeStackInstance", Code: "StackInstanceNotFoundException"})

		done(t)(e.client.ApplyStackSet(t.Context(), &applyInput{
			UpdateStackSetInput: setInput{StackSetName: name, SetTags: values{"team": "new"}},
			Groups:              []stackset.Group{inEast(values{"Env": "new"}, a1)},
		}))

		assert.Equal(t, map[string]values{a1: {"Env": "new"}}, e.overrides())
	})
}
