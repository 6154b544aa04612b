package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxSecretBytes is well above what the API server stores. Only a spec whose secrets hold further ones can pass it.
	maxSecretBytes    = 4 << 20
	maxCondensedBytes = 32 << 10
)

// Secrets are the secret values of one spec. The zero value has none.
type Secrets struct {
	values    []string
	own       *ownPattern
	unbounded bool
}

// Find returns the secrets in a spec, a whole manifest or another part of one. It goes by keys and not by
// types, so it covers every field of every kind. The operator's pattern may be nil.
func Find[Spec any](spec Spec, pattern *regexp.Regexp) Secrets {
	return find(spec, pattern, maxSecretBytes)
}

func find[Spec any](spec Spec, pattern *regexp.Regexp, room int) Secrets {
	encoded, err := json.Marshal(spec)
	var tree any
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		err = decoder.Decode(&tree)
	}
	if err != nil {
		return Secrets{unbounded: true}
	}
	f := finder{keys: keys{configured: pattern}, room: room, found: map[string]struct{}{}, plain: map[string][]string{}}
	conf := member(tree, "sparkConf")
	if conf == nil {
		conf = member(member(tree, "spec"), "sparkConf")
	}
	if own, _ := member(conf, patternKey).(string); own != "" {
		if f.own = compileOwn(own); f.own == nil {
			f.steps = maxPatternSteps
		}
	}
	f.walk("", tree, false)
	f.followReferences()
	if f.room < 0 {
		return Secrets{unbounded: true}
	}
	return Secrets{values: slices.Sorted(maps.Keys(f.found)), own: f.own}
}

// Empty reports whether there is nothing to hide.
func (s Secrets) Empty() bool { return len(s.values) == 0 && !s.unbounded }

// Condense returns a sparkConf that holds only a spec's secrets, for a cache to keep in its place.
// It gives up early on a spec with so many that nothing would be saved.
func Condense[Spec any](spec Spec, pattern *regexp.Regexp) (conf map[string]string, ok bool) {
	secrets := find(spec, pattern, maxCondensedBytes)
	if len(secrets.values) > 0 {
		conf = make(map[string]string, len(secrets.values))
	}
	for i, value := range secrets.values {
		conf["secret"+strconv.Itoa(i)] = value
	}
	return conf, !secrets.unbounded
}

func member(node any, name string) any {
	object, _ := node.(map[string]any)
	return object[name]
}

type finder struct {
	keys keys
	own  *ownPattern
	// steps is the work that own has taken. Once that is spent, every setting counts as secret.
	steps int

	found map[string]struct{}
	// room is how many more bytes of secrets may be found. Below zero, the search ends.
	room int
	// plain holds the settings that are not secret, unless referred names them.
	plain    map[string][]string
	referred []string
}

// freeForm lists the fields whose keys the user chooses.
var freeForm = []string{"sparkConf", "data", "labels", "annotations", "volumeAttributes", "options"}

// walk visits keys in order, so that the same spec always gives the same result.
// A setting is a value whose key the user chose.
func (f *finder) walk(key string, node any, setting bool) {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range slices.Sorted(maps.Keys(node)) {
			if name, named := node["name"].(string); named && child == "value" {
				f.walk(name, node[child], true) // A variable, or a header.
			} else {
				f.walk(child, node[child], slices.Contains(freeForm, key))
			}
		}
	case []any:
		flag := ""
		for _, item := range node {
			text, _ := item.(string)
			if flag != "" && !strings.HasPrefix(text, "--") {
				f.walk(flag, item, true)
			} else {
				f.walk(key, item, setting)
			}
			name, value, assigns := strings.Cut(text, "=")
			switch flag = ""; {
			case !strings.HasPrefix(name, "-") || skip(name, 0, inKey) < len(name):
			case !assigns:
				flag = name
			case !strings.Contains(value, " -"): // One argument, so its value may hold spaces.
				f.walk(name, value, true)
			}
		}
	case json.Number:
		f.walk(key, node.String(), setting)
	case string:
		f.value(key, node, setting)
	}
}

func (f *finder) value(key, value string, setting bool) {
	switch {
	case f.room < 0 || isPath(key, value) || !setting && (!Suggests(key) || isReference(key)):
	case f.isSecret(key):
		f.add(value)
	case !isReference(key) && f.matchesOwn(value):
		f.addMatching(value)
	default:
		name := key[strings.LastIndexByte(key, '.')+1:] // of a variable that a setting makes
		f.plain[key] = append(f.plain[key], value)
		if strings.Contains(key, "Env.") {
			f.plain[name] = append(f.plain[name], value)
		}
	}
	if !isReference(key) {
		f.scan(value)
	}
}

// addMatching takes a value that the spec's pattern matches, which Spark hides too. Of a list
// of options it takes only the values that match: scan finds those whose keys do.
func (f *finder) addMatching(value string) {
	if !strings.Contains(value, "=") {
		f.add(value)
		return
	}
	for word := range strings.FieldsSeq(value) {
		if _, assigned, _ := strings.Cut(word, "="); f.matchesOwn(cmp.Or(assigned, word)) {
			f.add(cmp.Or(assigned, word))
		}
	}
}

func (f *finder) isSecret(key string) bool {
	return (f.keys.match(key) || endsInSecretWord(key) || f.matchesOwn(key)) && !isReference(key)
}

func (f *finder) matchesOwn(text string) bool {
	if f.own != nil && f.steps < maxPatternSteps {
		f.steps += f.own.size * (len(text) + 1)
	}
	return f.steps >= maxPatternSteps || f.own != nil && f.own.MatchString(text)
}

// reference finds ${setting}, ${env:VARIABLE} and $(VARIABLE).
var reference = regexp.MustCompile(`\$[{(](?:\w+:)?([\w.\-]+)[})]`)

// add records a secret, and the parts that it falls into when it is read as a list.
func (f *finder) add(value string) {
	value = strings.TrimSpace(value)
	if !f.record(value) {
		return
	}
	parts := value
	if strings.Contains(value, "${") || strings.Contains(value, "$(") {
		for _, found := range reference.FindAllStringSubmatch(value, -1) {
			f.referred = append(f.referred, found[1])
		}
		if parts = reference.ReplaceAllString(value, ","); parts == "," {
			delete(f.found, value) // It only says where the secret is.
		}
	}
	for part := range strings.FieldsFuncSeq(parts, func(r rune) bool { return r == ',' || r < 128 && isSpace(byte(r)) }) {
		// Longer ones are found as stretches of the whole, and the words of a phrase are too common.
		if len(part) < window && reachOf(part) == anywhere {
			f.record(part)
		}
	}
}

// record reports whether the value is new, and worth hiding.
func (f *finder) record(value string) bool {
	if _, known := f.found[value]; known || value == "" || f.room < 0 ||
		strings.EqualFold(value, "true") || strings.EqualFold(value, "false") {
		return false
	}
	f.found[strings.Clone(value)] = struct{}{}
	f.room -= len(value)
	return f.room >= 0
}

// followReferences makes a secret of every setting that a secret is made from.
func (f *finder) followReferences() {
	for i := 0; i < len(f.referred); i++ {
		values := f.plain[f.referred[i]]
		delete(f.plain, f.referred[i])
		for _, value := range values {
			f.add(value)
		}
	}
}
