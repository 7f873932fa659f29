package stackset_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/stackset"
	"github.com/awsteady/awsteady/stackset/stacksettest"
)

var modifiedRole = types.StackInstanceResourceDriftsSummary{LogicalResourceId: aws.String("Role"), ResourceType: aws.String("AWS::IAM::Role")}

func (e *env) detect(t *testing.T, run stackset.Run, optFns ...func(*stackset.Options)) (*stackset.Drift, error) {
	t.Helper()
	return e.client.DetectDrift(t.Context(), &stackset.DetectDriftInput{StackSetName: name, Run: run}, optFns...)
}

func driftedIn(drift *stackset.Drift) (resources []string) {
	for _, in := range drift.Instances {
		for _, r := range in.Resources {
			resources = append(resources, in.Account+"/"+in.Region+" "+*r.LogicalResourceId+" "+string(r.StackResourceDriftStatus))
		}
	}
	return resources
}

func TestDetectDriftWaitsForABusySetAndReturnsTheResources(t *testing.T) {
	for title, set := range map[string]definition{"refusing": selfManaged(), "queueing": queueing()} {
		t.Run(title, func(t *testing.T) {
			bothWays(t, set, func(t *testing.T, e *env) {
				e.seed("", east, nil, a1, a2, b1)
				e.SetDrift(name, a2, east, modifiedRole)
				e.StartOperation(name, time.Hour)

				drift, err := e.detect(t, stackset.Run{})
				require.NoError(t, err)
				assert.Equal(t, strs{a2 + "/" + east + " Role MODIFIED"}, driftedIn(drift))
				assert.Equal(t, 2, drift.InSync)
				assert.True(t, drift.Done)
				assert.Equal(t, e.Operations(name)[1].ID, drift.Operation.ID)
			}, func(o *stacksettest.Options) { o.PageSize = 1 })
		})
	}
}

func TestDetectDriftNeverGivesAnEarlierDetectionsFindings(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		for _, drifted := range (strs{a1, a2}) {
			e.SetDrift(name, a1, east)
			e.SetDrift(name, drifted, east, modifiedRole)
			drift, err := e.detect(t, stackset.Run{})
			require.NoError(t, err)
			assert.Equal(t, strs{drifted + "/" + east + " Role MODIFIED"}, driftedIn(drift))
		}
	}, func(o *stacksettest.Options) { o.ReadLag, o.ListLag = 20*time.Second, time.Millisecond })
}

func TestAnInstanceThatCouldNotBeCheckedIsNeverInSync(t *testing.T) {
	for title, c := range map[string]struct {
		set   definition
		spoil func(*env)
	}{
		"failure": {selfManaged(), func(e *env) { e.FailAccount(a1, "the role is gone") }},
		"closed":  {serviceManaged(), func(e *env) { e.CloseAccount(a1) }},
	} {
		t.Run(title, func(t *testing.T) {
			bothWays(t, c.set, func(t *testing.T, e *env) {
				ou := map[bool]string{true: prod}[c.set.ServiceManaged]
				e.seed(ou, east, nil, a1, a2, a3)
				_, err := e.detect(t, stackset.Run{}) // The instance now reads IN_SYNC.
				require.NoError(t, err)
				c.spoil(e)
				e.SetDrift(name, a3, east, modifiedRole)

				strict, err := e.detect(t, stackset.Run{})
				assert.Equal(t, a1, requireFailed(t, err).Failures[0].Account)
				lenient, err := e.detect(t, stackset.Run{AllowPartialFailure: true})
				require.NoError(t, err)
				assert.Len(t, lenient.Warnings, 1)

				for _, drift := range []*stackset.Drift{strict, lenient} {
					assert.Equal(t, at(east, a1), placesIn(drift.Unchecked))
					assert.Equal(t, 1, drift.InSync)
					assert.Equal(t, strs{a3 + "/" + east + " Role MODIFIED"}, driftedIn(drift))
				}
			}, lagging)
		})
	}
}

func TestDetectDriftNeedsNoRowsOfResults(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		e.SetDrift(name, a1, east, modifiedRole)
		e.emptyFor("ListStackSetOperationResults", time.Hour)
		drift, err := e.detect(t, stackset.Run{})
		require.NoError(t, err)
		assert.Len(t, drift.Instances, 1)
		assert.Equal(t, 1, drift.InSync)
	})
}

func TestDetectDriftWithNoWaitAndInADryRun(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1)
		drift, err := e.detect(t, stackset.Run{}, dryRun)
		require.NoError(t, err)
		assert.Equal(t, &stackset.Drift{}, drift)

		for range 10 {
			if drift, err = e.detect(t, stackset.Run{NoWait: true}); err != nil || drift.Done {
				break
			}
			assert.Zero(t, drift.InSync)
			time.Sleep(time.Second)
		}
		require.NoError(t, err)
		assert.Equal(t, 1, drift.InSync)
		assert.Len(t, e.Operations(name), 1)
	})
}

func TestDetectDriftSaysWhenAnInstanceHasGoneSinceTheDetection(t *testing.T) {
	bothWays(t, selfManaged(), func(t *testing.T, e *env) {
		e.seed("", east, nil, a1, a2)
		run := stackset.Run{IdempotencyToken: "nightly"}
		_, err := e.detect(t, run)
		require.NoError(t, err)
		done(t)(e.client.DeleteStackInstances(t.Context(), deleteOf(a1)))

		drift, err := e.detect(t, run)

		assert.ErrorContains(t, err, "may have been deleted since")
		assert.Equal(t, at(east, a1), placesIn(drift.Unchecked))
		assert.Equal(t, 1, drift.InSync)
	})
}
