package spelling

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"time"
)

// Longest is the longest duration that is read.
const Longest = 366 * day

// ErrTooLong is the error of a duration past [Longest].
var ErrTooLong = errors.New("is more than the limit of 366 days")

const day = 24 * time.Hour

var (
	clockDuration = regexp.MustCompile(`^(?:(\d{1,4})(?: ?(?:days?|d),? ?|[.-]))?(\d{1,5}):([0-5]?\d)(?::([0-5]?\d)(?:[.,](\d{1,9}))?)?$`)
	durationPart  = regexp.MustCompile(`^(\d(?:[\d.,' ]*\d)?|[.,]\d+) ?([a-z]+)\.?(?:,? (?:and )?)?`)
	isoDuration   = regexp.MustCompile(`^p((?:[\d.,]+[wd])*)(?:t((?:[\d.,]+[hms])+))?$`)
	errDuration   = errors.New("is not a duration; write it as 90s, 1h30m or 01:30:00")
)

// Unit returns the length of a unit of time such as "min" or "hours".
func Unit(word string) (time.Duration, bool) {
	switch word {
	case "ns", "nanos", "nanoseconds":
		return time.Nanosecond, true
	case "us", "micros", "microseconds":
		return time.Microsecond, true
	case "ms", "msec", "millis", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return day, true
	case "w", "week", "weeks":
		return 7 * day, true
	}
	return 0, false
}

// Duration reads a length of time. A bare number counts in the given unit.
func (l Locale) Duration(text string, unit time.Duration) (time.Duration, error) {
	n, err := l.Number(text)
	if err == nil {
		return bounded(n * float64(unit))
	} else if !errors.Is(err, errNumber) {
		return 0, err
	}
	text = strings.ToLower(tidy(text))
	if m := clockDuration.FindStringSubmatch(text); m != nil {
		if m[4] == "" {
			return 0, errors.New("could be hours and minutes or minutes and seconds; write all three, as in 01:30:00")
		}
		return bounded(float64(atoi(m[1]))*float64(day) + float64(clock(m[2], m[3], m[4], m[5])))
	}
	if m := isoDuration.FindStringSubmatch(text); m != nil {
		text = m[1] + m[2]
	}
	return l.sumOfParts(text)
}

func (l Locale) sumOfParts(text string) (time.Duration, error) {
	total := 0.0
	for {
		m := durationPart.FindStringSubmatch(text)
		if m == nil {
			return 0, errDuration
		}
		unit, known := Unit(m[2])
		n, err := l.Number(m[1])
		if !known || errors.Is(err, errNumber) {
			return 0, errDuration
		} else if err != nil {
			return 0, err
		}
		total += n * float64(unit)
		if text = text[len(m[0]):]; text == "" {
			return bounded(total)
		}
	}
}

func bounded(nanoseconds float64) (time.Duration, error) {
	if nanoseconds < 0 {
		return 0, errors.New("is negative")
	}
	if nanoseconds > float64(Longest) {
		return 0, ErrTooLong
	}
	return time.Duration(math.Round(nanoseconds/1e6)) * time.Millisecond, nil
}

func clock(hours, minutes, seconds, fraction string) time.Duration {
	return time.Duration(atoi(hours))*time.Hour + time.Duration(atoi(minutes))*time.Minute +
		time.Duration(atoi(seconds))*time.Second + time.Duration(atoi((fraction + "000")[:3]))*time.Millisecond
}
