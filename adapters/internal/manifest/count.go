package manifest

import (
	"bytes"
	"slices"
)

// isResource tells, without parsing, a single resource of our API from a list or another kind.
func isResource(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("spark.apache.org/") && (has("SparkApplication") || has("SparkCluster")) && !has("\nitems:") && !bytes.HasPrefix(text, []byte("items:"))
}

// pastLimit finds where YAML or JSON gets more values than limit, and the key that holds most of them.
//
// Parsing is what costs, so it counts marks instead. It passes over strings, since a ConfigMap's data or a
// list of files is full of marks. Where rare syntax misleads it, it counts too few, and the file's limits hold.
func pastLimit(text []byte, limit int) (line int, field string, found bool) {
	c := counter{text: text}
	for c.at < len(text) {
		c.step()
		if c.values > limit {
			return lineAt(text, min(c.at, len(text)-1)), string(c.bulk()), true
		}
	}
	return 0, "", false
}

type counter struct {
	text       []byte
	at, values int
	// flow is the depth in brackets, and lineStart the offset of the current line.
	flow, lineStart int
	// keys holds those that enclose the current value.
	keys []countedKey
}

type countedKey struct {
	name []byte
	// before is the count at its start. Its depth is its column, or in brackets a higher number.
	before, depth int
}

func (c *counter) step() {
	switch character := c.text[c.at]; {
	case character == '\n':
		c.at++
		c.lineStart = c.at
	case character == '#':
		c.toEndOfLine()
	case character == '[' || character == '{':
		c.at, c.flow, c.values = c.at+1, c.flow+1, c.values+1
	case character == ']' || character == '}':
		c.at, c.flow = c.at+1, max(c.flow-1, 0)
	case character == ' ' || character == '\t' || character == ',' || character == ':' || character == '-' && c.blankAt(c.at+1):
		c.at++
	case c.flow == 0 && (character == '|' || character == '>'):
		c.values++
		c.skipContinuation()
	default:
		c.scalar()
	}
}

func (c *counter) scalar() {
	start := c.at
	switch c.text[start] {
	case '"':
		c.at = endOfString(c.text, start+1)
	case '\'':
		length := bytes.IndexByte(c.text[start+1:], '\'')
		if c.at = start + length + 2; length < 0 {
			c.at = len(c.text)
		}
		if c.at < len(c.text) && c.text[c.at] == '\'' {
			return // A doubled quote: the string goes on.
		}
	default:
		for c.at++; c.at < len(c.text) && !c.endsPlain(); {
			c.at++
		}
	}
	if next := skip(c.text, c.at, " "); next < len(c.text) && c.text[next] == ':' {
		c.enter(bytes.Trim(c.text[start:c.at], `"'`), start)
		return
	}
	if c.values++; c.flow == 0 && c.at < len(c.text) && c.text[c.at] == '\n' && c.followsKey(start) {
		c.skipContinuation()
	}
}

func (c *counter) endsPlain() bool {
	character := c.text[c.at]
	return character == '\n' || character == ':' && c.blankAt(c.at+1) || c.flow > 0 && (character == ',' || character == ']' || character == '}')
}

func (c *counter) followsKey(start int) bool {
	return bytes.HasSuffix(bytes.TrimRight(c.text[c.lineStart:start], " "), []byte(":"))
}

func (c *counter) enter(name []byte, start int) {
	depth := start - c.lineStart
	if c.flow > 0 {
		depth = len(c.text) + c.flow
	}
	for len(c.keys) > 0 && c.keys[len(c.keys)-1].depth >= depth {
		c.keys = c.keys[:len(c.keys)-1]
	}
	c.keys = append(c.keys, countedKey{name, c.values, depth})
}

// skipContinuation passes over the lines of a string, which are indented more than its key.
func (c *counter) skipContinuation() {
	parent := skip(c.text, c.lineStart, " ") - c.lineStart
	if len(c.keys) > 0 && c.keys[len(c.keys)-1].depth < len(c.text) {
		parent = max(parent, c.keys[len(c.keys)-1].depth)
	}
	for c.toEndOfLine(); c.at < len(c.text); c.toEndOfLine() {
		first := skip(c.text, c.at+1, " ")
		if first < len(c.text) && c.text[first] != '\n' && first-(c.at+1) <= parent {
			return
		}
		c.at++
	}
}

func (c *counter) toEndOfLine() {
	if length := bytes.IndexByte(c.text[c.at:], '\n'); length >= 0 {
		c.at += length
	} else {
		c.at = len(c.text)
	}
}

func (c *counter) blankAt(offset int) bool {
	return offset >= len(c.text) || skip(c.text[:offset+1], offset, jsonSpace) > offset
}

func (c *counter) bulk() []byte {
	for _, key := range slices.Backward(c.keys) {
		if key.before <= c.values/2 {
			return key.name
		}
	}
	return []byte("spec")
}
