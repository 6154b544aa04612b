package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

const (
	curveHeight = 170
	// endlessRow is the room above the highest wait for those that are endless.
	endlessRow = 20
)

// A curve draws one target's wait against the sum of one resource's quota.
type curve struct {
	Title, Resource string
	// Line joins the trials that no other beats in both quota and wait.
	Line           string
	Dots, Marks    []dot
	Limit          tick
	XTicks, YTicks []tick
}

type dot struct {
	X, Y, Class, Label string
	// Left puts the label on that side.
	Left  bool
	quota float64
	wait  result.Seconds
}

// curves has a row for each target, with a curve for each resource.
func curves(plan *result.Plan) (rows [][]curve) {
	var resources []string
	for _, q := range plan.Quota {
		if !slices.Contains(resources, q.Resource) {
			resources = append(resources, q.Resource)
		}
	}
	for target := range plan.Targets {
		var row []curve
		for _, resource := range resources {
			row = append(row, newCurve(plan, target, resource))
		}
		rows = append(rows, row)
	}
	return rows
}

func newCurve(plan *result.Plan, target int, resource string) curve {
	t := plan.Targets[target]
	c := curve{Title: fmt.Sprintf("%s wait against %s", targetName(t), resource), Resource: resource}
	at := func(class string, wait result.Seconds, starved int, nominal func(cell int) int64) dot {
		d := dot{Class: class, wait: wait}
		for i, q := range plan.Quota {
			if q.Resource == resource {
				d.quota += float64(nominal(i))
			}
		}
		d.Label = amount(resource, d.quota) + ", " + wait.String()
		// A percentile can pass over a starved job, but the chart must not.
		if starved > 0 {
			d.wait, d.Label = result.Endless, amount(resource, d.quota)+", starves "+result.Count(starved, "job")
		}
		return d
	}
	var tried []dot
	for _, trial := range plan.Trials {
		tried = append(tried, at("trial", trial.Waits[target], trial.Starved, func(i int) int64 { return trial.Nominal[i] }))
	}
	if !plan.Proposed {
		c.Marks = append(c.Marks, at("today", t.Today, plan.Runs[0].Total.Starved, func(i int) int64 { return plan.Quota[i].Today }))
	}
	c.Marks = append(c.Marks, at("plan", t.Plan, 0, func(i int) int64 { return plan.Quota[i].Plan }))
	// The trials far above both would only squeeze the part that matters.
	widest := 2 * max(c.Marks[0].quota, c.Marks[len(c.Marks)-1].quota)
	slices.SortStableFunc(tried, func(a, b dot) int { return cmp.Or(cmp.Compare(a.quota, b.quota), cmp.Compare(a.wait, b.wait)) })
	for _, d := range tried {
		if n := len(c.Dots); n == 0 || d.quota <= widest && d.quota > c.Dots[n-1].quota && d.wait <= c.Dots[n-1].wait {
			c.Dots = append(c.Dots, d)
		}
	}
	c.draw(t.Limit)
	return c
}

// draw spaces waits by their logarithm, since they range from seconds to days.
func (c *curve) draw(limit result.Seconds) {
	unit, size := result.Unit(c.Resource)
	least, most, longest := math.Inf(1), 0.0, max(limit, result.Seconds(time.Minute))
	for _, d := range slices.Concat(c.Dots, c.Marks) {
		if least, most = min(least, d.quota/float64(size)), max(most, d.quota/float64(size)); d.wait != result.Endless {
			longest = max(longest, d.wait)
		}
	}
	step := roundStep((most - least) / 6)
	least, most = step*math.Floor(least/step), step*math.Floor(most/step+1)
	x := func(units float64) float64 { return (units - least) / (most - least) * plotWidth }
	level := func(wait result.Seconds) float64 { return math.Log1p(time.Duration(wait).Minutes()) }
	y := func(wait result.Seconds) string {
		if wait == result.Endless {
			return "0"
		}
		return decimal(curveHeight - level(wait)/level(longest)*(curveHeight-endlessRow))
	}
	for units := least; units <= most; units += step {
		c.XTicks = append(c.XTicks, tick{decimal(x(units)), decimal(units) + unit})
	}
	for _, label := range []string{"0s", "1m", "5m", "15m", "1h", "4h", "24h", "168h"} {
		if wait, _ := time.ParseDuration(label); result.Seconds(wait) <= longest {
			c.YTicks = append(c.YTicks, tick{y(result.Seconds(wait)), label})
		}
	}
	c.YTicks, c.Limit = append(c.YTicks, tick{"0", result.Endless.String()}), tick{y(limit), limit.String()}
	for _, dots := range [][]dot{c.Dots, c.Marks} {
		for i, d := range dots {
			across := x(d.quota / float64(size))
			dots[i].X, dots[i].Y, dots[i].Left = decimal(across), y(d.wait), across > plotWidth*0.75
		}
	}
	var points []string
	for _, d := range c.Dots {
		points = append(points, d.X+","+d.Y)
	}
	c.Line = strings.Join(points, " ")
}
