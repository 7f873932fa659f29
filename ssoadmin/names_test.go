package ssoadmin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

func named(name string) spec {
	return spec{InstanceARN: *instance, Name: name, ManagedPolicies: managed{Attach: []string{readOnly}}}
}

func TestABatchOfNamesCostsOnePass(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.seedMany(30)
		var specs []spec
		for i := 26; i <= 35; i++ {
			specs = append(specs, named(fmt.Sprint("Set", i)))
		}
		results, err := w.client.ApplyPermissionSets(t.Context(), specs)
		require.NoError(t, err)
		for i, result := range results {
			assert.Equal(t, i >= 5, result.Created)
			assert.Equal(t, specs[i].Name, w.live(result.PermissionSetARN).Name)
		}
		assert.Equal(t, []int{1, 30}, []int{w.count("ListPermissionSets"), w.count(opDescribe)})
	})
}

func TestARememberedNameIsNotTrustedPastANotFound(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.mustApply(named("Phoenix")).PermissionSetARN
		deleteBehindItsBack := func() {
			require.NoError(t, w.plainDelete(arn))
			time.Sleep(time.Minute)
		}
		deleteBehindItsBack()
		arn = w.AddPermissionSet(fakeSet{Name: "Phoenix"})
		assert.Equal(t, arn, w.mustApply(named("Phoenix")).PermissionSetARN)

		deleteBehindItsBack()
		wanted := named("Phoenix")
		result, err := w.client.CreatePermissionSet(t.Context(), &wanted)
		require.NoError(t, err)
		assert.True(t, result.Created)
	})
}

func TestAMissingNameIsNotRemembered(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		assert.True(t, w.mustApply(named("Late"), dryRun).Created)
		w.seed(fakeSet{Name: "Late"})
		assert.False(t, w.mustApply(named("Late"), dryRun).Created)
	})
}

func TestASetThatMayNotBeDescribedHidesOnlyItself(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arns := w.seedMany(25)
		w.Inject(awstest.Fault{Operation: opDescribe, Times: awstest.Always, Code: denied, When: func(c awstest.Call) bool { return strings.Contains(c.Body, arns[0]) }})
		results, _ := w.client.ApplyPermissionSets(t.Context(), []spec{named("Set1"), named("Set25")})
		assert.Equal(t, denied, retry.Code(results[0].Err))
		assert.NoError(t, results[1].Err)

		_, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{InstanceARN: *instance, Name: "Set1"})
		assert.Equal(t, denied, retry.Code(err))
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}

func TestACreateThatLosesARaceDoesNotClaimTheSet(t *testing.T) {
	for _, effect := range []awstest.Effect{awstest.Rewrite, awstest.Drop} {
		inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
			w.Inject(awstest.Fault{Operation: opCreate, Effect: effect, When: func(awstest.Call) bool {
				w.seed(fakeSet{Name: "Prize", Description: "theirs"})
				return true
			}})
			wanted := named("Prize")
			wanted.Description = aws.String("ours")
			_, err := w.client.CreatePermissionSet(t.Context(), &wanted)
			assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
			assert.Empty(t, w.PermissionSets()[0].ManagedPolicies)
		})
	}
}

func TestANameThatDiffersOnlyInCase(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.seed(fakeSet{Name: "Admin"})
		assert.True(t, w.mustApply(named("admin")).Created)
	})
	inWorld(t, fakeOptions{Contrary: true}, func(t *testing.T, w *world) {
		w.seed(fakeSet{Name: "Admin"})
		start := time.Now()
		_, err := w.apply(named("admin"))
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, "named Admin")
		assert.Less(t, time.Since(start), 5*time.Second)
	})
}

func TestANameMustAgreeWithTheARN(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		wanted := named("Renamed")
		wanted.PermissionSetARN = w.seed(fakeSet{Name: "Original"})
		_, err := w.apply(wanted)
		assert.Contains(t, requireInvalid(t, err).Reason, "cannot rename")
		assert.Empty(t, w.writes())
	})
}
