package stackset_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/stackset"
)

func only(targets ...string) *stackset.Scope { return &stackset.Scope{Targets: targets} }

func stageOf(env string, scope *stackset.Scope) *setInput {
	return &setInput{StackSetName: name, SetParameters: values{"Env": env}, Only: scope}
}

// running returns the places whose stacks really have the value of Env.
func (e *env) running(env string) (places []string) {
	for _, in := range e.Instances(name) {
		if stack, _ := e.Stack(name, in.Account, in.Region); stack.Parameters["Env"] == env {
			places = append(places, in.Account+"/"+in.Region)
		}
	}
	return places
}

func (e *env) outdated() (places []string) {
	for _, in := range e.Instances(name) {
		if !in.Current() {
			places = append(places, in.Account+"/"+in.Region)
		}
	}
	return places
}

func placesIn(results []stackset.InstanceResult) (places []string) {
	for _, in := range results {
		places = append(places, in.Account+"/"+in.Region)
	}
	return places
}

func (e *env) seedEveryOU() {
	e.seed(prod, east, nil, a1, a2)
	e.seed(team, east, nil, a3)
	e.seed(dev, east, values{"Size": "tiny"}, b1, b2)
}

// eitherClient is [bothWays] for a Client with an Organization, and for one without.
func eitherClient(t *testing.T, set definition, test func(*testing.T, *env)) {
	t.Helper()
	t.Run("Organization", func(t *testing.T) { withOrganization(t, set, test, lagging) })
	t.Run("NoOrganization", func(t *testing.T) { bothWays(t, set, test, lagging) })
}

// A tool that sends no targets with UpdateStackSet cannot try a template in some accounts first.
// https://github.com/jenkinsci/pipeline-aws-plugin/pull/256
func TestARolloutGoesStageByStage(t *testing.T) {
	eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		planned, err := e.client.UpdateStackSet(t.Context(), stageOf("new", only(dev)), dryRun)
		require.NoError(t, err)

		canary := done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(dev))))
		assert.Equal(t, at(east, b1, b2), e.running("new"))
		for _, result := range []*stackset.Result{planned, canary} {
			assert.Equal(t, strs{"update " + name + " (only " + dev + ") Parameters.Env: prod -> new"}, lines(result.Changes))
			assert.Equal(t, at(east, a1, a2, a3), placesIn(result.Outdated))
			assert.Equal(t, 2, result.Reach)
			assert.Empty(t, result.Warnings)
		}
		assert.Empty(t, done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(dev)))).Operations, "the same stage again")

		wave := done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(team))))
		assert.Equal(t, at(east, a1, a2), e.outdated(), "the canary stays CURRENT")
		assert.Equal(t, at(east, a1, a2), placesIn(wave.Outdated))

		assert.Empty(t, done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", nil))).Outdated)
		assert.Len(t, e.running("new"), 5)
		assert.Empty(t, e.outdated())
		assert.Equal(t, map[string]values{b1: {"Size": "tiny"}, b2: {"Size": "tiny"}}, e.overrides())
	})
}

func TestAStageReachesTheOUsBeneathItsOwn(t *testing.T) {
	eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		result := done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(prod))))
		assert.Equal(t, at(east, a1, a2, a3), e.running("new"))
		assert.Equal(t, at(east, b1, b2), placesIn(result.Outdated))
		assert.Equal(t, 3, result.Reach)
	})
}

func TestTheOldDefinitionRollsAStageBack(t *testing.T) {
	eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(b1))))
		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("prod", nil)))
		assert.Empty(t, e.running("new"))
		assert.Empty(t, e.outdated())
	})
}

func TestAStageWhoseAccountsDifferInRegionsSendsTheDefinitionOnce(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, b1)
		e.seed("", west, nil, a2)
		in := stageOf("new", only(a1, a2))
		in.Run = stackset.Run{IdempotencyToken: "canary", Preferences: &types.StackSetOperationPreferences{RegionOrder: strs{west, east}}}

		first := done(t)(e.client.UpdateStackSet(t.Context(), in))
		replay := done(t)(stackset.NewFromConfig(e.Config()).UpdateStackSet(t.Context(), in))

		assert.Equal(t, strs{"UpdateStackSet", "UpdateStackInstances"}, e.Calls().Writes().Operations())
		assert.Equal(t, strs{a2 + "/" + west, a1 + "/" + east}, e.touched())
		assert.Equal(t, at(east, b1), e.outdated())
		assert.Len(t, first.Changes, 1)
		assert.Equal(t, first.Operations, replay.Operations)
	})
}

func TestAStageByRegion(t *testing.T) {
	eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		e.seed(dev, west, nil, b1)
		result := done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", &stackset.Scope{Regions: strs{west}})))
		assert.Equal(t, at(west, b1), e.running("new"))
		assert.Len(t, result.Outdated, 5)
	})
}

// AWS marks instances OUTDATED only if it is sent a template or parameters.
func TestAStageOfTagsAloneLeavesTheOthersOutdated(t *testing.T) {
	for title, set := range map[string]definition{"parameters": selfManaged(), "none": {Name: name, TemplateBody: "Resources: {}"}} {
		t.Run(title, func(t *testing.T) {
			bothWays(t, set, func(t *testing.T, e *env) {
				e.seed("", east, nil, a1, a2)
				in := &setInput{StackSetName: name, SetTags: values{"release": "2"}, Only: only(a1)}
				done(t)(e.client.UpdateStackSet(t.Context(), in))
				assert.Equal(t, at(east, a2), e.outdated())

				in.Only = nil
				done(t)(e.client.UpdateStackSet(t.Context(), in))
				stack, _ := e.Stack(name, a2, east)
				assert.Equal(t, "2", stack.Tags["release"])
			})
		})
	}
}

func TestAStageNeverSendsBackATemplateThatAWSMayHaveDamaged(t *testing.T) {
	const template = "# Zürich\nResources: {}"
	bestGuess(t, definition{Name: name, TemplateBody: template}, func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		in := &setInput{StackSetName: name, SetTags: values{"release": "2"}, Only: only(a1)}
		_, err := e.client.UpdateStackSet(t.Context(), in)
		e.requireRefused(t, err, "Only", "give TemplateBody")

		in.TemplateBody = template
		done(t)(e.client.UpdateStackSet(t.Context(), in))
		assert.Equal(t, template, e.definition().TemplateBody)
	}, otherWay)
}

func TestAFailedStageGoesNoFurther(t *testing.T) {
	eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		e.FailAccount(b1, "no room for the role")
		result, err := e.client.UpdateStackSet(t.Context(), stageOf("new", only(b1)))
		assert.Equal(t, b1, requireFailed(t, err).Failures[0].Account)
		assert.Equal(t, at(east, a1, a2, a3, b2), placesIn(result.Outdated))
		assert.Empty(t, e.running("new"))

		e.FailAccount(b1, "")
		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(b1))))
		assert.Equal(t, at(east, b1), e.running("new"))
	})
}

func TestThePlanOfAStageApprovesNoWiderOne(t *testing.T) {
	withOrganization(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		planned, err := e.client.UpdateStackSet(t.Context(), stageOf("new", only(b1, b2)), dryRun)
		require.NoError(t, err)
		reviewed := func(o *stackset.Options) { o.Approve = awsteady.Expect(planned.Changes) }

		for _, wider := range []*stackset.Scope{nil, only(b1, b2, a1), only(root)} {
			_, err := e.client.UpdateStackSet(t.Context(), stageOf("new", wider), reviewed)
			require.ErrorIs(t, err, awsteady.ErrPlanChanged)
		}
		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(b2+"/"+b1)), reviewed))
	})
}

func TestStageRefusals(t *testing.T) {
	for _, c := range []struct {
		in          setInput
		field, text string
	}{
		{setInput{Only: &stackset.Scope{}}, "Only", "neither Targets nor Regions"},
		{setInput{Only: only(dev, a1)}, "Only.AccountFilter", "mixes OUs and accounts"},
		{setInput{Only: only(a1, b2)}, "Only.Targets", b2 + ": no instance"},
		{setInput{Only: only(vacant)}, "Only", "selects no instance"},
		{setInput{Only: &stackset.Scope{Regions: strs{west}}}, "Only", "selects no instance"},
		{setInput{Only: only(a1), ManagedExecution: aws.Bool(true)}, "Only", "ManagedExecution"},
		{setInput{Only: only(a1), AutoDeployment: &types.AutoDeployment{Enabled: aws.Bool(true)}}, "Only", "AutoDeployment"},
	} {
		t.Run(c.text, func(t *testing.T) {
			eitherClient(t, serviceManaged(), func(t *testing.T, e *env) {
				e.seed(prod, east, nil, a1)
				c.in.StackSetName, c.in.SetTags = name, values{"release": "2"}
				_, err := e.client.UpdateStackSet(t.Context(), &c.in)
				e.requireRefused(t, err, c.field, c.text)
			})
		})
	}
}

func TestAStageTakesSettingsThatDoNotChange(t *testing.T) {
	bothWays(t, autoDeploying(), func(t *testing.T, e *env) {
		e.seed(prod, east, nil, a1, a2)
		in := stageOf("new", only(a1))
		in.ManagedExecution, in.AutoDeployment = aws.Bool(false), &types.AutoDeployment{Enabled: aws.Bool(true)}
		done(t)(e.client.UpdateStackSet(t.Context(), in))
		assert.Equal(t, at(east, a1), e.running("new"))
	})
}

func TestAStageWithNoOrganizationSaysWhatAMovedAccountMissed(t *testing.T) {
	bestGuess(t, serviceManaged(), func(t *testing.T, e *env) {
		e.seedEveryOU()
		e.MoveAccount(b2, prod)
		result := done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", only(dev))))
		assert.Equal(t, at(east, b1), e.running("new"))
		assert.Contains(t, placesIn(result.Outdated), b2+"/"+east)
		assert.Contains(t, strings.Join(result.Warnings, "\n"), b2)
	})
}

func TestARerunChecksTheDefinitionThatItJoined(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		in := stageOf("new", nil)
		in.Run.NoWait = true
		_, err := e.client.UpdateStackSet(t.Context(), in)
		require.NoError(t, err)
		done(t)(stackset.NewFromConfig(e.Config()).UpdateStackSet(t.Context(), stageOf("theirs", nil)))

		done(t)(e.client.UpdateStackSet(t.Context(), stageOf("new", nil)))
		assert.Equal(t, at(east, a1), e.running("new"))
	})
}
