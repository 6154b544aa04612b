package manifest

import (
	"bytes"
	"fmt"
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// isResource tells, without parsing, a single resource of our API from a list or another kind.
func isResource(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	ours := has("spark.apache.org/") && (has("SparkApplication") || has("SparkCluster")) ||
		has("sparkoperator.k8s.io/") && (has("SparkApplication") || has("SparkConnect")) ||
		has("firesteel-operator.github.io/") && (has("SparkSchedule") || has("SparkDefaults"))
	return ours && !has("\nitems:") && !bytes.HasPrefix(text, []byte("items:"))
}

// checkResourceValues names the line where a resource passes its limit, and the key that holds most of it.
func (s *source) checkResourceValues() error {
	var c counter
	var line int
	if s.isJSON {
		line = c.countJSON(s.text)
	} else if tree, _ := s.parse(); tree != nil { // A syntax error is reported later.
		line = c.countYAML(tree, 0, "")
	}
	if line == 0 {
		return nil
	}
	bulk := "spec"
	for _, parent := range slices.Backward(c.parents) {
		if parent.key != "" && parent.before <= c.values/2 {
			bulk = parent.key
			break
		}
	}
	return &Error{s.file, s.line + line - 1, fmt.Sprintf("%.100q: takes the resource past the limit of %d values: shorten it", bulk, maxResourceValues)}
}

// counter counts values until they pass the limit. It then gives their line, and otherwise 0.
type counter struct {
	values int
	// parents leads to the current value.
	parents []counted
}

type counted struct {
	key string
	// before is the count at its start.
	before int
}

func (c *counter) overflows(depth int, key string) bool {
	c.parents = append(c.parents[:depth], counted{key, c.values})
	c.values++
	return c.values > maxResourceValues
}

func (c *counter) countJSON(text []byte) (line int) {
	for decoder, key := decoderOf(text), ""; ; {
		depth := decoder.StackDepth()
		parent, position := decoder.StackIndex(depth)
		switch token, err := decoder.ReadToken(); {
		case err != nil:
			return 0
		case decoder.StackDepth() < depth:
		case parent == '{' && position%2 == 0:
			key = token.String()
		case c.overflows(depth, key):
			return lineAt(text, int(decoder.InputOffset()))
		default:
			key = ""
		}
	}
}

func (c *counter) countYAML(node *yaml.Node, depth int, key string) (line int) {
	if c.overflows(depth, key) {
		return node.Line
	}
	for i := 0; i < len(node.Content) && line == 0; i++ {
		if key = ""; node.Kind == yaml.MappingNode {
			key = node.Content[i].Value
			i++
		}
		line = c.countYAML(node.Content[i], depth+1, key)
	}
	return line
}
