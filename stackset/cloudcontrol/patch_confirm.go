package cloudcontrol

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/awsteady/awsteady"
	"github.com/awsteady/awsteady/internal/jsondoc"
	"github.com/awsteady/awsteady/internal/sleep"
)

// confirmTimeout is how long a read may lag behind a request that has ended.
const confirmTimeout = 15 * time.Second

// confirm reads back the changes that AWS is known, or likely, to pass over while it reports success.
func (c *patchCall) confirm(ctx context.Context) error {
	doubtful := c.plan.doubtful()
	if len(doubtful) == 0 {
		return nil
	}
	for deadline := time.Now().Add(confirmTimeout); ; {
		_, now, err := c.read(ctx, c.result.StackSetID)
		if err != nil {
			return fmt.Errorf("%s succeeded, but cannot be confirmed: %w", requestOperation(c.result.RequestToken, c.desired.name), err)
		}
		ignored := slices.DeleteFunc(slices.Clone(doubtful), func(property string) bool { return !same(now.Get(property), c.plan.state.Get(property)) })
		if len(ignored) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			c.result.Changes = slices.DeleteFunc(c.result.Changes, func(c awsteady.Change) bool { return slices.Contains(ignored, c.Path) })
			return fmt.Errorf("%s: Cloud Control reported success, but left %s as it was; use stackset.UpdateStackSet",
				requestOperation(c.result.RequestToken, c.desired.name), strings.Join(ignored, " and "))
		}
		if err := sleep.For(ctx, confirmTimeout/5); err != nil {
			return err
		}
	}
}

// doubtful returns the changed properties that AWS's handler may ignore. It does not compare
// Capabilities, and sends a removal as an omission, which may keep the old value.
func (p *plan) doubtful() []string {
	alone := !slices.ContainsFunc(p.touched, func(property string) bool { return property != capabilities && p.redefines(property) })
	var doubtful []string
	for _, property := range [...]string{capabilities, description, autoDeployment} {
		removed, uncompared := same(p.wanted.Get(property), jsondoc.Value{}), property == capabilities && alone
		if p.differs(property) && (removed || uncompared) {
			doubtful = append(doubtful, property)
		}
	}
	return doubtful
}
