package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// A table has a header row, and names in its first Labels columns. One without Rows is left out.
type table struct {
	Labels int
	Rows   [][]string
}

// A reading is one figure of a tally.
type reading struct {
	value float64
	// partial is set if unfinished jobs would add to it, and absent if there is none.
	partial, absent bool
}

// A column reads one figure off each tally.
type column struct {
	title string
	read  func(result.Tally) reading
	write func(float64) string
	// mark goes before a partial figure.
	mark string
}

var endless = float64(result.Endless)

func writeWait(wait float64) string {
	if wait >= endless {
		return result.Endless.String()
	}
	return result.Seconds(wait).String()
}

func waitColumn(title string, pick func(result.Tally) result.Seconds) column {
	return column{title, func(t result.Tally) reading {
		return reading{value: float64(pick(t)), absent: t.NeverAdmitted == t.Jobs && t.Starved == 0}
	}, writeWait, ""}
}

// sumColumn is for what stands beside the waits, which show if a job starved.
func sumColumn(title string, pick func(result.Tally) float64, write func(float64) string) column {
	return column{title, func(t result.Tally) reading { return reading{value: pick(t), partial: t.Starved > 0} }, write, ""}
}

func usageColumn(title string, pick func(result.Tally) float64, write func(float64) string) column {
	return column{title, func(t result.Tally) reading { return reading{value: pick(t), partial: t.Unfinished > 0} }, write, "≥"}
}

func (c column) text(r reading) string {
	switch {
	case r.absent:
		return "-"
	case r.partial:
		return c.mark + c.write(r.value)
	}
	return c.write(r.value)
}

// change is empty unless the difference shows, and is sure.
func (c column) change(before, after reading) string {
	switch {
	case before.absent || after.absent || before.partial || after.partial || c.write(before.value) == c.write(after.value):
		return ""
	case after.value >= endless:
		return "worse"
	case before.value >= endless:
		return "better"
	}
	return signed(after.value-before.value, c.write)
}

// tallyTable has a row for each queue. With two runs each cell shows both, above their difference.
func tallyTable(columns []column, runs []*result.Run) table {
	t := table{1, [][]string{{"queue", "jobs"}}}
	for _, c := range columns {
		t.Rows[0] = append(t.Rows[0], c.title)
	}
	addRow := func(name string, pick func(*result.Run) result.Tally) {
		row, changes := []string{name, strconv.Itoa(pick(runs[0]).Jobs)}, []string{changeLabel, ""}
		for _, c := range columns {
			before, after := c.read(pick(runs[0])), c.read(pick(runs[len(runs)-1]))
			row, changes = append(row, strings.Join([]string{c.text(before), c.text(after)}[:len(runs)], " → ")), append(changes, c.change(before, after))
		}
		if t.Rows = append(t.Rows, row); strings.Join(changes[1:], "") != "" {
			t.Rows = append(t.Rows, changes)
		}
	}
	for i, q := range runs[0].Queues {
		addRow(runs[0].Label(q.QueueKey), func(r *result.Run) result.Tally { return r.Queues[i].Tally })
	}
	if len(runs[0].Queues) > 1 {
		addRow("(all)", func(r *result.Run) result.Tally { return r.Total })
	}
	return t
}

const changeLabel = "  change"

func queueTable(runs ...*result.Run) table {
	columns := []column{
		waitColumn("wait p50", func(t result.Tally) result.Seconds { return t.WaitP50 }),
		waitColumn("p95", func(t result.Tally) result.Seconds { return t.WaitP95 }),
		waitColumn("worst", func(t result.Tally) result.Seconds { return t.WaitMax }),
		sumColumn("preemptions", func(t result.Tally) float64 { return float64(t.Preemptions) }, decimal),
		sumColumn("lost core-hours", func(t result.Tally) float64 { return float64(t.LostCore) / 3600 }, hours),
	}
	if slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Total.NeverAdmitted > 0 }) {
		columns = append(columns, column{"never admitted", func(t result.Tally) reading { return reading{value: float64(t.NeverAdmitted)} }, decimal, ""})
	}
	return tallyTable(columns, runs)
}

func cpuOf(t result.Tally) result.Usage {
	if at := slices.IndexFunc(t.Usage, func(u result.Usage) bool { return u.Resource == "cpu" }); at >= 0 {
		return t.Usage[at]
	}
	return result.Usage{}
}

// usageTable is left out if there are no prices, and every job uses what it reserves.
func usageTable(runs ...*result.Run) table {
	columns := []column{usageColumn("reserved core-hours", func(t result.Tally) float64 { return cpuOf(t).Reserved }, hours)}
	idle := slices.ContainsFunc(runs, func(run *result.Run) bool { return cpuOf(run.Total).Used < cpuOf(run.Total).Reserved })
	if idle {
		columns = append(columns, usageColumn("used", func(t result.Tally) float64 { return cpuOf(t).Used }, hours))
	}
	if runs[0].Total.Cost != nil {
		columns = append(columns, usageColumn("cost of jobs", func(t result.Tally) float64 { return t.Cost.Reserved }, money))
	}
	if len(columns) == 1 {
		return table{}
	}
	return tallyTable(columns, runs)
}

func quotaTable(run *result.Run) table {
	if len(run.Quota) == 0 {
		return table{}
	}
	t := table{3, [][]string{{"cluster queue", "flavor", "resource", "nominal", "mean use", "peak"}}}
	if run.QuotaCost != nil {
		t.Rows[0] = append(t.Rows[0], "cost")
	}
	for _, q := range run.Quota {
		row := []string{q.ClusterQueue, q.Flavor, q.Resource, amount(q.Resource, float64(q.Nominal)), share(q, q.Mean), share(q, float64(q.Peak))}
		if q.Cost != nil {
			row = append(row, money(*q.Cost))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// A quotaPair is one quota in two runs. A run that lacks it has none of it.
type quotaPair struct {
	names   [3]string
	nominal [2]int64
	cost    [2]float64
}

// pairQuota lists each quota, and then the sum for each resource that has several.
func pairQuota(before, after *result.Run) []*quotaPair {
	var each, sums []*quotaPair
	add := func(pairs *[]*quotaPair, names [3]string, side int, q result.Quota) {
		at := slices.IndexFunc(*pairs, func(p *quotaPair) bool { return p.names == names })
		if at < 0 {
			at, *pairs = len(*pairs), append(*pairs, &quotaPair{names: names})
		}
		if (*pairs)[at].nominal[side] += q.Nominal; q.Cost != nil {
			(*pairs)[at].cost[side] += *q.Cost
		}
	}
	for side, run := range []*result.Run{before, after} {
		for _, q := range run.Quota {
			add(&each, [3]string{q.ClusterQueue, q.Flavor, q.Resource}, side, q)
			add(&sums, [3]string{"(all)", "", q.Resource}, side, q)
		}
	}
	if len(each) == len(sums) {
		return each
	}
	return append(each, sums...)
}

// nominalTable sets the nominal quota of two runs side by side.
func nominalTable(before, after *result.Run) table {
	t := table{3, [][]string{{"cluster queue", "flavor", "resource", before.Name, after.Name, "change"}}}
	if after.QuotaCost != nil {
		t.Rows[0] = append(t.Rows[0], "cost of quota")
	}
	for _, p := range pairQuota(before, after) {
		write := func(n float64) string { return amount(p.names[2], n) }
		row := append(p.names[:], write(float64(p.nominal[0])), write(float64(p.nominal[1])), signed(float64(p.nominal[1]-p.nominal[0]), write))
		cost := money(p.cost[0]) + " → " + money(p.cost[1])
		if len(before.Quota) == 0 {
			row[3], row[5], cost = "-", "", money(p.cost[1])
		}
		if after.QuotaCost != nil {
			row = append(row, cost)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// nominalChanges is left out unless there are two runs whose quota differs.
func nominalChanges(runs []*result.Run) table {
	if len(runs) < 2 || len(runs[0].Quota) == 0 || !slices.ContainsFunc(pairQuota(runs[0], runs[1]), func(p *quotaPair) bool { return p.nominal[0] != p.nominal[1] }) {
		return table{}
	}
	return nominalTable(runs[0], runs[1])
}

func targetTable(plan *result.Plan) table {
	t := table{1, [][]string{{"target", "limit", "today", "plan"}}}
	for _, target := range plan.Targets {
		t.Rows = append(t.Rows, []string{targetName(target), target.Limit.String(), target.Today.String(), target.Plan.String()})
	}
	return t
}

// elasticRuns returns the plan without elastic quota and the plan with it, if both were made.
func elasticRuns(plan *result.Plan) []*result.Run {
	if plan.ReserveMax == nil {
		return nil
	}
	fixed, elastic := *plan.ReserveMax.Runs[1], *plan.Runs[1]
	fixed.Name, elastic.Name = result.ReserveMaxRun, result.ElasticRun
	return []*result.Run{&fixed, &elastic}
}
