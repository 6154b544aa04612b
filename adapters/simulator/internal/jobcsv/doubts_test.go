package jobcsv

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersInAnotherUnitAreNotTakenForSecondsOrMiB(t *testing.T) {
	for text, message := range map[string]string{
		"arrival,duration\n0,754321\n60,1830250\n":         "jobs.csv:2: most durations are over a day if they are seconds; name the column duration_ms",
		"arrival,duration\n0,300\n0,754321\n60,1830250\n":  "jobs.csv:3: most durations are over a day",
		"arrival;duration\n0;754 321\n60;1.830.250\n":      "duration_ms",
		"arrival,duration\n0,43200000\n":                   "366 days if it is seconds; name the column duration_ms",
		"arrival,duration\n0,0.0625\n60,0.25\n":            "jobs.csv:2: most durations are under a second",
		"arrival,duration\n0,1h\n600000,1h\n1500000,1h\n":  "most arrivals are over a day apart if they are seconds; name the column arrival_ms",
		"arrival,duration\n0,1h\n86000000,1h\n":            "name the column arrival_ms",
		"arrival,duration,memory\n0,1,4194304\n":           "too large for MiB",
		"arrival,duration,driver_memory\n0,1,4294967296\n": "too large for MiB",
		"name,arrival,duration,size\na,0,60,4\nb,10,6":     "jobs.csv:3: the file ends after 3 of this row's 4 cells",
		"name,startTime,duration\na,0,1\n":                 `jobs.csv:1: the header has no column arrival; its titles are "name", "startTime", "duration"`,
		"Jobs, by day\n\nname,arrival,duraton\na,0,1\n":    `jobs.csv:3: the header has no column duration; its titles are "name", "arrival", "duraton"; rename one, or pass --column duration=duraton`,
		"name;arival;duration\n":                           "--column arrival=arival",
		"arrival,duration\n00:10,1\n23:50,1\n23:30,1\n":    "jobs.csv:2: this arrival could be",
		"0,60\n10,60\n": "jobs.csv:1: no header",
		"arrival,duration\n00:10,1\n23:50,1\n00:05,1\n":     "jobs.csv:4: this arrival could be on the day of the other rows, or on the next",
		"arrival,duration\n8:00,1\n22:00,1\n7:00,1\n9:00,1": "jobs.csv:4: this arrival could be",
	} {
		_, err := Read("jobs.csv", []byte(text), Options{})
		assert.ErrorContains(t, err, message, text)
	}
	table, err := Read("jobs.csv", []byte("arrival,duration,cpu\n0,1,500\n0,1,2000\n"), Options{})
	require.NoError(t, err)
	assert.Regexp(t, "jobs.csv:2: most pods have 500 cores or more", table.Warnings)
}

func TestATitleSettlesTheUnit(t *testing.T) {
	table, err := Read("jobs.csv", []byte("arrival_ms,duration_ms,memory_bytes,cpu_milli\n600000,754321,4294967296,500\n"), Options{})
	require.NoError(t, err)
	assert.Empty(t, table.Warnings)
	assert.Equal(t, 10*time.Minute, table.Rows[0].Arrival.Offset)
	assert.Equal(t, 754321*time.Millisecond, table.Rows[0].Duration)
	assert.Equal(t, Size{Executors: -1, MemoryMiB: 4096, MilliCores: 500}, table.Rows[0].Size)
}

func TestMillionsShowWhichMarkGroupsThousands(t *testing.T) {
	for _, text := range []string{"arrival;duration_ms\n0;60,000\n0;1,830,250\n", "arrival;duration_ms\n0;60.000\n0;1.830.250\n"} {
		table, err := Read("jobs.csv", []byte(text), Options{})
		require.NoError(t, err, text)
		assert.Equal(t, time.Minute, table.Rows[0].Duration, text)
	}
}

func TestASoundTableDrawsNoWarning(t *testing.T) {
	for _, text := range []string{
		"arrival,duration\n0,300\n60,754321\n",
		"arrival,duration_seconds\n0,754321\n",
		"arrival,duration\n0,3d\n2d,5 days\n4d,100\n",
		"arrival,duration\n0,0\n86400,0\n172800,86400\n",
		"arrival,duration\n1774449000000,7200\n1774449000000000,7200\n1774449000000000000,7200\n",
		"arrival,duration,size\n0,1\n0,1,2\n0,1",
	} {
		table, err := Read("jobs.csv", []byte(text), Options{})
		assert.NoError(t, err, text)
		assert.Empty(t, table.Warnings, text)
	}
}

func TestTimesOfDayRunPastMidnight(t *testing.T) {
	for times, want := range map[string]string{
		"23:30 23:50 00:10":                  "23h30m 23h50m 24h10m",
		"23:50 23:30 00:10 00:05":            "23h50m 23h30m 24h10m 24h5m",
		"11:30pm 12:10am":                    "23h30m 24h10m",
		"12:00 22:00 06:00 11:00":            "12h0m 22h0m 30h0m 35h0m",
		"09:00 08:00":                        "9h0m 8h0m",
		"00:10 23:30 23:50":                  "10m 23h30m 23h50m",
		"23:00 01:00 15:00 09:00":            "23h0m 1h0m 15h0m 9h0m",
		"9:00,a 22:00,a 2:00,b 21:00,b":      "9h0m 22h0m 2h0m 21h0m",
		"23:30,a 00:10,b":                    "23h30m 24h10m",
		"23:00 22:30 22:00 09:00 08:30":      "23h0m 22h30m 22h0m 9h0m 8h30m",
		"23:30:00 24:10:00 25:00:00 1:00:00": "23h30m 24h10m 25h0m 1h0m",
	} {
		table, err := Read("jobs.csv", []byte("duration,arrival,queue\n1,"+strings.ReplaceAll(times, " ", "\n1,")+"\n"), Options{})
		require.NoError(t, err, times)
		var got []string
		for _, row := range table.Rows {
			got = append(got, strings.TrimSuffix(row.Arrival.Offset.String(), "0s"))
		}
		assert.Equal(t, want, strings.Join(got, " "), times)
		assert.Empty(t, table.Warnings, times)
	}
}

func TestMappingsGiveATablesOwnTitlesAMeaning(t *testing.T) {
	for _, duration := range []string{"duration=ELAPSED_MS", "duration=elapsedMs", "duration=Elapsed (ms)", "duration_ms=elapsedms"} {
		mappings, err := ParseMappings([]string{"arrival=START_TS", duration, "name=#", "size=status"})
		require.NoError(t, err)
		table, err := Read("jobs.csv", []byte("#,Start TS,ELAPSED_MS,duration,status,Team\n7,10m,1500,long,3,Data Eng\n"), Options{Mappings: mappings, Label: "team"})
		require.NoError(t, err, duration)
		assert.Empty(t, table.Warnings)
		assert.Equal(t, mappings, table.Mapped)
		row := table.Rows[0]
		assert.Equal(t, []any{"7", 10 * time.Minute, 1500 * time.Millisecond, int64(3), "Data Eng"}, []any{row.Name, row.Arrival.Offset, row.Duration, row.Size.Executors, row.Label})
	}
	mappings, err := ParseMappings([]string{"duration=ELAPSED"})
	require.NoError(t, err)
	_, err = Read("jobs.csv", []byte("arrival,ELAPSED\n0,754321\n"), Options{Mappings: mappings})
	assert.ErrorContains(t, err, "pass --column duration_ms=ELAPSED")
	_, err = Read("jobs.csv", []byte("arrival,TOOK\n0,1\n"), Options{Mappings: mappings})
	assert.ErrorContains(t, err, `the header has no column "ELAPSED"; its titles are "arrival", "TOOK"`)

	for flags, message := range map[string]string{
		"arrival": "write COLUMN=TITLE", "arival=A": `did you mean "arrival"?`, "START_TS=arrival": "before the = write one of name,", "size=A executors=B": "mapped twice",
	} {
		_, err := ParseMappings(strings.Fields(flags))
		assert.ErrorContains(t, err, message)
	}
}
