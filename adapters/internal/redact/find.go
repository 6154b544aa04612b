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
	// maxReadBytes also counts a secret each time it recurs. Only values that overlap can pass it.
	maxReadBytes = 32 << 20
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
	conf, inner := member(tree, "sparkConf"), tree
	// A resource has it in its spec, and a schedule in its template or in that one's spec.
	for _, name := range []string{"spec", "template", "spec"} {
		if inner = member(inner, name); conf == nil {
			conf = member(inner, "sparkConf")
		}
	}
	own, _ := member(conf, patternKey).(string)
	f := newFinder(pattern, own, room)
	f.walk(&field{}, tree, false)
	f.followReferences(0)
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
	// read is the length of all values that were taken for secrets, and hits their number, repeats included.
	read, hits int
	// plain holds the settings that are not secret, unless referred names them.
	plain    map[string][]*field
	referred []string
}

func newFinder(configured *regexp.Regexp, own string, room int) *finder {
	f := &finder{keys: keys{configured: configured}, room: room, found: map[string]struct{}{}, plain: map[string][]*field{}}
	if own != "" {
		if f.own = compileOwn(own); f.own == nil {
			f.steps = maxPatternSteps
		}
	}
	return f
}

// A field is a key and what is known of it. All items of a list share one, so
// that a long key is read once and not for each of them.
type field struct {
	key string

	classified, suggests, reference, path bool
	// The patterns are dearer, and most keys never need them.
	matched, secret bool
	// plain holds the values that are not secret so far.
	plain []string
}

func (k *field) classify() {
	if !k.classified {
		k.classified, k.suggests, k.reference, k.path = true, Suggests(k.key), isReference(k.key), namesPath(k.key)
	}
}

// aliases returns the names by which a reference finds a setting: its own, and that of a variable that it makes.
func aliases(key string) []string {
	if strings.Contains(key, "Env.") {
		return []string{key, key[strings.LastIndexByte(key, '.')+1:]}
	}
	return []string{key}
}

// freeForm lists the fields whose keys the user chooses.
var freeForm = []string{
	"sparkConf", "hadoopConf", "envVars", "data", "volumeAttributes", "options",
	"labels", "annotations", "serviceLabels", "serviceAnnotations", "ingressAnnotations",
}

// walk visits keys in order, so that the same spec always gives the same result.
// A setting is a value whose key the user chose.
func (f *finder) walk(key *field, node any, setting bool) {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range slices.Sorted(maps.Keys(node)) {
			if name, named := node["name"].(string); named && child == "value" {
				f.walk(&field{key: name}, node[child], true) // A variable, or a header.
			} else {
				f.walk(&field{key: child}, node[child], slices.Contains(freeForm, key.key))
			}
		}
	case []any:
		flag := ""
		for _, item := range node {
			text, _ := item.(string)
			if flag != "" && !strings.HasPrefix(text, "--") {
				f.walk(&field{key: flag}, item, true)
			} else {
				f.walk(key, item, setting)
			}
			name, value, assigns := strings.Cut(text, "=")
			switch flag = ""; {
			case !strings.HasPrefix(name, "-") || skip(name, 0, inKey) < len(name):
			case !assigns:
				flag = name
			case !strings.Contains(value, " -"): // One argument, so its value may hold spaces.
				f.walk(&field{key: name}, value, true)
			}
		}
	case json.Number:
		f.value(key, node.String(), setting)
	case string:
		f.value(key, node, setting)
	}
}

func (f *finder) value(key *field, value string, setting bool) {
	if f.room < 0 {
		return
	}
	key.classify()
	switch {
	case key.path && isLocation(value) || !setting && (!key.suggests || key.reference):
	case f.hasSecretKey(key):
		f.add(value)
	case !key.reference && f.matchesOwn(value):
		f.addMatching(value)
	default:
		if len(key.plain) == 0 {
			for _, name := range aliases(key.key) {
				f.plain[name] = append(f.plain[name], key)
			}
		}
		key.plain = append(key.plain, value)
	}
	if key.reference && (key.key == patternKey || !strings.ContainsAny(value, "= ")) {
		f.scanURLs(value) // A Secret's name:key would read as a key and its value.
	} else {
		f.scan(value)
	}
}

func (f *finder) hasSecretKey(key *field) bool {
	if !key.matched {
		key.matched, key.secret = true, f.isSecret(key.key)
	}
	return key.secret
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

// referenceAt reads the ${setting}, ${env:VARIABLE} or $(VARIABLE) at the start of a text. The length is zero if there is none.
func referenceAt(text string) (name string, length int) {
	if !strings.HasPrefix(text, "${") && !strings.HasPrefix(text, "$(") {
		return "", 0
	}
	start := len("${")
	if end := skip(text, start, func(c byte) bool { return isAlnum(c) || c == '_' }); end > start && byteAt(text, end) == ':' {
		start = end + 1
	}
	end := skip(text, start, inKey)
	if closing := byteAt(text, end); end == start || closing != '}' && closing != ')' {
		return "", 0
	}
	return text[start:end], end + 1
}

// onlyRefers reports whether a text is one reference, which only says where a secret is.
func onlyRefers(text string) bool {
	_, length := referenceAt(text)
	return length > 0 && length == len(text)
}

// takeReferences notes what a secret refers to, and returns it with a comma in place of each reference.
func (f *finder) takeReferences(value string) string {
	var rest strings.Builder
	from := 0
	for at := range occurrences(value, "$") {
		if name, length := referenceAt(value[at:]); length > 0 {
			f.referred = append(f.referred, name)
			rest.WriteString(value[from:at])
			rest.WriteByte(',')
			from = at + length
		}
	}
	return rest.String() + value[from:]
}

// add records a secret, and the parts that it falls into when it is read as a list.
func (f *finder) add(value string) {
	if f.read += len(value); f.read > maxReadBytes {
		f.room = -1
	}
	value = strings.TrimSpace(value)
	if !onlyRefers(value) && !f.record(value) {
		return
	}
	parts := f.takeReferences(value)
	for part := range strings.FieldsFuncSeq(parts, func(r rune) bool { return r == ',' || r < 128 && isSpace(byte(r)) }) {
		// Longer ones are found as stretches of the whole, and the words of a phrase are too common.
		if len(part) < window && reachOf(part) == anywhere {
			f.record(part)
		}
	}
}

// record reports whether the value is new, and worth hiding.
func (f *finder) record(value string) bool {
	if f.room < 0 || !worthHiding(value) {
		return false
	}
	f.hits++
	if _, known := f.found[value]; known {
		return false
	}
	f.found[strings.Clone(value)] = struct{}{}
	f.room -= len(value)
	return f.room >= 0
}

func worthHiding(value string) bool {
	return value != "" && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false")
}

// followReferences makes a secret of every setting that a secret is made from, but for the first references.
func (f *finder) followReferences(skipped int) {
	for i := skipped; i < len(f.referred); i++ {
		fields := f.plain[f.referred[i]]
		delete(f.plain, f.referred[i])
		for _, key := range fields {
			for _, value := range key.plain {
				f.add(value)
			}
			key.plain = nil
		}
	}
}
