package stacksettest

import (
	"cmp"
	"io"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const maxPage = 100

// handler answers one action of CloudFormation's Query protocol.
type handler func(*Fake, form) (markup, error)

var handlers = map[string]handler{
	"CreateStackSet":     (*Fake).createStackSet,
	"DeleteStackSet":     (*Fake).deleteStackSet,
	"DescribeStackSet":   (*Fake).describeStackSet,
	"GetTemplateSummary": (*Fake).templateSummary,
	"ListStackSets":      (*Fake).listStackSets,

	"UpdateStackSet":        onSet((*Fake).updateStackSet),
	"CreateStackInstances":  onInstances(actionCreate),
	"UpdateStackInstances":  onInstances(actionUpdate),
	"DeleteStackInstances":  onInstances(actionDelete),
	"DetectStackSetDrift":   onSet((*Fake).detectDrift),
	"StopStackSetOperation": onSet((*Fake).stopOperation),

	"DescribeStackInstance":             onSet((*Fake).describeStackInstance),
	"DescribeStackSetOperation":         onSet((*Fake).describeOperation),
	"ListStackInstanceResourceDrifts":   onSet((*Fake).listResourceDrifts),
	"ListStackInstances":                onSet((*Fake).listStackInstances),
	"ListStackSetAutoDeploymentTargets": onSet((*Fake).listTargets),
	"ListStackSetOperationResults":      onSet((*Fake).listResults),
	"ListStackSetOperations":            onSet((*Fake).listOperations),
}

// onSet makes a handler of an action on the set that the request names.
func onSet(handle func(*Fake, *stackSet, form) (markup, error)) handler {
	return func(f *Fake, q form) (markup, error) {
		set, err := f.find(f.sets, q.Get("StackSetName"), q.Get("CallAs"))
		if err != nil {
			return "", err
		}
		return handle(f, set, q)
	}
}

func onInstances(action types.StackSetOperationAction) handler {
	return onSet(func(f *Fake, set *stackSet, q form) (markup, error) {
		return started(f.changeInstances(set, q.instanceRequest(action)))
	})
}

func (f *Fake) serveQuery(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The Server has read it once already.
	q := parseForm(string(body))
	action := q.Get("Action")
	result, err := f.answer(action, q)
	if err != nil {
		wire.WriteError(w, r, err)
		return
	}
	w.Header().Set("X-Amzn-Requestid", wire.RequestID)
	w.Header().Set("Content-Type", "text/xml")
	metadata := element("ResponseMetadata", text("RequestId", wire.RequestID))
	_, _ = io.WriteString(w, string(element(action+"Response", element(action+"Result", result), metadata)))
}

func (f *Fake) answer(action string, q form) (markup, error) {
	retainWhenOff := q.Has("AutoDeployment.RetainStacksOnAccountRemoval") && !q.flag("AutoDeployment.Enabled")
	switch {
	case f.overQuota(action):
		return "", wire.Errorf("Throttling", "Rate exceeded")
	case handlers[action] == nil:
		return "", wire.Errorf("InvalidAction", "the fake does not implement %q", action)
	case retainWhenOff && f.facts.RefuseRetainWhenOff:
		return "", errRetainWhenOff
	}
	return handlers[action](f, q)
}

func (f *Fake) createStackSet(q form) (markup, error) {
	if err := f.checkCallAs(q.Get("CallAs")); err != nil {
		return "", err
	}
	u, token := q.definition(), q.Get("ClientRequestToken")
	s := StackSet{
		Name:           q.Get("StackSetName"),
		ServiceManaged: q.Get("PermissionModel") == string(types.PermissionModelsServiceManaged),
		TemplateURL:    u.url, Tags: u.tags, Description: u.description, Capabilities: u.capabilities,
		AdministrationRoleARN: u.adminRole, ExecutionRoleName: u.execRole,
		ManagedExecution: aws.ToBool(u.managedExecution),
	}
	switch old := f.sets[s.Name]; {
	case s.ServiceManaged && f.opts.DelegatedAdmin && q.Get("CallAs") != delegatedAdmin:
		return "", invalid("You must be the management account or delegated admin account of an organization " +
			"before operating a SERVICE_MANAGED stack set")
	case s.ServiceManaged && u.autoDeployment == nil:
		return "", invalid("AutoDeployment is required")
	case f.facts.AcceptReplays && old != nil && token != "" && old.createToken == token:
		return text("StackSetId", old.id), nil
	}
	if auto := u.autoDeployment; auto != nil {
		s.AutoDeployment, s.RetainStacksOnAccountRemoval, s.DependsOn = auto.enabled, auto.retain, auto.dependsOn
	}
	var bodyErr, valuesErr error
	s.TemplateBody, bodyErr = f.fetchTemplate(u.body, u.url)
	s.Parameters, valuesErr = givenValues(u.parameters, nil)
	if err := cmp.Or(bodyErr, valuesErr); err != nil {
		return "", err
	}
	set, err := f.createSet(s)
	if err != nil {
		return "", err
	}
	set.createToken = token
	return text("StackSetId", set.id), nil
}

func (f *Fake) updateStackSet(set *stackSet, q form) (markup, error) {
	return started(f.updateSet(set, q.definition()))
}

// deleteStackSet answers success for a set that does not exist, or that the caller cannot see.
func (f *Fake) deleteStackSet(q form) (markup, error) {
	if set, _ := f.find(f.sets, q.Get("StackSetName"), q.Get("CallAs")); set != nil {
		return "", f.deleteSet(set)
	}
	return "", f.checkCallAs(q.Get("CallAs"))
}

func (f *Fake) stopOperation(set *stackSet, q form) (markup, error) {
	op, err := set.operation(q.Get("OperationId"))
	if err != nil {
		return "", err
	}
	return "", f.stop(op)
}

// started is the reply to a request that starts an operation.
func started(op *operation, err error) (markup, error) {
	if err != nil {
		return "", err
	}
	return text("OperationId", op.id), nil
}

// page is the reply to a request for a list.
func page[T any](f *Fake, q form, items []T, show func(T) markup) (markup, error) {
	limit := int(cmp.Or(aws.ToInt32(q.number("MaxResults")), maxPage))
	items, next, ok := wire.Page(f.paging(), items, q.Get("NextToken"), limit)
	if !ok || limit > maxPage {
		return "", invalid("Invalid NextToken or MaxResults")
	}
	return list("Summaries", items, show) + text("NextToken", next), nil
}

// passes reports whether a value passes a list's filter, which is "" if the request has none.
func passes[S ~string](filter string, value S) bool { return filter == "" || filter == string(value) }

// without returns the items that are not dropped. It copies only if one is, since every page of a
// long list comes through here.
func without[T any](items []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(items, drop) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), drop)
}
