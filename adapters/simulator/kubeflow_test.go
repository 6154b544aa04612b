package simulator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const kubeflowPi = `apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: pi, namespace: jobs, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  type: Scala
  mode: cluster
  image: spark
  sparkVersion: 4.1.2
  mainClass: org.example.Pi
  mainApplicationFile: local:///pi.jar
  restartPolicy: {type: OnFailure, onFailureRetries: 5, onSubmissionFailureRetries: 5}
  driver: {cores: 1}
  executor: {cores: 1, instances: 2}
`

// ranByKubeflow returns an application that was created at 08:00, as Kubeflow's own operator leaves it.
func ranByKubeflow(state string, attempts int, submitted, ended string) string {
	at := func(clock string) string {
		if clock == "" {
			return "null"
		}
		return `"2026-03-25T` + clock + `:00Z"`
	}
	return strings.Replace(kubeflowPi, "name: pi,", "name: pi, uid: 4f1c, creationTimestamp: "+at("08:00")+",", 1) + fmt.Sprintf(`status:
  applicationState: {state: %s}
  driverInfo: {podName: pi-driver}
  executionAttempts: %d
  submissionAttempts: %d
  lastSubmissionAttemptTime: %s
  terminationTime: %s
`, state, attempts, max(attempts, 1), at(submitted), at(ended))
}

func TestAManifestOfKubeflowsIsQueuedAndSized(t *testing.T) {
	out := simulate(t, simulator.Options{Files: files(t, fourCores, kubeflowPi, instant+"  defaultDuration: 100\n", header+"b,1,1,1,team,,\n")})
	assert.Empty(t, out.Warnings)
	assert.Equal(t, map[string]int{"Succeeded": 2}, out.Runs[0].Outcomes)
	assert.EqualValues(t, 3000, out.Runs[0].Quota[0].Peak)
	assert.EqualValues(t, 99, out.Runs[0].Total.WaitMaxSeconds)
}

func TestWhatKubeflowsOperatorRanIsReplayed(t *testing.T) {
	other := strings.ReplaceAll(strings.Replace(ranByKubeflow("COMPLETED", 1, "08:00", "08:07"), "name: pi,", "name: other,", 1), "queue-name", "note")
	for name, c := range map[string]struct {
		export, outcome, warning string
		admissions               []float64
	}{
		"completed":         {ranByKubeflow("COMPLETED", 1, "08:00", "08:30"), "Succeeded", "", []float64{1800}},
		"after an old wait": {ranByKubeflow("COMPLETED", 1, "09:00", "09:30"), "Succeeded", "", []float64{1800}},
		"failed":            {ranByKubeflow("FAILED", 1, "08:00", "08:05"), "Failed", "", []float64{300}},
		"retried":           {ranByKubeflow("COMPLETED", 3, "08:10", "08:30"), "Succeeded", "only the times of the last attempt", []float64{300, 300, 1200}},
		"never submitted":   {ranByKubeflow("FAILED", 0, "08:00", ""), "Failed", "", []float64{0}},
		"still running":     {ranByKubeflow("RUNNING", 1, "08:01", "") + "---\n" + other, "Succeeded", "still running", []float64{360}},
		"held by Kueue":     {strings.Replace(ranByKubeflow("SUSPENDED", 0, "", ""), "spec:", "spec:\n  suspend: true", 1), "Succeeded", "no known duration", []float64{600}},
	} {
		out := simulate(t, simulator.Options{Files: files(t, fourCores, instant, c.export)})
		var admissions []float64
		for _, s := range out.Runs[0].Jobs[0].Spans {
			if s.Phase == "admitted" {
				admissions = append(admissions, s.ToSeconds-s.FromSeconds)
			}
		}
		assert.InDeltaSlice(t, c.admissions, admissions, 0.01, name)
		assert.Len(t, admissions, len(c.admissions), name)
		assert.Equal(t, c.outcome, out.Runs[0].Jobs[0].Outcome, name)
		assert.Equal(t, "2026-03-25T08:00:00Z", out.Start, name)
		assert.Contains(t, strings.Join(out.Warnings, "\n"), c.warning, name)
		assert.Equal(t, c.warning == "", len(out.Warnings) == 0, "%s: %s", name, out.Warnings)
	}
}

func TestWhatFiresteelRanOfKubeflowsKindIsReplayedFromItsOwnRecord(t *testing.T) {
	_, history, _ := strings.Cut(exported("", ranOnce), "status:\n")
	export := ranByKubeflow("COMPLETED", 1, "08:00", "09:00") + "  firesteel:\n  " + strings.ReplaceAll(strings.TrimSuffix(history, "\n"), "\n", "\n  ") + "\n"
	assert.Equal(t, []span{{"queued", 0, 0}, {"admitted", 0, 120}}, runOf(t, fourCores, instant, export).Jobs[0].Spans)
}

func TestKubeflowsDynamicAllocationIsElastic(t *testing.T) {
	dynamic := strings.Replace(kubeflowPi, ", instances: 2}", "}\n  dynamicAllocation: {enabled: true, maxExecutors: 3}", 1)
	assert.InDelta(t, 2210, runOf(t, fourCores, dynamic, burst).Quota[0].Mean, 11)
}

func TestAnExportOfKubeflowsGetsItsQueuesFromARule(t *testing.T) {
	export := strings.Replace(ranByKubeflow("COMPLETED", 1, "11:00", "11:30"), "labels: {kueue.x-k8s.io/queue-name: team}", "generation: 2, labels: {team: ml}", 1)
	out := simulate(t, simulator.Options{Files: files(t, export), QueueBy: "label:team"})
	assert.Equal(t, []string{"jobs/ml"}, queuesOf(out))
	assert.Equal(t, "2026-03-25T11:00:00Z", out.Start, "the edit ran it again")
}

func TestADamagedStatusOfKubeflowsIsRefused(t *testing.T) {
	for message, export := range map[string]string{
		":20: SparkApplication pi: status.terminationTime: is before": ranByKubeflow("COMPLETED", 1, "09:00", "08:30"),
		`status.terminationTime: "2026-03-25T8h:00Z" is not a time`:   ranByKubeflow("COMPLETED", 1, "08:00", "8h"),
		`"Completed" is not a state`:                                  ranByKubeflow("Completed", 1, "08:00", "08:30"),
	} {
		assert.ErrorContains(t, simulator.Run(t.Context(), simulator.Options{Files: files(t, export)}), message)
	}
}
