package manifest

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// decodeText reuses the memory of raw.
func decodeText(name string, raw []byte) (File, error) {
	if wide, unit := wideEncoding(raw); wide != nil {
		decoded, err := wide.NewDecoder().Bytes(raw)
		if err != nil || len(raw)%unit != 0 {
			return File{Name: name}, &Error{File: name, Message: fmt.Sprintf("starts as UTF-%d but is cut short or damaged: save it again as UTF-8", unit*8)}
		}
		raw = decoded
	}
	text := normalizeLines(raw)
	if offset := bytes.IndexByte(text, 0); offset >= 0 {
		return File{Name: name}, &Error{name, lineAt(text, offset), "not a text file: it contains a NUL byte"}
	}
	if !utf8.Valid(text) {
		offset := firstInvalid(text)
		return File{Name: name}, &Error{name, lineAt(text, offset), fmt.Sprintf("byte 0x%02X is not UTF-8: save the file as UTF-8", text[offset])}
	}
	return File{Name: name, Text: text}, nil
}

// wideEncoding goes by the byte-order mark or, without one, by the zero bytes
// of a first character that is ASCII.
func wideEncoding(raw []byte) (wide encoding.Encoding, unitBytes int) {
	starts := func(prefix string) bool { return bytes.HasPrefix(raw, []byte(prefix)) }
	switch {
	case starts("\xFF\xFE\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), 4
	case starts("\x00\x00\xFE\xFF"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), 4
	case starts("\xFF\xFE"), len(raw) > 1 && raw[0] != 0 && raw[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2
	case starts("\xFE\xFF"), len(raw) > 1 && raw[0] == 0 && raw[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 2
	}
	return nil, 1
}

// normalizeLines turns CRLF and CR into LF, in place. It drops a byte-order
// mark at the start of any line, where joining files leaves them.
func normalizeLines(raw []byte) []byte {
	if bytes.IndexByte(raw, '\r') < 0 && !bytes.Contains(raw, []byte(byteOrderMark)) {
		return raw
	}
	text := raw[:0]
	for i := 0; i < len(raw); i++ {
		switch {
		case raw[i] == '\r':
			if i+1 < len(raw) && raw[i+1] == '\n' {
				i++
			}
			text = append(text, '\n')
		case (len(text) == 0 || text[len(text)-1] == '\n') && bytes.HasPrefix(raw[i:], []byte(byteOrderMark)):
			i += len(byteOrderMark) - 1
		default:
			text = append(text, raw[i])
		}
	}
	return text
}

func firstInvalid(text []byte) int {
	for offset := 0; ; {
		character, size := utf8.DecodeRune(text[offset:])
		if character == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte{'\n'})
}
