package cloudcontrol

import (
	"slices"
	"strconv"
	"strings"

	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/oneline"
)

// allWarnings returns the warnings of the repair, and what Cloud Control will not tell about the patch.
func (p *plan) allWarnings() []string {
	warnings := slices.Concat(p.warnings, preferenceWarnings(p.wanted.Get(preferences)))
	if p.mayDropOverrides() {
		warnings = append(warnings,
			"instances that "+instanceGroups+" names may lose the overrides that it does not give; package stackset keeps them")
	}
	if doubtful := p.questionMarksSentBack(); len(doubtful) > 0 {
		warnings = append(warnings, `AWS may read a character beyond ASCII as "?", and Cloud Control stores what it reads: `+
			"if a \"?\" in "+oneline.Clip(strings.Join(doubtful, ", "), 300)+" stood for one, give the true text in the patch")
	}
	return warnings
}

// mayDropOverrides reports whether the patch may remove overrides of instances, which Cloud Control cannot read.
func (p *plan) mayDropOverrides() bool {
	return p.sets(instanceGroups) && len(p.state.Get(parameters).Children)+len(p.wanted.Get(parameters).Children) > 0
}

// questionMarksSentBack names the settings that the handler will write as it read them, and that may be damaged.
func (p *plan) questionMarksSentBack() []string {
	// One character beyond ASCII in the read shows that AWS keeps them.
	if read := p.state.JSON(); !p.redefines() && !p.differs(managedExecution) || questionMarks(read) != read {
		return nil
	}
	var doubtful []string
	for _, property := range []string{description, templateBody, parameters, tags} {
		wanted := settingsOf(p.wanted, property)
		for key, value := range settingsOf(p.state, property) {
			if strings.Contains(key+value.Text, "?") && same(value, wanted[key]) {
				doubtful = append(doubtful, setting{property, key}.String())
			}
		}
	}
	slices.Sort(doubtful)
	return doubtful
}

func preferenceWarnings(given jsondoc.Value) []string {
	number := func(name string) float64 {
		n, _ := strconv.ParseFloat(given.Get(name).Text, 64) // It is 0 if it is absent.
		return n
	}
	var warnings []string
	for _, name := range []string{"FailureToleranceCount", "FailureTolerancePercentage"} {
		if number(name) > 0 {
			warnings = append(warnings,
				"Cloud Control reports success even if instances fail within "+name+"; stackset.ListStackInstances shows them")
		}
	}
	// A tolerance that is a percentage, or a percentage beside a count, cannot be judged without the number of accounts.
	tolerance := number("FailureToleranceCount")
	heldBack := number("MaxConcurrentCount") > tolerance+1 || number("MaxConcurrentPercentage") > 0 && tolerance == 0
	if heldBack && number("FailureTolerancePercentage") == 0 && given.Get("ConcurrencyMode").Text != "SOFT_FAILURE_TOLERANCE" {
		warnings = append(warnings,
			"AWS holds concurrency to the failure tolerance plus one; "+
				"to lift that, set ConcurrencyMode to SOFT_FAILURE_TOLERANCE")
	}
	return warnings
}
