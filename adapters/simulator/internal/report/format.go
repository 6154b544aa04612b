// Package report writes a simulation's result for a terminal or a browser.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// span writes a length of time in its two largest units.
func span(s result.Seconds) string {
	seconds := int64(time.Duration(s).Round(time.Second) / time.Second)
	switch {
	case s == result.Endless:
		return "endless"
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
}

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

func percent(part float64, whole int64) string {
	share := 100 * part / float64(whole)
	if share > 0 && share <= 0.5 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share)
}

func coreHours(seconds int64) string {
	if seconds > 0 && seconds < 180 {
		return "<0.1"
	}
	return decimal(float64(seconds) / 3600)
}

func queueName(name string) string { return cmp.Or(name, "(none)") }

// queueLabel adds the namespace only where the name alone would be ambiguous.
func queueLabel(run *result.Run, q result.Queue) string {
	if slices.ContainsFunc(run.Queues, func(other result.Queue) bool { return other.Name == q.Name && other.Namespace != q.Namespace }) {
		return q.Namespace + "/" + q.Name
	}
	return queueName(q.Name)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func outcomes(run *result.Run) string {
	var parts []string
	for _, outcome := range []string{result.Succeeded, result.Failed, result.Deleted, result.Running, result.Suspended, result.Waiting} {
		if n := run.Outcomes[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ToLower(outcome)))
		}
	}
	return strings.Join(parts, ", ")
}

// A table has a header row, and names in its first Labels columns.
type table struct {
	Labels int
	Rows   [][]string
}

// queueTable has one row for each queue. With two runs, each cell shows both.
func queueTable(runs ...*result.Run) table {
	t := table{1, [][]string{{"queue", "jobs", "wait p50", "p95", "worst", "preemptions", "lost core-hours"}}}
	starves := slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Total.NeverAdmitted > 0 })
	if starves {
		t.Rows[0] = append(t.Rows[0], "never admitted")
	}
	addRow := func(name string, pick func(*result.Run) result.Tally) {
		row := make([]string, len(t.Rows[0]))
		row[0], row[1] = name, strconv.Itoa(pick(runs[0]).Jobs)
		for _, run := range runs {
			tally := pick(run)
			cells := []string{span(tally.WaitP50), span(tally.WaitP95), span(tally.WaitMax), strconv.Itoa(tally.Preemptions), coreHours(tally.LostCore)}
			if starves {
				cells = append(cells, strconv.Itoa(tally.NeverAdmitted))
			}
			if tally.NeverAdmitted == tally.Jobs && tally.Starved == 0 {
				copy(cells, []string{"-", "-", "-"})
			}
			for i, cell := range cells {
				if row[2+i] != "" {
					row[2+i] += " → "
				}
				row[2+i] += cell
			}
		}
		t.Rows = append(t.Rows, row)
	}
	for i, q := range runs[0].Queues {
		addRow(queueLabel(runs[0], q), func(r *result.Run) result.Tally { return r.Queues[i].Tally })
	}
	if len(runs[0].Queues) > 1 {
		addRow("(all)", func(r *result.Run) result.Tally { return r.Total })
	}
	return t
}

func quotaTable(run *result.Run) table {
	t := table{3, [][]string{{"cluster queue", "flavor", "resource", "nominal", "mean use", "peak"}}}
	for _, q := range run.Quota {
		mean, peak := amount(q.Resource, q.Mean), amount(q.Resource, float64(q.Peak))
		if q.Nominal > 0 {
			mean, peak = percent(q.Mean, q.Nominal), percent(float64(q.Peak), q.Nominal)
		}
		t.Rows = append(t.Rows, []string{q.ClusterQueue, q.Flavor, q.Resource, amount(q.Resource, float64(q.Nominal)), mean, peak})
	}
	return t
}

// stuck explains the jobs that still waited at the end, the commonest reasons first.
func stuck(run *result.Run) []string {
	const most = 5
	names := map[string][]string{}
	for _, job := range run.Jobs {
		if job.Outcome == result.Waiting {
			names[job.Reason] = append(names[job.Reason], job.Name)
		}
	}
	reasons := slices.SortedFunc(maps.Keys(names), func(a, b string) int {
		return cmp.Or(len(names[b])-len(names[a]), cmp.Compare(a, b))
	})
	var lines []string
	for _, reason := range reasons[:min(most, len(reasons))] {
		who := names[reason][0]
		if others := len(names[reason]) - 1; others > 0 {
			who += " and " + count(others, "other")
		}
		lines = append(lines, who+": "+reason)
	}
	if len(reasons) > most {
		lines = append(lines, count(len(reasons)-most, "more reason")+"; -o json has them all")
	}
	return lines
}
