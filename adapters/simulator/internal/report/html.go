package report

import (
	_ "embed" // for the page's template
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

//go:embed page.html
var pageSource string

// A page has one column for each run; each slice below has one element a column.
type page struct {
	*result.Simulation
	Summaries []summary
	Lengths   []*chart
	Quota     [][]*chart
	Gantts    []gantt
	Stride    int
	names     []string
}

type summary struct {
	Run           *result.Run
	Outcomes      string
	Queues, Quota table
	Stuck         []string
}

// HTML writes one page that needs no network and runs no script.
func HTML(w io.Writer, sim *result.Simulation) error {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"span": span, "clock": clock, "coreHours": coreHours, "count": count,
		"add": func(a, b int) int { return a + b }, "div": func(a, b int) float64 { return 0.85 * float64(a) / float64(b) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	p := page{Simulation: sim, Stride: ganttStride(sim.Runs[0])}
	end := result.Seconds(time.Minute)
	var pools [][2]string
	for _, run := range sim.Runs {
		end = max(end, run.Duration)
		for _, q := range run.Quota {
			if pool := [2]string{q.Flavor, q.Resource}; !slices.Contains(pools, pool) {
				pools = append(pools, pool)
			}
		}
	}
	for _, run := range sim.Runs {
		p.Summaries = append(p.Summaries, summary{run, outcomes(run), queueTable(run), quotaTable(run), stuck(run)})
		p.Gantts = append(p.Gantts, newGantt(run, end))
	}
	p.Lengths = p.sideBySide(end, func(run *result.Run) *chart { return p.lengthChart(run, end) })
	for _, pool := range pools {
		p.Quota = append(p.Quota, p.sideBySide(end, func(run *result.Run) *chart { return p.quotaChart(run, pool[0], pool[1], end) }))
	}
	return layout.Execute(w, p)
}

func (p *page) sideBySide(end result.Seconds, build func(*result.Run) *chart) []*chart {
	var charts []*chart
	top := 0.0
	for i, run := range p.Runs {
		charts = append(charts, build(run))
		top = max(top, charts[i].top())
	}
	for _, c := range charts {
		c.draw(top, timeTicks(end))
	}
	return charts
}

func (p *page) lengthChart(run *result.Run, end result.Seconds) *chart {
	c := &chart{Title: "Jobs waiting"}
	for _, q := range run.Queues {
		if q.Name != "" {
			label := queueLabel(run, q)
			c.stack(label, p.colour(label), q.Length.Means(end, chartParts), 1)
		}
	}
	return c
}

func (p *page) quotaChart(run *result.Run, flavor, resource string, end result.Seconds) *chart {
	unit, whole := result.Unit(resource)
	size := float64(whole)
	c := &chart{Title: resource + " in " + flavor, unit: unit}
	for _, q := range run.Quota {
		if q.Flavor == flavor && q.Resource == resource {
			c.nominal += float64(q.Nominal) / size
			c.stack(q.ClusterQueue, p.colour(q.ClusterQueue), q.Use.Means(end, chartParts), size)
		}
	}
	return c
}

// colour gives a name the same colour in every chart.
func (p *page) colour(name string) int {
	if !slices.Contains(p.names, name) {
		p.names = append(p.names, name)
	}
	return slices.Index(p.names, name)
}
