package jobcsv

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// This file finds the columns that would be read without error, but wrongly.

const day = 24 * time.Hour

// A tally counts the cells of a column that are bare numbers, and those among them that are suspect.
type tally struct{ bare, suspect, firstLine int }

func (t *tally) add(line int, suspect bool) {
	if t.bare++; suspect {
		t.suspect, t.firstLine = t.suspect+1, cmp.Or(t.firstLine, line)
	}
}

func (t *tally) most() bool { return 2*t.suspect > t.bare }

// unitless reports whether neither the cell nor its title gives a unit.
func (p *parser) unitless(c column) bool {
	return p.header.unit[c] == "" && p.cell(c) != "" && strings.Trim(p.cell(c), "0123456789.,'’ \u00a0\u202feE+") == ""
}

func (p *parser) noteUnits(row Row) {
	p.spelledArrival = p.spelledArrival || !p.unitless(colArrival)
	if p.unitless(colDuration) && row.Duration > 0 {
		p.long.add(p.line, row.Duration > day)
		p.short.add(p.line, row.Duration < time.Second)
	}
	if p.unitless(colCores) {
		p.manyCores.add(p.line, row.Size.MilliCores >= 500_000)
	}
	if p.unitless(colDriverCores) {
		p.manyCores.add(p.line, row.Size.DriverMilliCores >= 500_000)
	}
}

// unitFix says how to give a column a unit.
func (p *parser) unitFix(c column, unit string) string {
	name := titles[c][0] + "_" + unit
	if p.header.mapped[c] {
		return "pass --column " + name + "=" + p.title(c)
	}
	return "name the column " + name
}

func (p *parser) checkUnits() error {
	if p.line = p.manyCores.firstLine; p.manyCores.most() {
		p.warnings = append(p.warnings, p.errorf("most pods have 500 cores or more; if those are millicores, write 500m, or end the column's title in _milli").Error())
	}
	if p.line = p.long.firstLine; p.long.most() {
		return p.errorf("most durations are over a day if they are seconds; %s if they are milliseconds, or else %s", p.unitFix(colDuration, "ms"), p.unitFix(colDuration, "seconds"))
	}
	if p.line = p.short.firstLine; p.short.most() {
		return p.errorf("most durations are under a second, and could be hours or a spreadsheet's days; %s, or likewise with days or seconds", p.unitFix(colDuration, "hours"))
	}
	return nil
}

func (p *parser) checkArrivals(rows []Row) error {
	// A spreadsheet holds a time of day as a fraction of a day.
	serial, dayFractions, fractional, clocks := !p.spelledArrival, !p.spelledArrival, false, true
	offsets := make([]time.Duration, len(rows))
	for i, row := range rows {
		if p.line = row.Line; row.Arrival.Date.IsZero() != rows[0].Arrival.Date.IsZero() {
			return p.errorf("this arrival and that on line %d must both have a date, or both have none", rows[0].Line)
		}
		offset := row.Arrival.Offset
		// A spreadsheet counts days since 1900, which puts 2009 to 2064 in this range.
		serial = serial && offset > 40000*time.Second && offset < 60000*time.Second && (offset-rows[0].Arrival.Offset).Abs() < 400*time.Second
		dayFractions, fractional = dayFractions && offset < time.Second, fractional || offset%time.Second != 0
		offsets[i], clocks = offset, clocks && row.Arrival.Clock
	}
	if p.line = rows[0].Line; serial || dayFractions && fractional {
		return p.errorf("the arrivals could be seconds or a spreadsheet's day numbers; format the column as dates, or %s", p.unitFix(colArrival, "seconds"))
	}
	if clocks {
		return p.crossMidnight(rows)
	}
	slices.Sort(offsets)
	var gaps tally
	for offsets = slices.Compact(offsets); len(offsets) > 1; offsets = offsets[1:] {
		gaps.add(p.line, offsets[1]-offsets[0] > day)
	}
	if !p.spelledArrival && gaps.most() {
		return p.errorf("most arrivals are over a day apart if they are seconds; %s if they are milliseconds, or else %s", p.unitFix(colArrival, "ms"), p.unitFix(colArrival, "seconds"))
	}
	return nil
}

// crossMidnight moves times of day to the next day where the rows, in order, run past midnight.
// Rows in no order are one day, unless they gather around midnight.
func (p *parser) crossMidnight(rows []Row) error {
	const half, slack = day / 2, time.Hour
	var wraps []int
	ordered, grouped, straddles := true, true, true
	for i, row := range rows {
		at := row.Arrival.Offset
		straddles = straddles && (at < day/4 || at > 3*day/4)
		if i == 0 {
			continue
		}
		switch back := rows[i-1].Arrival.Offset - at; {
		case back > half:
			wraps, grouped = append(wraps, i), grouped && row.group() != rows[i-1].group()
		case back > slack || back < slack-day:
			ordered = false
		}
	}
	first, last := rows[0].Arrival.Offset, rows[len(rows)-1].Arrival.Offset
	byTime := func(a, b Row) int { return cmp.Compare(a.Arrival.Offset, b.Arrival.Offset) }
	descending := slices.IsSortedFunc(rows, func(a, b Row) int { return byTime(b, a) })
	earliest := slices.MinFunc(rows, byTime)
	straddles = straddles && slices.MaxFunc(rows, byTime).Arrival.Offset-earliest.Arrival.Offset > half
	switch {
	case slices.IsSortedFunc(rows, byTime):
	case ordered && len(wraps) == 1 && last < first && (straddles || !descending || len(rows) == 2):
		for i := wraps[0]; i < len(rows); i++ {
			rows[i].Arrival.Offset += day
		}
		return nil
	case straddles || ordered && !grouped && !descending:
		if p.line = earliest.Line; len(wraps) > 0 {
			p.line = rows[wraps[0]].Line
		}
		return p.errorf("this arrival could be on the day of the other rows, or on the next; add the dates, or sort the rows by time if they are one day")
	}
	return nil
}

// group is what a table of one day may be sorted by, ahead of the time.
func (r Row) group() [3]string { return [3]string{r.Queue, r.Namespace, r.Label} }
