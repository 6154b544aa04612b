package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/commands"
)

type table struct{ metav1.Table }

// newTable takes the columns that are always shown, and those that -o wide adds.
func newTable(columns, wide string) *table {
	t := &table{}
	for priority, names := range []string{columns, wide} {
		for name := range strings.FieldsSeq(names) {
			t.ColumnDefinitions = append(t.ColumnDefinitions, metav1.TableColumnDefinition{Name: name, Type: "string", Priority: int32(priority)})
		}
	}
	return t
}

// add fills empty cells, so that awk and cut can count the columns.
func (t *table) add(namespace string, cells ...string) {
	row := metav1.TableRow{Object: runtime.RawExtension{Object: &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}}}
	for _, cell := range cells {
		row.Cells = append(row.Cells, cmp.Or(plain(cell), "-"))
	}
	t.Rows = append(t.Rows, row)
}

func printTables(stream io.Writer, options printers.PrintOptions, tables ...*table) error {
	gap := ""
	for _, t := range tables {
		if len(t.Rows) == 0 {
			continue
		}
		fmt.Fprint(stream, gap)
		if err := printers.NewTablePrinter(options).PrintObj(&t.Table, stream); err != nil {
			return err
		}
		gap = "\n"
	}
	return nil
}

func jobsTable(items []commands.Item, now time.Time) *table {
	t := newTable("Name Kind State Reason Queue Executors Duration Core-hours GiB-hours GPU-hours Age", "Restarts Message")
	// A kind has its group only beside a namesake.
	types, ambiguous := map[string]*commands.Type{}, map[string]bool{}
	for _, item := range items {
		if earlier := types[item.Kind]; earlier != nil && earlier != item.Type {
			ambiguous[item.Kind] = true
		}
		types[item.Kind] = item.Type
	}
	for _, item := range items {
		if item.Schedule != nil {
			continue
		}
		executors := ""
		if item.Executors != (commands.Count{}) {
			executors = fmt.Sprintf("%d/%d", item.Executors.Ready, item.Executors.Wanted)
		}
		used, kind := item.Usage.Requested, item.Kind
		if ambiguous[kind] {
			kind = item.Type.Title()
		}
		t.add(item.Namespace, item.Name, kind, cmp.Or(string(item.Outcome), item.State), item.Reason, item.Queue, executors,
			runTime(item.Usage), hours(used.Cores), hours(used.GiB), hours(used.GPUs), age(item, now), fmt.Sprint(item.Restarts), firstLine(item.Message))
	}
	return t
}

func schedulesTable(items []commands.Item, now time.Time) *table {
	t := newTable("Name Kind State Reason Schedule Timezone Active Last Next Age", "Message")
	when := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return relative(at, now)
	}
	for _, item := range items {
		if s := item.Schedule; s != nil {
			t.add(item.Namespace, item.Name, item.Kind, item.State, item.Reason, s.Cron, cmp.Or(s.TimeZone, "UTC"),
				strconv.Itoa(len(s.Active)), when(s.Last), when(s.Next), age(item, now), firstLine(item.Message))
		}
	}
	return t
}

func totalsTable(label string, totals []commands.Total) *table {
	t := newTable(label+" Running Waiting Succeeded Failed Duration Core-hours GiB-hours GPU-hours", "Reserved-core-hours Reserved-GiB-hours Reserved-GPU-hours")
	for _, sum := range totals {
		used, held := sum.Usage.Requested, sum.Usage.Reserved
		t.add("", cmp.Or(sum.Value, "<none>"), strconv.Itoa(sum.Running), strconv.Itoa(sum.Waiting), strconv.Itoa(sum.Succeeded), strconv.Itoa(sum.Failed),
			runTime(sum.Usage), hours(used.Cores), hours(used.GiB), hours(used.GPUs), hours(held.Cores), hours(held.GiB), hours(held.GPUs))
	}
	return t
}

func age(item commands.Item, now time.Time) string {
	return duration.HumanDuration(max(0, now.Sub(item.Created)))
}

func runTime(usage commands.Usage) string {
	if usage == (commands.Usage{}) {
		return ""
	}
	return duration.HumanDuration(time.Duration(usage.RunSeconds) * time.Second)
}

// hours has enough decimals to show a job of a few seconds.
func hours(seconds float64) string {
	switch hours := seconds / 3600; {
	case hours == 0:
		return "0"
	case hours < 1:
		return fmt.Sprintf("%.3f", hours)
	default:
		return fmt.Sprintf("%.1f", hours)
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
