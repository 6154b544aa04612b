package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// Text writes the summary for a terminal, and the timeline of a job if one was recorded.
func Text(w io.Writer, sim *result.Simulation) error {
	var b strings.Builder
	title := func(run *result.Run) string {
		if len(sim.Runs) == 1 {
			return ""
		}
		return run.Name + ": "
	}
	for _, run := range sim.Runs {
		fmt.Fprintf(&b, "%s%s in %s: %s\n", title(run), count(run.Total.Jobs, "job"), span(run.Duration), outcomes(run))
	}
	queueTable(sim.Runs...).write(&b)
	for _, run := range sim.Runs {
		if t := quotaTable(run); len(t.Rows) > 1 {
			t.Rows[0][0] = title(run) + t.Rows[0][0]
			t.write(&b)
		}
		if lines := stuck(run); len(lines) > 0 {
			fmt.Fprintf(&b, "\n%sStill waiting at the end:\n  %s\n", title(run), strings.Join(lines, "\n  "))
		}
		if len(run.Timeline) > 0 {
			fmt.Fprintf(&b, "\n%sTimeline:\n", title(run))
		}
		for _, entry := range run.Timeline {
			fmt.Fprintf(&b, "  %s  %s\n", clock(entry.At), strings.ReplaceAll(entry.Text, "\n", " "))
		}
	}
	_, err := io.WriteString(w, printable(b.String()))
	return err
}

// printable replaces the control characters that a name could use to drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (t table) write(b *strings.Builder) {
	widths := make([]int, len(t.Rows[0]))
	for _, row := range t.Rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	b.WriteByte('\n')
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
		b.WriteString(strings.Join(cells, "  ") + "\n")
	}
}
