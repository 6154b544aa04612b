package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// A screen collects the text about one run, or about two that are compared.
type screen struct {
	*strings.Builder
	runs []*result.Run
}

// Text writes the summary for a terminal, and the timeline of a job if one was recorded.
func Text(w io.Writer, sim *result.Simulation) error {
	s := screen{&strings.Builder{}, sim.Runs}
	s.jobs()
	for _, run := range sim.Runs {
		if t := quotaTable(run); len(t.Rows) > 0 {
			t.Rows[0][0] = s.title(run) + t.Rows[0][0]
			s.table(t)
		}
		s.starved(run)
		if len(run.Timeline) > 0 {
			fmt.Fprintf(s, "\n%sTimeline:\n", s.title(run))
		}
		for _, entry := range run.Timeline {
			fmt.Fprintf(s, "  %s  %s\n", clock(entry.At), strings.ReplaceAll(entry.Text, "\n", " "))
		}
	}
	s.table(nominalChanges(sim.Runs))
	s.costs()
	return s.flush(w)
}

// PlanText writes today beside the plan for a terminal.
func PlanText(w io.Writer, plan *result.Plan) error {
	s := screen{&strings.Builder{}, plan.Runs}
	fmt.Fprintln(s, verdict(plan))
	s.table(targetTable(plan))
	s.comparison()
	if runs := elasticRuns(plan); runs != nil {
		s.WriteString("\nWhat elastic quota saves, against a plan in which each job reserves its maximum:\n")
		screen{s.Builder, runs}.comparison()
	}
	for _, note := range plan.Notes {
		fmt.Fprintf(s, "\n%s\n", note)
	}
	return s.flush(w)
}

func (s screen) comparison() {
	s.table(nominalTable(s.runs[0], s.runs[1]))
	s.costs()
	s.WriteByte('\n')
	s.jobs()
	s.starved(s.runs[0])
}

func (s screen) title(run *result.Run) string {
	if len(s.runs) == 1 {
		return ""
	}
	return run.Name + ": "
}

func (s screen) jobs() {
	for _, run := range s.runs {
		fmt.Fprintln(s, s.title(run)+headline(run))
	}
	s.table(queueTable(s.runs...))
	s.table(usageTable(s.runs...))
}

func (s screen) starved(run *result.Run) {
	if lines := run.Starvation(); len(lines) > 0 {
		fmt.Fprintf(s, "\n%s%s:\n  %s\n", s.title(run), starvationTitle(run), strings.Join(lines, "\n  "))
	}
}

func (s screen) costs() {
	var lines []string
	for _, run := range s.runs {
		if line := costLine(run); line != "" {
			lines = append(lines, s.title(run)+line)
		}
	}
	if change := costChange(s.runs); change != "" {
		lines = append(lines, "change: "+change)
	}
	if len(lines) > 0 {
		fmt.Fprintf(s, "\n%s\n", strings.Join(lines, "\n"))
	}
}

// flush replaces the control characters that a name could use to drive a terminal.
func (s screen) flush(w io.Writer) error {
	_, err := io.WriteString(w, strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s.String()))
	return err
}

func (s screen) table(t table) {
	if len(t.Rows) == 0 {
		return
	}
	widths := make([]int, len(t.Rows[0]))
	for _, row := range t.Rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	s.WriteByte('\n')
	for r, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if r == 0 {
				cell = strings.ToUpper(cell)
			}
			if cells[i] = fmt.Sprintf("%*s", widths[i], cell); i < t.Labels {
				cells[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		s.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
}
