//go:build sparkversions && cluster

// Package sparkversions_test sends random specs through the published builders of each Spark
// release and through the operator's, and asks a real API server about the pods.
package sparkversions_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/domain/sizing"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/sparkbuilders"
)

var (
	releases = flag.String("releases", sizing.CheckedReleases, "the releases of Spark")
	inputs   = flag.Uint64("inputs", 100, "how many specs each release gets")
	seed     = flag.Uint64("seed", 1, "chooses the specs")

	plane *cluster.Cluster
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{
			Pods: cluster.UntouchedPods, WithoutSparkCRDs: true,
			APIServerFlags: map[string]string{"allow-privileged": "true", "disable-admission-plugins": "ServiceAccount"},
		})
	})
}

// The ways in which a spec passes.
const (
	same        = "accepted, with Spark's driver"
	newerDriver = "accepted, with a newer Spark's driver"
	bothRefuse  = "refused by both"
	documented  = "refused by us alone, as documented"
)

func TestSparksBuildersAgreeWithOurs(t *testing.T) {
	for _, release := range strings.Fields(*releases) {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			builders := startSpark(t, release)
			t.Run("declared keys", func(t *testing.T) { assertNoKeyIsANearMiss(t, release, builders.DeclaredKeys) })
			t.Run("listed pods", func(t *testing.T) { assertListedPodsAreJudgedAlike(t, builders, release) })
			counts := map[string]int{}
			for number := range *inputs {
				if outcome, ok := tryOne(t, builders, release, number); ok {
					counts[outcome]++
				}
			}
			assert.Greater(t, uint64(counts[same]), *inputs/5, "too few specs are accepted to tell much")
			for _, outcome := range []string{same, newerDriver, bothRefuse, documented} {
				fmt.Printf("Spark %s: %d %s\n", release, counts[outcome], outcome)
			}
		})
	}
}

// tryOne gives each spec a test of its own, so that one run shows every difference.
func tryOne(t *testing.T, builders *spark, release string, number uint64) (outcome string, ok bool) {
	ok = t.Run(strconv.FormatUint(number, 10), func(t *testing.T) { outcome = compare(t, builders, release, randomSpec(*seed, number)) })
	return outcome, ok
}

func compare(t *testing.T, builders *spark, release string, given spec) (outcome string) {
	version, _ := sizing.ParseVersion(release)
	manifest := manifestOf(t, release, given)
	accepted, demand, findings := firesteel(t, manifest, "validate")
	defer func() {
		if t.Failed() {
			t.Log(manifest, "\n", findings)
		}
	}()

	if !accepted {
		result := builders.build(t, release, given, nil)
		theirs, err := submissionOf(result.Driver, version, given)
		if err != nil || dryRunAll(t, theirs) != nil || dryRunExecutor(t, result.Executor) != nil {
			return bothRefuse
		}
		for line := range strings.Lines(findings) {
			if strings.Contains(line, ": error: ") {
				assert.True(t, isDocumented(version, line), "Spark runs what we refuse: %s", line)
			}
		}
		return documented
	}

	ours := rendered(t, manifest)
	result := builders.build(t, release, given, &ours.Running)
	theirs, refusal := submissionOf(result.Driver, version, given)
	if outcome = newerDriver; !usesNewerDriver(version, given) {
		require.NoError(t, refusal, "Spark refuses what we accept")
		assertSameDriver(t, version, given, theirs, ours)
		outcome = same
	}
	require.NoError(t, dryRunAll(t, ours), "our driver cannot start")
	require.NoError(t, dryRunExecutor(t, result.Executor), "our driver gets no executor")
	for role, pod := range map[string]*corev1.Pod{"driver": ours.pod, "executor": result.Executor.Pod} {
		want, got := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}), predicted(t, demand, role)
		assert.True(t, equality.Semantic.DeepEqual(want, got), "the %s requests %s, and we predict %s", role, encode(t, want), encode(t, got))
	}
	return outcome
}

func submissionOf(driver sparkbuilders.Built, version sizing.Version, given spec) (submission, error) {
	if driver.Pod == nil {
		return submission{}, errors.New(driver.Refusal)
	}
	mountProperties(driver.Pod)
	withOperatorsSecurity(driver.Pod, given.Templates["driver"], version)
	objects, err := decodeAll(driver.Resources)
	return submission{driver.Pod, objects, sparkbuilders.Running{Properties: driver.Properties}}, err
}

// dryRun returns the API server's rejection, and otherwise fills in its defaults.
func dryRun(t *testing.T, object client.Object) error {
	object.SetNamespace(namespace)
	err := plane.Client.Create(t.Context(), object, client.DryRunAll)
	require.True(t, err == nil || apierrors.IsInvalid(err), "%v", err)
	return err
}

func dryRunAll(t *testing.T, of submission) (err error) {
	for _, object := range append([]client.Object{of.pod}, of.dependents...) {
		err = errors.Join(err, dryRun(t, object))
	}
	return err
}

func dryRunExecutor(t *testing.T, executor sparkbuilders.Built) error {
	if executor.Pod == nil {
		return errors.New(executor.Refusal)
	}
	claims, err := decodeAll(executor.Resources)
	return errors.Join(err, dryRunAll(t, submission{pod: executor.Pod, dependents: claims}))
}

// assertListedPodsAreJudgedAlike tries each alone, since a random spec may have another fault.
func assertListedPodsAreJudgedAlike(t *testing.T, builders *spark, release string) {
	for want, pods := range map[string][]string{same: soundPods, bothRefuse: flawedPods} {
		for i, pod := range pods {
			t.Run(want+strconv.Itoa(i), func(t *testing.T) {
				assert.Equal(t, want, compare(t, builders, release, spec{
					Language: "java", MainClass: "org.example.Main", Args: []string{}, Conf: map[string]string{k + "container.image": "example.com/spark:1"},
					Templates: map[string]*corev1.PodTemplateSpec{"executor": templateOf(pod)},
				}), pod)
			})
		}
	}
}

func assertNoKeyIsANearMiss(t *testing.T, release string, keys []string) {
	require.Contains(t, keys, "spark.driver.port")
	// In groups, since a resource shows at most 100 warnings.
	for group := range slices.Chunk(keys, 40) {
		given := spec{Language: "java", Conf: map[string]string{}}
		for _, key := range group {
			given.Conf[key] = "1"
		}
		_, _, findings := firesteel(t, manifestOf(t, release, given), "validate")
		assert.NotContains(t, findings, "not a Spark setting")
	}
}
