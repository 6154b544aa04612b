package spelling

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// Moment is a point in a simulation: a date, or else an offset from the start.
type Moment struct {
	Date   time.Time
	Offset time.Duration
	// Clock is set for an offset that was written as a time of day.
	Clock bool
}

var (
	isoDate     = regexp.MustCompile(`^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:$|[t ,_]+)`)
	numericDate = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d{2})(?:$|[ ,]+)`)
	dayThenName = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th|\.)?[ -]?([a-z]{3,9})\.?[ ,-]*(\d{4}|\d{2})(?:$|[ ,]+)`)
	nameThenDay = regexp.MustCompile(`^([a-z]{3,9})\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})(?:$|[ ,]+)`)
	packedDate  = regexp.MustCompile(`^20[2-9]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])(?:[0-5]\d)?$`)
	weekday     = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	timeOfDay   = regexp.MustCompile(`^(?:at )?(\d{1,2}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:([+-])(\d{1,2}):?(\d{2})?)?(?: utc)?$`)
	errMoment   = errors.New("is not a time; write it as 10m, 08:30:00 or 2026-03-25 08:30:00")
)

// Moment reads a date with a time, a time of day, a Unix time or a duration since the start.
// A date without a zone is in UTC. A small bare number counts in the given unit.
func (l Locale) Moment(text string, unit time.Duration) (Moment, error) {
	if packedDate.MatchString(text) {
		return Moment{}, errors.New("could be a date without separators or a number; write it as 2026-03-25 08:30:00")
	}
	if n, err := l.Number(text); err == nil {
		// A Unix time shows its unit by its length, unless it could as well count from the start.
		for _, per := range []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
			millis := n * float64(per) / float64(time.Millisecond)
			if millis >= 1e12 && millis < 7e12 && n*float64(unit) > float64(Longest) {
				return Moment{Date: time.UnixMilli(int64(math.Round(millis))).UTC()}, nil
			}
		}
	}
	dayName, text := cutWeekday(text)
	date, rest, err := l.date(text)
	if err != nil {
		return Moment{}, err
	}
	since, isTime := sinceMidnight(rest)
	switch {
	case dayName != "" && date.IsZero():
		return Moment{}, errors.New("has a weekday but no date; write it as 2026-03-25 08:30:00")
	case dayName != "" && !strings.EqualFold(dayName, date.Format("Mon")):
		return Moment{}, fmt.Errorf("reads as %s, which is a %s; write it as 2026-03-25", date.Format("2 January 2006"), date.Weekday())
	case !date.IsZero() && (isTime || rest == ""):
		return Moment{Date: date.Add(since)}, nil
	case !date.IsZero():
		return Moment{}, errMoment
	case isTime && since >= 0:
		return Moment{Offset: since, Clock: true}, nil
	}
	offset, err := l.Duration(text, unit)
	if errors.Is(err, errDuration) {
		err = errMoment
	}
	return Moment{Offset: offset}, err
}

// cutWeekday returns the first three letters of a leading weekday, if any, and the rest, tidy and in lower case.
func cutWeekday(text string) (name, rest string) {
	text = strings.ToLower(tidy(text))
	if m := weekday.FindStringSubmatch(text); m != nil {
		return m[1], text[len(m[0]):]
	}
	return "", text
}

// date cuts a date from the front of text. It returns the zero time if there is none.
func (l Locale) date(text string) (date time.Time, rest string, err error) {
	var year, month, dayOfMonth int
	var m []string
	if m = isoDate.FindStringSubmatch(text); m != nil {
		year, month, dayOfMonth = atoi(m[1]), atoi(m[2]), atoi(m[3])
	} else if m = numericDate.FindStringSubmatch(text); m != nil {
		year, month, dayOfMonth = atoi(m[4]), atoi(m[3]), atoi(m[1])
		switch {
		case m[2] == "-" && len(m[4]) == 2:
			return date, "", errors.New("could have the year first or last; write it as 2026-03-25")
		case l.DayFirst && l.MonthFirst:
			return date, "", errors.New("is in a file that has both day-first and month-first dates; write them as 2026-03-25")
		case l.MonthFirst:
			month, dayOfMonth = dayOfMonth, month
		case !l.DayFirst && m[2] != "." && month != dayOfMonth:
			return date, "", errors.New("could have the day or the month first; write it as 2026-03-25")
		}
	} else if m = dayThenName.FindStringSubmatch(text); m != nil && monthNumber(m[2]) > 0 {
		year, month, dayOfMonth = atoi(m[3]), monthNumber(m[2]), atoi(m[1])
	} else if m = nameThenDay.FindStringSubmatch(text); m != nil {
		year, month, dayOfMonth = atoi(m[3]), monthNumber(m[1]), atoi(m[2])
	} else {
		return date, text, nil
	}
	if year < 100 {
		year += 2000
	}
	date = time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != dayOfMonth || year < 1970 || year > 2200 {
		return date, "", errors.New("is not a date between 1970 and 2200")
	}
	return date, text[len(m[0]):], nil
}

func monthNumber(name string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return int(month)
		}
	}
	return 0
}

// sinceMidnight reads a time of day as the time since midnight in UTC.
func sinceMidnight(text string) (time.Duration, bool) {
	m := timeOfDay.FindStringSubmatch(text)
	if m == nil || atoi(m[1]) > 24 || m[5] != "" && atoi(m[1]) > 12 {
		return 0, false
	}
	since := clock(m[1], m[2], m[3], m[4])
	if m[5] != "" {
		since %= 12 * time.Hour
	}
	if m[5] == "p" {
		since += 12 * time.Hour
	}
	zone := clock(m[7], m[8], "", "")
	if m[6] == "-" {
		zone = -zone
	}
	return since - zone, true
}
