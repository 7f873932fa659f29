// Package workload holds the jobs by which the library's speed is judged. Each
// runs against a fake with default options, in virtual time, and has a budget.
package workload

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

// Workload is one job. Run is called inside a synctest bubble, and fails t if the job is not done right.
type Workload struct {
	Name string
	Run  func(t *testing.T) []Figure
}

// Figure is one measurement beside its budget.
type Figure struct {
	Unit          string // such as "s" or "requests"
	Value, AtMost float64
}

// RowPrefix marks the log lines from which the benchmark command builds its table.
const RowPrefix = "workload | "

// Check runs each workload as a subtest, fails those over budget, and logs a table row for each.
func Check(t *testing.T, workloads []Workload) {
	t.Helper()
	for _, w := range workloads {
		t.Run(w.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var measured, budget []string
				for _, f := range w.Run(t) {
					measured = append(measured, fmt.Sprintf("%.4g %s", f.Value, f.Unit))
					budget = append(budget, fmt.Sprintf("%.4g %s", f.AtMost, f.Unit))
					if f.Value > f.AtMost {
						t.Errorf("%g %s is over the budget of %g", f.Value, f.Unit, f.AtMost)
					}
				}
				t.Logf("%s%s | %s | %s |", RowPrefix, w.Name, strings.Join(measured, ", "), strings.Join(budget, ", "))
			})
		})
	}
}
