package cognito

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady"
)

// planCase is a state and what is desired of it, with the plan that must follow.
type planCase[S, I any] struct {
	state  *S // nil if the resource is missing
	edit   func(*I)
	absent bool

	write   string   // "create", "update", "delete", or "" for none
	changes []string // each as "action path"
	request string   // the request as JSON, without UserPoolId and empty members; "" leaves it unchecked
	refused string   // the field that the plan must be refused over
}

func checkPlans[S, I any](t *testing.T, k *kind[S, I], at address, cases map[string]planCase[S, I]) {
	t.Helper()
	at.poolID = "us-east-1_Plan"
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var seen *snapshot[S, I]
			if c.state != nil {
				seen = k.snapshotOf(at, c.state, nil)
			}
			d := desired[I]{create: !c.absent, absent: c.absent}
			if c.edit != nil {
				d.edit = func(in *I) error {
					c.edit(in)
					return nil
				}
			}
			before := membersOf(t, c.state)

			p, err := k.plan(at, seen, d)

			assert.Equal(t, before, membersOf(t, c.state), "the planner changed the state that it was given")
			if c.refused != "" {
				var refusal *awsteady.InvalidInputError
				require.ErrorAs(t, err, &refusal)
				assert.Equal(t, c.refused, refusal.Field)
				return
			}
			require.NoError(t, err)
			write := ""
			if p.writes() {
				write = p.action.String()
			}
			assert.Equal(t, c.write, write)
			assert.Equal(t, c.changes, summarize(p.changed.changes("")))
			if c.request != "" {
				assert.JSONEq(t, c.request, membersOf(t, p.request))
			}
		})
	}
}

func summarize(changes []awsteady.Change) (lines []string) {
	for _, each := range changes {
		lines = append(lines, strings.Join(strings.Fields(string(each.Action)+" "+each.Resource+" "+each.Path), " "))
	}
	return lines
}

// membersOf returns a struct as JSON, without its pool's ID and the members that the SDK would not send.
func membersOf[T any](t *testing.T, value *T) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	var members map[string]any
	require.NoError(t, json.Unmarshal(text, &members))
	dropUnsent(members)
	delete(members, poolIDField)
	text, err = json.Marshal(members)
	require.NoError(t, err)
	return string(text)
}

func dropUnsent(members map[string]any) {
	for name, value := range members {
		if object, ok := value.(map[string]any); ok {
			dropUnsent(object)
		} else if value == nil || value == "" || value == false || value == 0.0 {
			delete(members, name)
		}
	}
}

func TestPlan_Group(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/staff"
	staff := &types.GroupType{Description: aws.String("Staff"), RoleArn: aws.String(role)}
	describe := func(text string) func(*groupInput) {
		return func(in *groupInput) { in.Description = &text }
	}
	checkPlans(t, groupKind(), address{id: "staff"}, map[string]planCase[types.GroupType, groupInput]{
		"missing, with no edit": {write: "create", request: `{"GroupName": "staff"}`},
		"missing, so the create has the edit": {
			edit:  describe("New"),
			write: "create", changes: []string{"add Description"},
			request: `{"GroupName": "staff", "Description": "New"}`,
		},
		"there, with no edit": {state: staff},
		"there, and as asked": {state: staff, edit: describe("Staff")},
		"an unchanged role is not sent": {
			state: staff, edit: describe("New"),
			write: "update", changes: []string{"update Description"},
			request: `{"GroupName": "staff", "Description": "New"}`,
		},
		"a field cannot be cleared": {state: staff, edit: describe(""), refused: "Description"},
		"the name cannot change": {
			state: staff, edit: func(in *groupInput) { *in.GroupName = "other" }, refused: "GroupName",
		},
		"to delete":    {state: staff, absent: true, write: "delete"},
		"gone already": {absent: true},
	})
}

func TestPlan_AppClient(t *testing.T) {
	web := &types.UserPoolClientType{
		ClientName: aws.String("web"), CallbackURLs: []string{"x://a", "x://b"}, LogoutURLs: []string{"x://out"},
	}
	firstAttribute := func(in *clientInput) { in.ReadAttributes = []string{"email"} }
	at := address{id: "web1", name: "web"}
	checkPlans(t, clientKind(allowances{}), at, map[string]planCase[types.UserPoolClientType, clientInput]{
		"order, repeats and spaces are no change": {
			state: web, edit: func(in *clientInput) { in.CallbackURLs = []string{"x://b", " x://a", "x://b"} },
		},
		"a default that is spelt out is no change": {
			state: web, edit: func(in *clientInput) { in.AuthSessionValidity = aws.Int32(3) },
		},
		"an emptied list is sent empty, beside all the rest": {
			state: web, edit: func(in *clientInput) { in.LogoutURLs = nil },
			write: "update", changes: []string{"remove LogoutURLs"},
			request: `{"ClientId": "web1", "ClientName": "web", "CallbackURLs": ["x://a", "x://b"], "LogoutURLs": []}`,
		},
		"a first attribute takes access away": {state: web, edit: firstAttribute, refused: "ReadAttributes"},
		"a new client has no access to lose": {
			edit:  firstAttribute,
			write: "create", changes: []string{"remove ReadAttributes", "add ReadAttributes"},
		},
	})
}

func TestPlan_Domain(t *testing.T) {
	const (
		name        = "login.example.com"
		certificate = "arn:aws:acm:us-east-1:123456789012:certificate/1"
		config      = `"Domain": "` + name + `", "CustomDomainConfig": {"CertificateArn": "` + certificate + `"}`
	)
	withCertificate := func(in *domainInput) {
		in.CustomDomainConfig = &types.CustomDomainConfigType{CertificateArn: aws.String(certificate)}
	}
	in := func(status types.DomainStatusType) *domainState {
		config := &types.CustomDomainConfigType{CertificateArn: aws.String(certificate)}
		return &domainState{Status: status, CustomDomainConfig: config}
	}
	checkPlans(t, domainKind(), address{id: name}, map[string]planCase[domainState, domainInput]{
		"a new one needs a certificate": {refused: "CustomDomainConfig"},
		"the certificate goes with every update": {
			state: in("ACTIVE"),
			edit:  func(in *domainInput) { in.ManagedLoginVersion, in.CustomDomainConfig = aws.Int32(2), nil },
			write: "update", changes: []string{"update ManagedLoginVersion"},
			request: `{` + config + `, "ManagedLoginVersion": 2}`,
		},
		"one that is being created is not created again": {state: in("CREATING"), edit: withCertificate},
		"one that is being deleted is created again": {
			state: in("DELETING"), edit: withCertificate,
			write: "create", changes: []string{"add CustomDomainConfig.CertificateArn"}, request: `{` + config + `}`,
		},
		"one that is being deleted is not deleted again": {state: in("DELETING"), absent: true},
		"one that failed can be deleted":                 {state: in("FAILED"), absent: true, write: "delete"},
	})
}

func TestPlan_UserPool(t *testing.T) {
	totp := func(in *poolInput) { in.MfaConfiguration = types.UserPoolMfaTypeOn }
	checkPlans(t, poolKind(), address{name: "acme"}, map[string]planCase[types.UserPoolType, poolInput]{
		"a new pool lists only what the edit sets": {
			edit:  func(in *poolInput) { in.AdminCreateUserConfig.AllowAdminCreateUserOnly = true },
			write: "create", changes: []string{"update AdminCreateUserConfig.AllowAdminCreateUserOnly"},
		},
		"a new pool cannot require MFA without SMS": {edit: totp, refused: "MfaConfiguration"},
		"a mirrored message is sent in both its fields": {
			state:   &types.UserPoolType{Name: aws.String("acme")},
			edit:    func(in *poolInput) { in.EmailVerificationSubject = aws.String("Hello") },
			write:   "update",
			changes: []string{"add EmailVerificationSubject", "add VerificationMessageTemplate.EmailSubject"},
			request: `{"PoolName": "acme", "EmailVerificationSubject": "Hello",
				"VerificationMessageTemplate": {"EmailSubject": "Hello"}}`,
		},
	})
}

func TestPlan_CustomAttributes(t *testing.T) {
	pool := func(name string, dataType types.AttributeDataType) *types.UserPoolType {
		return &types.UserPoolType{SchemaAttributes: []attribute{{Name: &name, AttributeDataType: dataType}}}
	}
	k := attributesKind([]attribute{{Name: aws.String("name"), AttributeDataType: "String"}})
	checkPlans(t, k, address{}, map[string]planCase[types.UserPoolType, attributesInput]{
		"the standard attribute of that name is another": {
			state: pool("name", "String"), write: "update", changes: []string{"add CustomAttributes[custom:name]"},
		},
		"the same again":      {state: pool("custom:name", "String")},
		"one of another type": {state: pool("custom:name", "Number"), refused: "Attributes"},
	})
}

func TestPlan_KeepsWhatAFailedEditGaveSoThatItsSecretsCanBeHidden(t *testing.T) {
	p, err := groupKind().plan(address{id: "staff"}, nil, desired[groupInput]{edit: func(in *groupInput) error {
		in.Description = aws.String("given")
		return io.EOF
	}})
	assert.ErrorIs(t, err, io.EOF)
	assert.Equal(t, "given", *p.want.Description)
}
