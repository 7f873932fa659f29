package ssoadmintest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/wire"
)

// IdentityStoreID is the ID of the fake's identity store.
const IdentityStoreID = "d-0123456789"

// User is a user of the identity store.
type User struct{ ID, Name string }

// Group is a group of the identity store.
type Group struct {
	ID, Name string
	Members  []string // the IDs of its users
}

// AddUser seeds a user, or renames the one with its ID, and returns the ID. An empty ID or Name is made up.
func (f *Fake) AddUser(user User) string {
	defer f.enter()()
	return f.addPrincipal(principal{kind: "USER", id: user.ID, name: user.Name})
}

// AddGroup seeds a group, or replaces the one with its ID, and returns the ID. An empty ID or Name is made up.
func (f *Fake) AddGroup(group Group) string {
	defer f.enter()()
	return f.addPrincipal(principal{kind: "GROUP", id: group.ID, name: group.Name, members: slices.Clone(group.Members)})
}

// RemovePrincipal deletes a user or a group from the identity store. As on AWS, its assignments stay.
func (f *Fake) RemovePrincipal(id string) {
	defer f.enter()()
	f.store.remove(id)
}

func (f *Fake) addPrincipal(p principal) string {
	p.id = cmp.Or(p.id, fmt.Sprintf("00000000-0000-4000-9000-%012d", f.nextSerial()))
	p.name = cmp.Or(p.name, strings.ToLower(p.kind)+"-"+p.id)
	f.store.remove(p.id)
	f.store.principals = append(f.store.principals, p)
	return p.id
}

// identityStore answers the identity store's lookups.
type identityStore struct {
	opts       Options
	routes     wire.JSONRoutes
	quotas     map[string]func(awstest.Call) bool
	principals []principal
}

type principal struct {
	kind     string // USER or GROUP
	id, name string
	members  []string
}

// lookup holds the members of every request to the identity store.
type lookup struct {
	IdentityStoreID, GroupID, UserID string
	AlternateIdentifier              struct {
		UniqueAttribute struct{ AttributePath, AttributeValue string }
	}
}

func newIdentityStore(opts Options) *identityStore {
	s := &identityStore{opts: opts, quotas: map[string]func(awstest.Call) bool{}}
	s.routes = wire.JSONRoutes{
		"GetGroupId":    s.finder("GROUP", "GroupId", "displayName"),
		"GetUserId":     s.finder("USER", "UserId", "userName"),
		"DescribeGroup": s.describer("GROUP", "GroupId", "DisplayName"),
		"DescribeUser":  s.describer("USER", "UserId", "UserName"),
	}
	return s
}

func (s *identityStore) serves(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("X-Amz-Target"), "AWSIdentityStore.")
}

func (s *identityStore) serve(w http.ResponseWriter, r *http.Request) {
	bucket := wire.Operation(r.Header, "")
	if s.opts.Contrary {
		bucket = "shared"
	}
	if s.quotas[bucket] == nil {
		s.quotas[bucket] = awstest.OverRate(requestsPerSecond, requestsPerSecond)
	}
	if s.opts.Quotas && s.quotas[bucket](awstest.Call{Time: time.Now()}) {
		wire.WriteError(w, r, wire.Errorf(throttling, "Rate exceeded"))
		return
	}
	s.routes.ServeHTTP(w, r)
}

// finder makes the handler that turns a name into an ID.
func (s *identityStore) finder(kind, idMember, path string) wire.JSONHandler {
	return wire.JSON(func(in *lookup) (object, error) {
		attribute := in.AlternateIdentifier.UniqueAttribute
		if !strings.EqualFold(attribute.AttributePath, path) {
			return nil, invalid("alternateIdentifier")
		}
		found, err := s.find(in, kind, func(p principal) bool {
			return p.name == attribute.AttributeValue || s.opts.Contrary && strings.EqualFold(p.name, attribute.AttributeValue)
		})
		return object{"IdentityStoreId": IdentityStoreID, idMember: found.id}, err
	})
}

// describer makes the handler that turns an ID into a name.
func (s *identityStore) describer(kind, idMember, nameMember string) wire.JSONHandler {
	return wire.JSON(func(in *lookup) (object, error) {
		found, err := s.find(in, kind, func(p principal) bool { return p.id == cmp.Or(in.GroupID, in.UserID) })
		return object{"IdentityStoreId": IdentityStoreID, idMember: found.id, nameMember: found.name}, err
	})
}

func (s *identityStore) find(in *lookup, kind string, matches func(principal) bool) (principal, error) {
	if in.IdentityStoreID != IdentityStoreID {
		return principal{}, errNotInStore("IDENTITY_STORE")
	}
	for _, p := range s.principals {
		if p.kind == kind && matches(p) {
			return p, nil
		}
	}
	return principal{}, errNotInStore(kind)
}

func (s *identityStore) remove(id string) {
	s.principals = slices.DeleteFunc(s.principals, func(p principal) bool { return p.id == id })
}

// groupsOf returns the IDs of the groups that a user is in.
func (s *identityStore) groupsOf(user string) []string {
	var groups []string
	for _, p := range s.principals {
		if slices.Contains(p.members, user) {
			groups = append(groups, p.id)
		}
	}
	return groups
}

func errNotInStore(kind string) error {
	return &wire.Error{Code: notFound, Message: kind + " not found.", Details: map[string]string{"ResourceType": kind}}
}
