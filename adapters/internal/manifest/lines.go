package manifest

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Line returns the line of a field in the file, or that of the nearest parent
// if the field is not written there. A key may follow a dot or stand in
// brackets, with or without quotes: spec.sparkConf[spark.app.name].
func (d Document) Line(path string) int {
	_, line, _ := d.find(path)
	return line
}

// Written returns a single value as it is spelt in the file, such as "1.10" or
// "yes" where JSON has 1.1 or true. It returns "" for any other field.
func (d Document) Written(path string) string {
	if node, _, found := d.find(path); found && node.Kind == yaml.ScalarNode {
		return node.Value
	}
	return ""
}

func (d Document) find(path string) (node *yaml.Node, line int, found bool) {
	if d.source == nil {
		return nil, 0, false
	}
	node, err := d.source.parse()
	if err != nil || node == nil {
		return nil, d.source.line, false
	}
	line = node.Line
	for rest := strings.TrimSuffix(d.path+"."+path, "."); rest != ""; {
		label, value, after := step(resolve(node), strings.TrimPrefix(rest, "."))
		if value == nil {
			return nil, d.source.line + line - 1, false
		}
		node, line, rest = value, label.Line, after
	}
	return resolve(node), d.source.line + line - 1, true
}

// step follows the start of path. label is the key or the item that it names.
func step(node *yaml.Node, path string) (label, value *yaml.Node, rest string) {
	if node.Kind == yaml.SequenceNode {
		digits, after, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if index, err := strconv.Atoi(digits); err == nil && index >= 0 && index < len(node.Content) {
			return node.Content[index], node.Content[index], after
		}
		return nil, nil, path
	}
	// Keys may contain dots, so the longest match wins; of equal keys, the last.
	rest = path
	for key, child := range entries(node) {
		if after, matches := cutKey(path, key.Value); matches && len(after) <= len(rest) {
			label, value, rest = key, child, after
		}
	}
	return label, value, rest
}

func cutKey(path, key string) (rest string, matches bool) {
	for _, marks := range [][2]string{{"", ""}, {"[", "]"}, {`["`, `"]`}} {
		rest, opens := strings.CutPrefix(path, marks[0])
		rest, named := strings.CutPrefix(rest, key)
		rest, closes := strings.CutPrefix(rest, marks[1])
		if opens && named && closes && len(rest) < len(path) && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return rest, true
		}
	}
	return path, false
}

// entries yields a mapping's keys and values, merged ones included, in the
// order in which kubectl lets one overwrite another.
func entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) { yieldEntries(mapping, yield) }
}

func yieldEntries(node *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	if node = resolve(node); node.Kind == yaml.SequenceNode {
		for _, merged := range slices.Backward(node.Content) {
			if !yieldEntries(merged, yield) {
				return false
			}
		}
		return true
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if isMerge(pair[0]) {
			if !yieldEntries(pair[1], yield) {
				return false
			}
		} else if !yield(resolve(pair[0]), pair[1]) {
			return false
		}
	}
	return true
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Overwrite is a value in the file that has no effect, because its key comes again.
type Overwrite struct {
	// Path holds keys, and list indexes in decimal.
	Path []string
	// Line holds the lost value, and WinningLine the one that counts.
	Line, WinningLine int
}

const maxOverwrites = 100

// Overwrites lists the first 100 keys that a mapping repeats, or that a later merge
// key replaces. Replacing a merged value is what merging is for, and is not listed.
func (d Document) Overwrites() (found []Overwrite) {
	if root, _, exists := d.find(""); exists {
		d.overwritesIn(root, nil, func(lost Overwrite) {
			if len(found) < maxOverwrites {
				lost.Path = slices.Clone(lost.Path)
				found = append(found, lost)
			}
		})
	}
	return found
}

// overwritesIn reuses the memory of path.
func (d Document) overwritesIn(node *yaml.Node, path []string, note func(Overwrite)) {
	path = slices.Grow(path, 1)
	if node.Kind == yaml.SequenceNode {
		for index, item := range node.Content {
			d.overwritesIn(item, append(path, strconv.Itoa(index)), note)
		}
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	own, earlier := map[*yaml.Node]bool{}, map[string]*yaml.Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		own[pair[0]] = true
	}
	for key, value := range entries(node) {
		if lost := earlier[key.Value]; own[lost] {
			note(Overwrite{append(path, key.Value), d.source.line + lost.Line - 1, d.source.line + key.Line - 1})
		}
		earlier[key.Value] = key
		if own[key] {
			d.overwritesIn(value, append(path, key.Value), note)
		}
	}
}
