package ssoadmin_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/internal/testing/fixtures"
	"github.com/awsteady/awsteady/retry"
	"github.com/awsteady/awsteady/ssoadmin"
)

var fullSet = fakeSet{
	Name: "Full", Description: "all of it", RelayState: "https://example.com/", SessionDuration: "PT90M", InlinePolicy: readLogs,
	ManagedPolicies: []string{readOnly, billing}, CustomerManagedPolicies: []string{"/team/Deploy"}, Boundary: "/Fence",
	Tags: map[string]string{"owner": "platform", "empty": ""},
}

func TestManyChangesEndInOneProvisioning(t *testing.T) {
	bothWays(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fullSet)
		wanted := spec{
			PermissionSetARN: arn, RemoveRelayState: true, RemoveInlinePolicy: true,
			ManagedPolicies:         managed{Attach: []string{power, readOnly}, Prune: true},
			CustomerManagedPolicies: customer{Attach: []reference{{Name: aws.String("Deploy")}}},
			Boundary:                &types.PermissionsBoundary{ManagedPolicyArn: aws.String(power)},
			SetTags:                 map[string]string{"owner": "security", "blank": ""}, RemoveTags: []string{"empty", "absent"},
		}
		planned := w.mustApply(wanted, dryRun)
		assert.Equal(t, []string{
			"update Boundary: /Fence -> " + power,
			"remove RelayState: https://example.com/",
			"remove Tags[empty]", "add Tags[blank]", "update Tags[owner]: platform -> security",
			"add ManagedPolicies: " + power, "add CustomerManagedPolicies: /Deploy", "remove ManagedPolicies: " + billing,
			"remove InlinePolicy: " + readLogs,
		}, lines(planned.Changes))
		assert.True(t, planned.Provisioned)

		assert.Equal(t, planned.Changes, w.mustApply(wanted).Changes)
		assert.Equal(t, []string{
			"PutPermissionsBoundaryToPermissionSet", "UpdatePermissionSet", "UntagResource", "TagResource", opAttach,
			"AttachCustomerManagedPolicyReferenceToPermissionSet", opDetach, "DeleteInlinePolicyFromPermissionSet", opProvision,
		}, w.writes())
		assert.Equal(t, []string{"/team/Deploy", "/Deploy"}, w.live(arn).CustomerManagedPolicies)
	})
}

func TestWhenACallWithNoChangeProvisions(t *testing.T) {
	for name, tt := range map[string]struct {
		spec        spec
		stale, want bool
	}{
		"nothing stale":       {},
		"stale":               {stale: true, want: true},
		"stale, but skipped":  {spec: spec{SkipProvision: true}, stale: true},
		"forced":              {spec: spec{ForceProvision: true}, want: true},
		"prune alone":         {spec: spec{ManagedPolicies: managed{Prune: true}}},
		"detach":              {spec: spec{ManagedPolicies: managed{Detach: []string{power}}}, want: true},
		"remove the boundary": {spec: spec{RemoveBoundary: true}, want: true},
		"remove the policy":   {spec: spec{RemoveInlinePolicy: true}, want: true},
		"remove a tag":        {spec: spec{RemoveTags: []string{"x"}}, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, fakeOptions{EmptyPages: true}, func(t *testing.T, w *world) {
				if tt.spec.PermissionSetARN = w.seed(fakeSet{}); tt.stale {
					require.NoError(t, w.plainPut(tt.spec.PermissionSetARN, readLogs))
					w.ClearCalls()
				}
				assert.Equal(t, tt.want, w.mustApply(tt.spec, dryRun).Provisioned)
				assert.Equal(t, tt.want, w.mustApply(tt.spec).Provisioned)
				assert.Equal(t, tt.want, len(w.writes()) == 1)
			})
		})
	}
}

func TestWhatGetReturnsChangesNothing(t *testing.T) {
	faulty := fullSet
	faulty.InlinePolicy = fixtures.BadBucketPolicy // AWS accepted it, so it is not ours to judge.
	for _, set := range []fakeSet{{}, fullSet, faulty} {
		bothWays(t, fakeOptions{PageSize: 1}, func(t *testing.T, w *world) {
			arn := w.seed(set)
			got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn})
			require.NoError(t, err)
			assert.Empty(t, w.mustApply(*got).Changes)
			_, err = w.client.ApplyPermissionSets(t.Context(), []spec{*got})
			require.NoError(t, err)
			assert.Empty(t, w.writes())
		})
	}
}

func TestGetReadsOnlyTheNamedParts(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fullSet)
		got, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: arn, Parts: ssoadmin.PartInlinePolicy})
		require.NoError(t, err)
		assert.Equal(t, &spec{PermissionSetARN: arn, InstanceARN: *instance, InlinePolicy: aws.String(readLogs)}, got)
		for policy, want := range map[string]bool{billing: true, power: false} {
			has, err := w.client.HasManagedPolicy(t.Context(), &ssoadmin.ManagedPolicyInput{PermissionSetARN: arn, PolicyARN: policy})
			require.NoError(t, err)
			assert.Equal(t, want, has)
		}
		assert.Len(t, w.Calls(), 3)

		got, err = w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{InstanceARN: *instance, Name: "Full"})
		require.NoError(t, err)
		assert.Equal(t, &spec{
			PermissionSetARN: arn, InstanceARN: *instance, Name: "Full", Description: &fullSet.Description, RelayState: &fullSet.RelayState,
			SessionDuration: 90 * time.Minute, InlinePolicy: aws.String(readLogs), SetTags: fullSet.Tags,
			ManagedPolicies:         managed{Attach: []string{readOnly, billing}},
			CustomerManagedPolicies: customer{Attach: []reference{{Name: aws.String("Deploy"), Path: aws.String("/team/")}}},
			Boundary:                &types.PermissionsBoundary{CustomerManagedPolicyReference: &reference{Name: aws.String("Fence"), Path: aws.String("/")}},
		}, got)
	})
}

func TestASwapWorksAtTheQuota(t *testing.T) {
	inWorld(t, fakeOptions{MaxPolicies: 3}, func(t *testing.T, w *world) {
		arn := w.seed(fullSet)
		w.mustApply(spec{PermissionSetARN: arn, ManagedPolicies: managed{Attach: []string{power}}, CustomerManagedPolicies: customer{Prune: true}})
		assert.Equal(t, []string{readOnly, billing, power}, w.live(arn).ManagedPolicies)

		_, err := w.attach(arn, readOnly+"2")
		assert.Equal(t, "ServiceQuotaExceededException", retry.Code(err))
	})
}

func TestTooManyPolicies(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		wanted := spec{InstanceARN: *instance, Name: "Crowded"}
		for i := range 26 {
			wanted.ManagedPolicies.Attach = append(wanted.ManagedPolicies.Attach, fmt.Sprint(readOnly, i))
		}
		_, err := w.apply(wanted)
		assert.Contains(t, requireInvalid(t, err).Reason, "the limit is 25")
		assert.Empty(t, w.writes())

		wanted.ManagedPolicies.Attach = wanted.ManagedPolicies.Attach[:11]
		assert.Contains(t, w.mustApply(wanted).Warnings[0], "IAM allows 10")
	})
}

func TestADetachThatNearlyMatches(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fullSet)
		result, err := w.detach(arn, "arn:aws:iam::aws:policy/Billing")
		require.NoError(t, err)
		assert.Contains(t, result.Warnings[0], billing+" is, and stays")

		_, err = w.detach(arn, " ARN:AWS:IAM::AWS:POLICY/READONLYACCESS;")
		require.NoError(t, err)
		assert.Equal(t, []string{billing}, w.live(arn).ManagedPolicies)
	})
}

func TestARemovalIsNotDoneBecauseSomethingIsNotFound(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.Inject(always(opDetach, notFound))
		start := time.Now()
		_, err := w.detach(w.seed(fullSet), readOnly)
		assert.Equal(t, notFound, retry.Code(err))
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		assert.Less(t, time.Since(start), time.Minute)
	})
}

func TestADeleteThatAlwaysConflictsEnds(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.Inject(always("DeletePermissionSet", conflict))
		_, err := w.client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: w.AddPermissionSet(fakeSet{})})
		assert.Less(t, requireExhausted(t, err).Elapsed, 6*time.Minute)
		assert.NotErrorIs(t, err, awsteady.ErrInUse)
	})
}

func TestErrNotFoundIsOnlyForTheSet(t *testing.T) {
	inWorld(t, fakeOptions{UnknownPolicies: []string{power}}, func(t *testing.T, w *world) {
		for _, missing := range []spec{{}, {RemoveBoundary: true}, {ForceProvision: true}, {SkipProvision: true}, {InlinePolicy: aws.String(readLogs)}} {
			missing.PermissionSetARN = missingSet
			result, err := w.apply(missing)
			assert.ErrorIs(t, err, awsteady.ErrNotFound)
			assert.Equal(t, notFound, retry.Code(err))
			assert.Nil(t, result)
		}
		_, err := w.client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{InstanceARN: *instance, Name: "Missing"})
		assert.ErrorIs(t, err, awsteady.ErrNotFound)

		for _, unknown := range []spec{{ManagedPolicies: managed{Attach: []string{power}}}, {Boundary: &types.PermissionsBoundary{ManagedPolicyArn: aws.String(power)}}} {
			unknown.PermissionSetARN = w.seed(fakeSet{})
			_, err := w.apply(unknown)
			assert.ErrorContains(t, err, "Policy does not exist")
			assert.NotErrorIs(t, err, awsteady.ErrNotFound)
		}
	})
}

func TestAMissingKMSKeyIsNotAMissingSet(t *testing.T) {
	noKey := &types.ResourceNotFoundException{Reason: types.ResourceNotFoundExceptionReasonKmsNotFoundException}
	stub := awstest.NewStub(t)
	awstest.Fail[sdk.ListAccountsForProvisionedPermissionSetInput](stub, noKey)
	awstest.Fail[sdk.GetPermissionsBoundaryForPermissionSetInput](stub, noKey)
	client := ssoadmin.NewFromConfig(stub.Config())

	_, deleting := client.DeletePermissionSet(t.Context(), &ssoadmin.PermissionSetInput{PermissionSetARN: subject})
	_, getting := client.GetPermissionSet(t.Context(), &ssoadmin.GetPermissionSetInput{PermissionSetARN: subject, Parts: ssoadmin.PartBoundary})
	for _, err := range []error{deleting, getting} {
		assert.ErrorIs(t, err, noKey)
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	}
}

func TestAClientSeesItsOwnWritesThroughLaggingReads(t *testing.T) {
	bothWays(t, fakeOptions{ReadLag: 5 * time.Second, Instant: true}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.mustApply(spec{PermissionSetARN: arn, RelayState: aws.String("https://example.com/"), ManagedPolicies: managed{Attach: []string{power}}})
		w.mustApply(spec{PermissionSetARN: arn, SessionDuration: 2 * time.Hour, ManagedPolicies: managed{Detach: []string{power}}})
		assert.Equal(t, "https://example.com/", w.live(arn).RelayState)
		assert.Empty(t, w.live(arn).ManagedPolicies)
	})
}

func TestAnUpdateThatConflictsKeepsTheOtherWritersChange(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.Inject(awstest.Fault{Operation: "UpdatePermissionSet", Code: conflict, When: func(awstest.Call) bool {
			w.seed(fakeSet{ARN: arn, RelayState: "https://example.com/theirs"})
			return true
		}})
		w.mustApply(spec{PermissionSetARN: arn, SessionDuration: 2 * time.Hour})
		assert.Equal(t, "https://example.com/theirs", w.live(arn).RelayState)
	})
}

func TestABatchGoesOnPastAFailedItem(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		first, last := w.seed(fakeSet{}), w.seed(fakeSet{})
		results, err := w.client.ApplyPermissionSets(t.Context(), caseOneSpecs([]string{first, missingSet, last, first}))
		assert.ErrorContains(t, err, "ssoadmin: 1 of 4 failed: ps-ffffffffffffffff: permission set not found")
		assert.ErrorIs(t, results[1].Err, awsteady.ErrNotFound)
		for i, changes := range []int{2, 0, 2, 0} {
			assert.Len(t, results[i].Changes, changes)
		}
		assert.Equal(t, last, results[2].PermissionSetARN)
		assert.Equal(t, 2, w.count(opProvision))
	})
}

func TestABatchChecksEverythingFirst(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		specs := caseOneSpecs(w.seedMany(3))
		specs[2].InlinePolicy = &fixtures.BadBucketPolicy
		results, err := w.client.ApplyPermissionSets(t.Context(), specs)
		assert.Equal(t, "specs[2].InlinePolicy", requireInvalid(t, err).Field)
		assert.Nil(t, results)
		assert.Empty(t, w.writes())
	})
}

func TestACancelledBatchAccountsForEveryItem(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.SetLatency(latency)
		ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
		defer cancel()
		start := time.Now()
		results, err := w.client.ApplyPermissionSets(ctx, caseOneSpecs(w.seedMany(100)))
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, 15*time.Second, time.Since(start))
		for _, result := range results {
			assert.NotEqual(t, result.Provisioned, result.Err != nil)
		}
	})
}

func TestListPermissionSets(t *testing.T) {
	inWorld(t, fakeOptions{PageSize: 7, EmptyPages: true}, func(t *testing.T, w *world) {
		arns := w.seedMany(25)
		sets, err := paging.Collect(w.client.ListPermissionSets(t.Context(), &ssoadmin.ListPermissionSetsInput{InstanceARN: *instance}))
		require.NoError(t, err)
		require.Len(t, sets, 25)
		assert.Equal(t, []string{arns[24], "Set25"}, []string{*sets[24].PermissionSetArn, *sets[24].Name})
	})
}

func TestOtherPartitions(t *testing.T) {
	for _, partition := range []string{"aws-us-gov", "aws-cn"} {
		inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
			policy := "arn:" + partition + ":iam::aws:policy/ReadOnlyAccess"
			arn := w.mustApply(spec{InstanceARN: "arn:" + partition + ":sso:::instance/ssoins-0123456789abcdef", Name: "Far"}).PermissionSetARN
			_, err := w.attach(arn, policy)
			require.NoError(t, err)
			assert.Equal(t, []string{policy}, w.live(arn).ManagedPolicies)
		})
	}
}

func TestABatchRefusesTooManyPoliciesBeforeAnyWrite(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		var many managed
		for i := range 26 {
			many.Attach = append(many.Attach, fmt.Sprint(readOnly, i))
		}
		good := spec{PermissionSetARN: w.seed(fakeSet{}), ManagedPolicies: managed{Attach: []string{readOnly}}}
		for _, bad := range []spec{{PermissionSetARN: w.seed(fakeSet{}), ManagedPolicies: many}, {InstanceARN: *instance, Name: "New", ManagedPolicies: many}} {
			_, err := w.client.ApplyPermissionSets(t.Context(), []spec{good, bad})
			assert.Equal(t, "specs[1].ManagedPolicies", requireInvalid(t, err).Field)
		}
		assert.Empty(t, w.writes())
	})
}

func TestAFailedReadDoesNotHideABadPolicy(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		w.Inject(always("GetInlinePolicyForPermissionSet", denied))
		_, err := w.apply(spec{PermissionSetARN: w.seed(fakeSet{}), InlinePolicy: aws.String(`{"Statement": []}`)})
		assert.Equal(t, "InlinePolicy", requireInvalid(t, err).Field)
	})
}

func TestAStoredPolicyThatNoCheckWouldPassCanBeAppliedAsItIs(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		stored := "{\r\n\"Version\": \"2012-10-17\", \"Version\": \"2012-10-17\"}"
		assert.Empty(t, w.mustApply(spec{PermissionSetARN: w.seed(fakeSet{InlinePolicy: stored}), InlinePolicy: &stored}).Changes)
	})
}

func TestAMissingInlinePolicyIsNotAMissingSet(t *testing.T) {
	inWorld(t, fakeOptions{}, func(t *testing.T, w *world) {
		arn := w.seed(fakeSet{})
		w.Inject(awstest.Fault{Operation: "GetInlinePolicyForPermissionSet", Code: notFound})
		_, err := w.put(arn, readLogs)
		require.NoError(t, err)
		assert.JSONEq(t, readLogs, w.live(arn).InlinePolicy)
	})
}
