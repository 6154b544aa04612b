package jobcsv

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
)

// A Mapping says under which title a table holds a column.
type Mapping struct {
	Title  string
	column column
	unit   string
}

var lastWord = regexp.MustCompile(`(?:[^\pL\d](\pL+)|\p{Ll}(\p{Lu}\p{Ll}*))[^\pL\d]*$`)

// ParseMappings reads values of --column, such as arrival=START_TS or duration_ms=ELAPSED.
func ParseMappings(texts []string) ([]Mapping, error) {
	var all []Mapping
	for _, text := range texts {
		name, title, _ := strings.Cut(text, "=")
		col, unit, known := identify(name)
		switch title = strings.TrimSpace(title); {
		case title == "":
			return nil, fmt.Errorf("--column %.60q: write COLUMN=TITLE, as in arrival=START_TS", text)
		case !known:
			return nil, fmt.Errorf("--column %.60q: %.60q is no column; %s", text, name,
				problem.DidYouMean(name, columnNames(), "before the = write one of "+strings.Join(columnNames(), ", ")))
		case slices.ContainsFunc(all, func(m Mapping) bool { return m.column == col }):
			return nil, fmt.Errorf("--column %.60q: the %s is mapped twice; keep one", text, titles[col][0])
		}
		// A title such as ELAPSED_MS gives the unit itself.
		if m := lastWord.FindStringSubmatch(title); unit == "" && m != nil && col.takes(strings.ToLower(m[1]+m[2])) {
			unit = strings.ToLower(m[1] + m[2])
		}
		all = append(all, Mapping{title, col, unit})
	}
	return all, nil
}

func columnNames() (names []string) {
	for _, each := range titles {
		names = append(names, strings.Replace(each[0], "driver", "driver_", 1))
	}
	return names
}

// position returns the index of the cell with a title, or -1. Case and punctuation count only to tell two apart.
func position(cells []string, title string) int {
	if at := slices.Index(cells, title); at >= 0 || bare(title) == "" {
		return at
	}
	return slices.IndexFunc(cells, func(cell string) bool { return bare(cell) == bare(title) })
}
