package oneline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/awsteady/awsteady/internal/oneline"
)

func actions(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(`"s3:Get%d"`, i)
	}
	return list
}

func TestContrast(t *testing.T) {
	long := strings.Join(actions(50), ",")
	for name, tt := range map[string]struct{ before, after, wantBefore, wantAfter string }{
		"short texts stay whole": {"a\nb", "a c", `a\nb`, "a c"},
		"one difference": {
			long, strings.Replace(long, "s3:Get20", "iam:*", 1),
			`…"s3:Get17","s3:Get18","s3:Get19","s3:Get20","s3:Get21","s3:Get22","s3:Get23"…`,
			`…"s3:Get17","s3:Get18","s3:Get19","iam:*","s3:Get21","s3:Get22","s3:Get23"…`,
		},
		"an addition at the end": {
			long, long + `,"*"`, `…,"s3:Get47","s3:Get48","s3:Get49"`, `…,"s3:Get47","s3:Get48","s3:Get49","*"`,
		},
		"nothing shared": {
			strings.Repeat("a", 999), strings.Repeat("b", 999), strings.Repeat("a", 100) + "…", strings.Repeat("b", 100) + "…",
		},
	} {
		before, after := oneline.Contrast(tt.before, tt.after, 100)
		assert.Equal(t, tt.wantBefore, before, name)
		assert.Equal(t, tt.wantAfter, after, name)
	}
}

func TestContrastShowsEveryDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := actions(100)
		edited := slices.Clone(old)
		places := rapid.SliceOfNDistinct(rapid.IntRange(0, len(old)-1), 1, 8, rapid.ID).Draw(t, "places")
		for _, i := range places {
			edited[i] = fmt.Sprintf(`"iam:Put%d"`, i)
		}
		before, after := oneline.Contrast(strings.Join(old, ","), strings.Join(edited, ","), 100)
		for _, i := range places {
			assert.Contains(t, before, old[i])
			assert.Contains(t, after, edited[i])
		}
		assert.Less(t, len(after), 100*len(places))
	})
}

func TestContrastSaysWhenItCannotShowAll(t *testing.T) {
	old := strings.Join(actions(20_000), ",")
	_, after := oneline.Contrast(old, strings.ReplaceAll(old, "0\"", "x\""), 100)
	assert.Regexp(t, `… \(\d+ more bytes with differences\)$`, after)
	assert.Less(t, len(after), 4100)
}
