package inspect_test

import (
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

const (
	largestStored = 3 << 19
	// mostAllocated counts garbage too. It stands for CPU time, which a test cannot rely on.
	mostAllocated = 1 << 30
)

// FuzzManifest mutates manifests. Single bytes seldom make one large, so it also repeats a piece of each.
func FuzzManifest(f *testing.F) {
	examples, err := filepath.Glob("../../../examples/*.yaml")
	require.NoError(f, err)
	require.NotEmpty(f, examples)
	ofKubeflow, err := filepath.Glob("../../../examples/kubeflow/*.yaml")
	require.NoError(f, err)
	for _, name := range append(examples, ofKubeflow...) {
		text, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(string(text), uint16(0), uint8(0), uint16(0))
	}
	for _, c := range collections() {
		// The piece is the second item, with its comma.
		one, two := c.with(1), c.with(2)
		start := 0
		for one[start] == two[start] {
			start++
		}
		f.Add(two, uint16(start), uint8(min(len(two)-len(one), 255)), uint16(200))
	}
	settings := settings(f)
	f.Fuzz(func(t *testing.T, seed string, start uint16, length uint8, count uint16) {
		text := strings.ToValidUTF8(repeatPiece(seed, int(start), int(length), int(count)), "")
		before := allocated()
		said := validate(settings, text)
		require.Less(t, allocated()-before, uint64(mostAllocated), "validate allocates too much")

		documents := storable(text)
		for _, stored := range documents {
			before := allocated()
			invalid := operate(settings, stored)
			require.Less(t, allocated()-before, uint64(mostAllocated), "the operator allocates too much")
			require.Less(t, len(invalid), 256<<10)
			require.Equal(t, invalid, operate(settings, stored), "the same spec gives the same refusal")
		}
		require.Less(t, len(said), (1+len(documents))*(256<<10)+100*len(text))
	})
}

// repeatPiece counts up the last "1" of the piece, so that keys and names differ.
func repeatPiece(text string, start, length, count int) string {
	start = min(start, len(text))
	end := min(start+length, len(text))
	piece := text[start:end]
	var grown strings.Builder
	grown.WriteString(text[:end])
	for i := 0; i < count && grown.Len() < largestStored; i++ {
		if at := strings.LastIndexByte(piece, '1'); at >= 0 {
			grown.WriteString(piece[:at] + strconv.Itoa(i+2) + piece[at+1:])
		} else {
			grown.WriteString(piece)
		}
	}
	return grown.String() + text[end:]
}

// storable returns the resources of a file, also those that do not fit today's schema.
func storable(text string) (resources []string) {
	for document, err := range (manifest.File{Text: []byte(text)}).Documents() {
		if err == nil && slices.Contains([]string{v1.ApplicationKind, v1.ClusterKind}, document.Kind) {
			resources = append(resources, string(document.JSON))
		}
	}
	return resources
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
