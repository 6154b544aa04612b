// Package jobcsv reads a table of jobs as people and spreadsheets save it.
package jobcsv

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
)

// maxRows is the most jobs that one file may hold.
const maxRows = 1_000_000

const (
	maxLineBytes = 16 << 10
	maxProblems  = 10
)

// Row is one job. A size that the file does not give is zero, except for Executors.
type Row struct {
	Line            int
	Namespace, Name string
	Arrival         spelling.Moment
	Duration        time.Duration
	Size            Size
	Queue, Label    string
	// Priority is the name of a class, or a whole number in decimal.
	Priority string
	// Failures holds, for each attempt in turn, whether it fails.
	Failures []bool
}

// Size is what a job's pods ask Spark for.
type Size struct {
	// Executors is -1 if the file does not say.
	Executors, GPUs              int64
	MilliCores, DriverMilliCores int64
	MemoryMiB, DriverMemoryMiB   int64
}

// Options say what a table's own titles mean.
type Options struct {
	// Mappings apply to the tables that have their titles.
	Mappings []Mapping
	// Label is the title of a column to read as [Row.Label].
	Label string
}

// Table is what a file holds.
type Table struct {
	Rows     []Row
	Warnings []string
	// Mapped lists the mappings whose titles it has.
	Mapped []Mapping
}

// Read reads a file. An error names the file, the line and the cause.
func Read(file string, text []byte, options Options) (Table, error) {
	h, body, err := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(text)), options)
	if err != nil {
		return Table{}, fmt.Errorf("%s:%d: %w", file, h.line, err)
	}
	p := parser{file: file, header: h, line: h.line}
	for _, title := range h.unknown {
		p.warnOfTitle(title)
	}
	if err := p.survey(body); err != nil {
		return Table{}, err
	}
	rows := make([]Row, 0, strings.Count(body, "\n")+1)
	err = p.eachRow(body, func() bool {
		if p.line == p.totalsLine {
			p.warnings = append(p.warnings, p.errorf("is left out as a row of totals; if it is a job, rename it").Error())
			return false
		}
		rows = append(rows, p.row())
		return len(p.problems) < maxProblems
	})
	if err = errors.Join(append(p.problems, err)...); err != nil {
		return Table{}, err
	}
	if p.line = h.line; len(rows) == 0 {
		return Table{}, p.errorf("the header has no jobs below it")
	}
	if err := errors.Join(p.checkArrivals(rows), p.checkUnits()); err != nil {
		return Table{}, err
	}
	return Table{rows, p.warnings, slices.DeleteFunc(slices.Clone(options.Mappings), func(m Mapping) bool { return !h.mapped[m.column] })}, nil
}

func (p *parser) warnOfTitle(title string) {
	warning := p.errorf("column %q is ignored", title).Error()
	meant := problem.Closest(title, append(columnNames(), "size"))
	if col, _, known := identify(meant); known && p.header.at[col] == 0 {
		warning += fmt.Sprintf("; if it is the %s, rename it, or map it with --column", meant)
	}
	p.warnings = append(p.warnings, warning)
}

type parser struct {
	file     string
	header   *header
	locale   spelling.Locale
	line     int
	cells    []string
	problems []error
	warnings []string
	// unknowns marks the columns in which a value was said to be unknown.
	unknowns [columnCount]bool
	// totalsLine is the line of the last row, if that sums up the others.
	totalsLine int
	// spelledArrival is set once an arrival is more than a bare number.
	spelledArrival bool
	// These count the bare numbers that hint at another unit.
	long, short, manyCores tally
}

// survey checks the limits and learns the file's spellings before any row is read.
func (p *parser) survey(body string) error {
	p.line = p.header.line
	for text := range strings.Lines(body) {
		if p.line++; len(text) > maxLineBytes {
			return p.errorf("the line is longer than the limit of %d KiB", maxLineBytes>>10)
		}
		if p.line-p.header.line > maxRows {
			return p.errorf("the file has more than the limit of %d rows; split the workload", maxRows)
		}
	}
	var rows, fullRows, lastWidth int
	err := p.eachRow(body, func() bool {
		if rows, lastWidth = rows+1, len(p.cells); lastWidth >= len(p.header.cells) {
			fullRows++
		}
		for _, c := range []column{colArrival, colDuration, colCores, colMemory, colDriverCores, colDriverMemory} {
			p.locale.Learn(p.cell(c))
		}
		if p.totalsLine = 0; namesTotals(p.cells) {
			p.totalsLine = p.line
		}
		return true
	})
	if short := lastWidth < len(p.header.cells) && p.totalsLine == 0; err == nil && short && fullRows == rows-1 && rows > 1 && !strings.HasSuffix(body, "\n") {
		return p.errorf("the file ends after %d of this row's %d cells, and may be cut short; complete the row, or end it with a line break", lastWidth, len(p.header.cells))
	}
	if p.locale.Decimal == 0 && p.header.separator == ',' && !strings.Contains(body, `"`) {
		p.locale.Decimal = '.' // no cell can hold a comma
	}
	return err
}

func (p *parser) eachRow(body string, visit func() bool) error {
	r := newReader(body, p.header.separator)
	r.ReuseRecord = true
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			p.line = p.header.line + bad.StartLine
			return p.errorf(`%v; put the whole cell in quotes, and write a quote inside it as ""`, bad.Err)
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		p.line, p.cells = p.header.line+line, cells
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if p.header.skips(cells) {
			continue
		}
		if width := len(p.header.cells); len(cells) > width && slices.ContainsFunc(cells[width:], isFilled) {
			return p.errorf("the row has %d cells, but the header has %d; put quotes around a cell that holds %q", len(cells), width, p.header.separator)
		}
		if !visit() {
			return nil
		}
	}
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.file, p.line, fmt.Sprintf(format, args...))
}
