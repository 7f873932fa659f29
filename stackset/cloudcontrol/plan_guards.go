package cloudcontrol

import (
	"unicode/utf8"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
	"github.com/awsteady/awsteady/stackset/internal/setinput"
)

// checkValues refuses values that have the right shape and are still ambiguous or sure to fail.
func (p *plan) checkValues() error {
	for _, o := range p.ops {
		if p.empties(o) {
			return invalidPatch("%s: an empty value would remove all that it holds; to mean that, use the operation remove",
				oneline.Clip(o.path.property(), longestName))
		}
	}
	for _, list := range [...]struct{ property, key string }{{tags, "Key"}, {parameters, parameterKey}} {
		if !p.sets(list.property) {
			continue
		}
		if key, ok := repeatedKey(p.wanted.Get(list.property), list.key); ok {
			return invalidPatch("%s: %s would have two values; replace the one that is there", list.property, key)
		}
	}
	if body := p.wanted.Get(templateBody).Text; len(body) > setinput.MaxBodyBytes && p.differs(templateBody) {
		return invalidPatch("%s: is %d bytes long, and the limit is %d; put it in S3 and give %s",
			templateBody, len(body), setinput.MaxBodyBytes, templateURL)
	}
	if p.wanted.Get(callAs).Text == "DELEGATED_ADMIN" && p.state.Get(permissionModel).Text == "SELF_MANAGED" {
		return invalidPatch("%s: DELEGATED_ADMIN works only on a service-managed set", callAs)
	}
	given := p.wanted.Get(preferences)
	for _, name := range []string{"FailureTolerance", "MaxConcurrent"} {
		if given.Has(name+"Count") && given.Has(name+"Percentage") {
			return invalidPatch("%s: give %sCount or %[2]sPercentage, not both; a zero counts as given", preferences, name)
		}
	}
	return nil
}

// empties reports whether o, by giving an empty list or object, leaves nothing of what a property holds.
func (p *plan) empties(o patchOp) bool {
	collection := o.value.Kind == jsondoc.Array || o.value.Kind == jsondoc.Object
	if o.op == opTest || len(o.path) > 1 || !collection || len(o.value.Children) > 0 {
		return false
	}
	property := o.path.property()
	return len(p.state.Get(property).Children) > 0 && len(p.wanted.Get(property).Children) == 0
}

// longestName bounds a property's name in a message, since the patch may invent one.
const longestName = 100

// checkSendable refuses a patch for what AWS would do with the parts that it leaves alone.
func (p *plan) checkSendable() error {
	if p.failedTest != nil || len(p.touched) == 0 {
		return p.failedTest
	}
	if length := utf8.RuneCountInString(p.wanted.Get(templateBody).Text); length > setinput.MaxBodyBytes {
		return invalidPatch("Cloud Control resends the set's template, and its %d characters are over the limit of %d for %s; "+
			"add %s to the patch, or use stackset.UpdateStackSet",
			length, setinput.MaxBodyBytes, templateBody, templateURL)
	}
	if key, ok := maskedKey(p.wanted.Get(parameters)); ok && p.redefines() {
		return invalidPatch("Cloud Control would store %s over the NoEcho parameter %s; "+
			"give its value in the patch, or use stackset.UpdateStackSet, which keeps it", setinput.Masked, key)
	}
	return nil
}

// maskedKey returns, in quotes, the first key in a list of parameters whose value is the mask.
func maskedKey(list jsondoc.Value) (string, bool) {
	for _, parameter := range list.Children {
		if parameter.Get(parameterValue).Text == setinput.Masked {
			return oneline.Quote(parameter.Get(parameterKey).Text), true
		}
	}
	return "", false
}

// repeatedKey returns, in quotes, the first key that two items of a list share.
func repeatedKey(list jsondoc.Value, member string) (string, bool) {
	seen := map[string]bool{}
	for _, item := range list.Children {
		key := item.Get(member).Text
		if seen[key] {
			return oneline.Quote(key), true
		}
		seen[key] = true
	}
	return "", false
}
