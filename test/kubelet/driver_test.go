//go:build kubelet && cluster

package kubelet_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/guest"
	"github.com/firesteel-operator/firesteel/test/kubelet/cases"
)

// onNode bypasses the scheduler, which would not bind a pod that the kubelet must reject.
var onNode = pod("nodeName: " + guest.Name)

var logOnError = container("terminationMessagePolicy: FallbackToLogsOnError")

func initContainer(name, fields, act string) string {
	return pod(fmt.Sprintf("initContainers: [{name: %s, image: %q, env: [{name: ACT, value: %q}], %s}]", name, guest.StandIn, act, fields))
}

type play func(t *testing.T) *job

func byItself(act string, specs ...string) play {
	return func(t *testing.T) *job { return start(t, act, specs...) }
}

func onCue(act string, specs ...string) play {
	return func(t *testing.T) *job { return start(t, script(143, act), specs...).running().cue() }
}

func stopped(code int, stop func(*job) *job) play {
	return func(t *testing.T) *job { return stop(start(t, script(code, "")).running()) }
}

func overStorageLimit(code int) play {
	return func(t *testing.T) *job {
		return start(t, script(code, "head -c 5000000 /dev/zero >/tmp/big"), container("resources: {limits: {ephemeral-storage: 1Mi}}")).running().cue()
	}
}

// passDeadline sets the deadline only once the driver runs, however long that took.
func (j *job) passDeadline() *job {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"activeDeadlineSeconds":1}}`))
	require.NoError(j.t, plane.Client.Patch(j.t.Context(), j.ns.WaitForPod(j.t, driver), patch))
	return j
}

func succeedThenDrain(t *testing.T) *job {
	j := start(t, script(143, "exit 0")).running()
	j.operator.Kill()
	j.cue().finished()
	j.drain().finished()
	j.operator.Start(t)
	return j
}

func refuseNamedUser(t *testing.T) *job {
	j := start(t, "exit 0", pod("securityContext: {runAsNonRoot: true}"), "applicationTolerations: {applicationTimeoutConfig: {driverStartTimeoutMillis: 30000}}")
	// The time limit must not come before a slow node has said why.
	j.ns.WaitForState(t, cluster.Application, name, "DriverRequested")
	j.operator.Kill()
	j.waitForDriver(func(s corev1.PodStatus) bool {
		return slices.ContainsFunc(s.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.State.Waiting != nil && c.State.Waiting.Reason == "CreateContainerConfigError"
		})
	})
	j.operator.Start(t)
	j.ns.WaitForState(t, cluster.Application, name, "DriverStartTimedOut")
	return j
}

func crashSidecar(t *testing.T) *job {
	j := start(t, script(143, "exit 0"), initContainer("proxy", "restartPolicy: Always", script(143, "exit 1"))).running()
	node.Signal(t, j.ns.WaitForPod(t, driver).Status.InitContainerStatuses[0], "USR1")
	j.waitForDriver(func(s corev1.PodStatus) bool { return s.InitContainerStatuses[0].RestartCount > 0 })
	return j.cue()
}

// The cases that concern one pod, and so can share a node.
var plays = map[string]play{
	"succeeds":              onCue("exit 0"),
	"succeeds-at-once":      byItself("exit 0"),
	"fails":                 onCue("exit 1"),
	"termination-message":   onCue(cases.WriteMessage, logOnError),
	"log-of-many-lines":     onCue(cases.PrintLines(8, 1), logOnError),
	"log-of-long-lines":     onCue(cases.PrintLines(99, 1), logOnError),
	"log-of-a-success":      onCue(cases.PrintLines(8, 0), logOnError),
	"deleted-0":             stopped(0, (*job).delete),
	"deleted-143":           stopped(143, (*job).delete),
	"drained-0":             stopped(0, (*job).drain),
	"drained-143":           stopped(143, (*job).drain),
	"succeeds-then-drained": succeedThenDrain,
	"storage-limit-0":       overStorageLimit(0),
	"storage-limit-143":     overStorageLimit(143),
	"deadline-0":            stopped(0, (*job).passDeadline),
	"deadline-143":          stopped(143, (*job).passDeadline),
	"rejected-for-cpu":      byItself("exit 0", onNode, "sparkConf: {spark.kubernetes.driver.request.cores: '64'}"),
	"rejected-for-affinity": byItself("exit 0", onNode, pod("nodeSelector: {pool: other}")),
	"out-of-memory":         onCue("exec tail /dev/zero"),
	"child-out-of-memory":   onCue("(exec tail /dev/zero); sleep 60; exit 0"),
	"non-root-by-name":      refuseNamedUser,
	"non-root-by-number":    onCue("exit 0", pod("securityContext: {runAsNonRoot: true, runAsUser: 185}")),
	"sidecar-crashes":       crashSidecar,
	"sidecar-143":           onCue("exit 0", initContainer("proxy", "restartPolicy: Always", script(143, ""))),
	"init-fails":            byItself("exit 0", initContainer("prepare", "", "sleep 3; exit 2")),
	"no-such-command":       byItself("exit 0", container("command: [/no/such/command]")),
}

func TestDriver(t *testing.T) {
	useNode(t)
	for _, caseName := range slices.Sorted(maps.Keys(plays)) {
		t.Run(caseName, func(t *testing.T) {
			t.Parallel()
			plays[caseName](t).is(caseName)
		})
	}

	for caseName, stop := range map[string]func(*job) *job{"deleted-0": (*job).delete, "drained-0": (*job).drain} {
		t.Run("operator-down-"+caseName, func(t *testing.T) {
			t.Parallel()
			j := start(t, script(0, "")).running()
			j.operator.Kill()
			stop(j).finished()
			j.operator.Start(t)
			right := cases.All[caseName]
			j.endsIn(caseName, *cmp.Or(right.Unseen, &right.Result))
			j.ns.WaitUntilGone(t, driver, &corev1.Pod{})
		})
	}

	// The exit's time is cut to whole seconds, so it can look earlier than the suspension that caused it.
	t.Run("suspended-0", func(t *testing.T) {
		t.Parallel()
		j := start(t, script(0, "")).running()
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(1100 * time.Millisecond)))
		j.ns.Patch(t, cluster.Application, name, `{"spec":{"suspend":true}}`)
		require.Equal(t, corev1.PodSucceeded, j.finished().Last().Status.Phase)
		j.ns.WaitUntilGone(t, driver, &corev1.Pod{})
		require.NotContains(t, j.ns.WaitForCurrentState(t, cluster.Application, name, "Suspended").States(), "Succeeded")
	})
}
