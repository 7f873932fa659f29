package stacksettest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

// resourceRequest is one UpdateResource, which the resource handler works through step by step.
type resourceRequest struct {
	token     string
	input     resourceInput
	set       *stackSet
	steps     []handlerStep // those not yet begun
	running   *operation    // of the latest step
	cancelled bool

	started, ended             time.Time
	status, errorCode, message string // once it has ended
}

// handlerStep is one call that the handler makes to CloudFormation.
type handlerStep struct {
	start func() (*operation, error)
	// failsIfBusy is true of a create of instances. The handler waits for a busy set in its other steps.
	failsIfBusy bool
}

// handlerSteps returns what the handler does, in its order, to take a set from one model to another.
func (f *Fake) handlerSteps(set *stackSet, roleARN string, previous, desired resourceModel) []handlerStep {
	_, err := f.find(f.sets, set.id, desired.CallAs)
	if err = cmp.Or(err, checkGroups(set, desired.StackInstancesGroup)); err != nil {
		return []handlerStep{{start: func() (*operation, error) { return nil, err }}}
	}
	var steps []handlerStep
	add := func(action string, start func() (*operation, error)) {
		if err := f.checkRole(roleARN, action, set); err != nil {
			start = func() (*operation, error) { return nil, err }
		}
		steps = append(steps, handlerStep{start: start, failsIfBusy: action == "CreateStackInstances"})
	}
	update := func(u setUpdate) {
		u.preferences = desired.OperationPreferences
		add("UpdateStackSet", func() (*operation, error) { return f.updateSet(set, u) })
	}
	change := func(action string, r instanceRequest) {
		r.preferences = desired.OperationPreferences
		add(action, func() (*operation, error) { return f.changeInstances(set, r) })
	}
	if active := desired.ManagedExecution != nil && desired.ManagedExecution.Active; active != set.ManagedExecution {
		update(setUpdate{
			usePreviousTemplate: true, managedExecution: aws.Bool(active),
			description: previous.Description, capabilities: previous.Capabilities,
			adminRole: previous.AdministrationRoleARN, execRole: previous.ExecutionRoleName,
		})
	}
	if f.facts.DeleteOmittedInstances && desired.StackInstancesGroup == nil && len(set.instances) > 0 {
		change("DeleteStackInstances", deleteAll(set))
	}
	if u := desired.update(); f.redefines(previous.update(), u) {
		update(u)
	}
	for _, group := range desired.StackInstancesGroup {
		t := group.DeploymentTargets
		change("CreateStackInstances", instanceRequest{
			action:    actionCreate,
			overrides: nativeParameters(group.ParameterOverrides),
			selection: selection{
				ous: t.OrganizationalUnitIDs, accounts: t.Accounts, filter: t.AccountFilterType, regions: group.Regions,
			},
		})
	}
	return steps
}

// checkGroups refuses what the handler refuses before its first call.
func checkGroups(set *stackSet, groups []modelGroup) error {
	for _, group := range groups {
		t := group.DeploymentTargets
		both := len(t.OrganizationalUnitIDs) > 0 && len(t.Accounts) > 0
		switch {
		case set.ServiceManaged && len(t.OrganizationalUnitIDs) == 0:
			return invalid("OrganizationalUnitIds should be specified in SERVICE_MANAGED mode")
		case both && cmp.Or(t.AccountFilterType, types.AccountFilterTypeNone) == types.AccountFilterTypeNone:
			return invalid(
				"AccountFilterType should be specified when both OrganizationalUnitIds and Accounts are provided")
		case t.AccountFilterType == types.AccountFilterTypeUnion:
			return invalid("UNION is not a valid AccountFilterType")
		}
	}
	return nil
}

func deleteAll(set *stackSet) instanceRequest {
	r := instanceRequest{action: actionDelete, selection: selection{ous: set.knownOUs(), regions: set.regions()}}
	if !set.ServiceManaged {
		for _, p := range set.places() {
			r.accounts = append(r.accounts, p.account)
		}
	}
	return r
}

// update returns the UpdateStackSet that the handler sends for a model. Absent lists go
// as empty ones, and parameter values go as they are, the mask included.
func (m resourceModel) update() setUpdate {
	u := setUpdate{
		body: m.TemplateBody, url: m.TemplateURL, description: m.Description, tags: map[string]string{},
		parameters: nativeParameters(m.Parameters), capabilities: slices.Sorted(slices.Values(m.Capabilities)),
		adminRole: m.AdministrationRoleARN, execRole: m.ExecutionRoleName,
	}
	for _, tag := range m.Tags {
		u.tags[tag.Key] = tag.Value
	}
	if auto := m.AutoDeployment; auto != nil {
		u.autoDeployment = &autoDeployment{auto.Enabled, auto.RetainStacksOnAccountRemoval, auto.DependsOn}
	}
	return u
}

func nativeParameters(list []modelParameter) []parameter {
	parameters := []parameter{}
	for _, p := range list {
		parameters = append(parameters, parameter{key: p.ParameterKey, value: p.ParameterValue})
	}
	slices.SortFunc(parameters, func(a, b parameter) int { return strings.Compare(a.key, b.key) })
	return parameters
}

func (f *Fake) redefines(previous, desired setUpdate) bool {
	if !f.facts.CompareCapabilities {
		desired.capabilities = previous.capabilities
	}
	return !reflect.DeepEqual(previous, desired)
}

// advanceRequests begins each step that is due. A step begins when the fake next looks,
// which may be after the one before it ended.
func (f *Fake) advanceRequests() {
	for _, r := range f.cloudControl.requests {
		for r.ended.IsZero() && (r.running == nil || r.running.done()) {
			if !r.proceed() {
				break
			}
		}
	}
}

// proceed ends the request or begins its next step. It reports false if the set is busy.
func (r *resourceRequest) proceed() bool {
	switch {
	case r.cancelled:
		r.end("CANCEL_COMPLETE", "", "")
	case r.running != nil && r.running.status != types.StackSetOperationStatusSucceeded:
		r.end("FAILED", "NotStabilized", failureMessage(r.running))
	case len(r.steps) == 0:
		r.end("SUCCESS", "", "")
	default:
		op, err := r.steps[0].start()
		var refusal *wire.Error
		if !errors.As(err, &refusal) {
			r.running, r.steps = op, r.steps[1:]
			break
		}
		if refusal.Code == "OperationInProgressException" && !r.steps[0].failsIfBusy {
			return false
		}
		r.running = nil
		status := cmp.Or(refusal.Status, http.StatusBadRequest)
		message := fmt.Sprintf("%s (Service: CloudFormation, Status Code: %d)", refusal.Message, status)
		r.end("FAILED", handlerErrorCode(refusal), message)
	}
	return true
}

func (r *resourceRequest) end(status, errorCode, message string) {
	r.status, r.errorCode, r.message, r.ended = status, errorCode, message, time.Now()
	if r.running != nil {
		r.ended = r.running.ended
	}
}

func handlerErrorCode(refusal *wire.Error) string {
	switch refusal.Code {
	case "StackSetNotFoundException":
		return "NotFound"
	case "AccessDenied":
		return "AccessDenied"
	case "ValidationError":
		return "InvalidRequest"
	}
	return "GeneralServiceException"
}

// failureMessage gives each reason once, and no account or region.
func failureMessage(op *operation) string {
	const longest = 850
	reasons := map[string]bool{}
	for _, r := range op.results {
		if r.status == statusFailed {
			reasons["["+r.reason+"]"] = true
		}
	}
	message := "Stack set operation [" + op.id + "] was unexpectedly stopped or failed. status reason(s): " +
		strings.Join(slices.Sorted(maps.Keys(reasons)), " ")
	if len(message) > longest {
		message = message[:longest] + "... Use list-stack-set-operation-results for more information."
	}
	return message
}
