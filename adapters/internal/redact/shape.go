package redact

import (
	"regexp"
	"strings"
)

const quotedValue = `"(?:[^"\\]|\\.)*"|\\".*?\\"`

var (
	// The value at the start of a text. The punctuation that ends a bare one belongs to the sentence.
	settingValue = regexp.MustCompile(`^(?:` + Mark + `|` + quotedValue + `|'[^']*'|\S*[^\s"',;])`)
	// A message may be cut off within a value.
	jsonValue = regexp.MustCompile(`^(?:` + quotedValue + `|\\?".*|\[[^\]]*\]?|\{[^}]*\}?|\d+)`)
	// Base64 soon has a capital or a digit, unlike the word in "Basic authentication".
	authorization = regexp.MustCompile(`\b(?:Bearer ([\w.~+/=\-]{8,})|Basic ([a-z]*[A-Z\d][\w+/=]{4,}))`)
	urlQuery      = regexp.MustCompile(`://[^?\s]*\?([^\s,]*[^\s,"':])`)
)

// hideByShape hides secrets that no spec need hold: the value of a secret key,
// the password and query of a URL, and the credential of an Authorization header.
func hideByShape(m *mask, secret keys) {
	if strings.ContainsAny(m.text, "=:") {
		hideAssigned(m, secret)
	}
	if strings.Contains(m.text, "Bearer ") || strings.Contains(m.text, "Basic ") {
		for _, at := range authorization.FindAllStringSubmatchIndex(m.text, -1) {
			m.hide(max(at[2], at[4]), at[1])
		}
	}
	for start, end := range userInfos(m.text) {
		if strings.Contains(m.text[start:end], ":") {
			m.hide(start, end)
		}
	}
	if strings.Contains(m.text, "?") {
		for _, at := range urlQuery.FindAllStringSubmatchIndex(m.text, -1) {
			m.hide(at[2], at[3])
		}
	}
}

// hideAssigned looks for key=, and "key": as in JSON. A bare colon does not
// count, as in the kubelet's `secret "tls" not found: retrying`.
func hideAssigned(m *mask, secret keys) {
	text := m.text
	for i := 0; i < len(text); {
		end := skip(text, i, inKey)
		if end == i {
			i++
			continue
		}
		key, value := text[i:end], settingValue
		i = end
		at, separator := end, byte('=')
		if rest := strings.TrimPrefix(text[end:], `\`); strings.HasPrefix(rest, `"`) {
			at, separator, value = len(text)-len(rest)+1, ':', jsonValue
		}
		if at = skip(text, at, isBlank); byteAt(text, at) != separator || !secret.match(key) {
			continue
		}
		at = skip(text, at+1, isBlank)
		if length := len(value.FindString(text[at:])); length > 0 {
			i = at + length
			m.hide(at, i)
		}
	}
}
