package scheduled

import (
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

const (
	maxExpressionBytes = 1024
	everyHour          = 1<<24 - 1
)

// Cron is a schedule's expression and its zone.
type Cron struct {
	// Written is spec.schedule, and Expression that without a zone.
	Written, Expression string
	// Zone is nil if it is none, which has been reported.
	Zone *time.Location
	// Origin is what an interval counts from.
	Origin time.Time
	// Lenient only warns of an interval that is rounded, and of a date that never comes.
	Lenient bool
}

// Times returns nil if there is a problem.
func (c Cron) Times(report *problem.Report) schedule.Times {
	const examples = `write five fields such as "30 2 * * *", or "@daily", or "@every 10m"`
	at, expression := problem.At("spec", "schedule"), strings.TrimSpace(c.Expression)
	refuse := func(reason, fix string) schedule.Times {
		report.Refuse(at, c.Written, reason, fix)
		return nil
	}
	doubt := func(times schedule.Times, reason, fix string) schedule.Times {
		if !c.Lenient {
			return refuse(reason, fix)
		}
		report.Warn(at, c.Written, reason, fix)
		return times
	}
	if len(expression) > maxExpressionBytes {
		return refuse("is longer than the limit of 1,024 bytes", examples)
	}
	if strings.Contains(expression, "TZ=") {
		return refuse("names a time zone", "move that to spec.timeZone")
	}
	parsed, err := cron.ParseStandard(expression)
	if err != nil {
		return refuse(problem.Shorten(err.Error(), 120), examples)
	}
	if rounded, isInterval := parsed.(cron.ConstantDelaySchedule); isInterval {
		every := schedule.Every{Origin: c.Origin, Period: rounded.Delay}
		// The library rounds it without a word.
		if period, _ := time.ParseDuration(strings.TrimPrefix(expression, "@every ")); period != every.Period {
			return doubt(every, "is not a whole number of seconds", "write an interval such as 90s or 1h30m")
		}
		return every
	}
	fields := parsed.(*cron.SpecSchedule)
	if fields.Location = time.UTC; fields.Next(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return doubt(fields, "is never due", "name a day that its month has")
	}
	switch {
	case c.Zone == nil:
		return nil
	// What runs in every hour also runs in the one that is repeated.
	case fields.Hour&everyHour == everyHour:
		fields.Location = c.Zone
		return fields
	}
	return schedule.WallClock{Readings: fields, Zone: c.Zone}
}

// Timetable returns the text by which an edit of the times is noticed.
func Timetable(expression, zone string) string {
	return problem.Shorten(strings.Join(strings.Fields(expression+" "+zone), " "), 2*maxExpressionBytes)
}
