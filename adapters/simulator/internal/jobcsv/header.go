package jobcsv

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
)

type column int

const (
	colName column = iota
	colNamespace
	colArrival
	colDuration
	colExecutors
	colCores
	colMemory
	colGPUs
	colDriverCores
	colDriverMemory
	colQueue
	colPriority
	colOutcome
	columnCount
)

// titles lists what each column may be called, without case, spaces and punctuation.
var titles = [columnCount][]string{
	colName:         {"name", "job", "jobname", "application", "app", "id", "jobid"},
	colNamespace:    {"namespace"},
	colArrival:      {"arrival", "arrivaltime", "arrives", "submitted", "submittedat", "submittime"},
	colDuration:     {"duration", "runtime"},
	colExecutors:    {"executors", "size", "instances", "executorinstances", "numexecutors"},
	colCores:        {"cores", "executorcores", "cpu", "cpus"},
	colMemory:       {"memory", "executormemory"},
	colGPUs:         {"gpus", "gpu", "executorgpus"},
	colDriverCores:  {"drivercores"},
	colDriverMemory: {"drivermemory"},
	colQueue:        {"queue", "queuename", "localqueue"},
	colPriority:     {"priority", "priorityclass"},
	colOutcome:      {"outcome", "result", "status"},
}

// headerSearchLines is how far down the header may stand, below titles and notes.
const headerSearchLines = 50

type header struct {
	line      int
	separator rune
	cells     []string
	// at holds each column's position plus one, and unit the unit that its title names.
	at     [columnCount]int
	unit   [columnCount]string
	mapped [columnCount]bool
	// label is the position of the label's column plus one.
	label   int
	unknown []string
	problem error
}

// findHeader returns the first line that names both required columns, and the text below it.
func findHeader(text string, options Options) (*header, string, error) {
	likeliest := &header{line: 1}
	for line := 1; line <= headerSearchLines && text != ""; line++ {
		var first string
		first, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			cells, err := newReader(first[:min(len(first), maxLineBytes)], separator).Read()
			if err != nil {
				continue
			}
			h := readHeader(cells, options)
			if h.line, h.separator = line, separator; h.at[colArrival] > 0 && h.at[colDuration] > 0 {
				return h, text, h.problem
			}
			if h.likelihood() > likeliest.likelihood() {
				likeliest = h
			}
		}
	}
	return likeliest, "", likeliest.lack(options)
}

// likelihood ranks the lines that could be meant as the header. It is zero for one that cannot.
func (h *header) likelihood() (score int) {
	for _, at := range h.at {
		score += 2 * min(at, 1)
	}
	if len(h.cells) > 1 && !slices.ContainsFunc(h.cells, func(cell string) bool { return cell != "" && !strings.ContainsFunc(cell, unicode.IsLetter) }) {
		score++
	}
	return score
}

// lack says what keeps a line from being the header.
func (h *header) lack(options Options) error {
	if h.likelihood() == 0 {
		return fmt.Errorf("no header in the first %d lines; one line must name the columns arrival and duration, with commas, semicolons or tabs between", headerSearchLines)
	}
	var missing, fixes []string
	for _, c := range []column{colArrival, colDuration} {
		if h.at[c] > 0 {
			continue
		}
		name := titles[c][0]
		if at := slices.IndexFunc(options.Mappings, func(m Mapping) bool { return m.column == c }); at >= 0 {
			name = strconv.Quote(options.Mappings[at].Title)
		}
		missing = append(missing, name)
		fixes = append(fixes, "--column "+titles[c][0]+"="+cmp.Or(problem.Closest(name, h.unknown), "TITLE"))
	}
	return fmt.Errorf("the header has no column %s; its titles are %s; rename one, or pass %s", strings.Join(missing, " or "), listed(h.cells), strings.Join(fixes, " "))
}

// listed quotes titles. The line may be no header after all, and hold anything.
func listed(cells []string) string {
	const most = 40
	var quoted []string
	for _, cell := range cells[:min(len(cells), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", redact.New(nil).Text(cell)))
	}
	if len(cells) > most {
		quoted = append(quoted, "and more")
	}
	return strings.Join(quoted, ", ")
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func readHeader(cells []string, options Options) *header {
	h := &header{cells: cells}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	for _, m := range options.Mappings {
		if at := position(cells, m.Title); at >= 0 {
			h.at[m.column], h.unit[m.column], h.mapped[m.column] = at+1, m.unit, true
		}
	}
	if options.Label != "" {
		h.label = cmp.Or(position(cells, options.Label)+1, position(cells, "label:"+options.Label)+1)
	}
	mapped := h.at
	for i, cell := range cells {
		col, unit, known := identify(cell)
		switch {
		case slices.Contains(mapped[:], i+1), known && h.mapped[col]:
		case !known && cell != "" && h.label != i+1:
			h.unknown = append(h.unknown, cell)
		case !known:
		case h.at[col] > 0:
			h.problem = fmt.Errorf("columns %q and %q both give the %s; remove one", h.cells[h.at[col]-1], h.cells[i], titles[col][0])
		default:
			h.at[col], h.unit[col] = i+1, unit
		}
	}
	return h
}

// bare returns a title without case, spaces and punctuation.
func bare(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// identify reads a title such as "Duration (min)" or "executor_memory_gb".
func identify(title string) (col column, unit string, known bool) {
	word := bare(title)
	for col := range columnCount {
		for _, name := range titles[col] {
			if unit, found := strings.CutPrefix(word, name); found && (unit == "" || col.takes(strings.TrimPrefix(unit, "in"))) {
				return col, strings.TrimPrefix(unit, "in"), true
			}
		}
	}
	return 0, "", false
}

func (c column) takes(unit string) bool {
	switch c {
	case colArrival, colDuration:
		_, known := spelling.Unit(unit)
		return known || unit == "utc"
	case colMemory, colDriverMemory:
		return mebibytes[unit] > 0
	case colCores, colDriverCores:
		return unit == "milli" || unit == "millis" || unit == "millicores"
	}
	return false
}

func (h *header) timeUnit(c column) time.Duration {
	unit, _ := spelling.Unit(h.unit[c])
	return cmp.Or(unit, time.Second)
}

// skips reports whether a row is blank, a comment, a Markdown fence, or the header again.
func (h *header) skips(cells []string) bool {
	return !slices.ContainsFunc(cells, isFilled) || slices.Equal(cells, h.cells) ||
		(strings.HasPrefix(cells[0], "#") || cells[0] == "```") && !slices.ContainsFunc(cells[1:], isFilled)
}

// namesTotals reports whether a row that is not blank starts as a spreadsheet's summary does.
func namesTotals(cells []string) bool {
	label := strings.TrimSuffix(cells[slices.IndexFunc(cells, isFilled)], ":")
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum"}, func(word string) bool { return strings.EqualFold(word, label) })
}

func isFilled(cell string) bool { return cell != "" }
