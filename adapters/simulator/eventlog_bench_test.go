package simulator_test

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// padded returns a stream with so many copies of middle between head and tail.
func padded(head, middle, tail []byte, copies int) io.Reader {
	readers := []io.Reader{bytes.NewReader(head)}
	for range copies {
		readers = append(readers, bytes.NewReader(middle))
	}
	return io.MultiReader(append(readers, bytes.NewReader(tail))...)
}

// BenchmarkEventLog pads a real log to 1 GiB. Its memory is all that the process has ever taken from the system.
func BenchmarkEventLog(b *testing.B) {
	const mebibyte = 1 << 20
	log, err := os.ReadFile(nightly)
	require.NoError(b, err)
	from, to := bytes.Index(log, []byte(`{"Event":"SparkListenerTaskStart"`)), bytes.Index(log, []byte(`{"Event":"SparkListenerStageCompleted"`))
	head, tasks, tail := log[:from], bytes.Repeat(log[from:to], mebibyte/(to-from)+1), log[to:]
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(mebibyte/2), zstd.WithEncoderLevel(zstd.SpeedFastest))
	require.NoError(b, err)
	for _, form := range []struct {
		name               string
		head, middle, tail []byte
	}{
		{"plain", head, tasks, tail},
		{"one line", []byte(string(head) + `{"Event":"SparkListenerTaskStart","Plan":"`), bytes.Repeat([]byte("x"), mebibyte), []byte("\"}\n" + string(tail))},
		{"zstd", encoder.EncodeAll(head, nil), encoder.EncodeAll(tasks, nil), encoder.EncodeAll(tail, nil)},
	} {
		b.Run(form.name, func(b *testing.B) {
			b.SetBytes(1024 * mebibyte)
			for b.Loop() {
				require.NoError(b, simulator.Run(b.Context(), simulator.Options{Files: []string{"-"}, Stdin: padded(form.head, form.middle, form.tail, 1024)}))
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/mebibyte, "peak-MiB")
			require.Less(b, memory.Sys, uint64(64*mebibyte), "the log was not streamed, or another benchmark ran first")
		})
	}
}
