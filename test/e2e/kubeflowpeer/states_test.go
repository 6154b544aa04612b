//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	oneRetry           = `restartPolicy: {type: OnFailure, onFailureRetries: 1, onFailureRetryInterval: 1}`
	longBackoff        = `restartPolicy: {type: OnFailure, onFailureRetries: 1, onFailureRetryInterval: 3600}`
	missingAccount     = `driver: {serviceAccount: NAME-account}`
	oneSubmissionRetry = missingAccount + `, restartPolicy: {type: OnFailure, onSubmissionFailureRetries: 1, onSubmissionFailureRetryInterval: `
	suspend, resume    = `{"spec":{"suspend":true}}`, `{"spec":{"suspend":false}}`
	edit               = `{"spec":{"arguments":["edited"]}}`
)

var (
	succeed = driver("succeeds", cluster.Succeed)
	fail    = driver("fails", cluster.Fail)
)

var stories = []story{
	{"success", ``, []step{run, executor(1, "runs", cluster.Ready), executor(2, "fails", cluster.Fail), executor(3, "runs", cluster.Ready), look, remove("-exec-3"), look, remove("-exec-1"), succeed, await("COMPLETED")}},
	{"failure", ``, []step{run, executor(1, "runs", cluster.Ready), look, remove("-exec-1"), fail, await("FAILED")}},
	{"quick", ``, []step{submitted, look, succeed, await("COMPLETED")}},
	{"lost-driver", ``, []step{run, remove(""), await("FAILED")}},
	{"unknown", ``, []step{run, driver("is unknown", func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodUnknown }), await("UNKNOWN"), driver("is back", cluster.Ready), await("RUNNING"), succeed, await("COMPLETED")}},
	{"sidecar", `driver: {sidecars: [{name: proxy, image: busybox}]}`, []step{run, driver("leaves its sidecar", cluster.ExitContainer("spark-kubernetes-driver", 0, ""))}},
	{"retry-succeeds", oneRetry, []step{run, executor(1, "fails", cluster.Fail), look, fail, run, look, succeed, await("COMPLETED")}},
	{"retry-fails", oneRetry, []step{run, fail, run, fail, await("FAILED")}},
	{"no-retries-given", `restartPolicy: {type: OnFailure}`, []step{run, fail, await("FAILED")}},
	{"backoff", longBackoff, []step{run, fail, await("FAILING")}},
	{"always", `restartPolicy: {type: Always, onFailureRetryInterval: 1}`, []step{run, succeed, run, fail, run}},
	{"submission-fails", missingAccount, []step{await("FAILED")}},
	{"submission-fails-twice", oneSubmissionRetry + "1}", []step{await("FAILED")}},
	{"submission-backoff", oneSubmissionRetry + "3600}", []step{await("SUBMISSION_FAILED")}},
	{"edit-running", ``, []step{run, patch(edit), run, look, succeed, await("COMPLETED")}},
	{"edit-ended", ``, []step{run, fail, await("FAILED"), patch(edit), run}},
	{"edit-in-backoff", longBackoff, []step{run, fail, await("FAILING"), patch(edit), run}},
	{"edit-ttl", ``, []step{run, patch(`{"spec":{"timeToLiveSeconds":3600}}`), look, succeed, await("COMPLETED")}},
	{"suspend", ``, []step{run, patch(suspend), await("SUSPENDED"), look, patch(resume), run, look, succeed, await("COMPLETED")}},
	{"suspend-first", `suspend: true`, []step{await("SUSPENDED"), look, patch(resume), run}},
	{"suspend-ended", ``, []step{run, succeed, await("COMPLETED"), patch(suspend), look, patch(resume)}},
	{"suspend-in-backoff", longBackoff, []step{run, fail, await("FAILING"), patch(suspend), await("SUSPENDED")}},
	{"resume-then-fail", oneRetry, []step{run, patch(suspend), await("SUSPENDED"), patch(resume), run, fail}},
	{"ttl", `timeToLiveSeconds: 2`, []step{run, succeed, gone}},
	{"ttl-after-failure", `timeToLiveSeconds: 2`, []step{run, fail, gone}},
}

func TestBothOperatorsGoThroughTheSameStates(t *testing.T) {
	c := compareWith(t, stateAllowances)
	for _, s := range stories {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			c.assertAlike(t, s.Name, nil, fromKubeflow(t, s, observeStory).facts(t), observeStory(t, firesteel(t), s).facts(t))
		})
	}
}

func (c course) facts(t *testing.T) facts {
	var states []string
	for _, stored := range c.Statuses {
		states = append(states, stored.ApplicationState.State)
	}
	f := facts{"states": strings.TrimSpace(strings.Join(slices.Compact(states), " ")), "drivers": fmt.Sprint(c.Drivers)}
	for _, reason := range c.Events {
		f["event "+reason] = "present"
	}
	for i, seen := range c.Looks {
		path := fmt.Sprint("look ", i+1)
		if i == len(c.Looks)-1 {
			path = "end"
		}
		f.add(path, "", generalized(t, seen, seen.Status))
	}
	return f
}
