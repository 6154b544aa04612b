//go:build cluster

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	millisPerTick = 10 // fixed in /proc
	mebibyte      = 1 << 20
)

type usage struct {
	cpuMillis     float64
	residentBytes int64
}

// usageOf sums over a program's process group, which takes in every spark-submit that it starts.
func usageOf(program *cluster.Process) usage {
	return usageWhere(func(group int64) bool { return group == int64(program.PID()) })
}

// awaitIdle waits until the programs of the benchmark together use under a fifth of a core, so that
// what trails one measurement, such as events, is counted with it and disturbs no other.
func awaitIdle(t cluster.TB) {
	all := func(int64) bool { return true }
	cluster.Eventually(t, "the control plane to be idle", func() error {
		before := usageWhere(all).cpuMillis
		time.Sleep(time.Second)
		if used := usageWhere(all).cpuMillis - before; used > 200 {
			return fmt.Errorf("it used %.0f ms in a second", used)
		}
		return nil
	})
}

func usageWhere(counts func(group int64) bool) (sum usage) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // only a bad pattern fails
	for _, path := range paths {
		stat := readFile(path)
		fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
		// Fields are numbered as in proc_pid_stat(5).
		field := func(number int) int64 { return int64(parseNumber(fields[number-3])) }
		if len(fields) > 0 && counts(field(5)) {
			sum.cpuMillis += float64(millisPerTick * (field(14) + field(15) + field(16) + field(17)))
			sum.residentBytes += field(24) * int64(os.Getpagesize())
		}
	}
	return sum
}

var cpuMetric = regexp.MustCompile(`(?m)^process_cpu_seconds_total (\S+)$`)

// serverCPUMillis is all that the API server and etcd have used, for any client.
func (p *plane) serverCPUMillis(t cluster.TB) float64 {
	metrics, err := p.Clientset.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(context.Background())
	require.NoError(t, err)
	ofEtcd, err := cluster.Fetch(p.EtcdURL() + "/metrics")
	require.NoError(t, err)
	return 1000 * (sumOfMatches(cpuMetric, string(metrics)) + sumOfMatches(cpuMetric, ofEtcd))
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// highWaterMiB is the most that the program itself has held in memory since it started.
func highWaterMiB(program *cluster.Process) float64 {
	return sumOfMatches(highWater, readFile("/proc/"+strconv.Itoa(program.PID())+"/status")) / 1024
}

// watchMemory returns a function that gives the peak, in MiB, of a program and its children together.
func watchMemory(t cluster.TB, program *cluster.Process) func() float64 {
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	var peak atomic.Int64
	go func() {
		for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
			peak.Store(max(peak.Load(), usageOf(program).residentBytes))
		}
	}()
	return func() float64 { return max(float64(peak.Load())/mebibyte, highWaterMiB(program)) }
}

// readFile returns nothing for a process that has just ended.
func readFile(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// sumOfMatches adds up the numbers that pattern captures. With none the figure is unmeasured, not zero.
func sumOfMatches(pattern *regexp.Regexp, text string) (sum float64) {
	matches := pattern.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return unmeasured
	}
	for _, match := range matches {
		sum += parseNumber(match[1])
	}
	return sum
}

func parseNumber(text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return unmeasured
	}
	return number
}
