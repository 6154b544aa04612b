package jobcsv

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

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
	at      [columnCount]int
	unit    [columnCount]string
	unknown []string
	problem error
}

// findHeader returns the first line that names both required columns, and the text below it.
func findHeader(text string) (*header, string, error) {
	for line := 1; line <= headerSearchLines && text != ""; line++ {
		var first string
		first, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			cells, err := newReader(first[:min(len(first), maxLineBytes)], separator).Read()
			if err != nil {
				continue
			}
			if h := readHeader(cells); h.at[colArrival] > 0 && h.at[colDuration] > 0 {
				h.line, h.separator = line, separator
				return h, text, h.problem
			}
		}
	}
	return &header{line: 1}, "", fmt.Errorf("no header in the first %d lines; one line must name the columns arrival and duration", headerSearchLines)
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

func readHeader(cells []string) *header {
	h := &header{cells: cells}
	for i, cell := range cells {
		h.cells[i] = strings.TrimSpace(cell)
		col, unit, known := identify(cell)
		switch {
		case !known && h.cells[i] != "":
			h.unknown = append(h.unknown, h.cells[i])
		case !known:
		case h.at[col] > 0:
			h.problem = fmt.Errorf("columns %q and %q both give the %s; remove one", h.cells[h.at[col]-1], h.cells[i], titles[col][0])
		default:
			h.at[col], h.unit[col] = i+1, unit
		}
	}
	return h
}

// identify reads a title such as "Duration (min)" or "executor_memory_gb".
func identify(title string) (col column, unit string, known bool) {
	word := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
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
