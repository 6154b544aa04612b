//go:build kubeflowpeer && cluster

// Package kubeflowpeer_test gives the same manifests to Kubeflow's operator, with its webhook, and
// to Firesteel, and passes running work from one to the other.
package kubeflowpeer_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/sparkbuilders"
)

// defaultSpecs is the least number of specs that has every alternative for every profile.
const defaultSpecs = 54

var (
	specs = flag.Uint64("specs", defaultSpecs, "how many random specs")
	seed  = flag.Uint64("seed", 1, "chooses the specs")

	program, theirCRDs, examples, sparkHome string
	// release is that of the Spark in sparkHome. Every manifest declares it.
	release string

	kubeflow, firesteel func(*testing.T) *side
	builders            func(*testing.T) *sparkbuilders.JVM
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		program = given(t, "KUBEFLOW_OPERATOR_COMMAND", "Kubeflow's spark-operator program")
		theirCRDs = given(t, "KUBEFLOW_CRDS", "the folder of Kubeflow's CRDs")
		examples = given(t, "KUBEFLOW_EXAMPLES", "the folder of Kubeflow's examples")
		sparkHome = given(t, "SPARK_HOME", "the Spark that Kubeflow submits with")
		if t.Failed() {
			t.FailNow()
		}
		cores, _ := filepath.Glob(filepath.Join(sparkHome, "jars", "spark-core_*.jar")) // only a bad pattern fails
		require.Len(t, cores, 1, "SPARK_HOME needs jars/spark-core_*.jar")
		release = strings.TrimSuffix(strings.SplitN(filepath.Base(cores[0]), "-", 3)[2], ".jar")
		kubeflow, firesteel, builders = onDemand(t, startKubeflow), onDemand(t, startFiresteel), onDemand(t, startBuilders)
	})
}

func given(t cluster.TB, variable, what string) string {
	path := os.Getenv(variable)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		t.Errorf("Set %s to the absolute path of %s. It is %q.", variable, what, path)
	}
	return path
}

var starting sync.Mutex

// onDemand starts something for the first test that needs it, and keeps it for the whole run.
func onDemand[T any](run cluster.TB, start func(cluster.TB) *T) func(*testing.T) *T {
	var once sync.Once
	var started *T
	return func(t *testing.T) *T {
		once.Do(func() {
			starting.Lock()
			defer starting.Unlock()
			done := make(chan struct{})
			go func() { // A failure ends its goroutine, which must not be the test's.
				defer close(done)
				started = start(run)
			}()
			<-done
		})
		require.NotNil(t, started, "it failed to start")
		return started
	}
}

func startBuilders(t cluster.TB) *sparkbuilders.JVM {
	classes, jars := cluster.TempDir(t), filepath.Join(sparkHome, "jars", "*")
	output, err := exec.Command(cluster.CachePath("java", "bin", "javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", classes, "-cp", jars,
		cluster.Path("test", "sparkversions", "builders", "Builders.java")).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return sparkbuilders.Start(t, classes+":"+jars)
}
