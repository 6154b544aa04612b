package lifecycle

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Together these keep a stored status under 64 KiB: two histories, the current
// state once more, and the conditions.
const (
	maxEntries              = 64
	maxHistoryBytes         = 20 << 10
	maxMessageBytes         = 2 << 10
	maxDriverStatusBytes    = 4 << 10
	maxExecutorMessageBytes = 1280
	maxReasonBytes          = 128
	// entryOverhead covers an entry's key, state, time and field names.
	entryOverhead = 200
	// maxStoredSize is the most that JSON spends on one byte.
	maxStoredSize = len(`\u0000`)
)

// bounded returns a history within the limits, editing h in place. It drops
// the oldest entries, but never those that the rules read: the attempt's
// first, its launch, and the last two.
func (h History) bounded() History {
	most := 0
	for i := range h {
		most += entryOverhead + len(h[i].DriverStatus) + len(h[i].Message)*maxStoredSize
	}
	if len(h) <= maxEntries && (most <= maxHistoryBytes || h.weight() <= maxHistoryBytes) {
		return h
	}
	for i := range h {
		h[i].Message = clip(h[i].Message, maxMessageBytes)
		// Two states can follow the last stop, whose cause is read from this.
		if recent := i >= len(h)-2 || i == len(h)-3 && h[i].State.Stopping(); !recent || len(h[i].DriverStatus) > maxDriverStatusBytes {
			h[i].DriverStatus = ""
		}
	}
	first := len(h) - len(h.Attempt())
	count, weight := len(h), h.weight()
	kept := h[:0]
	for i, entry := range h {
		pinned := i == first || i == first+1 || i >= len(h)-2
		if !pinned && (count > maxEntries || weight > maxHistoryBytes) {
			count, weight = count-1, weight-entry.weight()
			continue
		}
		kept = append(kept, entry)
	}
	return slices.Clone(kept)
}

// Attempt returns the entries of the latest attempt.
func (h History) Attempt() History {
	for i := len(h) - 1; i > 0; i-- {
		if h[i].State.Waiting() {
			return h[i:]
		}
	}
	return h
}

func (h History) weight() int {
	total := 0
	for _, entry := range h {
		total += entry.weight()
	}
	return total
}

func (e Entry) weight() int {
	total := entryOverhead + len(e.DriverStatus)
	for _, r := range e.Message {
		total += storedSize(r)
	}
	return total
}

// clip shortens text to a stored size of about limit bytes.
func clip(text string, limit int) string {
	const ellipsis = "..."
	if len(text)*maxStoredSize <= limit && utf8.ValidString(text) {
		return text
	}
	// Invalid bytes would come back changed, and look like news on every reconcile.
	text = strings.ToValidUTF8(text, "?")
	size, cut := 0, 0
	for i, r := range text {
		if size <= limit-len(ellipsis) {
			cut = i
		}
		if size += storedSize(r); size > limit {
			return text[:cut] + ellipsis
		}
	}
	return text
}

// storedSize is the most bytes that JSON spends on r.
func storedSize(r rune) int {
	switch {
	case r == '"' || r == '\\' || r == '\n':
		return 2
	case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError:
		return maxStoredSize
	}
	return utf8.RuneLen(r)
}
