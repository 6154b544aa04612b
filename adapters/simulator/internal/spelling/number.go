// Package spelling reads numbers, durations and times as people and spreadsheets write them.
// Where a spelling has two readings, it returns an error that names both.
package spelling

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Locale holds what a file as a whole shows about its spellings. The zero value knows nothing.
type Locale struct {
	// Decimal is '.' or ',' if the file shows which it uses.
	Decimal byte
	// DayFirst and MonthFirst tell that some date, such as 25/03/2026, shows the order.
	DayFirst, MonthFirst bool
}

var (
	decimalMark = regexp.MustCompile(`^(?:\d+([.,])(?:\d{1,2}|\d{4,})|\d{4,}([.,])\d+|0([.,])\d+)\s*[A-Za-z]*$`)
	grouped     = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,' ]\d{3})+$`)
	plain       = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?$`)
	errNumber   = errors.New("is not a number")
)

// Learn notes what one cell shows about the file's spellings.
func (l *Locale) Learn(cell string) {
	if !strings.ContainsAny(cell, ".,/-") {
		return
	}
	if l.Decimal == 0 {
		if m := decimalMark.FindStringSubmatch(cell); m != nil {
			l.Decimal = (m[1] + m[2] + m[3])[0]
		} else if grouped.MatchString(cell) && strings.Count(cell, ",") > 1 {
			l.Decimal = '.'
		} else if grouped.MatchString(cell) && strings.Count(cell, ".") > 1 {
			l.Decimal = ','
		}
	}
	_, rest := cutWeekday(cell)
	if m := numericDate.FindStringSubmatch(rest); m != nil {
		l.DayFirst = l.DayFirst || atoi(m[1]) > 12
		l.MonthFirst = l.MonthFirst || atoi(m[3]) > 12
	}
}

// Number reads a decimal number, with either decimal mark and with or without groups of thousands.
func (l Locale) Number(text string) (float64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return float64(n), nil
	}
	text = strings.NewReplacer("’", "'", "−", "-").Replace(tidy(text))
	digits, negative := strings.CutPrefix(strings.TrimPrefix(text, "+"), "-")
	whole, fraction := digits, ""
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 && strings.Count(digits, digits[at:at+1]) == 1 {
		couldGroup := grouped.MatchString(digits) && !strings.ContainsAny(digits[:at], ".,' ")
		if couldGroup && l.Decimal == 0 {
			return 0, errors.New("could have a decimal mark or a thousands separator; write " +
				digits[:at] + digits[at+1:] + " or " + digits + "0")
		}
		if !couldGroup || l.Decimal == digits[at] {
			whole, fraction = digits[:at], "."+digits[at+1:]
		}
	}
	if grouped.MatchString(whole) {
		whole = strings.NewReplacer(".", "", ",", "", "'", "", " ", "").Replace(whole)
	}
	if !plain.MatchString(whole + fraction) {
		return 0, errNumber
	}
	n, err := strconv.ParseFloat(whole+fraction, 64)
	if err != nil {
		return 0, errNumber
	}
	if negative {
		n = -n
	}
	return n, nil
}

// tidy trims text and turns every run of white space, no-break spaces included, into one space.
func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// atoi reads digits that a pattern has matched; an empty match is zero.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
