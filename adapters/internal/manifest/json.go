package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"strings"
)

// These functions find where JSON values start and end without decoding them,
// so that a list of any length costs no memory beyond its text.

const jsonSpace = " \t\n"

// startsWithJSON is false for YAML in flow style, which also starts with a
// bracket. Text too long for the YAML parser is taken as JSON regardless, so
// that a dump that was cut short is reported as such.
func startsWithJSON(text []byte) bool {
	start := skipFiller(text, 0)
	if start == len(text) || (text[start] != '{' && text[start] != '[') {
		return false
	}
	end, depth := scanValue(text, start)
	return len(text) > maxDocumentBytes || depth > maxDepth || json.Valid(text[start:end])
}

func (s *source) checkJSON(depth int) error {
	s.isJSON = true
	if depth > maxDepth {
		return s.tooDeep()
	}
	if json.Valid(s.text) {
		return nil
	}
	problem := &Error{s.file, s.line, "invalid JSON"}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(s.text, &struct{}{}), &syntax) {
		problem.Line += lineAt(s.text, int(syntax.Offset)) - 1
		problem.Message += ": " + syntax.Error()
	}
	return problem
}

// skipFiller skips white space and YAML comments.
func skipFiller(text []byte, offset int) int {
	for {
		offset = skip(text, offset, jsonSpace)
		if offset == len(text) || text[offset] != '#' {
			return offset
		}
		length := bytes.IndexByte(text[offset:], '\n')
		if length < 0 {
			return len(text)
		}
		offset += length
	}
}

func skip(text []byte, offset int, characters string) int {
	for offset < len(text) && strings.IndexByte(characters, text[offset]) >= 0 {
		offset++
	}
	return offset
}

// scanValue returns the end of the value at start, and how deeply it nests.
// It always advances, also through invalid text.
func scanValue(text []byte, start int) (end, deepest int) {
	depth := 0
	for end = start; end < len(text); {
		character := text[end]
		end++
		switch character {
		case '"':
			end = endOfString(text, end)
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
		default:
			for depth == 0 && end < len(text) && strings.IndexByte(jsonSpace+",]}", text[end]) < 0 {
				end++
			}
		}
		if depth <= 0 {
			break
		}
	}
	return end, deepest
}

func endOfString(text []byte, offset int) int {
	for ; offset < len(text); offset++ {
		switch text[offset] {
		case '\\':
			offset++
		case '"':
			return offset + 1
		}
	}
	return len(text)
}

// children yields the start and end of each value in the valid array at
// offset, or of each key and value in the valid object there.
func children(text []byte, offset int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := offset + 1; ; {
			start := skip(text, end, jsonSpace+",:")
			if text[start] == ']' || text[start] == '}' {
				return
			}
			if end, _ = scanValue(text, start); !yield(start, end) {
				return
			}
		}
	}
}

// members yields each key of the valid object at offset, and where its value starts.
func members(text []byte, offset int) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		key, isKey := "", true
		for start := range children(text, offset) {
			if isKey {
				key = stringAt(text, start)
			} else if !yield(key, start) {
				return
			}
			isKey = !isKey
		}
	}
}
