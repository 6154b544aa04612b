//go:build cluster

// Package sparkbuilders calls Spark's own pod builders, through test/sparkversions/builders.
package sparkbuilders

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"sync"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// Request is a submission.
type Request struct {
	AppID            string            `json:"appId"`
	Language         string            `json:"language"`
	Resource         string            `json:"resource,omitempty"`
	MainClass        string            `json:"mainClass"`
	Args             []string          `json:"args"`
	ProxyUser        string            `json:"proxyUser,omitempty"`
	Conf             map[string]string `json:"conf"`
	DriverTemplate   string            `json:"driverTemplate,omitempty"`
	ExecutorTemplate string            `json:"executorTemplate,omitempty"`
	// Running, if given, builds the executor in place of the driver that Spark builds.
	Running *Running `json:"running"`
}

// Running is what a running driver builds its executors from.
type Running struct {
	Properties string `json:"properties"`
	Template   string `json:"template,omitempty"`
	LocalDirs  string `json:"localDirs,omitempty"`
}

// Built is a pod and what goes with it, or why Spark built none.
type Built struct {
	Refusal    string
	Pod        *corev1.Pod
	Resources  []json.RawMessage
	Properties string
}

// Response answers a Request.
type Response struct{ Driver, Executor Built }

// JVM holds the builders of one release.
type JVM struct {
	// DeclaredKeys are the settings that this Spark declares.
	DeclaredKeys []string

	mutex     sync.Mutex
	requests  *json.Encoder
	responses *json.Decoder
}

// Start runs a JVM until t ends. The class path has Spark and the compiled Builders.
func Start(t cluster.TB, classpath string) *JVM {
	java := exec.Command(cluster.CachePath("java", "bin", "java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-cp", classpath, "Builders", cluster.TempDir(t))
	// Spark copies other variables into the pod.
	java.Env = []string{"SPARK_USER=spark", "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost", "LC_ALL=C.UTF-8"}
	var log bytes.Buffer
	java.Stderr = &log
	in, err := java.StdinPipe()
	require.NoError(t, err)
	out, err := java.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, java.Start())
	t.Cleanup(func() {
		_ = in.Close()
		if err := java.Wait(); err != nil {
			t.Errorf("the JVM ended with %v:\n%s", err, log.Bytes()[max(0, log.Len()-4000):])
		}
	})
	j := &JVM{requests: json.NewEncoder(in), responses: json.NewDecoder(out)}
	require.NoError(t, j.responses.Decode(&j.DeclaredKeys))
	return j
}

// Build returns the driver and the first executor.
func (j *JVM) Build(t cluster.TB, request Request) (result Response) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	require.NoError(t, j.requests.Encode(request))
	// A pod with a malformed quantity does not decode here, nor in the API server.
	var parts struct{ Driver, Executor json.RawMessage }
	require.NoError(t, j.responses.Decode(&parts))
	for part, raw := range map[*Built]json.RawMessage{&result.Driver: parts.Driver, &result.Executor: parts.Executor} {
		if err := json.Unmarshal(raw, part); err != nil {
			*part = Built{Refusal: err.Error()}
		}
	}
	return result
}
