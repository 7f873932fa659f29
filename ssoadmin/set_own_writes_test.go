package ssoadmin_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
)

var lagging = fakeOptions{ReadLag: 4 * time.Second, Instant: true}

func giveUpAtOnce(o *ssoadmin.Options) { o.Retry.MaxAttempts = 1 }

func TestAReadFromBeforeTwoWritesThatCancelOutIsNotTrusted(t *testing.T) {
	inVirtualTime(t, lagging, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		_, err := w.attach(arn, power)
		require.NoError(t, err)
		w.MustInject(t, awstest.Fault{Operation: opDetach, Effect: awstest.Drop})
		_, err = w.apply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Detach: []string{power}}}, giveUpAtOnce)
		require.Error(t, err)
		w.MustInject(t, awstest.Fault{
			Operation: "ListManagedPoliciesInPermissionSet", Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" },
		})

		_, err = w.detach(arn, power)
		require.NoError(t, err)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}

func TestAShortTimeoutEndsInAnErrorAndNotInAStaleWrite(t *testing.T) {
	inVirtualTime(t, lagging, func(t *testing.T, w *harness) {
		arn := w.seed(fakeSet{})
		w.mustApply(spec{PermissionSetARN: arn, RelayState: aws.String("/home")})

		_, err := w.apply(spec{PermissionSetARN: arn, SessionDuration: 2 * time.Hour}, func(o *ssoadmin.Options) { o.Retry.Timeout = time.Second })
		assert.True(t, awsteady.Pending(err), "%v", err)
		assert.Equal(t, "/home", w.live(arn).RelayState)
	})
}

func TestListsShowTheSetsThatTheClientHasJustMadeAndDeleted(t *testing.T) {
	inVirtualTime(t, lagging, func(t *testing.T, w *harness) {
		_, err := w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: w.AddPermissionSet(fakeSet{})})
		require.NoError(t, err)
		w.mustApply(named("Fresh"))

		sets, err := paging.Collect(w.client.ListPermissionSets(t.Context(), &ssoadmin.ListPermissionSetsInput{InstanceARN: *instance}))
		require.NoError(t, err)
		require.Len(t, sets, 1)
		assert.Equal(t, "Fresh", *sets[0].Name)
	})
}

func TestACreateOrDeleteWhoseReplyWasLostIsNotOverlooked(t *testing.T) {
	inVirtualTime(t, lagging, func(t *testing.T, w *harness) {
		bare := spec{InstanceARN: *instance, Name: "Brief"}
		w.MustInject(t, awstest.Fault{Operation: opCreate, Effect: awstest.LoseReply})
		_, err := w.apply(bare, giveUpAtOnce)
		require.Error(t, err)
		got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{InstanceARN: *instance, Name: "Brief"})
		require.NoError(t, err)

		w.MustInject(t, awstest.Fault{Operation: "DeletePermissionSet", Effect: awstest.LoseReply})
		_, err = w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: got.PermissionSetARN}, giveUpAtOnce)
		require.Error(t, err)
		assert.True(t, w.mustApply(bare).Created)
	})
}
