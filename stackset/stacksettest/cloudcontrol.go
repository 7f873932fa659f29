package stacksettest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const stackSetType = "AWS::CloudFormation::StackSet"

type cloudControlState struct {
	requests []*resourceRequest // oldest first
}

// progressEvent is a request's status on the wire.
type progressEvent struct {
	TypeName, Identifier, RequestToken, Operation, OperationStatus string
	EventTime                                                      float64
	ErrorCode, StatusMessage                                       string  `json:",omitempty"`
	RetryAfter                                                     float64 `json:",omitempty"`
}

type progressReply struct{ ProgressEvent progressEvent }

type resourceInput struct{ TypeName, Identifier, PatchDocument, ClientToken string }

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
	var named struct{ StackSetName, StackSetID string }
	_ = json.Unmarshal([]byte(in.Identifier), &named) // Anything else is a bare name or ID.
	for _, callAs := range []string{"", delegatedAdmin} {
		if set, err := f.find(sets, cmp.Or(named.StackSetID, named.StackSetName, in.Identifier), callAs); err == nil {
			return set, nil
		}
	}
	return nil, notFound("ResourceNotFoundException", stackSetType+" Handler returned status FAILED: StackSet "+in.Identifier+" not found (HandlerErrorCode: NotFound)")
}

type resourceReply struct {
	TypeName            string
	ResourceDescription struct{ Identifier, Properties string }
}

func (f *Fake) getResource(in *resourceInput) (reply resourceReply, err error) {
	set, err := f.findResource(f.visible(), in)
	if err != nil {
		return reply, err
	}
	properties, err := json.Marshal(modelOf(set))
	reply.TypeName, reply.ResourceDescription.Identifier, reply.ResourceDescription.Properties = stackSetType, set.id, string(properties)
	return reply, err
}

func (f *Fake) updateResource(in *resourceInput) (progressReply, error) {
	for _, r := range f.cloudControl.requests {
		switch {
		case in.ClientToken == "" || r.input.ClientToken != in.ClientToken:
		case r.input == *in:
			return progressReply{f.event(r, time.Now())}, nil
		default:
			return progressReply{}, conflict("ClientTokenConflictException",
				fmt.Sprintf("ClientToken %s is already associated with an existing operation with RequestToken %s", in.ClientToken, r.token))
		}
	}
	set, err := f.findResource(f.sets, in)
	if err != nil {
		return progressReply{}, err
	}
	for _, r := range f.cloudControl.requests {
		if r.set == set && r.ended.IsZero() {
			return progressReply{}, conflict("ConcurrentOperationException", "Concurrent operation found for resource "+set.id+" with RequestToken "+r.token)
		}
	}
	previous := modelOf(set)
	desired, err := f.patched(previous, in.PatchDocument)
	if err != nil {
		return progressReply{}, err
	}
	r := &resourceRequest{token: f.newUUID(), input: *in, set: set, started: time.Now(), steps: f.handlerSteps(set, previous, desired)}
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
		event.OperationStatus, event.ErrorCode, event.StatusMessage, event.EventTime = r.status, r.errorCode, r.message, wire.Epoch(r.ended)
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
	passes := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	then, filter := time.Now().Add(-f.opts.ReadLag), in.ResourceRequestStatusFilter
	var events []progressEvent
	for _, r := range f.cloudControl.requests {
		if event := f.event(r, then); !r.started.After(then) && passes(filter.Operations, event.Operation) && passes(filter.OperationStatuses, event.OperationStatus) {
			events = append(events, event)
		}
	}
	events, next, ok := wire.Page(wire.Paging{Size: f.opts.PageSize, Empty: f.opts.EmptyPages}, events, in.NextToken, cmp.Or(in.MaxResults, defaultPage))
	if !ok || in.MaxResults > maxPage {
		return listRequestsReply{}, wire.Errorf("ValidationException", "Invalid NextToken or MaxResults")
	}
	return listRequestsReply{events, next}, nil
}
