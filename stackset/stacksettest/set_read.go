package stacksettest

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// describeStackSet also answers for a deleted set, if it is named by its ID.
func (f *Fake) describeStackSet(q form) (markup, error) {
	name, callAs := q.Get("StackSetName"), q.Get("CallAs")
	set, err := f.find(f.sets, name, callAs)
	if i := slices.IndexFunc(f.deleted, func(s *stackSet) bool { return s.id == name }); i >= 0 {
		set, err = f.find(catalog{f.deleted[i].Name: f.deleted[i]}, name, callAs)
	}
	if err != nil {
		return "", err
	}
	return markup(f.readBack(string(element("StackSet",
		set.summary(),
		text("StackSetARN", set.arn()),
		text("TemplateBody", set.TemplateBody),
		parameterList("Parameters", set.template.masked(set.Parameters)),
		pairList("Tags", "Key", "Value", set.Tags),
		list("Capabilities", set.Capabilities, escape),
		text("AdministrationRoleARN", set.AdministrationRoleARN),
		text("ExecutionRoleName", set.ExecutionRoleName),
		list("OrganizationalUnitIds", set.knownOUs(), escape),
		list("Regions", set.regions(), escape),
		f.showDetection(set.lastDetection()),
	)))), nil
}

// readBack returns a set's text as AWS gives it back. For plain stacks, that is known to be with "?"
// for each character beyond ASCII.
func (f *Fake) readBack(text string) string {
	if !f.facts.QuestionMarks {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r > '\x7f' {
			return '?'
		}
		return r
	}, text)
}

// listStackSets lists deleted sets too, unless the request has a Status.
func (f *Fake) listStackSets(q form) (markup, error) {
	if err := f.checkCallAs(q.Get("CallAs")); err != nil {
		return "", err
	}
	sets := slices.AppendSeq(slices.Clone(f.deleted), maps.Values(f.sets))
	sets = slices.DeleteFunc(sets, func(set *stackSet) bool {
		return !f.sees(set, q.Get("CallAs")) || !passes(q.Get("Status"), set.status())
	})
	slices.SortFunc(sets, func(a, b *stackSet) int { return strings.Compare(a.id, b.id) })
	return page(f, q, sets, func(set *stackSet) markup { return markup(f.readBack(string(set.summary()))) })
}

func (s *stackSet) status() types.StackSetStatus {
	if s.deleted {
		return types.StackSetStatusDeleted
	}
	return types.StackSetStatusActive
}

// summary returns the members that a set's description shares with its row in a list.
func (s *stackSet) summary() markup {
	model, auto := types.PermissionModelsSelfManaged, markup("")
	if s.ServiceManaged {
		model = types.PermissionModelsServiceManaged
		auto = boolean("Enabled", s.AutoDeployment)
		if s.AutoDeployment {
			auto += boolean("RetainStacksOnAccountRemoval", s.RetainStacksOnAccountRemoval)
		}
		auto = element("AutoDeployment", auto, list("DependsOn", s.DependsOn, escape))
	}
	return join(
		text("StackSetName", s.Name),
		text("StackSetId", s.id),
		text("Status", s.status()),
		text("Description", s.Description),
		text("PermissionModel", model),
		auto,
		element("ManagedExecution", boolean("Active", s.ManagedExecution)),
	)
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
		shown := text("ParameterKey", key) + text("ParameterType", t.Parameters[key].Type)
		if fallback := t.Parameters[key].Default; fallback != nil {
			shown += element("DefaultValue", escape(*fallback))
		}
		return shown + boolean("NoEcho", t.noEcho(key))
	})
	return join(
		declared,
		text("Description", t.Description),
		list("ResourceTypes", t.resourceTypes(), escape),
		list("Capabilities", capabilities, escape),
		text("Version", "2010-09-09"),
	), nil
}

func (f *Fake) namedTemplate(q form) (template, error) {
	if q.Has("StackSetName") {
		set, err := f.find(f.sets, q.Get("StackSetName"), q.Get("CallAs"))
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
