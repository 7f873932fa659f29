package stackset

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/awsteady/awsteady/internal/ident"
	"github.com/awsteady/awsteady/stackset/internal/collect"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// InstanceID is Terraform's ID for the instances of some targets in one region.
//
// An ID holds no account filter. If the instances were deployed with one, give it
// again with every call: the OUs alone are a wider target.
type InstanceID struct {
	StackSetName string
	Targets      []string // accounts, or OUs and roots
	Region       string
	CallAs       types.CallAs // empty if the ID has none
}

// ParseInstanceID reads "set,target[/target…],region[,call_as]".
// A malformed ID gives an [*awsteady.InvalidInputError].
func ParseInstanceID(id string) (InstanceID, error) {
	parsed, err := parseInstanceID(id)
	if err != nil {
		return InstanceID{}, fmt.Errorf("stackset: %w", err)
	}
	return parsed, nil
}

func parseInstanceID(id string) (InstanceID, error) {
	const field, fewest, most = "ID", 3, 4
	parts := strings.SplitN(ident.Trim(id), ",", most+1)
	if len(parts) < fewest || len(parts) > most {
		return InstanceID{}, ident.Invalid(field, id, `want "set,target[/target…],region[,call_as]"`)
	}
	set, err := setinput.ParseRef(field+" (stack set)", parts[0])
	if err != nil {
		return InstanceID{}, err
	}
	parsed := InstanceID{StackSetName: set.NameOrID}
	if set.Region != "" {
		parsed.StackSetName = ident.Trim(parts[0]) // The ARN's region is checked when it is used.
	}
	if parsed.Targets, err = parseTargets(field+" (target)", parts[1]); err != nil {
		return InstanceID{}, err
	}
	parsed.Targets = collect.Unique(parsed.Targets)
	if parsed.Region, err = ident.Region(field+" (region)", parts[2]); err != nil {
		return InstanceID{}, err
	}
	if len(parts) == most {
		parsed.CallAs, err = setinput.Enum(field+" (call_as)", types.CallAs(parts[3]))
	}
	return parsed, err
}

// String returns the ID in the form that [ParseInstanceID] reads.
func (id InstanceID) String() string {
	text := id.StackSetName + "," + strings.Join(id.Targets, "/") + "," + id.Region
	if id.CallAs != "" {
		text += "," + string(id.CallAs)
	}
	return text
}
