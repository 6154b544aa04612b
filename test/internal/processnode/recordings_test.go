//go:build cluster

package processnode_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/processnode"
	"github.com/firesteel-operator/firesteel/test/kubelet/cases"
)

// scene is how the process node plays a case.
type scene struct {
	// command is run by bash unless container names another. pod and container hold more fields.
	command, pod, container string
	// stop, if set, is called once the command waits for a signal.
	stop func(t *testing.T, ns *cluster.Namespace)
	// sameMessage says that the termination message is the node's work, and so must match too.
	sameMessage bool
}

func stopped(code int, stop func(t *testing.T, ns *cluster.Namespace)) scene {
	return scene{command: fmt.Sprintf("trap 'exit %d' TERM; echo waiting; sleep 600 & wait", code), stop: stop}
}

func remove(t *testing.T, ns *cluster.Namespace) {
	ns.Kubectl(t, "delete", "pod", "one", "--wait=false")
}

func drain(t *testing.T, ns *cluster.Namespace) { ns.Drain(t, "one") }

func passDeadline(t *testing.T, ns *cluster.Namespace) {
	ns.Kubectl(t, "patch", "pod", "one", "--patch", `{"spec":{"activeDeadlineSeconds":1}}`)
}

func byKubelet(why processnode.Stop) func(t *testing.T, ns *cluster.Namespace) {
	return func(t *testing.T, ns *cluster.Namespace) { ns.StopByKubelet(t, "one", why) }
}

func logged(command string) scene {
	return scene{command: command, container: "terminationMessagePolicy: FallbackToLogsOnError", sameMessage: true}
}

var scenes = map[string]scene{
	"succeeds":              {command: "exit 0"},
	"fails":                 {command: "echo only logged; exit 1"},
	"termination-message":   logged(cases.WriteMessage),
	"log-of-many-lines":     logged(cases.PrintLines(8, 1)),
	"log-of-long-lines":     logged(cases.PrintLines(99, 1)),
	"log-of-a-success":      logged(cases.PrintLines(8, 0)),
	"no-such-command":       {container: "command: [/no/such/command]"},
	"init-fails":            {pod: "initContainers: [{name: prepare, image: bash, args: [bash, -c, exit 2]}]"},
	"deleted-0":             stopped(0, remove),
	"deleted-143":           stopped(143, remove),
	"drained-0":             stopped(0, drain),
	"drained-143":           stopped(143, drain),
	"deadline-0":            stopped(0, passDeadline),
	"deadline-143":          stopped(143, passDeadline),
	"shutdown-0":            stopped(0, byKubelet(processnode.Shutdown)),
	"shutdown-143":          stopped(143, byKubelet(processnode.Shutdown)),
	"disk-pressure-0":       stopped(0, byKubelet(processnode.Pressure)),
	"critical-pod-143":      stopped(143, byKubelet(processnode.Critical)),
	"rejected-for-cpu":      {container: "resources: {requests: {cpu: 1000}}"},
	"rejected-for-affinity": {pod: "nodeSelector: {pool: other}"},
}

func TestNodeWritesWhatARealKubeletDid(t *testing.T) {
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := cases.Load(t, name)
			ns := plane.Namespace(t)
			seen, err := cases.Record(t.Context(), plane.Clientset.CoreV1().Pods(ns.Name), "one")
			require.NoError(t, err)
			ns.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: one, finalizers: [example.com/keep]}
spec: {nodeName: %s, restartPolicy: Never, containers: [{name: %s, image: bash, args: [bash, -c, %q], %s}], %s}`,
				processnode.Name, cases.Spark, s.command, s.container, s.pod))
			if s.stop != nil {
				await(t, ns, inPhase(corev1.PodRunning))
				ns.WaitForLog(t, "one", "", "waiting")
				s.stop(t, ns)
			}
			cluster.Eventually(t, "the recorded ending", func() error { return seen().EndsLike(want) })
			if s.sameMessage {
				require.Equal(t, message(want), message(seen()))
			}
		})
	}
}

func message(recording cases.Recording) string {
	return recording.Last().Status.ContainerStatuses[0].State.Terminated.Message
}

func TestSparksNamedUserIsNotKnownToBeNonRoot(t *testing.T) {
	ns := start(t, `
  securityContext: {runAsNonRoot: true}
  containers: [{name: `+cases.Spark+`, image: spark, command: ["true"]}]`)
	seen, err := cases.Record(t.Context(), plane.Clientset.CoreV1().Pods(ns.Name), "one")
	require.NoError(t, err)
	want := cases.Load(t, "non-root-by-name")
	i := slices.IndexFunc(want.Versions, func(v cases.Version) bool { return waitingFor("CreateContainerConfigError")(v.Status) })
	require.Positive(t, i)
	got := await(t, ns, waitingFor("CreateContainerConfigError")).Status
	require.Equal(t, want.Versions[i].Status.Phase, got.Phase)
	require.Contains(t, want.Versions[i].Status.ContainerStatuses[0].State.Waiting.Message, got.ContainerStatuses[0].State.Waiting.Message)

	remove(t, ns)
	cluster.Eventually(t, "the recorded ending", func() error { return seen().EndsLike(want) })
}
