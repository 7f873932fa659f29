// Command table prints the workloads' figures beside their budgets, as Markdown.
// Run it in the checkout. Virtual time exists only in tests, so it runs those.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/awsteady/awsteady/internal/testing/workload"
)

func main() {
	tests := exec.Command("go", "test", "-count=1", "-v", "-run=^TestWorkloads", "github.com/awsteady/awsteady/...")
	tests.Env = append(os.Environ(), "AWSTEADY_LONG_WORKLOADS=1")
	out, err := tests.CombinedOutput()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s\n%v\n", out, err)
		os.Exit(1)
	}
	fmt.Println("| Workload | Measured | At most |\n|---|---|---|")
	for line := range strings.Lines(string(out)) {
		if _, row, ok := strings.Cut(line, workload.RowPrefix); ok {
			fmt.Print("| ", row)
		}
	}
}
