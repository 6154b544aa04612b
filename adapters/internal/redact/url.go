package redact

import (
	"iter"
	"strings"
)

// userInfos yields the start and end of each URL's "user:password". People do
// not escape passwords, so one runs to the last @, whatever it holds.
func userInfos(text string) iter.Seq2[int, int] {
	const separator = "://"
	return func(yield func(int, int) bool) {
		for at := range occurrences(text, separator) {
			start := at + len(separator)
			rest, _, _ := strings.Cut(text[start:], separator)
			if length := userInfoLength(rest); length > 0 && !yield(start, start+length) {
				return
			}
		}
	}
}

func userInfoLength(rest string) int {
	word := rest[:skip(rest, 0, func(c byte) bool { return !isSpace(c) })]
	host, _, _ := strings.Cut(word, "/")
	colon := strings.IndexByte(host, ':')
	if colon < 0 || host[0] == '[' || skip(host, colon+1, isDigit) == len(host) {
		// With no colon, or with a port, a later @ belongs to the path.
		return strings.LastIndexByte(host, '@')
	}
	if at := strings.LastIndexByte(word, '@'); at >= 0 || host != word {
		return at
	}
	// The password may hold spaces.
	return strings.IndexByte(rest[:skip(rest, 0, func(c byte) bool { return c != '/' && c != '\n' })], '@')
}
