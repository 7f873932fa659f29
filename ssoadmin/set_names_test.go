package ssoadmin_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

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
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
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
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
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
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		assert.True(t, w.mustApply(named("Late"), dryRun).Created)
		w.seed(fakeSet{Name: "Late"})
		assert.False(t, w.mustApply(named("Late"), dryRun).Created)
	})
}

func TestASetThatMayNotBeDescribedHidesOnlyItself(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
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

func TestANameMustAgreeWithTheARN(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		wanted := named("Renamed")
		wanted.PermissionSetARN = w.seed(fakeSet{Name: "Original"})
		_, err := w.apply(wanted)
		assert.Contains(t, requireInvalid(t, err).Reason, "cannot rename")
		assert.Empty(t, w.writes())
	})
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/25552
func TestConcurrentLookupsShareOnePass(t *testing.T) {
	inVirtualTime(t, fakeOptions{Quotas: true}, func(t *testing.T, w *harness) {
		const sets = 250
		arns := w.seedMany(sets)
		var calls sync.WaitGroup
		for i := 0; i < sets; i += 10 {
			calls.Go(func() {
				got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{
					InstanceARN: *instance, Name: fmt.Sprint("Set", sets-i), Parts: ssoadmin.PartInlinePolicy,
				})
				if assert.NoError(t, err) {
					assert.Equal(t, arns[sets-i-1], got.PermissionSetARN)
				}
			})
		}
		calls.Wait()
		assert.Equal(t, sets, w.count(opDescribe), "25 names, one pass")
	})
}

func TestTheNameOfASetThatIsNoLongerListedIsFree(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		require.NoError(t, w.plainDelete(w.mustApply(named("auditor")).PermissionSetARN))
		time.Sleep(time.Hour)
		w.MustInject(t, awstest.Fault{Operation: opCreate, Code: conflict, Times: 4})
		assert.True(t, w.mustApply(named("Auditor")).Created)
	})
}
