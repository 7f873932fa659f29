package paging_test

import (
	"io"
	"strconv"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/awsteady/awsteady/internal/paging"
)

type page struct {
	items []int
	next  string
	err   error
}

func book(pages map[string]page) paging.Fetch[int] {
	return func(token *string) ([]int, *string, error) {
		p := pages[aws.ToString(token)]
		return p.items, &p.next, p.err
	}
}

func TestFollowsEmptyPages(t *testing.T) {
	got, err := paging.Collect(paging.All(book(map[string]page{"": {next: "a"}, "a": {items: []int{1}, next: "b"}, "b": {next: "c"}, "c": {items: []int{2}}})))
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2}, got)
}

func TestAListThatCannotBeReadWholeIsAnError(t *testing.T) {
	endless := func(items []int) paging.Fetch[int] {
		n := 0
		return func(*string) ([]int, *string, error) { n++; return items, aws.String(strconv.Itoa(n)), nil }
	}
	for want, fetch := range map[string]paging.Fetch[int]{
		"repeated":    book(map[string]page{"": {items: []int{1}, next: "a"}, "a": {next: "b"}, "b": {next: "a"}}),
		"EOF":         book(map[string]page{"": {items: []int{1}, next: "a"}, "a": {err: io.EOF}}),
		"without end": endless(nil),
		"pages":       endless([]int{1}),
	} {
		got, err := paging.Collect(paging.All(fetch))
		assert.ErrorContains(t, err, want)
		assert.Nil(t, got)
	}
}

func TestStoppingEarlyFetchesNoMore(t *testing.T) {
	fetches := 0
	for _, err := range paging.All(func(*string) ([]int, *string, error) { fetches++; return []int{1}, aws.String("a"), nil }) {
		assert.NoError(t, err)
		break
	}
	assert.Equal(t, 1, fetches)
}
