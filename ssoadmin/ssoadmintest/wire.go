package ssoadmintest

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// Error codes.
const (
	conflict   = "ConflictException"
	notFound   = "ResourceNotFoundException"
	overQuota  = "ServiceQuotaExceededException"
	throttling = "ThrottlingException"
	validation = "ValidationException"
)

const maxPage = 100

var (
	instancePattern = regexp.MustCompile(`^arn:aws(-[a-z]{1,5}){0,3}:sso:::instance/(sso)?ins-[a-zA-Z0-9.-]{16}$`)
	setPattern      = regexp.MustCompile(`^arn:aws(-[a-z]{1,5}){0,3}:sso:::permissionSet/(sso)?ins-[a-zA-Z0-9.-]{16}/ps-[a-zA-Z0-9./-]{16}$`)

	errBusy = wire.Errorf(conflict, "There is a conflicting operation in process.")
)

// input holds the members of every request. JSON matches their names whatever the case.
type input struct {
	InstanceArn, PermissionSetArn, ResourceArn string

	Name                                     string
	Description, RelayState, SessionDuration *string
	Tags                                     []tag
	TagKeys                                  []string

	InlinePolicy, ManagedPolicyArn string
	CustomerManagedPolicyReference *reference
	PermissionsBoundary            boundary

	AccountID, TargetID, TargetType string
	PrincipalID, PrincipalType      string
	ProvisioningStatus              string
	Filter                          struct{ Status, AccountID string }

	ProvisionPermissionSetRequestID    string
	AccountAssignmentCreationRequestID string
	AccountAssignmentDeletionRequestID string

	MaxResults *int
	NextToken  string
}

// object is a JSON object in a reply.
type object map[string]any

// set adds a member, unless it is empty.
func (o object) set(name, value string) object {
	if value != "" {
		o[name] = value
	}
	return o
}

type tag struct{ Key, Value string }

type reference struct{ Name, Path string }

func (r reference) String() string { return cmp.Or(r.Path, "/") + r.Name }

func parseReference(s string) reference {
	dir, name := path.Split(s)
	return reference{Name: name, Path: cmp.Or(dir, "/")}
}

type boundary struct {
	ManagedPolicyArn               string     `json:",omitempty"`
	CustomerManagedPolicyReference *reference `json:",omitempty"`
}

func invalid(member string) error {
	return wire.Errorf(validation, "1 validation error detected: Value of input '%s' failed to satisfy constraint", member)
}

func instanceOf(setARN string) string {
	instance, _, _ := strings.Cut(strings.Replace(setARN, ":permissionSet/", ":instance/", 1), "/ps-")
	return instance
}

func errNoSet(in *input) error {
	return wire.Errorf(notFound,
		"Could not find PermissionSet with id %s", path.Base(cmp.Or(in.PermissionSetArn, in.ResourceArn)))
}

// named returns the record of the set that a request names, which may be deleted.
func (f *Fake) named(in *input) (*record, error) {
	arn := cmp.Or(in.PermissionSetArn, in.ResourceArn)
	r := f.sets[arn]
	switch {
	case r != nil && instanceOf(arn) == in.InstanceArn:
		return r, nil
	case !instancePattern.MatchString(in.InstanceArn):
		return nil, invalid("instanceArn")
	case !setPattern.MatchString(arn):
		return nil, invalid("permissionSetArn")
	}
	return nil, errNoSet(in)
}

// target returns the set that a write names.
func (f *Fake) target(in *input) (*record, error) {
	r, err := f.named(in)
	if err == nil && r.deleted {
		return nil, errNoSet(in)
	}
	return r, err
}

// reader makes a handler of a read of one set.
func (f *Fake) reader(read func(*input, *state) (object, error)) wire.JSONHandler {
	return wire.JSON(func(in *input) (object, error) {
		r, err := f.named(in)
		if err != nil {
			return nil, err
		}
		seen := f.visible(r)
		if seen == nil {
			return nil, errNoSet(in)
		}
		return read(in, seen)
	})
}

// writer makes a handler of an edit, which gets a copy of the set's definition.
func (f *Fake) writer(edit func(*input, *state) error) wire.JSONHandler {
	return wire.JSON(func(in *input) (object, error) {
		r, err := f.target(in)
		if err != nil {
			return nil, err
		}
		if f.opts.Contrary && f.count(func(op *operation) bool { return op.kind == provisioning && op.set == r }) > 0 {
			return nil, errBusy
		}
		edited := r.state
		edited.PermissionSet = r.clone()
		if err := edit(in, &edited); err != nil {
			return nil, err
		}
		r.state = edited
		f.commit(r, time.Now())
		return object{}, nil
	})
}

// page returns one page of items as the named member.
func page[T any](f *Fake, in *input, member string, items []T) (object, error) {
	limit := maxPage
	if in.MaxResults != nil {
		if limit = *in.MaxResults; limit < 1 || limit > maxPage {
			return nil, invalid("maxResults")
		}
	}
	shown, next, ok := wire.Page(wire.Paging{Size: f.opts.PageSize, Empty: f.opts.EmptyPages}, items, in.NextToken, limit)
	if !ok {
		return nil, invalid("nextToken")
	}
	return object{member: shown}.set("NextToken", next), nil
}
