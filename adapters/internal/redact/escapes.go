package redact

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An escaping is one way to write characters, each of which starts with lead.
type escaping struct {
	lead byte
	// decode reads the escape at the start of a text. The length is zero if there is none.
	decode func(text string) (decoded string, length int)
}

var (
	backslash = escaping{'\\', decodeBackslash}
	percent   = escaping{'%', decodePercent}
	entity    = escaping{'&', decodeEntity}
)

// decodeBackslash reads the escapes of Go, JSON, Python and Java's properties.
func decodeBackslash(text string) (string, int) {
	if high, found := hex(text, `\u`, 4); found && utf16.IsSurrogate(high) {
		low, _ := hex(text[6:], `\u`, 4)
		if r := utf16.DecodeRune(high, low); r != utf8.RuneError {
			return string(r), 12
		}
	}
	r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err == nil && multibyte:
		return string(r), len(text) - len(rest)
	case err == nil:
		return string([]byte{byte(r)}), len(text) - len(rest)
	case len(text) > 1 && !isAlnum(text[1]):
		return text[1:2], 2
	}
	return "", 0
}

func decodePercent(text string) (string, int) {
	if c, found := hex(text, "%", 2); found {
		return string([]byte{byte(c)}), 3
	}
	return "", 0
}

func decodeEntity(text string) (string, int) {
	const longest = len("&#x10FFFF;")
	written := text[:strings.IndexByte(text[:min(len(text), longest)], ';')+1]
	if decoded := html.UnescapeString(written); decoded != written {
		return decoded, len(written)
	}
	return "", 0
}

func hex(text, prefix string, digits int) (rune, bool) {
	if !strings.HasPrefix(text, prefix) || len(text) < len(prefix)+digits {
		return 0, false
	}
	number, err := strconv.ParseUint(text[len(prefix):][:digits], 16, 16)
	return rune(number), err == nil
}

// A view is a text with some layers of escapes undone.
type view struct {
	text string
	// origin gives the position in the first text of each byte, and of the end. Nil means the same.
	origin []int32
}

func (v view) position(i int) int {
	if v.origin == nil {
		return i
	}
	return int(v.origin[i])
}

// decode undoes one more layer, if there is one.
func (v view) decode(e escaping) (view, bool) {
	if strings.IndexByte(v.text, e.lead) < 0 {
		return v, false
	}
	text, origin := make([]byte, 0, len(v.text)), make([]int32, 0, len(v.text)+1)
	for i := 0; i < len(v.text); {
		decoded, length := v.text[i:i+1], 1
		if v.text[i] == e.lead {
			if d, n := e.decode(v.text[i:]); n > 0 {
				decoded, length = d, n
			}
		}
		text = append(text, decoded...)
		for range len(decoded) {
			origin = append(origin, int32(v.position(i)))
		}
		i += length
	}
	return view{string(text), append(origin, int32(v.position(len(v.text))))}, len(text) != len(v.text)
}

func decodeAll(text string, e escaping) string {
	decoded, _ := view{text: text}.decode(e)
	return decoded.text
}

// views returns the ways to read a text: quoted up to three times, and within that escaped for a URL or for XML.
// Undoing escapes in the text costs the same however many secrets there are, and whichever characters were escaped.
func views(text string) []view {
	const maxQuotings = 3
	var all []view
	for quoted, more, depth := (view{text: text}), true, 0; more && depth <= maxQuotings; depth++ {
		all = append(all, quoted)
		if once, found := quoted.decode(percent); found {
			all = append(all, once)
			if twice, found := once.decode(percent); found {
				all = append(all, twice)
			}
		}
		if plain, found := quoted.decode(entity); found {
			all = append(all, plain)
		}
		quoted, more = quoted.decode(backslash)
	}
	return all
}
