package problem

import (
	"regexp"
	"strconv"
	"strings"
)

// Redacted stands in for a secret value.
const Redacted = "<redacted>"

const maxShown = 200

var (
	// The words of Spark's default spark.redaction.regex, and other usual ones.
	secretWords = regexp.MustCompile(`(?i)secret|passw(or)?d|token|credential|(access|account|api|private)[._-]?key`)
	urlUser     = regexp.MustCompile(`://[^/@\s]*:[^@\s]*@`)
	urlQuery    = regexp.MustCompile(`(://[^?\s]*)\?[^\s,]+`)
)

// Redact returns value with secrets hidden. Like Spark, it hides the whole value
// when the key or the value holds a word such as "password". It also hides the
// password and the query of a URL.
func Redact(key, value string) string {
	if value == "" {
		return ""
	}
	if secretWords.MatchString(key) || secretWords.MatchString(value) {
		return Redacted
	}
	return redactURLs(value)
}

func redactURLs(text string) string {
	text = urlUser.ReplaceAllString(text, "://"+Redacted+"@")
	return urlQuery.ReplaceAllString(text, "${1}?"+Redacted)
}

// Shorten cuts text to at most limit bytes, of which the last are an ellipsis.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}

// printable keeps a user's key from breaking a line or steering a terminal.
func printable(text string) string {
	quoted := strconv.Quote(Shorten(text, maxShown))
	return quoted[1 : len(quoted)-1]
}
