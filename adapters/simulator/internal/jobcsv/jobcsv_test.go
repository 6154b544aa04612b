package jobcsv

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
)

const clean = "name,arrival,duration,size,memory,queue,priority,outcome\n" +
	"etl,0,90.5,4,1.5g,batch,high,succeeded\n" +
	"report,600,3600,,512m,adhoc,-5,failed > succeeded\n"

var saved = map[string]string{
	"byte-order mark": "\ufeff" + clean,
	"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":              strings.ReplaceAll(clean, "\n", "\r"),
	"tabs":            strings.ReplaceAll(clean, ",", "\t"),
	"decimal commas":  "sep=;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(clean),
	"upper case":      strings.Replace(clean, "name,arrival,duration", "NAME, Arrival Time ,Duration (s)", 1),
	"capitals":        strings.NewReplacer("batch", "Batch", "high", "HIGH", "succeeded", "Succeeded").Replace(clean),
	"blank rows":      strings.ReplaceAll(clean, "\n", "\n\n,,,\n"),
	"title":           "Jobs of \"Monday\", by arrival\n\n" + clean,
	"Markdown fence":  "```csv\n" + clean + "```\n",
	"two exports":     strings.Replace(clean, "report", clean[:strings.Index(clean, "etl")]+"report", 1),
	"units":           strings.NewReplacer("600,3600", "10 min,01:00:00", "90.5", `"1m 30,5s"`, "1.5g", "1536 MiB").Replace(clean),
}

func read(file string, text []byte) ([]Row, []string, error) {
	table, err := Read(file, text, Options{})
	return table.Rows, table.Warnings, err
}

func TestFilesAsPeopleSaveThemGiveTheSameJobs(t *testing.T) {
	want := []Row{
		{Name: "etl", Duration: 90500 * time.Millisecond, Size: Size{Executors: 4, MemoryMiB: 1536}, Queue: "batch", Priority: "high", Failures: []bool{false}},
		{Name: "report", Arrival: spelling.Moment{Offset: 10 * time.Minute}, Duration: time.Hour, Size: Size{Executors: -1, MemoryMiB: 512},
			Queue: "adhoc", Priority: "-5", Failures: []bool{true, false}},
	}
	for name, text := range saved {
		rows, warnings, err := read("jobs.csv", []byte(text))
		require.NoError(t, err, name)
		for i := range rows {
			rows[i].Line = 0
		}
		assert.Equal(t, want, rows, name)
		assert.Empty(t, warnings, name)
	}
}

func TestABadFileGetsTheLineAndTheCause(t *testing.T) {
	for text, message := range map[string]string{
		"when,length\n1,2\n":                                 `jobs.csv:1: the header has no column arrival or duration; its titles are "when", "length"`,
		"Title\narrival,duration\n":                          "jobs.csv:2: the header has no jobs",
		"arrival,duration\n0,1\n\n5,1,5\n":                   "jobs.csv:4: the row has 3 cells",
		"arrival;duration\n0;1.234\n":                        `jobs.csv:2: duration "1.234" could have a decimal mark`,
		"arrival,duration\n01/02/2026 10:00,1\n":             "jobs.csv:2: arrival \"01/02/2026 10:00\" could have the day or the month first",
		"arrival,duration\n0,1\n2026-03-25,1\n":              "jobs.csv:3: this arrival and that on line 2",
		"arrival,duration\n46106.25,1\n46106.5,1\n":          "day numbers",
		"arrival,duration\n46106,1\n46107,1\n":               "jobs.csv:2: the arrivals could be seconds or a spreadsheet's day numbers",
		"arrival,duration,size,executors\n0,1,2,3\n":         "both give the executors",
		"arrival,duration,size\n0,1,2.5\n":                   "whole number",
		"arrival,duration,memory\n0,1,4\n":                   "has no unit",
		"arrival,duration,outcome\n0,1,maybe\n":              "is not an outcome",
		"arrival,duration,name\n0,1,\"open\n1,1,b\n":         "jobs.csv:2: extraneous or missing",
		"arrival,duration\n" + strings.Repeat("9", 1<<15):    "limit of 16 KiB",
		"arrival,duration\n" + strings.Repeat("\n", 1000001): "limit of 1000000 rows",
	} {
		_, _, err := read("jobs.csv", []byte(text))
		assert.ErrorContains(t, err, message)
	}
}

func TestAnUnknownColumnOrValueIsNamedInAWarning(t *testing.T) {
	_, warnings, err := read("jobs.csv", []byte("arrival,duration,priorty,size\n0,1,5,n/a\n0,1,5,n/a\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{`jobs.csv:1: column "priorty" is ignored; if it is the priority, rename it, or map it with --column`, `jobs.csv:2: size "n/a" gets the default, here and below`}, warnings)
}

func TestArrivalsWithAUnitAreNoDayNumbers(t *testing.T) {
	for _, text := range []string{"arrival,duration\n12:00:00.5,1\n", "arrival,duration\n12h,1\n", "arrival_seconds,duration\n43200,1\n"} {
		rows, _, err := read("jobs.csv", []byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, 12*time.Hour, rows[0].Arrival.Offset.Truncate(time.Second), text)
	}
}

func TestALastRowOfTotalsIsNoJob(t *testing.T) {
	for _, last := range []string{"Total,600,3690.5,4,,,,", "Grand total:,,3690.5,,,,,\n,,,\n", ",SUM,3690.5,,,,,"} {
		rows, warnings, err := read("jobs.csv", []byte(clean+last))
		require.NoError(t, err, last)
		assert.Len(t, rows, 2, last)
		assert.Equal(t, []string{"jobs.csv:4: is left out as a row of totals; if it is a job, rename it"}, warnings, last)
	}
	rows, _, err := read("jobs.csv", []byte(strings.Replace(clean, "etl", "total", 1)))
	require.NoError(t, err)
	assert.Len(t, rows, 2, "only the last row can hold totals")
}

func FuzzRead(f *testing.F) {
	for _, text := range saved {
		f.Add(text)
	}
	f.Add("arrival;duration_min;cores\n25.03.2026 2:30 pm;1.234,5;500m\nMar 25, 2026;PT1H;0,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _, err := read("jobs.csv", []byte(text))
		if err != nil {
			require.Regexp(t, `^jobs\.csv:[1-9]\d*: `, err.Error())
			return
		}
		require.NotEmpty(t, rows)
		for _, row := range rows {
			require.True(t, row.Duration >= 0 && row.Duration <= spelling.Longest && row.Arrival.Offset >= 0, "%+v", row)
			require.True(t, row.Size.Executors >= -1 && row.Size.MemoryMiB >= 0 && row.Size.MilliCores >= 0, "%+v", row)
			require.NotEmpty(t, row.Failures)
		}
	})
}
