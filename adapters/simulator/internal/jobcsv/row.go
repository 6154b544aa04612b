package jobcsv

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
)

// mebibytes holds the units of memory. As in Spark, all of them are binary.
var mebibytes = map[string]float64{
	"b": 1.0 / (1 << 20), "bytes": 1.0 / (1 << 20),
	"k": 1.0 / (1 << 10), "kb": 1.0 / (1 << 10), "ki": 1.0 / (1 << 10), "kib": 1.0 / (1 << 10),
	"m": 1, "mb": 1, "mi": 1, "mib": 1,
	"g": 1 << 10, "gb": 1 << 10, "gi": 1 << 10, "gib": 1 << 10,
	"t": 1 << 20, "tb": 1 << 20, "ti": 1 << 20, "tib": 1 << 20,
}

const (
	maxExecutors = 10_000
	maxAttempts  = 100
)

func (p *parser) row() Row {
	// Kubernetes has no capitals in its names, but spreadsheets add them.
	row := Row{
		Line: p.line, Name: p.cell(colName), Namespace: strings.ToLower(p.cell(colNamespace)),
		Queue: strings.ToLower(p.optional(colQueue)), Priority: strings.ToLower(p.priority()),
	}
	var err error
	row.Arrival, err = p.locale.Moment(p.cell(colArrival), p.header.timeUnit(colArrival))
	p.check(colArrival, err)
	row.Duration, err = p.locale.Duration(p.cell(colDuration), p.header.timeUnit(colDuration))
	p.check(colDuration, err)
	row.Size = Size{
		Executors: p.count(colExecutors, -1, maxExecutors), GPUs: p.count(colGPUs, 0, 1024),
		MilliCores: p.cores(colCores), DriverMilliCores: p.cores(colDriverCores),
		MemoryMiB: p.memory(colMemory), DriverMemoryMiB: p.memory(colDriverMemory),
	}
	row.Failures, err = Outcomes(p.optional(colOutcome))
	p.check(colOutcome, err)
	if at := p.header.label; at > 0 && at <= len(p.cells) && !isMissing(p.cells[at-1]) {
		row.Label = p.cells[at-1]
	}
	p.noteUnits(row)
	return row
}

func (p *parser) cell(c column) string {
	if at := p.header.at[c]; at > 0 && at <= len(p.cells) {
		return p.cells[at-1]
	}
	return ""
}

func (p *parser) title(c column) string { return p.header.cells[p.header.at[c]-1] }

var (
	dashes   = []string{"-", "–", "—"}
	unknowns = []string{"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "None"}
)

func isMissing(cell string) bool {
	return slices.Contains(dashes, cell) || slices.Contains(unknowns, cell)
}

// optional reads the usual marks for a missing value as an empty cell.
func (p *parser) optional(c column) string {
	text := p.cell(c)
	if !isMissing(text) {
		return text
	}
	if slices.Contains(unknowns, text) && !p.unknowns[c] {
		p.unknowns[c] = true
		p.warnings = append(p.warnings, p.errorf("%s %q gets the default, here and below", p.title(c), text).Error())
	}
	return ""
}

func (p *parser) check(c column, err error) {
	if err != nil && p.cell(c) == "" {
		err = errors.New("is empty; fill it in, or remove the row if it is no job")
	}
	if errors.Is(err, spelling.ErrTooLong) && p.unitless(c) {
		err = fmt.Errorf("%w if it is seconds; %s if it is milliseconds", err, p.unitFix(c, "ms"))
	}
	if err != nil {
		p.problems = append(p.problems, p.errorf("%s %.60q %v", p.title(c), p.cell(c), err))
	}
}

func (p *parser) count(c column, absent, most int64) int64 {
	if p.optional(c) == "" {
		return absent
	}
	n, err := p.locale.Number(p.cell(c))
	if err == nil && (n < 0 || n > float64(most) || n != math.Trunc(n)) {
		err = fmt.Errorf("must be a whole number from 0 to %d", most)
	}
	p.check(c, err)
	return int64(n)
}

func (p *parser) cores(c column) int64 {
	if p.optional(c) == "" {
		return 0
	}
	text, milli := strings.CutSuffix(p.cell(c), "m")
	n, err := p.locale.Number(text)
	if !milli && p.header.unit[c] == "" {
		n *= 1000
	}
	if err == nil && (n < 1 || n > 1e7) {
		err = errors.New("must be from 0.001 to 10000 cores")
	}
	p.check(c, err)
	return int64(math.Round(n))
}

func (p *parser) memory(c column) int64 {
	text := strings.ToLower(p.optional(c))
	if text == "" {
		return 0
	}
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	unit := cmp.Or(text[len(digits):], p.header.unit[c])
	n, err := p.locale.Number(digits)
	if unit == "" && err == nil && n < 450 {
		err = errors.New("has no unit, and is too small for MiB; write it as 4g, or name the column memory_gb")
	}
	if unit == "" && err == nil && n >= 1<<21 {
		err = errors.New("has no unit, and is too large for MiB; write it as 4g, or name the column memory_bytes or memory_kb")
	}
	if n *= mebibytes[cmp.Or(unit, "m")]; err == nil && (n < 1 || n > 1<<26) {
		err = errors.New("must be a size from 1m to 64t, such as 512m or 4g")
	}
	p.check(c, err)
	return int64(math.Round(n))
}

func (p *parser) priority() string {
	text := p.optional(colPriority)
	if text == "" || strings.ContainsFunc(text, unicode.IsLetter) {
		return text
	}
	n, err := p.locale.Number(text)
	if err == nil && (n != math.Trunc(n) || math.Abs(n) > math.MaxInt32) {
		err = errors.New("must be a priority class or a whole number of 32 bits")
	}
	p.check(colPriority, err)
	return strconv.FormatInt(int64(n), 10)
}

var errOutcome = errors.New("is not an outcome; write succeeded, failed, or one for each attempt, as in failed > succeeded")

// Outcomes reads how a job's attempts end, such as "failed > succeeded", as whether each one fails.
func Outcomes(text string) ([]bool, error) {
	var failures []bool
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch word {
		case "succeeded", "success", "successful", "succeed", "ok", "complete", "completed", "done":
			failures = append(failures, false)
		case "failed", "failure", "fail", "error":
			failures = append(failures, true)
		case "then":
		default:
			return nil, errOutcome
		}
		if n := len(failures); n > maxAttempts || n > 1 && !failures[n-2] {
			return nil, fmt.Errorf("must list at most %d attempts, of which only the last succeeds", maxAttempts)
		}
	}
	if len(failures) == 0 && strings.Trim(text, " -") != "" {
		return nil, errOutcome
	}
	if len(failures) == 0 {
		return []bool{false}, nil
	}
	return failures, nil
}
