package report

import (
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// An axis is the time that all charts of a page share.
type axis struct {
	// start is zero if the input has no dates.
	start time.Time
	end   result.Seconds
}

func (a axis) x(at result.Seconds) float64 { return float64(at) / float64(a.end) * plotWidth }

func (a axis) moment(at result.Seconds) string {
	if a.start.IsZero() {
		return clock(at)
	}
	return a.start.Add(time.Duration(at)).UTC().Format(time.DateTime)
}

// ticks fall on round times: of the day if there are dates, and else since the start.
func (a axis) ticks() (ticks []tick) {
	const most, day = 9, 24 * time.Hour
	step := day * time.Duration(roundStep(time.Duration(a.end).Hours()/24/most))
	for _, minutes := range []time.Duration{720, 360, 180, 120, 60, 30, 15, 10, 5, 2, 1} {
		if time.Duration(a.end) <= most*minutes*time.Minute {
			step = minutes * time.Minute
		}
	}
	first := a.start.Add(min(step, day) - 1).Truncate(min(step, day)).Sub(a.start)
	lastDate := ""
	for at := result.Seconds(first); at <= a.end; at += result.Seconds(step) {
		label := strings.TrimSuffix(clock(at), ":00")
		if moment := a.start.Add(time.Duration(at)).UTC(); !a.start.IsZero() {
			date := moment.Format("Jan 2")
			switch label = moment.Format("15:04"); {
			case label == "00:00":
				label = date
			case date != lastDate:
				label = date + " " + label
			}
			lastDate = date
		}
		ticks = append(ticks, tick{decimal(a.x(at)), label})
	}
	return ticks
}
