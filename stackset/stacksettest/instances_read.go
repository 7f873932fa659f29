package stacksettest

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/testing/wire"
)

const maxFilters = 3

func (f *Fake) describeStackInstance(set *stackSet, q form) (markup, error) {
	set = f.behind(set, f.opts.ReadLag)
	in, ok := set.instances[q.place()]
	if !ok {
		return "", errNoInstance
	}
	if f.facts.MaskOverrides {
		in.Overrides = set.template.masked(in.Overrides)
	}
	return element("StackInstance", set.showInstance(q.place()), parameterList("ParameterOverrides", in.Overrides)), nil
}

func (f *Fake) listStackInstances(set *stackSet, q form) (markup, error) {
	if q.Has("Filters.member.4.Name") {
		return "", invalid("1 validation error detected: Value at 'filters' failed to satisfy constraint: "+
			"Member must have length less than or equal to %d", maxFilters)
	}
	set = f.behind(set, f.opts.ReadLag)
	filters, wanted, places := q.filters(), q.place(), set.places()
	if wanted.account != "" {
		first, _ := slices.BinarySearchFunc(places, place{account: wanted.account}, comparePlaces)
		end, _ := slices.BinarySearchFunc(places, place{account: wanted.account + "\x00"}, comparePlaces)
		places = places[first:end]
	}
	if wanted.region != "" {
		places = without(places, func(p place) bool { return p.region != wanted.region })
	}
	if len(filters) > 0 {
		places = without(places, func(p place) bool {
			in := set.instances[p]
			return !passes(filters["DETAILED_STATUS"], in.Status) ||
				!passes(filters["LAST_OPERATION_ID"], in.LastOperationID) ||
				!passes(filters["DRIFT_STATUS"], in.driftStatus())
		})
	}
	return page(f, q, places, set.showInstance)
}

func (i Instance) driftStatus() types.StackDriftStatus {
	return cmp.Or(i.lastCheck.status, types.StackDriftStatusNotChecked)
}

func (s *stackSet) stackID(p place) string {
	if s.instances[p].stack == nil {
		return ""
	}
	return "arn:aws:cloudformation:" + p.region + ":" + p.account + ":stack/StackSet-" + s.Name + "/" + wire.RequestID
}

func (s *stackSet) showInstance(p place) markup {
	in, status := s.instances[p], types.StackInstanceStatusOutdated
	if in.Current() {
		status = types.StackInstanceStatusCurrent
	} else if in.inoperable() {
		status = types.StackInstanceStatusInoperable
	}
	return join(
		text("StackSetId", s.id),
		text("Account", in.Account),
		text("Region", in.Region),
		element("OrganizationalUnitId", escape(in.OU)),
		text("StackId", s.stackID(p)),
		text("Status", status),
		text("StatusReason", in.Reason),
		text("LastOperationId", in.LastOperationID),
		element("StackInstanceStatus", text("DetailedStatus", in.Status)),
		text("DriftStatus", in.driftStatus()),
		timestamp("LastDriftCheckTimestamp", in.lastCheck.at),
	)
}
