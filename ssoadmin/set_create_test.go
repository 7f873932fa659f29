package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/stretchr/testify/assert"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/38544
func TestATakenNameIsRefusedAtOnce(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *harness) {
		arn, start := w.seed(fakeSet{Name: "ReadOnly"}), time.Now()
		_, err := w.plain.CreatePermissionSet(t.Context(), &sdk.CreatePermissionSetInput{InstanceArn: instance, Name: aws.String("ReadOnly")})
		assert.Equal(t, conflict, retry.Code(err))

		wanted := spec{InstanceARN: *instance, Name: "ReadOnly"}
		result, err := w.client.CreatePermissionSet(t.Context(), &wanted)
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, arn)
		assert.Nil(t, result)
		assert.Less(t, time.Since(start), time.Second)
		assert.Equal(t, &ssoadmin.Result{PermissionSetARN: arn}, w.mustApply(wanted), "Apply adopts it")
	})
}

func TestACreateThatLosesARaceDoesNotClaimTheSet(t *testing.T) {
	for _, effect := range []awstest.Effect{awstest.Rewrite, awstest.Drop} {
		inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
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
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		w.seed(fakeSet{Name: "Admin"})
		assert.True(t, w.mustApply(named("admin")).Created)
	})
	inVirtualTime(t, fakeOptions{Contrary: true}, func(t *testing.T, w *harness) {
		w.seed(fakeSet{Name: "Admin"})
		start := time.Now()
		_, err := w.apply(named("admin"))
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, "named Admin")
		assert.Less(t, time.Since(start), 5*time.Second)
	})
}

func TestACreateAmongManySetsDescribesNoneOfThem(t *testing.T) {
	for name, fault := range map[string]awstest.Fault{
		"a lost reply":        {Effect: awstest.LoseReply},
		"a broken connection": {Effect: awstest.Drop},
		"a busy instance":     {Code: conflict, Times: 3},
	} {
		for _, setName := range []string{"Fresh", "Set150"} {
			inVirtualTime(t, fakeOptions{ReadLag: 2 * time.Second}, func(t *testing.T, w *harness) {
				w.seedMany(150)
				fault.Operation = opCreate
				w.MustInject(t, fault)
				wanted := named(setName)
				_, err := w.client.CreatePermissionSet(t.Context(), &wanted)
				if setName == "Fresh" {
					assert.NoError(t, err, name)
				} else {
					assert.ErrorIs(t, err, awsteady.ErrAlreadyExists, name)
				}
				assert.Empty(t, w.PermissionSets()[149].ManagedPolicies, name)
				assert.LessOrEqual(t, w.count(opDescribe), 2, name)
			})
		}
	}
}

func TestATakenNameIsFoundWhateverAWSCallsTheConflict(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		taken, wanted := w.seedMany(70)[69], named("Set70")
		w.MustInject(t, always(opCreate, conflict))
		_, err := w.client.CreatePermissionSet(t.Context(), &wanted)
		assert.ErrorIs(t, err, awsteady.ErrAlreadyExists)
		assert.ErrorContains(t, err, taken)
	})
}
