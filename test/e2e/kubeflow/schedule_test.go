//go:build cluster

package kubeflow_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const scheduledSpec = `{type: Python, sparkVersion: 4.1.2, image: spark, mainApplicationFile: "local:///job.py", driver: {}, executor: {}%s}`

// timetable is one ScheduledSparkApplication of a test.
type timetable struct {
	*cluster.Namespace
	t    *testing.T
	name string
}

func createSchedule(t *testing.T, ns *cluster.Namespace, name, spec, moreOfTemplate string) timetable {
	t.Helper()
	ns.Apply(t, fmt.Sprintf(`{apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication,
  metadata: {name: %s, labels: {team: ml}}, spec: {%s, template: `+scheduledSpec+`}}`, name, spec, moreOfTemplate))
	return timetable{ns, t, name}
}

func (s timetable) edit(spec string) {
	s.t.Helper()
	s.Patch(s.t, cluster.KubeflowSchedule, s.name, `{"spec":`+spec+`}`)
}

// await takes only a status that answers the current spec.
func (s timetable) await(what string, check func(v1beta2.ScheduleStatus) bool) v1beta2.ScheduleStatus {
	s.t.Helper()
	object := s.Object(cluster.KubeflowSchedule, s.name)
	var stored v1beta2.ScheduledSparkApplication
	cluster.Eventually(s.t, s.name+" "+what, func() error {
		require.NoError(s.t, s.Get(s.name, object))
		raw, _ := object.MarshalJSON()
		stored = v1beta2.ScheduledSparkApplication{}
		if require.NoError(s.t, json.Unmarshal(raw, &stored)); stored.Status.ObservedGeneration != stored.Generation || !check(stored.Status) {
			return fmt.Errorf("its status is %v", object.Object["status"])
		}
		return nil
	})
	return stored.Status
}

func (s timetable) awaitReason(reason string) v1beta2.ScheduleStatus {
	s.t.Helper()
	return s.await("is "+reason, func(status v1beta2.ScheduleStatus) bool { return status.Conditions[0].Reason == reason })
}

// nextRun waits for a run after the given one, and for its driver.
func (s timetable) nextRun(former string) string {
	s.t.Helper()
	name := s.await("starts a run", func(status v1beta2.ScheduleStatus) bool { return status.LastRunName != former }).LastRunName
	s.WaitForPod(s.t, name+"-driver")
	return name
}

func (s timetable) runs() []string {
	return strings.Fields(s.Kubectl(s.t, "get", string(cluster.KubeflowApplication), "-l", v1beta2.LabelSchedule+"="+s.name, "-o", "jsonpath={.items[*].metadata.name}"))
}

func TestAScheduleWaitsPrunesAndReplaces(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operate(t, ns, nil)
	s := createSchedule(t, ns, strings.Repeat("long-", 11)+"name", `schedule: "@every 2s", concurrencyPolicy: Forbid`, "")

	first := s.nextRun("")
	assert.Regexp(t, `^(long-)+\w*-[0-9a-f]{8}-\d{10}0{9}$`, first)
	assert.Equal(t, "ml", ns.Set(t, first+"-driver", cluster.Ready).Labels["team"])
	assert.Equal(t, "Scheduled", s.awaitReason("AwaitingEarlierRun").ScheduleState)
	assert.Equal(t, []string{first}, s.runs())
	ns.Set(t, first+"-driver", cluster.Succeed)
	second := s.nextRun(first)
	assert.Equal(t, []string{first}, s.awaitReason("AwaitingEarlierRun").PastSuccessfulRunNames)

	// An edit runs the first again, and the next time waits for that too.
	old := ns.WaitForPod(t, first+"-driver")
	ns.Patch(t, cluster.KubeflowApplication, first, `{"spec": {"arguments": ["again"]}}`)
	ns.Set(t, second+"-driver", cluster.Succeed)
	s.await("waits for the rerun alone", func(status v1beta2.ScheduleStatus) bool { return strings.Join(status.Firesteel.Active, " ") == first })
	assert.Equal(t, []string{first, second}, s.runs())
	again := &corev1.Pod{}
	ns.WaitFor(t, old.Name, again, func() bool { return again.UID != old.UID })
	ns.Set(t, old.Name, cluster.Succeed)
	third := s.nextRun(second)
	ns.WaitUntilGone(t, first, ns.Object(cluster.KubeflowApplication, first))

	driver := ns.Set(t, third+"-driver", cluster.Ready)
	release := ns.SlowToStop(func(pod *corev1.Pod) bool { return pod.Name == third+"-driver" })
	s.edit(`{"concurrencyPolicy": "Replace"}`)
	ns.WaitFor(t, driver.Name, driver, func() bool { return driver.DeletionTimestamp != nil })
	s.edit(`{"concurrencyPolicy": "Forbid"}`)
	s.awaitReason("AwaitingEarlierRun")
	assert.Equal(t, []string{second, third}, s.runs())
	release()
	s.nextRun(third)
}

func TestNoTimeOfKubeflowsScheduleRunsTwiceThroughKills(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.SetPolicy(cluster.Always(cluster.Succeed))
	operator := operate(t, ns, map[string]string{"kubeflow.scheduledSparkApplicationTimestampPrecision": "minutes"})
	s := createSchedule(t, ns, "often", `schedule: "@every 1s"`, ", timeToLiveSeconds: 0")
	drivers := func() cluster.Requests {
		return plane.Requests(t, operator.Identity).In(ns.Name).Where(func(r cluster.Request) bool {
			return r.Verb == "create" && r.Resource == "pods" && r.Code == http.StatusCreated
		})
	}
	for kill := range 3 {
		cluster.Eventually(t, "more runs", func() error {
			if count := len(drivers()); count < 2*(kill+1) {
				return fmt.Errorf("there are %d drivers", count)
			}
			return nil
		})
		operator.Kill()
		operator.Start(t)
	}
	s.edit(`{"suspend": true}`)
	assert.NotEmpty(t, s.awaitReason("Suspended").NextRun, "Kubeflow's operator would lose the late run")
	ns.WaitForPods(t, "", 0)
	seen := map[string]bool{}
	for _, created := range drivers() {
		assert.Regexp(t, `^often-\d{10}-driver$`, created.Name)
		assert.False(t, seen[created.Name], created.Name)
		seen[created.Name] = true
	}
}

func TestSchedulesGoOnFromWhereKubeflowsOperatorStopped(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ago := func(d time.Duration) string { return time.Now().Add(-d).UTC().Format(time.RFC3339) }
	// leave stores what that operator would have: a status, and one run that has yet to end.
	leave := func(name, policy, nextRun, lastRunName string) timetable {
		s := createSchedule(t, ns, name, `schedule: "@every 1h", concurrencyPolicy: `+policy, "")
		ns.Kubectl(t, "patch", "scheduledsparkapp/"+name, "--subresource=status", "--type=merge", "-p",
			fmt.Sprintf(`{"status": {"scheduleState": "Scheduled", "nextRun": %q, "lastRun": %q, "lastRunName": %q}}`, nextRun, ago(time.Hour), lastRunName))
		ns.Apply(t, fmt.Sprintf(`{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {name: %s-1, labels: {%s: %[1]s},
  ownerReferences: [{apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, name: %[1]s, uid: %[3]s, blockOwnerDeletion: true}]}, spec: %s}`,
			name, v1beta2.LabelSchedule, ns.Kubectl(t, "get", "scheduledsparkapp/"+name, "-o", "jsonpath={.metadata.uid}"), fmt.Sprintf(scheduledSpec, "")))
		return s
	}
	soon, missed := ago(-10*time.Minute), ago(time.Minute)
	early, forbid := leave("early", "Allow", soon, "early-1"), leave("forbid", "Forbid", missed, "forbid-1")
	replace, unrecorded := leave("replace", "Replace", missed, "replace-1"), leave("unrecorded", "Allow", missed, "unrecorded-0")
	operator := operate(t, ns, map[string]string{"kubeflow.scheduledSparkApplicationTimestampPrecision": "seconds"})
	due, err := time.Parse(time.RFC3339, missed)
	require.NoError(t, err)

	assert.Equal(t, soon, early.awaitReason("Scheduled").NextRun)
	assert.Equal(t, "unrecorded-1", unrecorded.awaitReason("Scheduled").LastRunName)
	assert.Equal(t, []string{replace.nextRun("replace-1")}, replace.runs())
	assert.Equal(t, missed, forbid.awaitReason("AwaitingEarlierRun").NextRun)
	ns.Set(t, "forbid-1-driver", cluster.Fail)
	assert.Equal(t, fmt.Sprint("forbid-", due.Unix()), forbid.nextRun("forbid-1"))
	assert.Equal(t, []string{"forbid-1"}, forbid.awaitReason("Scheduled").PastFailedRunNames)
	assert.Equal(t, []string{"unrecorded-1"}, unrecorded.runs())

	early.edit(`{"schedule": "61 * * * *"}`)
	assert.Contains(t, ns.WaitForCurrentState(t, cluster.KubeflowSchedule, "early", "FailedValidation").Current.Message, "spec.schedule")
	early.edit(`{"schedule": "@every 1s", "concurrencyPolicy": "Replace"}`)
	early.await("follows its new schedule", func(status v1beta2.ScheduleStatus) bool { return status.LastRunName != "early-1" })
	ns.WaitForCondition(t, cluster.KubeflowSchedule, "early", "Ready", metav1.ConditionTrue)

	// What an orderly stop leaves is all that Kubeflow's operator needs.
	assert.Zero(t, operator.Stop(t))
	assert.NotContains(t, ns.Kubectl(t, "get", string(cluster.KubeflowApplication), "-o", "jsonpath={.items[*].metadata.annotations}"), "unconfirmed")
}
