package orgfake

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/awsteady/awsteady/awstest"
	"github.com/awsteady/awsteady/internal/testing/wire"
)

const maxPage = 20

var (
	accountPattern = regexp.MustCompile(`^\d{12}$`)
	rootPattern    = regexp.MustCompile(`^r-[0-9a-z]{4,32}$`)
	ouPattern      = regexp.MustCompile(`^ou-[0-9a-z]{4,32}-[a-z0-9]{8,32}$`)
)

// quota is a token bucket of the calling account.
type quota struct {
	perSecond float64
	burst     int
	oneRow    bool // AWS lists it in one row with others, which may mean one bucket
}

var quotas = map[string]quota{
	"DescribeOrganization":             {perSecond: 1, burst: 2},
	"ListRoots":                        {perSecond: 1, burst: 2},
	"ListAccounts":                     {perSecond: 8, burst: 12},
	"ListAccountsForParent":            {perSecond: 5, burst: 8, oneRow: true},
	"ListOrganizationalUnitsForParent": {perSecond: 5, burst: 8, oneRow: true},
	"ListParents":                      {perSecond: 5, burst: 8, oneRow: true},
	"ListChildren":                     {perSecond: 6, burst: 10},
	"DescribeAccount":                  {perSecond: 20, burst: 30},
	"DescribeOrganizationalUnit":       {perSecond: 2, burst: 2},
}

// input holds the members of every request. JSON matches their names whatever the case.
type input struct {
	AccountID, OrganizationalUnitID string
	ParentID, ChildID, ChildType    string

	MaxResults *int
	NextToken  string
}

// object is a JSON object in a reply.
type object map[string]any

// Serves reports whether r is a request to AWS Organizations.
func Serves(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("X-Amz-Target"), "AWSOrganizationsV20161128.")
}

// ServeHTTP answers one request.
func (o *Org) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if o.overQuota(wire.Operation(r.Header, "")) {
		const message = "You have sent too many requests in too short a period of time. Try again later."
		wire.WriteError(w, r, wire.Errorf("TooManyRequestsException", message))
		return
	}
	o.routes.ServeHTTP(w, r)
}

func (o *Org) overQuota(operation string) bool {
	limit, ok := quotas[operation]
	if !ok || !o.opts.Quotas {
		return false
	}
	bucket := operation
	if limit.oneRow && o.opts.Contrary {
		bucket = "shared"
	}
	if o.quotas[bucket] == nil {
		o.quotas[bucket] = awstest.OverRate(limit.perSecond, limit.burst)
	}
	return o.quotas[bucket](awstest.Call{Time: time.Now()})
}

func (o *Org) newRoutes() wire.JSONRoutes {
	return wire.JSONRoutes{
		"DescribeOrganization":             wire.JSON(o.describeOrganization),
		"DescribeAccount":                  wire.JSON(o.describeAccount),
		"DescribeOrganizationalUnit":       wire.JSON(o.describeOU),
		"ListRoots":                        wire.JSON(o.listRoots),
		"ListAccounts":                     wire.JSON(o.listAccounts),
		"ListAccountsForParent":            wire.JSON(o.listAccountsForParent),
		"ListOrganizationalUnitsForParent": wire.JSON(o.listOUsForParent),
		"ListChildren":                     wire.JSON(o.listChildren),
		"ListParents":                      wire.JSON(o.listParents),
	}
}

func (o *Org) describeOrganization(*input) (object, error) {
	return object{"Organization": object{
		"Id":              organizationID,
		"FeatureSet":      "ALL",
		"MasterAccountId": o.opts.ManagementAccount,
	}}, nil
}

func (o *Org) describeAccount(in *input) (object, error) {
	if !slices.Contains(o.accounts, in.AccountID) {
		return nil, missing("AccountNotFoundException", in.AccountID, accountPattern)
	}
	return object{"Account": o.account(in.AccountID)}, nil
}

func (o *Org) describeOU(in *input) (object, error) {
	if !slices.Contains(o.ous, in.OrganizationalUnitID) {
		return nil, missing("OrganizationalUnitNotFoundException", in.OrganizationalUnitID, ouPattern)
	}
	return object{"OrganizationalUnit": o.ou(in.OrganizationalUnitID)}, nil
}

func (o *Org) listRoots(in *input) (object, error) {
	return o.page(in, "Roots", []string{o.Root()}, func(id string) object { return object{"Id": id, "Name": "Root"} })
}

func (o *Org) listAccounts(in *input) (object, error) {
	return o.page(in, "Accounts", slices.Clone(o.accounts), o.account)
}

func (o *Org) listAccountsForParent(in *input) (object, error) {
	return o.pageOfChildren(in, "Accounts", o.accounts, o.account)
}

func (o *Org) listOUsForParent(in *input) (object, error) {
	return o.pageOfChildren(in, "OrganizationalUnits", o.ous, o.ou)
}

func (o *Org) listChildren(in *input) (object, error) {
	candidates, ok := map[string][]string{"ACCOUNT": o.accounts, "ORGANIZATIONAL_UNIT": o.ous}[in.ChildType]
	if !ok {
		return nil, invalid("You specified an invalid value.")
	}
	return o.pageOfChildren(in, "Children", candidates, func(id string) object {
		return object{"Id": id, "Type": in.ChildType}
	})
}

func (o *Org) listParents(in *input) (object, error) {
	if o.members[in.ChildID] == nil {
		return nil, missing("ChildNotFoundException", in.ChildID, accountPattern, ouPattern)
	}
	return o.page(in, "Parents", []string{o.Parent(in.ChildID)}, func(id string) object {
		if isRoot(id) {
			return object{"Id": id, "Type": "ROOT"}
		}
		return object{"Id": id, "Type": "ORGANIZATIONAL_UNIT"}
	})
}

func (o *Org) account(id string) object {
	m := o.members[id]
	account := object{"Id": id, "Name": m.name, "Email": id + "@example.com"}
	if o.opts.Contrary {
		account["Status"] = strings.NewReplacer("CLOSED", "SUSPENDED", "PENDING_ACTIVATION", "ACTIVE").Replace(m.state)
		return account
	}
	account["State"] = m.state
	account["Paths"] = []string{o.path(id)}
	return account
}

func (o *Org) ou(id string) object {
	ou := object{"Id": id, "Name": o.members[id].name}
	if !o.opts.Contrary {
		ou["Path"] = o.path(id)
	}
	return ou
}

// path returns the IDs from the organization's down to id, each followed by a slash.
func (o *Org) path(id string) string {
	var ids []string
	for ; id != "" && !slices.Contains(ids, id); id = o.Parent(id) {
		ids = append(ids, id)
	}
	slices.Reverse(ids)
	return organizationID + "/" + strings.Join(ids, "/") + "/"
}

func (o *Org) pageOfChildren(in *input, name string, candidates []string, show func(string) object) (object, error) {
	if !o.HasOU(in.ParentID) {
		return nil, missing("ParentNotFoundException", in.ParentID, rootPattern, ouPattern)
	}
	var children []string
	for _, id := range candidates {
		if o.Parent(id) == in.ParentID {
			children = append(children, id)
		}
	}
	return o.page(in, name, children, show)
}

// page returns one page of ids as the named member of a reply. It may reorder ids.
func (o *Org) page(in *input, name string, ids []string, show func(string) object) (object, error) {
	limit := maxPage
	if in.MaxResults != nil {
		limit = *in.MaxResults
	}
	if limit < 1 || limit > maxPage {
		return nil, invalid("You specified a value for MaxResults that is out of range.")
	}
	if o.opts.Contrary {
		slices.Reverse(ids)
	}
	ids, next, ok := wire.Page(wire.Paging{Size: o.opts.PageSize, Empty: o.opts.EmptyPages}, ids, in.NextToken, limit)
	if !ok {
		return nil, invalid("You specified an invalid value for nextToken.")
	}
	rows := make([]object, len(ids))
	for i, id := range ids {
		rows[i] = show(id)
	}
	reply := object{name: rows}
	if next != "" {
		reply["NextToken"] = next
	}
	return reply, nil
}

// missing returns the error for an ID that is not in the organization, which depends on whether it is well formed.
func missing(code, id string, forms ...*regexp.Regexp) error {
	if !slices.ContainsFunc(forms, func(form *regexp.Regexp) bool { return form.MatchString(id) }) {
		return invalid("You provided a value that does not match the required pattern.")
	}
	return wire.Errorf(code, "You specified an entity that doesn't exist.")
}

func invalid(message string) error { return wire.Errorf("InvalidInputException", "%s", message) }
