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
	Queue           string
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

// Read returns a file's jobs and warnings. An error names the file, the line and the cause.
func Read(file string, text []byte) (rows []Row, warnings []string, err error) {
	h, body, err := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(text)))
	if err != nil {
		return nil, nil, fmt.Errorf("%s:%d: %w", file, h.line, err)
	}
	for _, title := range h.unknown {
		warnings = append(warnings, fmt.Sprintf("%s:%d: column %q is ignored", file, h.line, title))
	}
	p := parser{file: file, header: h}
	if err := p.survey(body); err != nil {
		return nil, nil, err
	}
	err = p.eachRow(body, func() bool {
		if p.line == p.totalsLine {
			p.warnings = append(p.warnings, p.errorf("is left out as a row of totals; if it is a job, rename it").Error())
			return false
		}
		rows = append(rows, p.row())
		return len(p.problems) < maxProblems
	})
	if err = errors.Join(append(p.problems, err)...); err != nil {
		return nil, nil, err
	}
	return rows, append(warnings, p.warnings...), p.checkArrivals(rows)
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
	err := p.eachRow(body, func() bool {
		for _, c := range []column{colArrival, colDuration, colCores, colMemory, colDriverCores, colDriverMemory} {
			p.locale.Learn(p.cell(c))
		}
		if p.totalsLine = 0; namesTotals(p.cells) {
			p.totalsLine = p.line
		}
		return true
	})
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

// checkArrivals refuses columns that would be read without error but wrongly.
func (p *parser) checkArrivals(rows []Row) error {
	if len(rows) == 0 {
		p.line = p.header.line
		return p.errorf("the header has no jobs below it")
	}
	serial, fractional := p.header.unit[colArrival] == "" && !p.spelledArrival, false
	// A spreadsheet holds a time of day as a fraction of a day.
	dayFractions := serial
	for _, row := range rows {
		dayFractions = dayFractions && row.Arrival.Offset < time.Second
		if p.line = row.Line; row.Arrival.Date.IsZero() != rows[0].Arrival.Date.IsZero() {
			return p.errorf("this arrival and that on line %d must both have a date, or both have none", rows[0].Line)
		}
		// A spreadsheet counts days since 1900, which puts 2009 to 2064 in this range.
		offset := row.Arrival.Offset
		serial = serial && offset > 40000*time.Second && offset < 60000*time.Second && (offset-rows[0].Arrival.Offset).Abs() < 400*time.Second
		fractional = fractional || offset%time.Second != 0
	}
	if p.line = rows[0].Line; serial || dayFractions && fractional {
		return p.errorf("the arrivals could be seconds or a spreadsheet's day numbers; format the column as dates, or name it arrival_seconds")
	}
	return nil
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.file, p.line, fmt.Sprintf(format, args...))
}
