// Package report writes the result of a simulation or a plan for a terminal or a browser.
package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// clock writes a time since the start.
func clock(s result.Seconds) string {
	seconds := int64(time.Duration(s) / time.Second)
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

func decimal(n float64) string { return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") }

// figure is decimal, but keeps three digits of a number below 10, so that a little does not read as nothing.
func figure(n float64) string {
	if n >= 10 {
		return decimal(n)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func amount(resource string, n float64) string {
	unit, size := result.Unit(resource)
	return figure(n/float64(size)) + unit
}

// share writes an amount as a share of its quota, or as itself if the quota is nothing.
func share(q result.Quota, part float64) string {
	if q.Nominal == 0 {
		return amount(q.Resource, part)
	}
	return percent(part / float64(q.Nominal))
}

func percent(share float64) string {
	if share > 0 && share <= 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func hours(n float64) string {
	if n > 0 && n < 0.05 {
		return "<0.1"
	}
	return decimal(n)
}

func coreHours(seconds int64) string { return hours(float64(seconds) / 3600) }

func money(n float64) string {
	if n > 0 && n < 0.005 {
		return "<0.01"
	}
	return strconv.FormatFloat(n, 'f', 2, 64)
}

// signed writes a difference, or nothing if there is none.
func signed(difference float64, write func(float64) string) string {
	switch {
	case difference > 0:
		return "+" + write(difference)
	case difference < 0:
		return "-" + write(-difference)
	}
	return ""
}

// headline says how many jobs a run had, and what became of them.
func headline(run *result.Run) string {
	var parts []string
	for _, outcome := range []string{result.Succeeded, result.Failed, result.Deleted, result.Running, result.Suspended, result.Waiting} {
		if n := run.Outcomes[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ToLower(outcome)))
		}
	}
	return fmt.Sprintf("%s in %s: %s", result.Count(run.Total.Jobs, "job"), run.Duration, strings.Join(parts, ", "))
}

// costLine prices a set-up, and is empty without prices or quota.
func costLine(run *result.Run) string {
	cost := run.QuotaCost
	if cost == nil {
		return ""
	}
	line := fmt.Sprintf("quota costs %s an hour, or %s in %s", money(cost.PerHour), money(cost.Total), cost.Period)
	if run.Total.Starved > 0 {
		line += ", but starves " + result.Count(run.Total.Starved, "job")
	}
	return line
}

// costChange compares the prices of two set-ups. It is empty if the second starves a job, as that is no saving.
func costChange(runs []*result.Run) string {
	if len(runs) < 2 || runs[0].QuotaCost == nil || runs[1].QuotaCost == nil || runs[1].Total.Starved > 0 {
		return ""
	}
	before, after := runs[0].QuotaCost, runs[1].QuotaCost
	if before.PerHour == after.PerHour {
		return ""
	}
	line := fmt.Sprintf("%s an hour, or %s", signed(after.PerHour-before.PerHour, money), signed(after.Total-before.Total, money))
	if before.PerHour > 0 {
		line += " (" + signed(after.PerHour/before.PerHour-1, percent) + ")"
	}
	return line
}

func starvationTitle(run *result.Run) string {
	for _, job := range run.Jobs {
		if job.Starved && job.Outcome != result.Waiting {
			return "Starved"
		}
	}
	return "Still waiting at the end"
}

func verdict(plan *result.Plan) string {
	what := "the target"
	if len(plan.Targets) > 1 {
		what = "each target"
	}
	return fmt.Sprintf("The plan admits every job and meets %s. It took %s.", what, result.Count(plan.Simulations, "simulation"))
}

func targetName(t result.Target) string {
	if t.Queue == "" {
		return t.Statistic
	}
	return t.Queue + ":" + t.Statistic
}
