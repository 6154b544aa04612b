package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// Charts are drawn in these units; the page scales them.
const (
	plotWidth   = 600
	plotHeight  = 110
	chartParts  = 300
	rowHeight   = 2
	maxRows     = 200
	paletteSize = 8
)

type tick struct {
	At    string
	Label string
}

// A layer is one band of a stacked chart.
type layer struct {
	Name   string
	Colour int
	Path   string
	means  []float64
}

type chart struct {
	Title  string
	Layers []layer
	// Limit is the height of the line for nominal quota, if there is one.
	Limit          string
	XTicks, YTicks []tick
	unit           string
	nominal        float64
}

func (c *chart) stack(name string, colour int, means []float64, size float64) {
	for i := range means {
		if means[i] /= size; len(c.Layers) > 0 {
			means[i] += c.Layers[0].means[i]
		}
	}
	// Each band is drawn from the axis, so the highest goes first.
	c.Layers = slices.Insert(c.Layers, 0, layer{Name: name, Colour: colour % paletteSize, means: means})
}

func (c *chart) top() float64 {
	if len(c.Layers) == 0 {
		return c.nominal
	}
	return max(c.nominal, slices.Max(c.Layers[0].means))
}

// draw lays the chart out for values up to top, which charts that stand side by side share.
func (c *chart) draw(top float64, xTicks []tick) {
	step := roundStep(max(top, 1) / 3)
	top = step * math.Ceil(max(top, 1)/step)
	y := func(value float64) string { return decimal(plotHeight - value/top*plotHeight) }
	for value := 0.0; value <= top; value += step {
		c.YTicks = append(c.YTicks, tick{y(value), decimal(value) + c.unit})
	}
	if c.XTicks = xTicks; c.nominal > 0 {
		c.Limit = y(c.nominal)
	}
	for i, l := range c.Layers {
		var path strings.Builder
		fmt.Fprintf(&path, "M0 %d", plotHeight)
		for part, mean := range l.means {
			if part+1 == len(l.means) || y(l.means[part+1]) != y(mean) {
				fmt.Fprintf(&path, "V%sH%d", y(mean), (part+1)*plotWidth/chartParts)
			}
		}
		c.Layers[i].Path = fmt.Sprintf("%sV%dZ", path.String(), plotHeight)
	}
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on that is at least rough.
func roundStep(rough float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, factor := range []float64{1, 2, 5} {
			if factor*power >= rough {
				return factor * power
			}
		}
	}
}

// A gantt shows jobs from top to bottom in order of arrival.
type gantt struct {
	Title  string
	Height int
	Rows   []ganttRow
	XTicks []tick
}

type ganttRow struct {
	Y     int
	Title string
	Bars  []bar
}

type bar struct {
	X, Width string
	Phase    result.Phase
}

// newGantt draws every job, or every nth if there are too many to see.
func newGantt(title string, run *result.Run, when axis) gantt {
	g := gantt{Title: title, XTicks: when.ticks()}
	stride := ganttStride(run)
	height := max(rowHeight, min(12, maxRows*rowHeight*stride/max(1, len(run.Jobs))))
	for i := 0; i < len(run.Jobs); i += stride {
		job, wait := run.Jobs[i], run.Jobs[i].Wait.String()
		if job.Starved {
			wait += " in vain"
		}
		row := ganttRow{Y: g.Height, Title: fmt.Sprintf("%s/%s in queue %s: arrived %s, waited %s, %s, %s",
			job.Namespace, job.Name, run.Label(job.QueueKey()), when.moment(job.Arrival), wait, result.Count(job.Preemptions, "preemption"), strings.ToLower(job.Outcome))}
		for _, s := range job.Spans {
			if s.To > s.From {
				row.Bars = append(row.Bars, bar{decimal(when.x(s.From)), decimal(max(0.6, when.x(s.To-s.From))), s.Phase})
			}
		}
		g.Rows, g.Height = append(g.Rows, row), g.Height+height
	}
	return g
}

func ganttStride(run *result.Run) int { return max(1, (len(run.Jobs)+maxRows-1)/maxRows) }
