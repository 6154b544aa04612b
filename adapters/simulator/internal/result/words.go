package result

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// String writes a length of time in its two largest units.
func (s Seconds) String() string {
	seconds := int64(time.Duration(s).Round(time.Second) / time.Second)
	switch {
	case s == Endless:
		return "endless"
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
}

// Label names a queue of the run. It adds the namespace only where the name alone would be ambiguous.
func (r *Run) Label(queue QueueKey) string {
	if slices.ContainsFunc(r.Queues, func(other Queue) bool { return other.Name == queue.Name && other.Namespace != queue.Namespace }) {
		return queue.Namespace + "/" + queue.Name
	}
	return cmp.Or(queue.Name, "(none)")
}

// Starvation explains the starved jobs in a few lines, the commonest reasons first.
func (r *Run) Starvation() []string {
	const most = 5
	names := map[string][]string{}
	for _, job := range r.Jobs {
		if job.Outcome == Waiting && job.Starved {
			names[job.Reason] = append(names[job.Reason], job.Name)
		} else if job.Starved {
			reason := strings.ToLower(job.Outcome) + " while it waited"
			names[reason] = append(names[reason], job.Name)
		}
	}
	reasons := slices.SortedFunc(maps.Keys(names), func(a, b string) int {
		return cmp.Or(len(names[b])-len(names[a]), cmp.Compare(a, b))
	})
	var lines []string
	for _, reason := range reasons[:min(most, len(reasons))] {
		who := names[reason][0]
		if others := len(names[reason]) - 1; others > 0 {
			who += " and " + Count(others, "other")
		}
		lines = append(lines, who+": "+reason)
	}
	if len(reasons) > most {
		lines = append(lines, Count(len(reasons)-most, "more reason")+"; simulate -o json has them all")
	}
	return lines
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
