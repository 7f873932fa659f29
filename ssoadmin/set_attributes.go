package ssoadmin

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssoadmin/types"

	"github.com/awsteady/awsteady/internal/ident"
)

// attributes are the fields that UpdatePermissionSet writes together, as AWS spells them.
type attributes struct{ description, relayState, duration string }

func attributesOf(set *types.PermissionSet) attributes {
	return attributes{aws.ToString(set.Description), aws.ToString(set.RelayState), aws.ToString(set.SessionDuration)}
}

// attributesEdit keeps each attribute whose field is zero.
type attributesEdit struct {
	description, relayState string
	duration                time.Duration
	removeRelayState        bool
}

// merge returns live after the edit. A value that means the same keeps its spelling.
func (e attributesEdit) merge(live attributes) attributes {
	live.description = cmp.Or(e.description, live.description)
	switch {
	case e.removeRelayState:
		live.relayState = ""
	case e.relayState != "" && e.relayState != ident.TrimSpace(live.relayState):
		live.relayState = e.relayState
	}
	if e.duration != 0 && e.duration != parseDuration(live.duration) {
		live.duration = formatDuration(e.duration)
	}
	return live
}

func (e attributesEdit) shownBy(live attributes) bool { return e.merge(live) == live }

var isoDuration = regexp.MustCompile(`^P(?:0+Y)?(?:0+M)?(?:0+W)?(?:0+D)?T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?$`)

// parseDuration reads an ISO 8601 duration of less than a day, and gives 0 for anything else.
func parseDuration(iso string) time.Duration {
	m := isoDuration.FindStringSubmatch(iso)
	if m == nil {
		return 0
	}
	var d time.Duration
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
		n, _ := strconv.ParseFloat(m[i+1], 64) // An absent number is 0.
		d += time.Duration(n * float64(unit))
	}
	return d.Round(time.Second)
}

func formatDuration(d time.Duration) string {
	var iso strings.Builder
	iso.WriteString("PT")
	for i, n := range []time.Duration{d / time.Hour, d % time.Hour / time.Minute, d % time.Minute / time.Second} {
		if n > 0 {
			fmt.Fprintf(&iso, "%d%c", int64(n), "HMS"[i])
		}
	}
	return iso.String()
}

// shortestDuration returns a duration in its shortest form, however AWS gave it.
func shortestDuration(iso string) string {
	if d := parseDuration(iso); d > 0 {
		return formatDuration(d)
	}
	return iso
}
