package stacksettest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const maxPage = 100

func page[T any](f *Fake, q form, items []T, show func(T) markup) (markup, error) {
	limit := int(cmp.Or(aws.ToInt32(q.number("MaxResults")), maxPage))
	items, next, ok := wire.Page(wire.Paging{Size: f.opts.PageSize, Empty: f.opts.EmptyPages}, items, q.Get("NextToken"), limit)
	if !ok || limit > maxPage {
		return "", invalid("Invalid NextToken or MaxResults")
	}
	return list("Summaries", items, show) + text("NextToken", next), nil
}

func (*Fake) describeStackSet(set *stackSet, _ form) (markup, error) {
	model, auto := types.PermissionModelsSelfManaged, markup("")
	if set.ServiceManaged {
		model = types.PermissionModelsServiceManaged
		auto = boolean("Enabled", set.AutoDeployment)
		if set.AutoDeployment {
			auto += boolean("RetainStacksOnAccountRemoval", set.RetainStacksOnAccountRemoval)
		}
		auto = element("AutoDeployment", auto, list("DependsOn", set.DependsOn, escape))
	}
	return element("StackSet",
		text("StackSetName", set.Name), text("StackSetId", set.id), text("StackSetARN", set.arn()), text("Status", types.StackSetStatusActive),
		text("Description", set.Description), text("TemplateBody", set.TemplateBody), text("PermissionModel", model), auto,
		parameterList("Parameters", set.template.shown(set.Parameters)), pairList("Tags", "Key", "Value", set.Tags),
		list("Capabilities", set.Capabilities, escape),
		text("AdministrationRoleARN", set.AdministrationRoleARN), text("ExecutionRoleName", set.ExecutionRoleName),
		element("ManagedExecution", boolean("Active", set.ManagedExecution)),
		list("OrganizationalUnitIds", set.targetOUs(), escape), list("Regions", set.regions(), escape),
	), nil
}

func (f *Fake) templateSummary(q form) (markup, error) {
	t, err := f.namedTemplate(q)
	if err != nil {
		return "", err
	}
	var capabilities []types.Capability
	if t.needsIAM() {
		capabilities = append(capabilities, types.CapabilityCapabilityIam)
	}
	declared := list("Parameters", slices.Sorted(maps.Keys(t.Parameters)), func(key string) markup {
		shown := text("ParameterKey", key) + text("ParameterType", t.Parameters[key].Type) + boolean("NoEcho", t.noEcho(key))
		if fallback := t.Parameters[key].Default; fallback != nil {
			shown += element("DefaultValue", escape(*fallback))
		}
		return shown
	})
	return join(declared, text("Description", t.Description), list("ResourceTypes", t.resourceTypes(), escape),
		list("Capabilities", capabilities, escape), text("Version", "2010-09-09")), nil
}

func (f *Fake) namedTemplate(q form) (template, error) {
	if q.Has("StackSetName") {
		set, err := f.find(f.visible(), q.Get("StackSetName"), q.Get("CallAs"))
		if err != nil {
			return template{}, err
		}
		return set.template, nil
	}
	body, err := f.fetchTemplate(q.Get("TemplateBody"), q.Get("TemplateURL"))
	if err != nil {
		return template{}, err
	}
	return parseTemplate(body)
}

func (s *stackSet) showInstance(p place) markup {
	in := s.instances[p]
	status, stack := types.StackInstanceStatusOutdated, ""
	if in.Current() {
		status = types.StackInstanceStatusCurrent
	} else if in.Status == types.StackInstanceDetailedStatusInoperable {
		status = types.StackInstanceStatusInoperable
	}
	if in.hasStack {
		stack = "arn:aws:cloudformation:" + in.Region + ":" + in.Account + ":stack/StackSet-" + s.Name + "/" + wire.RequestID
	}
	return join(text("StackSetId", s.id), text("Account", in.Account), text("Region", in.Region), element("OrganizationalUnitId", escape(in.OU)),
		text("StackId", stack), text("Status", status), text("StatusReason", in.Reason), text("LastOperationId", in.LastOperationID),
		element("StackInstanceStatus", text("DetailedStatus", in.Status)))
}

func (f *Fake) describeStackInstance(set *stackSet, q form) (markup, error) {
	p := place{q.Get("StackInstanceAccount"), q.Get("StackInstanceRegion")}
	in, ok := set.instances[p]
	if !ok {
		return "", notFound("StackInstanceNotFoundException", "StackInstance not found")
	}
	if f.facts.MaskOverrides {
		in.Overrides = set.template.shown(in.Overrides)
	}
	return element("StackInstance", set.showInstance(p), parameterList("ParameterOverrides", in.Overrides)), nil
}

func (f *Fake) listStackInstances(set *stackSet, q form) (markup, error) {
	filters := q.pairs("Filters", ".Name", ".Values")
	account, region := q.Get("StackInstanceAccount"), q.Get("StackInstanceRegion")
	differs := func(wanted, value string) bool { return wanted != "" && wanted != value }
	places := set.places()
	if len(filters) > 0 || account != "" || region != "" && slices.ContainsFunc(places, func(p place) bool { return p.region != region }) {
		places = slices.DeleteFunc(slices.Clone(places), func(p place) bool {
			return differs(account, p.account) || differs(region, p.region) || len(filters) > 0 &&
				(differs(filters["DETAILED_STATUS"], string(set.instances[p].Status)) || differs(filters["LAST_OPERATION_ID"], set.instances[p].LastOperationID))
		})
	}
	return page(f, q, places, set.showInstance)
}

func (f *Fake) showOperation(op *operation) markup {
	details := number("FailedStackInstancesCount", op.count(types.StackInstanceDetailedStatusFailed))
	if !f.facts.NoProgress {
		completed := len(op.results) - op.count(types.StackInstanceDetailedStatusPending)
		details += number("TotalStackInstancesCount", len(op.results)) +
			element("Stages", element("StackInstancesDeployment", number("CompletedStackInstancesCount", completed)))
	}
	return join(text("OperationId", op.id), text("Action", op.action), text("Status", op.status),
		timestamp("CreationTimestamp", op.created), timestamp("EndTimestamp", op.ended), element("StatusDetails", details))
}

func (f *Fake) describeOperation(set *stackSet, q form) (markup, error) {
	op, err := set.operation(q.Get("OperationId"))
	if err != nil {
		return "", err
	}
	return element("StackSetOperation", f.showOperation(op), text("StackSetId", set.id), element("DeploymentTargets",
		list("OrganizationalUnitIds", op.targets.ous, escape), list("Accounts", op.targets.accounts, escape), text("AccountFilterType", op.targets.filter))), nil
}

func (f *Fake) listOperations(set *stackSet, q form) (markup, error) {
	newestFirst := slices.Clone(set.operations)
	slices.Reverse(newestFirst)
	return page(f, q, newestFirst, f.showOperation)
}

func (f *Fake) listResults(set *stackSet, q form) (markup, error) {
	op, err := set.operation(q.Get("OperationId"))
	if err != nil {
		return "", err
	}
	wanted := q.pairs("Filters", ".Name", ".Values")["OPERATION_RESULT_STATUS"]
	status := func(r result) string {
		if r.status == types.StackInstanceDetailedStatusSkippedSuspendedAccount {
			return f.facts.SuspendedResult
		}
		return string(r.status)
	}
	rows := op.results
	if hidden := func(r result) bool { return status(r) == "" || wanted != "" && wanted != status(r) }; slices.ContainsFunc(rows, hidden) {
		rows = slices.DeleteFunc(slices.Clone(rows), hidden)
	}
	return page(f, q, rows, func(r result) markup {
		return join(text("Account", r.account), text("Region", r.region), text("OrganizationalUnitId", r.ou), text("Status", status(r)), text("StatusReason", r.reason))
	})
}
