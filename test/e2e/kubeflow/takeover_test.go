//go:build cluster

package kubeflow_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// leave gives a job the status, and with a step the driver, that Kubeflow's operator would.
func (j job) leave(state string, executions int, step cluster.Step) *corev1.Pod {
	j.t.Helper()
	if state != "" {
		now := time.Now().UTC().Format(time.RFC3339)
		j.Kubectl(j.t, "patch", string(cluster.KubeflowApplication), j.name, "--subresource=status", "--type=merge", "-p", fmt.Sprintf(
			`{"status":{"applicationState":{"state":%q},"driverInfo":{"podName":%q},"submissionID":"theirs","submissionAttempts":%d,"executionAttempts":%[3]d,"lastSubmissionAttemptTime":%q}}`,
			state, j.driver(), executions, now))
	}
	if step == nil {
		return &corev1.Pod{}
	}
	app := j.Object(cluster.KubeflowApplication, j.name)
	require.NoError(j.t, j.Get(j.name, app))
	j.Apply(j.t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata:
  name: %s
  labels: {spark-role: driver, spark-app-selector: spark-0123, sparkoperator.k8s.io/app-name: %s, sparkoperator.k8s.io/submission-id: theirs}
  ownerReferences: [{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, name: %[2]s, uid: %s, controller: true}]
spec: {restartPolicy: Never, serviceAccountName: spark, containers: [{name: spark-kubernetes-driver, image: spark}]}
`, j.driver(), j.name, app.GetUID()))
	return j.Set(j.t, j.driver(), step)
}

func TestATakeoverRerunsNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	const retried = "restartPolicy: {type: OnFailure, onFailureRetries: 2, onFailureRetryInterval: 1, onSubmissionFailureRetries: 2, onSubmissionFailureRetryInterval: 1}"
	cases := []struct {
		name, state string
		executions  int
		driver      cluster.Step
		want        string
		relaunched  bool
	}{
		{"running", "RUNNING", 1, cluster.Ready, "RUNNING", false},
		{"unrecorded", "", 0, cluster.Ready, "RUNNING", false},
		{"found-twice", "SUBMISSION_FAILED", 0, cluster.Ready, "RUNNING", false},
		{"missed", "FAILING", 1, cluster.Ready, "RUNNING", false},
		{"ended-meanwhile", "RUNNING", 1, cluster.Succeed, "COMPLETED", false},
		{"succeeding", "SUCCEEDING", 1, cluster.Succeed, "COMPLETED", false},
		{"out-of-retries", "FAILING", 3, cluster.Fail, "FAILED", false},
		{"backing-off", "FAILING", 2, cluster.Fail, "SUBMITTED", true},
		{"between", "PENDING_RERUN", 1, cluster.Fail, "SUBMITTED", true},
		{"invalidated", "INVALIDATING", 1, cluster.Succeed, "SUBMITTED", true},
		{"lost", "RUNNING", 3, nil, "FAILED", false},
		{"completed", "COMPLETED", 1, cluster.Succeed, "COMPLETED", false},
		{"failed", "FAILED", 1, cluster.Fail, "FAILED", false},
	}
	drivers := map[string]*corev1.Pod{}
	for _, c := range cases {
		drivers[c.name] = submitJob(t, ns, c.name, retried).leave(c.state, c.executions, c.driver)
	}
	operator := operate(t, ns, nil)
	for _, c := range cases {
		j := job{ns, t, c.name}
		if c.relaunched {
			j.nextDriver(drivers[c.name].UID)
		}
		if status := j.is(c.want); c.driver != nil && !c.relaunched {
			assert.Equal(t, drivers[c.name].UID, ns.WaitForPod(t, j.driver()).UID, c.name)
			assert.Equal(t, "theirs", status.SubmissionID, c.name)
			assert.EqualValues(t, max(c.executions, 1), status.ExecutionAttempts, c.name)
		}
	}
	last := job{ns, t, "backing-off"}
	ns.Set(t, last.driver(), cluster.Fail)
	assert.EqualValues(t, 3, last.rests("FAILED").Status.ExecutionAttempts)

	operator.Restart(t)
	ns.Set(t, "running-driver", cluster.Succeed)
	job{ns, t, "running"}.rests("COMPLETED")
	writes := plane.Requests(t, operator.Identity).In(ns.Name).Writes()
	for _, name := range []string{"completed", "failed"} {
		assert.Len(t, writes.Where(func(r cluster.Request) bool { return strings.Contains(r.URI, "/"+name) }), 1, "an ended job gets one write")
	}
	launches := writes.Where(func(r cluster.Request) bool { return r.Code == http.StatusCreated && strings.HasSuffix(r.URI, "/pods") })
	assert.Len(t, launches, 3)
	settings := writes.Where(func(r cluster.Request) bool {
		return r.Code == http.StatusCreated && strings.HasSuffix(r.URI, "/configmaps")
	})
	assert.Len(t, settings, 3, "a driver of Kubeflow's has its own")

	// An edit reruns what ended under Kubeflow's operator too.
	completed := job{ns, t, "completed"}
	completed.edit(`{"arguments":["2"]}`)
	completed.nextDriver(drivers["completed"].UID)
}
