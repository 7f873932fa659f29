package stacksettest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const stackSetType = "AWS::CloudFormation::StackSet"

var rolePattern = regexp.MustCompile(`^arn:.+:iam::[0-9]{12}:role/.+$`)

type cloudControlState struct {
	requests []*resourceRequest  // oldest first
	denied   map[string][]string // CloudFormation's actions, by the ARN of the role that lacks them
}

// DenyRole denies actions of CloudFormation, such as "DeleteStackInstances", to the resource handler
// when a Cloud Control request gives it this role. Any other role may do everything.
func (f *Fake) DenyRole(roleARN string, actions ...string) {
	defer f.enter()()
	f.cloudControl.denied[roleARN] = append(f.cloudControl.denied[roleARN], actions...)
}

// checkRole refuses an action that is denied to the role with which the handler runs.
func (f *Fake) checkRole(roleARN, action string, set *stackSet) error {
	if slices.Contains(f.cloudControl.denied[roleARN], action) {
		return accessDenied("cloudformation:"+action, set.arn())
	}
	return nil
}

// progressEvent is a request's status on the wire.
type progressEvent struct {
	TypeName, Identifier, RequestToken, Operation, OperationStatus string
	EventTime                                                      float64
	ErrorCode, StatusMessage                                       string  `json:",omitempty"`
	RetryAfter                                                     float64 `json:",omitempty"`
}

type progressReply struct{ ProgressEvent progressEvent }

type resourceInput struct{ TypeName, Identifier, PatchDocument, ClientToken, RoleArn string }

type tokenInput struct{ RequestToken string }

// serveCloudControl is called with f.mu held and operations and requests advanced to now.
func (f *Fake) serveCloudControl(w http.ResponseWriter, r *http.Request) {
	if f.overQuota(wire.Operation(r.Header, "")) {
		wire.WriteError(w, r, wire.Errorf("ThrottlingException", "Rate exceeded"))
		return
	}
	wire.JSONRoutes{
		"GetResource":              wire.JSON(f.getResource),
		"UpdateResource":           wire.JSON(f.updateResource),
		"GetResourceRequestStatus": wire.JSON(f.getRequestStatus),
		"CancelResourceRequest":    wire.JSON(f.cancelRequest),
		"ListResourceRequests":     wire.JSON(f.listRequests),
	}.ServeHTTP(w, r)
}

// findResource looks as the resource handler does: as the caller, and then as a delegated administrator.
func (f *Fake) findResource(sets catalog, in *resourceInput) (*stackSet, error) {
	if in.TypeName != stackSetType {
		return nil, notFound("TypeNotFoundException", "The type '"+in.TypeName+"' cannot be found.")
	}
	if in.RoleArn != "" && !rolePattern.MatchString(in.RoleArn) {
		return nil, wire.Errorf("ValidationException",
			"1 validation error detected: Value '%s' at 'roleArn' failed to satisfy constraint", in.RoleArn)
	}
	var named struct{ StackSetName, StackSetID string }
	_ = json.Unmarshal([]byte(in.Identifier), &named) // Anything else is a bare name or ID.
	for _, callAs := range []string{"", delegatedAdmin} {
		set, err := f.find(sets, cmp.Or(named.StackSetID, named.StackSetName, in.Identifier), callAs)
		if err != nil {
			continue
		}
		if err := f.checkRole(in.RoleArn, "DescribeStackSet", set); err != nil {
			return nil, wire.Errorf("AccessDeniedException", "%v", err)
		}
		return set, nil
	}
	return nil, notFound("ResourceNotFoundException", stackSetType+" Handler returned status FAILED: "+
		"StackSet "+in.Identifier+" not found (HandlerErrorCode: NotFound)")
}

type resourceReply struct {
	TypeName            string
	ResourceDescription struct{ Identifier, Properties string }
}

func (f *Fake) getResource(in *resourceInput) (reply resourceReply, err error) {
	set, err := f.findResource(f.setsBehind(f.opts.ReadLag), in)
	if err != nil {
		return reply, err
	}
	properties, err := json.Marshal(f.readModel(set))
	reply.TypeName = stackSetType
	reply.ResourceDescription.Identifier, reply.ResourceDescription.Properties = set.id, string(properties)
	return reply, err
}

func (f *Fake) updateResource(in *resourceInput) (progressReply, error) {
	for _, r := range f.cloudControl.requests {
		switch {
		case in.ClientToken == "" || r.input.ClientToken != in.ClientToken:
		case r.input == *in:
			return progressReply{f.event(r, time.Now())}, nil
		default:
			return progressReply{}, conflict("ClientTokenConflictException", "ClientToken "+in.ClientToken+
				" is already associated with an existing operation with RequestToken "+r.token)
		}
	}
	set, err := f.findResource(f.sets, in)
	if err != nil {
		return progressReply{}, err
	}
	for _, r := range f.cloudControl.requests {
		if r.set == set && r.ended.IsZero() {
			return progressReply{}, conflict("ConcurrentOperationException",
				"Concurrent operation found for resource "+set.id+" with RequestToken "+r.token)
		}
	}
	previous := f.readModel(set)
	desired, err := f.patched(previous, in.PatchDocument)
	if err != nil {
		return progressReply{}, err
	}
	r := &resourceRequest{token: f.newUUID(), input: *in, set: set, started: time.Now()}
	r.steps = f.handlerSteps(set, in.RoleArn, previous, desired)
	f.cloudControl.requests = append(f.cloudControl.requests, r)
	accepted := f.event(r, r.started) // Even a request that the handler refuses starts as IN_PROGRESS.
	f.advanceRequests()
	return progressReply{accepted}, nil
}

// event returns a request's status as it was at the given time.
func (f *Fake) event(r *resourceRequest, at time.Time) progressEvent {
	event := progressEvent{
		TypeName: stackSetType, Identifier: r.set.id, RequestToken: r.token,
		Operation: "UPDATE", OperationStatus: "IN_PROGRESS", EventTime: wire.Epoch(r.started),
	}
	switch {
	case !r.ended.IsZero() && !r.ended.After(at):
		event.OperationStatus, event.EventTime = r.status, wire.Epoch(r.ended)
		event.ErrorCode, event.StatusMessage = r.errorCode, r.message
	case r.cancelled:
		event.OperationStatus = "CANCEL_IN_PROGRESS"
	case f.opts.RetryAfter > 0:
		event.RetryAfter = wire.Epoch(time.Now().Add(f.opts.RetryAfter))
	}
	return event
}

// findRequest returns a request that had started by the given time.
func (f *Fake) findRequest(token string, at time.Time) (*resourceRequest, error) {
	for _, r := range f.cloudControl.requests {
		if r.token == token && !r.started.After(at) {
			return r, nil
		}
	}
	return nil, notFound("RequestTokenNotFoundException", "Request with token "+token+" was not found")
}

func (f *Fake) getRequestStatus(in *tokenInput) (progressReply, error) {
	then := time.Now().Add(-f.opts.ReadLag)
	r, err := f.findRequest(in.RequestToken, then)
	if err != nil {
		return progressReply{}, err
	}
	return progressReply{f.event(r, then)}, nil
}

// cancelRequest drops the steps not yet begun. An operation that is running goes on.
func (f *Fake) cancelRequest(in *tokenInput) (progressReply, error) {
	r, err := f.findRequest(in.RequestToken, time.Now())
	if err != nil {
		return progressReply{}, err
	}
	if !r.ended.IsZero() {
		return progressReply{}, wire.Errorf("ConcurrentModificationException", "Request %s has ended", r.token)
	}
	r.cancelled = true
	return progressReply{f.event(r, time.Now())}, nil
}

type listRequestsInput struct {
	MaxResults                  int
	NextToken                   string
	ResourceRequestStatusFilter struct{ Operations, OperationStatuses []string }
}

type listRequestsReply struct {
	ResourceRequestStatusSummaries []progressEvent
	NextToken                      string `json:",omitempty"`
}

func (f *Fake) listRequests(in *listRequestsInput) (listRequestsReply, error) {
	const defaultPage = 20
	allows := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	then, filter := time.Now().Add(-f.opts.ReadLag), in.ResourceRequestStatusFilter
	var events []progressEvent
	for _, r := range f.cloudControl.requests {
		event := f.event(r, then)
		wanted := allows(filter.Operations, event.Operation) && allows(filter.OperationStatuses, event.OperationStatus)
		if wanted && !r.started.After(then) {
			events = append(events, event)
		}
	}
	events, next, ok := wire.Page(f.paging(), events, in.NextToken, cmp.Or(in.MaxResults, defaultPage))
	if !ok || in.MaxResults > maxPage {
		return listRequestsReply{}, wire.Errorf("ValidationException", "Invalid NextToken or MaxResults")
	}
	return listRequestsReply{events, next}, nil
}
