package ssoadmin_test

import (
	"context"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ssoadmin"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/paging"
	"github.com/awsteady/awsteady/ssoadmin"
	"github.com/awsteady/awsteady/ssoadmin/directory"
	"github.com/awsteady/awsteady/ssoadmin/ssoadmintest"
)

const opForPrincipal = "ListAccountAssignmentsForPrincipal"

func ofAlice(in ssoadmin.ListAssignmentsInput) *ssoadmin.ListAssignmentsInput {
	in.InstanceARN, in.PrincipalID, in.PrincipalType = *instance, strings.ToUpper(alice), "user"
	return &in
}

// Reported in https://github.com/hashicorp/terraform-provider-aws/issues/41022
func TestAPrincipalsOwnAssignmentsAreListedWithOrWithoutTheDirectCall(t *testing.T) {
	for _, refusal := range []string{"", denied, "ValidationException", notFound} {
		inVirtualTime(t, fakeOptions{PageSize: 1, EmptyPages: true}, func(t *testing.T, w *harness) {
			first, second := w.seed(fakeSet{}), w.seed(fakeSet{})
			own := []ssoadmin.Assignment{user(first, prod, alice), user(first, dev, alice), user(second, dev, alice)}
			for _, a := range append(own[:3:3], user(first, prod, bob)) {
				w.AddAssignment(asFake(a))
			}
			group := w.AddGroup(ssoadmintest.Group{Members: []string{alice}})
			w.AddAssignment(ssoadmintest.Assignment{PermissionSetARN: second, AccountID: prod, PrincipalID: group, PrincipalType: "GROUP"})
			if refusal != "" {
				w.MustInject(t, always(opForPrincipal, refusal))
			}

			for in, want := range map[ssoadmin.ListAssignmentsInput][]ssoadmin.Assignment{
				{}:                         own,
				{AccountID: dev}:           own[1:],
				{PermissionSetARN: second}: own[2:],
				{AccountID: sandbox}:       nil,
			} {
				got, err := paging.Collect(w.client.ListAssignments(t.Context(), ofAlice(in)))
				require.NoError(t, err)
				assert.Equal(t, want, got, refusal)
			}
			assert.Equal(t, refusal != "", w.count("ListAccountAssignments") > 0)

			_, err := paging.Collect(w.client.ListAssignments(t.Context(), ofAlice(ssoadmin.ListAssignmentsInput{PermissionSetARN: missingSet})))
			assert.ErrorIs(t, err, awsteady.ErrNotFound)
		})
	}
}

func TestThePlainSDKListsAUsersGroupsToo(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		group := w.AddGroup(ssoadmintest.Group{Members: []string{alice}})
		w.AddAssignment(ssoadmintest.Assignment{PermissionSetARN: w.seed(fakeSet{}), AccountID: prod, PrincipalID: group, PrincipalType: "GROUP"})
		out, err := w.plain.ListAccountAssignmentsForPrincipal(t.Context(),
			&sdk.ListAccountAssignmentsForPrincipalInput{InstanceArn: instance, PrincipalId: aws.String(alice), PrincipalType: types.PrincipalTypeUser})
		require.NoError(t, err)
		require.Len(t, out.AccountAssignments, 1)
		assert.Equal(t, group, *out.AccountAssignments[0].PrincipalId)
	})
}

func TestHalfAPrincipalIsRefused(t *testing.T) {
	for field, in := range map[string]ssoadmin.ListAssignmentsInput{
		"PrincipalID":   {InstanceARN: *instance, PrincipalType: types.PrincipalTypeUser},
		"PrincipalType": {InstanceARN: *instance, PrincipalID: alice},
	} {
		_, err := paging.Collect(offlineClient(t).ListAssignments(t.Context(), &in))
		assert.Equal(t, field, requireInvalid(t, err).Field)
	}
}

func TestADirectoryFindsOutThatAnEmptyAnswerIsAboutADeletedUser(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		list := func() []ssoadmin.Assignment {
			listed, err := paging.Collect(w.client.ListAssignments(t.Context(), ofAlice(ssoadmin.ListAssignmentsInput{}),
				func(o *ssoadmin.Options) { o.Directory = directory.NewFromConfig(w.Config()) }))
			require.NoError(t, err)
			return listed
		}
		w.seed(fakeSet{})
		w.AddUser(ssoadmintest.User{ID: alice})
		assert.Empty(t, list())
		assert.Zero(t, w.count("ListAccountAssignments"))

		grant := w.seedGrant()
		w.RemovePrincipal(alice)
		w.MustInject(t, awstest.Fault{Operation: opForPrincipal, Effect: awstest.Rewrite, Rewrite: func(string) string { return "{}" }})
		assert.Equal(t, []ssoadmin.Assignment{grant}, list())
	})
}

// lostDirectory is a Directory of a user's own that cannot find its source.
type lostDirectory struct{ ssoadmin.Directory }

func (lostDirectory) UserNames(context.Context, string, []string) (map[string]string, error) {
	return nil, awsteady.ErrNotFound
}

func TestADirectorysNotFoundIsNotAMissingSet(t *testing.T) {
	inVirtualTime(t, fakeOptions{}, func(t *testing.T, w *harness) {
		in := ofAlice(ssoadmin.ListAssignmentsInput{PermissionSetARN: w.seed(fakeSet{})})

		_, err := paging.Collect(w.client.ListAssignments(t.Context(), in,
			func(o *ssoadmin.Options) { o.Directory = lostDirectory{directory.NewFromConfig(w.Config())} }))

		assert.ErrorContains(t, err, "the Directory could not be read")
		assert.NotErrorIs(t, err, awsteady.ErrNotFound)
	})
}
