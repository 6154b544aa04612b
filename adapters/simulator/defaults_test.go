package simulator_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

func sparkDefaults(metadata, spec string) string {
	return "apiVersion: firesteel-operator.github.io/v1alpha1\nkind: SparkDefaults\nmetadata: {name: team" + metadata + "}\nspec: {" + spec + "}\n"
}

const threeExecutors = `sparkConf: {spark.executor.instances: "3"}`

func TestSparkDefaultsSizeTheJobsThatTheySelect(t *testing.T) {
	inJobs := strings.Replace(pi, "name: pi,", "name: pi, namespace: jobs,", 1)
	for name, c := range map[string]struct {
		job, defaults string
		milliCores    float64
	}{
		"of its namespace":     {inJobs, sparkDefaults(", namespace: jobs", threeExecutors), 4000},
		"of no namespace":      {inJobs, sparkDefaults("", threeExecutors), 4000},
		"of another namespace": {inJobs, sparkDefaults(", namespace: other", threeExecutors), 3000},
		"for other labels":     {inJobs, sparkDefaults("", threeExecutors+", selector: {matchLabels: {tier: batch}}"), 3000},
		"below its own value":  {inJobs + "    spark.executor.instances: \"1\"\n", sparkDefaults("", threeExecutors), 2000},
		"of Kubeflow's kind":   {strings.Replace(kubeflowPi, ", instances: 2", "", 1), sparkDefaults("", threeExecutors), 4000},
	} {
		out := simulate(t, simulator.Options{Files: files(t, fourCores, instant+"  defaultDuration: 100\n", c.job, c.defaults)})
		assert.Empty(t, out.Warnings, name)
		assert.Equal(t, c.milliCores, out.Runs[0].Quota[0].Peak, name)
	}
}

func TestSparkDefaultsGiveAnImageAndADeadline(t *testing.T) {
	bare, _, _ := strings.Cut(pi, "  sparkConf:")
	r := runOf(t, fourCores, instant, bare, sparkDefaults("", "sparkConf: {spark.kubernetes.container.image: spark}, activeDeadlineSeconds: 60"))
	assert.Equal(t, []span{{"queued", 0, 0}, {"admitted", 0, 60}}, r.Jobs[0].Spans)
	assert.Equal(t, "Failed", r.Jobs[0].Outcome)
}

func TestBadSparkDefaultsAreRefusedWithTheirLine(t *testing.T) {
	err := simulator.Run(t.Context(), simulator.Options{Files: files(t, fourCores, pi, sparkDefaults("", "activeDeadlineSeconds: soon"))})
	assert.ErrorContains(t, err, ":4: SparkDefaults team: spec.activeDeadlineSeconds")
}
