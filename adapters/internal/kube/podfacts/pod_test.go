package podfacts_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
)

// labelledPod has its name as its UID.
var created = time.Date(2026, 8, 18, 9, 0, 0, 0, time.UTC)

func labelledPod(name, role, appID, ownerKind string, owner types.UID) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(created),
		Labels:          map[string]string{wellknown.LabelApplicationName: "pi", wellknown.LabelRole: role, "spark-app-selector": appID},
		OwnerReferences: []metav1.OwnerReference{{Kind: ownerKind, UID: owner}},
	}}
}

func attempts(status lifecycle.Status, pods ...*corev1.Pod) map[string]int64 {
	found := map[string]int64{}
	for _, pod := range pods {
		podfacts.TrimApplicationPod(pod, wellknown.LabelApplicationName)
	}
	own, _ := ownership.Application{Name: "pi", UID: "app"}.Pods(status, podfacts.ApplicationPods(pods, nil))
	for _, pod := range own {
		found[pod.Name] = pod.Attempt
	}
	return found
}

func secondAttemptIn(state lifecycle.State, driver string) lifecycle.Status {
	history := lifecycle.History{{State: lifecycle.ScheduledToRestart, At: created.Add(time.Minute)}}
	if !state.Waiting() {
		history = append(history, lifecycle.Entry{State: state})
	}
	return lifecycle.Status{Attempt: lifecycle.Attempt{ID: 1}, History: history, Driver: lifecycle.Driver{UID: driver}}
}

func TestPodsBelongToAnApplicationByOwnerNotByLabel(t *testing.T) {
	driver := labelledPod("driver", "driver", "pi-1", v1.ApplicationKind, "app")
	driver.Annotations = map[string]string{wellknown.AnnotationAttempt: "1"}
	assert.Equal(t, map[string]int64{"driver": 1, "executor": 1, "allocated": 1}, attempts(
		secondAttemptIn(lifecycle.RunningHealthy, "driver"), driver,
		labelledPod("executor", "executor", "pi-1", "Pod", "driver"),
		labelledPod("allocated", "executor", "pi-1", "StatefulSet", "set"),
		labelledPod("namesake", "driver", "pi-0", v1.ApplicationKind, "other"),
		labelledPod("namesake's", "executor", "pi-1", "Pod", "namesake"),
	))
}

func TestExecutorsStillCountOnceTheirDriverIsGone(t *testing.T) {
	orphan := labelledPod("orphan", "executor", "pi-1", "Pod", "gone")
	assert.Equal(t, map[string]int64{"orphan": 1}, attempts(secondAttemptIn(lifecycle.Failed, "gone"), orphan))
	assert.Equal(t, map[string]int64{"orphan": -1}, attempts(secondAttemptIn(lifecycle.ScheduledToRestart, "gone"), orphan))
	assert.Equal(t, map[string]int64{"orphan": -1}, attempts(secondAttemptIn(lifecycle.Failed, ""), orphan), "under the Java operator")
	assert.Empty(t, attempts(lifecycle.Status{}, orphan), "an application that never launched has none")
}

func TestAnOrphanedDriverTakesItsExecutorsWithIt(t *testing.T) {
	driver := labelledPod("driver", "driver", "pi-1", "", "")
	driver.OwnerReferences = nil
	assert.Empty(t, attempts(secondAttemptIn(lifecycle.RunningHealthy, "driver"), driver, labelledPod("executor", "executor", "pi-1", "Pod", "driver")))
}

func TestAJavaDriverThatIsLeftFromBeforeIsNotThisAttempts(t *testing.T) {
	old := labelledPod("old", "driver", "fixed", v1.ApplicationKind, "app")
	old.DeletionTimestamp = new(metav1.Now())
	waiting := secondAttemptIn(lifecycle.ScheduledToRestart, "")
	assert.Equal(t, map[string]int64{"old": -1, "older": 0, "new": 1}, attempts(waiting, old,
		labelledPod("older", "driver", "pi-0", v1.ApplicationKind, "app"),
		labelledPod("new", "driver", "pi-1", v1.ApplicationKind, "app")))
}

func TestADriversStatusIsBriefRedactedAndUnchangedByTrimming(t *testing.T) {
	pod := labelledPod("driver", "driver", "pi-0", v1.ApplicationKind, "app")
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
spec:
  initContainers: [{name: proxy, image: proxy, restartPolicy: Always}]
  containers: [{name: logs}, {name: spark, env: [{name: SPARK_DRIVER_BIND_ADDRESS}]}, {name: injected}]
status:
  phase: Failed
  conditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler, message: preempted}]
  initContainerStatuses: [{name: proxy, restartCount: 2}]
  containerStatuses:
  - {name: spark, state: {terminated: {exitCode: 137, reason: OOMKilled, message: "`+strings.Repeat("x", 9000)+` token=hunter2 last words"}}}`), pod))

	got := podfacts.Pod(pod, nil)
	assert.Equal(t, &lifecycle.Disruption{Trouble: got.Trouble}, got.Disruption)
	assert.Equal(t, "spark", got.SparkContainer)
	assert.Equal(t, lifecycle.Trouble{Reason: "PreemptionByScheduler", Message: "preempted"}, got.Trouble)
	words := got.Containers[1].Exit.Message
	assert.InDelta(t, 4096, len(words), 8, "the rules get all that a kubelet reports")
	assert.Less(t, strings.Count(got.Status, "x"), 1024)
	assert.NotContains(t, got.StatusWithoutOutput, "last words")
	assert.Contains(t, got.StatusWithoutOutput, "OOMKilled")
	assert.Regexp(t, `^\.\.\.x+ token=\S+ last words$`, words)
	assert.NotContains(t, words, "hunter2")
	assert.Equal(t, []lifecycle.Container{
		{Name: "proxy", Init: true, Sidecar: true, Restarts: 2},
		{Name: "spark", Exit: &lifecycle.Exit{Code: 137, Reason: "OOMKilled", Message: words}},
	}, got.Containers)
	assert.Contains(t, got.Status, "OOMKilled")
	assert.NotContains(t, got.Status, "hunter2")
	assert.Less(t, len(got.Status), 4096)

	podfacts.TrimApplicationPod(pod, wellknown.LabelApplicationName)
	assert.Equal(t, got, podfacts.Pod(pod, nil))
}

func TestOrdinaryStartUpIsNoTrouble(t *testing.T) {
	for reason, want := range map[string]string{"ContainerCreating": "", "ImagePullBackOff": "ImagePullBackOff"} {
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}},
		}}}
		assert.Equal(t, want, podfacts.Pod(pod, nil).Trouble.Reason)
	}
}

func TestAnExecutorThatRanOutOfMemoryShowsItAlsoAfterARestartAndInTheCache(t *testing.T) {
	killed := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}}
	failed := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "Error"}}
	for status, want := range map[*corev1.ContainerStatus]bool{{State: killed}: true, {LastTerminationState: killed}: true, {State: failed}: false} {
		pod := &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{*status}}}
		podfacts.TrimApplicationPod(pod, wellknown.LabelApplicationName)
		assert.Equal(t, want, podfacts.Pod(pod, nil).OutOfMemory)
	}
}

func TestASidecarThatRunsOneOfSparksDaemonsDecidesNoOutcome(t *testing.T) {
	const history = "{name: history, env: [{name: SPARK_NO_DAEMONIZE}]}"
	for _, c := range []struct{ role, containers, want string }{
		{"driver", "{name: spark, env: [{name: SPARK_DRIVER_BIND_ADDRESS}]}, " + history, "spark"},
		{"connect-server", "{name: injected}, {name: spark, env: [{name: SPARK_NO_DAEMONIZE}]}, " + history, "spark"},
		{"connect-server", history + ", {name: spark-kubernetes-driver}, {name: proxy}", "spark-kubernetes-driver"},
	} {
		pod := labelledPod("driver", c.role, "pi-0", v1.ApplicationKind, "app")
		require.NoError(t, yaml.UnmarshalStrict([]byte("{containers: ["+c.containers+"]}"), &pod.Spec))
		assert.Equal(t, c.want, podfacts.Pod(pod, nil).SparkContainer, c.containers)
		podfacts.TrimApplicationPod(pod, "name")
		assert.Equal(t, c.want, podfacts.Pod(pod, nil).SparkContainer, c.containers)
	}
}
