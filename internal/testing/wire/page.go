package wire

import (
	"strconv"
	"strings"
)

// Paging is how a fake cuts its lists.
type Paging struct {
	Size  int  // the most items on a page, whatever was asked for; 0 for no such cap
	Empty bool // put an empty page with a token before each page
}

// Page returns the page of at most limit items at token, and the next token or "".
// It reports false for a token that it did not make.
func Page[T any](p Paging, items []T, token string, limit int) (page []T, next string, ok bool) {
	const afterEmpty = "e"
	offset, skipped := strings.CutPrefix(token, afterEmpty)
	start := 0
	if token != "" {
		var err error
		if start, err = strconv.Atoi(offset); err != nil || start < 0 {
			return nil, "", false
		}
	}
	if p.Empty && !skipped {
		return []T{}, afterEmpty + strconv.Itoa(start), true
	}
	if p.Size > 0 {
		limit = min(limit, p.Size)
	}
	start = min(start, len(items))
	end := min(start+max(limit, 1), len(items))
	if end < len(items) {
		next = strconv.Itoa(end)
	}
	return append([]T{}, items[start:end]...), next, true
}
