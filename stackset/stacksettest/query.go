package stacksettest

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// setHandler answers an action on the set that the request names.
type setHandler func(*Fake, *stackSet, form) (markup, error)

var (
	setReads = map[string]setHandler{
		"DescribeStackSet":             (*Fake).describeStackSet,
		"DescribeStackInstance":        (*Fake).describeStackInstance,
		"DescribeStackSetOperation":    (*Fake).describeOperation,
		"ListStackInstances":           (*Fake).listStackInstances,
		"ListStackSetOperations":       (*Fake).listOperations,
		"ListStackSetOperationResults": (*Fake).listResults,
	}
	setWrites = map[string]setHandler{
		"UpdateStackSet":        (*Fake).updateStackSet,
		"DeleteStackSet":        func(f *Fake, set *stackSet, _ form) (markup, error) { return "", f.deleteSet(set) },
		"CreateStackInstances":  instancesHandler(types.StackSetOperationActionCreate),
		"UpdateStackInstances":  instancesHandler(types.StackSetOperationActionUpdate),
		"DeleteStackInstances":  instancesHandler(types.StackSetOperationActionDelete),
		"StopStackSetOperation": (*Fake).stopOperation,
	}
)

func (f *Fake) serveQuery(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The Server has read it once already.
	q := form{url.Values{}}
	for pair := range strings.SplitSeq(string(body), "&") {
		// One pair at a time, since url.ParseQuery caps their number.
		if values, err := url.ParseQuery(pair); err == nil {
			for name, value := range values {
				q.Values[name] = value
			}
		}
	}
	action := q.Get("Action")
	result, err := f.answer(action, q)
	if err != nil {
		wire.WriteError(w, r, err)
		return
	}
	w.Header().Set("X-Amzn-Requestid", wire.RequestID)
	w.Header().Set("Content-Type", "text/xml")
	_, _ = io.WriteString(w, string(element(action+"Response", element(action+"Result", result), element("ResponseMetadata", text("RequestId", wire.RequestID)))))
}

func (f *Fake) answer(action string, q form) (markup, error) {
	sets, handle := f.sets, setWrites[action]
	switch {
	case f.overQuota(action):
		return "", wire.Errorf("Throttling", "Rate exceeded")
	case action == "CreateStackSet":
		return f.createStackSet(q)
	case action == "GetTemplateSummary":
		return f.templateSummary(q)
	case setReads[action] != nil:
		sets, handle = f.visible(), setReads[action]
	case handle == nil:
		return "", wire.Errorf("InvalidAction", "the fake does not implement %q", action)
	}
	set, err := f.find(sets, q.Get("StackSetName"), q.Get("CallAs"))
	if err != nil {
		return "", err
	}
	return handle(f, set, q)
}

func (f *Fake) createStackSet(q form) (markup, error) {
	u, token := q.definition(), q.Get("ClientRequestToken")
	def := StackSet{
		Name: q.Get("StackSetName"), ServiceManaged: q.Get("PermissionModel") == string(types.PermissionModelsServiceManaged),
		TemplateURL: u.url, Tags: u.tags, Description: u.description, Capabilities: u.capabilities,
		AdministrationRoleARN: u.adminRole, ExecutionRoleName: u.execRole, ManagedExecution: aws.ToBool(u.managedExecution),
	}
	switch delegated, old := q.Get("CallAs") == delegatedAdmin, f.sets[def.Name]; {
	case delegated && !f.opts.DelegatedAdmin:
		return "", invalid("Account used is not a delegated administrator")
	case def.ServiceManaged && !delegated && f.opts.DelegatedAdmin:
		return "", invalid("You must be the management account or delegated admin account of an organization before operating a SERVICE_MANAGED stack set")
	case def.ServiceManaged && u.autoDeployment == nil:
		return "", invalid("AutoDeployment is required")
	case f.facts.AcceptReplays && old != nil && token != "" && old.createToken == token:
		return text("StackSetId", old.id), nil
	}
	if auto := u.autoDeployment; auto != nil {
		def.AutoDeployment, def.RetainStacksOnAccountRemoval, def.DependsOn = auto.enabled, auto.retain, auto.dependsOn
	}
	var bodyErr, valuesErr error
	def.TemplateBody, bodyErr = f.fetchTemplate(u.body, u.url)
	def.Parameters, valuesErr = givenValues(u.parameters, nil)
	if err := cmp.Or(bodyErr, valuesErr); err != nil {
		return "", err
	}
	set, err := f.createSet(def)
	if err != nil {
		return "", err
	}
	set.createToken = token
	return text("StackSetId", set.id), nil
}

func (f *Fake) updateStackSet(set *stackSet, q form) (markup, error) {
	if r := q.instanceRequest(""); len(r.regions)+len(r.accounts)+len(r.targets.ous)+len(r.targets.accounts) > 0 {
		return "", wire.Errorf("InvalidAction", "the fake does not implement an UpdateStackSet with targets")
	}
	return started(f.updateSet(set, q.definition()))
}

func instancesHandler(action types.StackSetOperationAction) setHandler {
	return func(f *Fake, set *stackSet, q form) (markup, error) {
		return started(f.changeInstances(set, q.instanceRequest(action)))
	}
}

func started(op *operation, err error) (markup, error) {
	if err != nil {
		return "", err
	}
	return text("OperationId", op.id), nil
}

func (f *Fake) stopOperation(set *stackSet, q form) (markup, error) {
	op, err := set.operation(q.Get("OperationId"))
	if err != nil {
		return "", err
	}
	return "", f.stop(set, op)
}
