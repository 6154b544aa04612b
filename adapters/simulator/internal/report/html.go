package report

import (
	_ "embed" // for the page's template
	"html/template"
	"io"
	"slices"
	"strings"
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
	// Differences is set for two runs, and Plan if the second is a plan.
	Differences *differences
	Plan        *planSection
	names       []string
}

type summary struct {
	Run                  *result.Run
	Headline, Cost       string
	Queues, Usage, Quota table
	StarvationTitle      string
	Starvation           []string
}

type differences struct {
	Title, Cost            string
	Nominal, Queues, Usage table
}

type planSection struct {
	*result.Plan
	Verdict string
	Table   table
	Curves  [][]curve
	Elastic *differences
}

// HTML writes one page that needs no network and runs no script.
func HTML(w io.Writer, sim *result.Simulation) error { return newPage(sim).write(w) }

// PlanHTML writes the page of today and the plan, below their wait against quota.
func PlanHTML(w io.Writer, plan *result.Plan) error {
	p := newPage(&plan.Simulation)
	p.Differences.Nominal = nominalTable(plan.Runs[0], plan.Runs[1])
	p.Plan = &planSection{plan, verdict(plan), targetTable(plan), curves(plan), compare(elasticRuns(plan))}
	return p.write(w)
}

func compare(runs []*result.Run) *differences {
	if len(runs) < 2 {
		return nil
	}
	return &differences{runs[0].Name + " → " + runs[1].Name, costChange(runs), nominalChanges(runs), queueTable(runs...), usageTable(runs...)}
}

func newPage(sim *result.Simulation) *page {
	p := &page{Simulation: sim, Stride: ganttStride(sim.Runs[0]), Differences: compare(sim.Runs)}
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
	when := axis{sim.Start, end}
	for _, run := range sim.Runs {
		p.Summaries = append(p.Summaries, summary{run, headline(run), costLine(run), queueTable(run), usageTable(run), quotaTable(run), starvationTitle(run), run.Starvation()})
		p.Gantts = append(p.Gantts, newGantt(p.titled(run, "Jobs"), run, when))
	}
	p.Lengths = p.sideBySide(when, func(run *result.Run) *chart { return p.lengthChart(run, end) })
	for _, pool := range pools {
		p.Quota = append(p.Quota, p.sideBySide(when, func(run *result.Run) *chart { return p.quotaChart(run, pool[0], pool[1], end) }))
	}
	return p
}

func (p *page) write(w io.Writer) error {
	layout, err := template.New("page").Funcs(template.FuncMap{
		"clock": clock, "coreHours": coreHours, "tone": tone,
		"add": func(a, b int) int { return a + b }, "div": func(a, b int) float64 { return 0.85 * float64(a) / float64(b) },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

// tone colours a difference. Every figure on the page is one of which less is better.
func tone(cell string) string {
	switch {
	case cell == "worse" || strings.HasPrefix(cell, "+"):
		return "worse"
	case cell == "better" || strings.HasPrefix(cell, "-") && len(cell) > 1 && cell[1] != ' ':
		return "better"
	}
	return ""
}

func (p *page) sideBySide(when axis, build func(*result.Run) *chart) []*chart {
	var charts []*chart
	top := 0.0
	for i, run := range p.Runs {
		charts = append(charts, build(run))
		charts[i].Title, top = p.titled(run, charts[i].Title), max(top, charts[i].top())
	}
	for _, c := range charts {
		c.draw(top, when.ticks())
	}
	return charts
}

// titled says whose chart it is, since the columns' headings scroll away.
func (p *page) titled(run *result.Run, title string) string {
	if len(p.Runs) == 1 {
		return title
	}
	return title + ": " + run.Name
}

func (p *page) lengthChart(run *result.Run, end result.Seconds) *chart {
	c := &chart{Title: "Jobs waiting"}
	for _, q := range run.Queues {
		if q.Name != "" {
			label := run.Label(q.QueueKey)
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
	if len(c.Layers) == 0 {
		c.Title = "No quota of " + c.Title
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
