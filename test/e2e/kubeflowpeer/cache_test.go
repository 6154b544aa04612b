//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var programDigest = sync.OnceValues(func() (string, error) {
	content, err := os.ReadFile(program)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
})

// fromKubeflow observes Kubeflow's side. That costs a JVM for each submission, so with
// KUBEFLOW_RESULTS it is done once for each input, program and Spark.
func fromKubeflow[I, O any](t *testing.T, input I, observe func(*testing.T, *side, I) O) (seen O) {
	folder := os.Getenv("KUBEFLOW_RESULTS")
	if folder == "" {
		return observe(t, kubeflow(t), input)
	}
	digest, err := programDigest()
	require.NoError(t, err)
	path := filepath.Join(folder, fmt.Sprintf("%x.json", sha256.Sum256([]byte(digest+release+encode(t, input)))))
	if _, err := os.Stat(path); err != nil {
		seen := observe(t, kubeflow(t), input)
		require.False(t, t.Failed())
		require.NoError(t, os.MkdirAll(folder, 0o700))
		require.NoError(t, os.WriteFile(path, []byte(encode(t, seen)), 0o600))
	}
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(stored, &seen))
	return seen
}

func encode[T any](t *testing.T, value T) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// convert reads a value as another type with the same JSON.
func convert[To, From any](t *testing.T, from From) (to To) {
	require.NoError(t, json.Unmarshal([]byte(encode(t, from)), &to))
	return to
}
