package problem

import (
	"regexp"
	"slices"
	"strings"
)

const quotedValue = `"(?:[^"\\]|\\.)*"|\\".*?\\"`

var (
	// A key and its separator: key=, or "key": as in JSON. A bare colon does not
	// count, as in the kubelet's `secret "tls" not found: retrying`.
	assignment = regexp.MustCompile(`([\w.\-]+)(?:\s?=\s?|(\\?"\s?:\s?))`)
	// The value at the start of a text. The punctuation that ends a bare one belongs to the sentence.
	settingValue = regexp.MustCompile(`^(?:` + Redacted + `|` + quotedValue + `|'[^']*'|\S*[^\s"',;])`)
	// A message may be cut off within a value.
	jsonValue = regexp.MustCompile(`^(?:` + quotedValue + `|\\?".*|\[[^\]]*\]?|\{[^}]*\}?|\d+)`)
	// Base64 soon has a capital or a digit, unlike the word in "Basic authentication".
	authorization = regexp.MustCompile(`\b(?:(Bearer) [\w.~+/=\-]{8,}|(Basic) [a-z]*[A-Z\d][\w+/=]{4,})`)
)

// RedactText hides the secrets in a sentence, such as a message of the API server or of a driver,
// and leaves the rest readable. It hides the value of a key that holds a secret word or matches
// one of moreKeys, the password and query of a URL, and the credential of an Authorization header.
func RedactText(text string, moreKeys ...*regexp.Regexp) string {
	// Most messages are plain sentences, which none of the patterns could match.
	if !strings.ContainsAny(text, "=:") && !strings.Contains(text, "Bearer ") && !strings.Contains(text, "Basic ") {
		return text
	}
	// First, or a secret key would hide only the word before the credential.
	text = authorization.ReplaceAllString(text, "$1$2 "+Redacted)
	var out strings.Builder
	for at := assignment.FindStringSubmatchIndex(text); at != nil; at = assignment.FindStringSubmatchIndex(text) {
		key, value := text[at[2]:at[3]], settingValue
		if at[4] >= 0 {
			value = jsonValue
		}
		out.WriteString(text[:at[1]])
		text = text[at[1]:]
		if !secretWords.MatchString(key) && !slices.ContainsFunc(moreKeys, func(keys *regexp.Regexp) bool { return keys.MatchString(key) }) {
			continue
		}
		if hidden := value.FindString(text); hidden != "" {
			out.WriteString(Redacted)
			text = text[len(hidden):]
		}
	}
	return redactURLs(out.String() + text)
}
