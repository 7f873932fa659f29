package oneline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	contextTokens = 6       // shown on each side of a difference
	maxExcerpts   = 4000    // bytes shown of each text
	maxTable      = 1 << 22 // cells in the table that aligns two texts; beyond it, all between the first and last difference differs
)

// token cuts text into short quoted strings, words, runs of spaces and single marks.
var token = regexp.MustCompile(`(?s)"[^"]{0,64}"|[\pL\pN]{1,64}|\s{1,64}|.`)

// Contrast returns two long texts with what they share cut out, but for a little on each side of every difference.
// Texts that fit in limit bytes stay whole, and texts that share nothing are clipped to it. Both results are escaped.
func Contrast(before, after string, limit int) (string, string) {
	if max(len(before), len(after)) <= limit || before == after {
		return Clip(before, limit), Clip(after, limit)
	}
	a, b := token.FindAllString(before, -1), token.FindAllString(after, -1)
	shared := align(a, b)
	if len(shared) == 0 {
		return Clip(before, limit), Clip(after, limit)
	}
	hiddenA, hiddenB := make([]bool, len(a)), make([]bool, len(b))
	for len(shared) > 0 {
		n := 1 // the length of this run of shared tokens
		for n < len(shared) && shared[n] == (pair{shared[0].a + n, shared[0].b + n}) {
			n++
		}
		// A run keeps its ends as context, unless they are the ends of both texts.
		from, to := contextTokens, n-contextTokens
		if shared[0] == (pair{0, 0}) {
			from = 0
		}
		if shared[n-1] == (pair{len(a) - 1, len(b) - 1}) {
			to = n
		}
		for i := from; i < to; i++ {
			hiddenA[shared[i].a], hiddenB[shared[i].b] = true, true
		}
		shared = shared[n:]
	}
	return excerpts(a, hiddenA), excerpts(b, hiddenB)
}

// pair is the place of one token in each of two texts.
type pair struct{ a, b int }

// align returns, in order, the tokens of a longest sequence that a and b have in common.
func align(a, b []string) []pair {
	var head, tail []pair
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		head = append(head, pair{i, i})
	}
	start := len(head)
	for len(a) > start && len(b) > start && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
		tail = append(tail, pair{len(a), len(b)})
	}
	slices.Reverse(tail)
	a, b = a[start:], b[start:]
	if len(a) > maxTable/(len(b)+1) {
		return append(head, tail...)
	}

	// common[i*width+j] is how many tokens a[i:] and b[j:] have in common.
	width := len(b) + 1
	common := make([]uint16, (len(a)+1)*width)
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			if a[i] == b[j] {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			} else {
				common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			head = append(head, pair{start + i, start + j})
			i, j = i+1, j+1
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return append(head, tail...)
}

// excerpts joins the tokens, with one ellipsis for each run of hidden ones. If that is too long, it says how much it cut.
func excerpts(tokens []string, hidden []bool) string {
	var text strings.Builder
	for i, each := range tokens {
		switch {
		case !hidden[i]:
			text.WriteString(each)
		case i == 0 || !hidden[i-1]:
			text.WriteString("…")
		}
	}
	if more := text.Len() - maxExcerpts; more > 0 {
		return fmt.Sprintf("%s (%d more bytes with differences)", Clip(text.String(), maxExcerpts), more)
	}
	return Escape(text.String())
}
