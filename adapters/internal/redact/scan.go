package redact

import "strings"

// minToken is the length from which a web address's user, if it has no password, counts as a token.
const minToken = 16

// scan finds the secrets within a value: JVM options, a command line, a connection string, or a file.
func (f *finder) scan(text string) {
	f.scanURLs(text)
	firstOnLine := true
	for i := 0; i < len(text) && f.room >= 0; {
		end := skip(text, i, inKey)
		if end == i {
			firstOnLine = text[i] == '\n' || firstOnLine && isSpace(text[i])
			i++
			continue
		}
		key := text[i:end]
		wholeLine := firstOnLine && key[0] != '-'
		i, firstOnLine = end, false
		if key == "Bearer" && isBlank(byteAt(text, end)) {
			if token := text[end+1 : skip(text, end+1, inKey)]; reachOf(token) == anywhere {
				f.add(token)
			}
		} else if start := valueStart(text, end, key, wholeLine); start > 0 && f.isSecret(key) && !isPath(key, text[start:]) {
			if quote := byteAt(text, end-len(key)-1); isQuote(quote) && text[end] == '=' {
				f.add(text[start:quotedEnd(text, start, string(quote))]) // The whole pair is in quotes.
			}
			i = f.takeValue(text, start, wholeLine)
		}
	}
}

// valueStart returns where the value of the key that ends at i begins, or zero if it has none.
func valueStart(text string, i int, key string, firstOnLine bool) int {
	// Hadoop's XML, and a variable in YAML.
	for _, form := range [][2]string{{"</name>", "<value>"}, {"\n", "value:"}} {
		if strings.HasPrefix(text[i:], form[0]) {
			if at := skip(text, i+len(form[0]), isSpace); strings.HasPrefix(text[at:], form[1]) {
				return at + len(form[1])
			}
		}
	}
	if byteAt(text, i) == '>' && byteAt(text, i-len(key)-1) == '<' {
		return i + 1
	}
	at := skip(text, skip(text, i, func(c byte) bool { return isQuote(c) || c == '\\' }), isBlank)
	switch next := byteAt(text, at); {
	case next == '=' || next == ':' && !strings.HasPrefix(text[at:], "://"):
		return at + 1
	case isBlank(byteAt(text, i)) && (key[0] == '-' || firstOnLine && strings.Contains(key, ".")):
		// A flag, or a line of spark-defaults.conf.
		if at = skip(text, i, isBlank); !strings.HasPrefix(text[at:], "--") {
			return at
		}
	}
	return 0
}

// takeValue adds the value that starts at i, and returns where to go on.
func (f *finder) takeValue(text string, i int, wholeLine bool) int {
	if text[i-1] == '>' {
		end := skip(text, i, func(c byte) bool { return c != '<' })
		f.add(text[i:end])
		f.add(decodeAll(text[i:end], entity))
		return end
	}
	i = skip(text, i, isBlank)
	if block := skip(text, i, func(c byte) bool { return c == '|' || c == '>' || c == '-' }); block > i && isSpace(byteAt(text, block)) {
		i = skip(text, block, isSpace) // YAML's block, or =>.
	}
	if byteAt(text, i) == '[' {
		i = skip(text, i+1, isSpace)
	}
	if opening := strings.TrimPrefix(text[i:], `\`); opening != "" && isQuote(opening[0]) {
		start := len(text) - len(opening) + 1
		end := quotedEnd(text, start, text[i:start])
		f.add(text[start:end])
		f.add(decodeAll(text[start:end], backslash))
		return end
	}
	if next := byteAt(text, i+1); byteAt(text, i) == '{' && (isSpace(next) || isQuote(next) || next == '\\' || next == '}') {
		return i // An object, whose own keys say what is secret.
	}
	end := bareEnd(text, i)
	word := text[i:end]
	f.add(word)
	for _, reading := range []string{trimPunctuation(word), decodeAll(word, percent), decodeAll(word, backslash)} {
		if reading != word {
			f.add(reading)
		}
	}
	if wholeLine && isBlank(byteAt(text, end)) {
		// In a file, a value may hold spaces.
		if line, _, _ := strings.Cut(text[i:], "\n"); !strings.Contains(line[end-i:], "=") {
			f.add(line)
		}
	}
	return end
}

// trimPunctuation drops what may belong to the text around a value. A reference keeps its bracket.
func trimPunctuation(word string) string {
	trimmed := strings.TrimRight(word, `"',;)}\`)
	if closed := word[:min(len(word), len(trimmed)+1)]; onlyRefers(closed) {
		return closed
	}
	return trimmed
}

func quotedEnd(text string, i int, quote string) int {
	for ; i < len(text) && !strings.HasPrefix(text[i:], quote); i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i, len(text))
}

// bareEnd returns where a value without quotes ends: at a space, or before the next pair of a list.
func bareEnd(text string, i int) int {
	for ; i < len(text) && !isSpace(text[i]); i++ {
		if c := text[i]; c == ';' || c == '&' || c == ',' {
			if end := skip(text, i+1, inKey); end > i+1 && byteAt(text, end) == '=' || c == ',' && byteAt(text, i+1) == '"' {
				break
			}
		}
	}
	return i
}

func (f *finder) scanURLs(text string) {
	for start, end := range userInfos(text) {
		user, password, found := strings.Cut(text[start:end], ":")
		if web := strings.HasSuffix(text[:start], "https://") || strings.HasSuffix(text[:start], "http://"); web && !found && len(user) >= minToken {
			password = user
		}
		f.addPassword(password)
	}
	// Oracle's form is user/password@host.
	const oracle = "jdbc:oracle:thin:"
	for at := range occurrences(text, oracle) {
		rest, _, _ := strings.Cut(text[at+len(oracle):], oracle)
		if login, _, found := strings.Cut(rest, "@"); found {
			_, password, _ := strings.Cut(login, "/")
			f.addPassword(password)
		}
	}
}

// addPassword also adds the parts that a parser would quote, having split the URL in the wrong place.
func (f *finder) addPassword(password string) {
	if f.add(password); onlyRefers(password) {
		return
	}
	f.add(decodeAll(password, percent))
	for part := range strings.FieldsFuncSeq(password, func(r rune) bool { return strings.ContainsRune("@,/:?#", r) }) {
		f.record(part)
	}
}
