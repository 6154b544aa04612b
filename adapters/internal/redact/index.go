package redact

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

const (
	// window is the length from which any stretch of a secret is hidden.
	window = 12
	// minCut is the length from which a secret's start or end is hidden where a text was cut.
	minCut = 4
	// thoroughBytes is how much is indexed at every offset, and in Base64 too. The rest
	// is still found whole, but a stretch of it may keep less than a window at each end.
	thoroughBytes = 64 << 10
)

// reach says where a value counts as the secret, and not as a chance likeness.
type reach int

const (
	asValue reach = iota + 1 // in quotes, or right after = or :
	asWord
	anywhere
)

// reachOf keeps a password such as "1" or "spark" from eating into every sentence.
func reachOf(value string) reach {
	ordinary := skip(value, 0, isLetter) == len(value) || skip(value, 0, isDigit) == len(value)
	switch {
	case len(value) >= 9 || len(value) >= 6 && !ordinary:
		return anywhere
	case len(value) >= 4 || len(value) >= 2 && !ordinary:
		return asWord
	}
	return asValue
}

// index finds secrets in a time that depends on the text's length, and hardly on their number.
type index struct {
	windows map[[window]byte]struct{}
	// short holds the secrets that fill no window, and lengths has a bit for each of their lengths, by first byte.
	short   map[string]reach
	lengths [256]uint16
	// starts and ends are sorted, and hold at most a window of each secret. The ends are reversed.
	starts, ends []string
}

// newIndex returns nil if there are no values.
func newIndex(values []string) *index {
	if len(values) == 0 {
		return nil
	}
	x := &index{windows: map[[window]byte]struct{}{}, short: map[string]reach{}}
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	size := 0
	for _, value := range values {
		if size += len(value); size > thoroughBytes {
			x.add(value, window)
			continue
		}
		x.add(value, 1)
		if len(value) >= minCut {
			// As in the data of a Secret.
			x.add(base64.StdEncoding.EncodeToString([]byte(value)), 1)
		}
	}
	slices.Sort(x.starts)
	slices.Sort(x.ends)
	return x
}

func (x *index) add(value string, stride int) {
	folded := fold(value)
	if len(folded) > minCut {
		x.starts = append(x.starts, strings.Clone(folded[:min(len(folded), window)]))
		x.ends = append(x.ends, reverse(folded[max(0, len(folded)-window):]))
	}
	if len(folded) < window {
		x.short[folded] = max(x.short[folded], reachOf(value))
		x.lengths[folded[0]] |= 1 << len(folded)
		return
	}
	last := len(folded) - window
	for i := 0; i < last+stride; i += stride {
		x.windows[windowAt(folded, min(i, last))] = struct{}{}
	}
}

func windowAt(text string, i int) (w [window]byte) {
	copy(w[:], text[i:])
	return w
}

func (x *index) hide(m *mask) {
	if x == nil {
		return
	}
	for _, v := range views(m.text) {
		hide := func(start, end int) { m.hide(v.position(start), v.position(end)) }
		text := fold(v.text)
		x.findWhole(text, hide)
		x.findStart(strings.TrimRight(text, " "), hide)
		x.findEnd(text, 0, hide)
		for _, cut := range []string{ellipsis, "…", Mark} {
			for at := range occurrences(text, cut) {
				x.findStart(text[:at], hide)
				x.findEnd(text, at+len(cut), hide)
			}
		}
	}
}

func (x *index) findWhole(text string, hide func(start, end int)) {
	for i := range len(text) {
		if i+window <= len(text) {
			if _, found := x.windows[windowAt(text, i)]; found {
				hide(i, i+window)
			}
		}
		for end, lengths := i, x.lengths[text[i]]; lengths != 0 && end <= len(text); end, lengths = end+1, lengths>>1 {
			if lengths&1 != 0 && x.short[text[i:end]].covers(text, i, end) {
				hide(i, end)
			}
		}
	}
}

// findStart hides the start of a secret with which text ends.
func (x *index) findStart(text string, hide func(start, end int)) {
	for length := min(window-1, len(text)); length >= minCut; length-- {
		if anyHasPrefix(x.starts, text[len(text)-length:]) {
			hide(len(text)-length, len(text))
			return
		}
	}
}

// findEnd hides the end of a secret with which text goes on at i.
func (x *index) findEnd(text string, i int, hide func(start, end int)) {
	reversed := reverse(text[i:min(len(text), i+window-1)])
	for ; len(reversed) >= minCut; reversed = reversed[1:] {
		if anyHasPrefix(x.ends, reversed) {
			hide(i, i+len(reversed))
			return
		}
	}
}

func anyHasPrefix(sorted []string, prefix string) bool {
	at, _ := slices.BinarySearch(sorted, prefix)
	return at < len(sorted) && strings.HasPrefix(sorted[at], prefix)
}

// covers reports whether a value with this reach is hidden at text[start:end].
func (r reach) covers(text string, start, end int) bool {
	before, after := byteAt(text, start-1), byteAt(text, end)
	// A dotted or hyphenated name is one word.
	word := !isAlnum(before) && !isAlnum(after) &&
		(!isJoiner(before) || !isAlnum(byteAt(text, start-2))) && (!isJoiner(after) || !isAlnum(byteAt(text, end+1)))
	switch r {
	case anywhere:
		return true
	case asWord:
		return word
	case asValue:
		return word && (before == '=' || before == ':' || before == after && (isQuote(before) || before == 0))
	}
	return false
}

// fold evens out what quoting may change without an escape: case, and the kind of space. It keeps the length.
func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if isLetter(c) {
			folded[i] = c | 0x20
		} else if isSpace(c) || c == '+' {
			folded[i] = ' '
		}
	}
	return string(folded)
}

func reverse(text string) string {
	reversed := []byte(text)
	slices.Reverse(reversed)
	return string(reversed)
}
