package config

import (
	"fmt"
	"strings"
)

func unknownKey(name string) string {
	message := fmt.Sprintf("setting %s is unknown and has no effect", name)
	if nearest := nearestKey(name); nearest != "" {
		return message + "; did you mean " + nearest + "?"
	}
	return message + "; docs/settings.md lists the keys"
}

// nearestKey also finds a key that was written without its prefix or its group.
func nearestKey(name string) string {
	name = strings.ToLower(name)
	short := strings.TrimPrefix(name, Prefix)
	best, least := "", min(len(short)/3, 8)+1
	for _, k := range keys {
		full := strings.ToLower(k.name)
		rest := strings.TrimPrefix(full, Prefix)
		d := min(distance(name, full), distance(short, rest), distance(short, rest[strings.LastIndex(rest, ".")+1:])+1)
		if strings.Contains(short, ".") && strings.HasPrefix(rest, short) {
			d = min(d, 2) // the unit was left off
		}
		if d < least {
			best, least = k.name, d
		}
	}
	return best
}

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
