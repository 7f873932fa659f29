package awsteady

import (
	"cmp"
	"strings"

	"github.com/awsteady/awsteady/internal/oneline"
)

// Action says what a [Change] does.
type Action string

// The actions.
const (
	Add    Action = "add"
	Update Action = "update"
	Remove Action = "remove"
)

// Change is one difference that a call made or, with DryRun, would make.
type Change struct {
	Resource, Path string // what changed, and which part of it
	Action         Action
	Before, After  string // both empty when Sensitive
	Sensitive      bool   // the values are, or may be, secret
}

// String returns one readable line. Of two long values it shows the text around each difference, and of one long
// value its start:
//
//	update us-east-1_Example/web RefreshTokenValidity: 30 days -> 7 days
//	update Auditor InlinePolicy: …"s3:List*","iam:Get*"],"Resource":"*"… -> …"s3:List*","iam:*"],"Resource":"*"…
func (c Change) String() string {
	const maxValue = 300
	text := oneline.Escape(strings.TrimSpace(string(c.Action) + " " + c.Resource + " " + c.Path))
	before, after := oneline.Contrast(c.Before, c.After, maxValue)
	switch {
	case c.Sensitive:
		return text + ": (sensitive)"
	case before == "" && after == "":
		return text
	case c.Action == Add && before == "":
		return text + ": " + after
	case c.Action == Remove && after == "":
		return text + ": " + before
	}
	return text + ": " + cmp.Or(before, "(none)") + " -> " + cmp.Or(after, "(none)")
}
