//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kubeflowtest"
)

// The webhook adds this volume to the executors of Kubeflow's drivers.
const withVolume = `volumes: [{name: data, emptyDir: {}}], executor: {volumeMounts: [{name: data, mountPath: /data}]}`

func TestWorkPassesFromKubeflowAndBack(t *testing.T) {
	plane := startPlane(t, theirCRDs)
	ns := plane.NamedNamespace(t, "taken-over")
	setUp := profile{Name: ns.Name}
	kubeflowtest.StartWebhook(t, program, plane)
	theirs := startTheirs(t, plane, setUp)

	first := begin(t, plane, ns, "-a")
	plane.Shell(t, cluster.Documented(t, page, "Before you start")...)
	theirs.Stop(t)

	var ours *cluster.Operator
	first.finish(func() {
		plane.Kubectl(t, "apply", "--filename", cluster.KubeflowCRDs())
		plane.Shell(t, cluster.Documented(t, page, "Take over")[1]) // the webhook's selector
		ours = startOurs(t, plane, setUp)
	})

	second := begin(t, plane, ns, "-b")
	ours.Stop(t)
	ended := first.statuses()
	second.finish(func() {
		plane.Shell(t, cluster.Documented(t, page, "Go back")[1]) // finalizers and annotations
		plane.Kubectl(t, "replace", "--filename", theirCRDs)
		theirs.Start(t)
	})
	assert.Equal(t, ended, first.statuses(), "what has passed both ways")
}

// work is what one operator begins and the other finishes.
type work struct {
	t      *testing.T
	plane  *cluster.Cluster
	ns     *cluster.Namespace
	suffix string
	jobs   map[string]*job
	// firstRun is the schedule's. It holds back the next until it ends.
	firstRun string
}

func begin(t *testing.T, plane *cluster.Cluster, ns *cluster.Namespace, suffix string) *work {
	w := &work{t: t, plane: plane, ns: ns, suffix: suffix, jobs: map[string]*job{}}
	scenes := []story{
		{"running", withVolume, []step{run, executor(1, "runs", cluster.Ready)}},
		{"pending", ``, []step{submitted}},
		{"ending", ``, []step{run}},
		{"retried", oneRetry, []step{run, fail, run}},
		{"completed", ``, []step{run, succeed, await("COMPLETED")}},
		{"failed", ``, []step{run, fail, await("FAILED")}},
		{"waiting", longBackoff, []step{run, fail, await("FAILING")}},
		{"due", longBackoff, []step{run, fail, await("FAILING")}},
		{"suspended", `suspend: true`, []step{await("SUSPENDED")}},
	}
	for _, s := range scenes {
		w.jobs[s.Name] = newJob(t, plane, ns, application(t, s.Name+suffix, s.Spec))
	}
	template := encode(t, application(t, "run").Object["spec"])
	ns.Apply(t, fmt.Sprintf(`
{apiVersion: %[1]s/v1beta2, kind: ScheduledSparkApplication, metadata: {name: often%[2]s}, spec: {schedule: "@every 2s", concurrencyPolicy: Forbid, template: %[3]s}}
---
{apiVersion: %[1]s/v1beta2, kind: ScheduledSparkApplication, metadata: {name: seldom%[2]s}, spec: {schedule: "@every 24h", concurrencyPolicy: Allow, template: %[3]s}}
---
{apiVersion: %[1]s/v1alpha1, kind: SparkConnect, metadata: {name: connect%[2]s}, spec: {sparkVersion: %[4]s, image: "example.com/spark:1", server: {}, executor: {instances: 1}}}`,
		group, suffix, template, release))
	for _, s := range scenes {
		w.jobs[s.Name].do(s.Steps...)
	}
	w.firstRun = w.runs(1)[0]
	w.runOf(w.firstRun).do(run)
	ns.Set(t, "connect"+suffix+"-server", cluster.Ready)
	ns.WaitForCurrentState(t, cluster.KubeflowConnect, "connect"+suffix, "Ready")
	w.jobs["running"].do(look)
	return w
}

// finish is called with no operator running, and has swap start the other.
func (w *work) finish(swap func()) {
	t, ns, jobs := w.t, w.ns, w.jobs
	jobs["ending"].do(succeed)
	// In place of waiting for an hour, the failure is made older.
	ns.Kubectl(t, "patch", string(app), jobs["due"].name(), "--subresource=status", "--type=merge", "--patch",
		fmt.Sprintf(`{"status":{"lastSubmissionAttemptTime":%q}}`, time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)))
	jobs["new"] = newJob(t, w.plane, ns, application(t, "new"+w.suffix, withVolume))
	before, pods, nextRun := w.statuses(), w.pods(), w.nextRun()
	swap()

	jobs["ending"].do(await("COMPLETED"))
	jobs["due"].do(run)
	jobs["new"].do(run, look)
	after := w.statuses()
	pending := after["pending"]
	pending.SparkApplicationID = before["pending"].SparkApplicationID // Firesteel gives it once the driver runs.
	after["pending"] = pending
	for _, name := range []string{"running", "pending", "retried", "completed", "failed", "waiting", "suspended"} {
		assert.Equal(t, before[name], after[name], "the status of %s", name)
	}
	for _, name := range []string{"due", "new"} {
		pods[jobs[name].driver.Name] = jobs[name].driver.UID
	}
	assert.Equal(t, pods, w.pods())
	assert.Equal(t, nextRun, w.nextRun())
	assert.Equal(t, []string{w.firstRun}, w.runs(1))
	for _, name := range []string{"running", "new"} {
		w.assertExecutorsHaveTheVolume(jobs[name])
	}

	jobs["running"].do(executor(2, "runs", cluster.Ready))
	ns.WaitForStatus(t, app, jobs["running"].name(), "to list both executors", func(s cluster.Status) bool { return len(s.Kubeflow.ExecutorState) == 2 })
	jobs["pending"].do(driver("runs", cluster.Ready), await("RUNNING"))
	assert.Equal(t, jobs["pending"].driver.Labels["spark-app-selector"], jobs["pending"].status().SparkApplicationID)
	jobs["suspended"].do(patch(resume), run)
	for _, name := range []string{"running", "pending", "suspended", "new"} {
		assert.EqualValues(t, 1, jobs[name].do(succeed, await("COMPLETED")).status().ExecutionAttempts, name)
	}
	for _, name := range []string{"retried", "due"} { // Each has had its one retry.
		assert.EqualValues(t, 2, jobs[name].do(fail, await("FAILED")).status().ExecutionAttempts, name)
	}
	w.finishSchedule()
	w.finishServer()
	jobs["running"].do(look)
}

func (w *work) finishSchedule() {
	w.ns.Set(w.t, w.firstRun+"-driver", cluster.Succeed)
	next := slices.DeleteFunc(w.runs(2), func(name string) bool { return name == w.firstRun })[0]
	w.ns.Patch(w.t, cluster.KubeflowSchedule, "often"+w.suffix, suspend)
	w.runOf(next).do(run, succeed, await("COMPLETED"))
}

func (w *work) finishServer() {
	name := "connect" + w.suffix
	w.ns.Set(w.t, name+"-server", cluster.Running)
	w.ns.WaitForCurrentState(w.t, cluster.KubeflowConnect, name, "NotReady")
	w.ns.Delete(w.t, cluster.KubeflowConnect, name)
	w.ns.WaitUntilGone(w.t, name+"-server", &corev1.Pod{})
	w.ns.WaitUntilGone(w.t, name+"-server", &corev1.Service{})
}

func (w *work) assertExecutorsHaveTheVolume(j *job) {
	pod, refusal := executorOf(w.t, w.plane, j.driver, ownedBy(w.t, w.plane, j.resource))
	require.Empty(w.t, refusal)
	assert.Contains(w.t, pod.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "data", MountPath: "/data"}, j.name())
}

func (w *work) statuses() map[string]status {
	all := map[string]status{}
	for name, j := range w.jobs {
		all[name] = j.status()
	}
	return all
}

func (w *work) pods() map[string]types.UID {
	uids := map[string]types.UID{}
	for _, pod := range w.ns.Pods(w.t, "") {
		if pod.DeletionTimestamp == nil {
			uids[pod.Name] = pod.UID
		}
	}
	return uids
}

func (w *work) nextRun() string {
	schedule := w.ns.Object(cluster.KubeflowSchedule, "seldom"+w.suffix)
	w.ns.WaitFor(w.t, schedule.GetName(), schedule, func() bool { return field(schedule, "status", "nextRun") != "" })
	return field(schedule, "status", "nextRun")
}

// runs waits until the two schedules have so many runs.
func (w *work) runs(count int) (names []string) {
	cluster.Eventually(w.t, fmt.Sprint(count, " runs"), func() error {
		names = nil
		for _, object := range list(w.t, w.plane, w.ns.Name, metav1.TypeMeta{APIVersion: group + "/v1beta2", Kind: "SparkApplication"}) {
			if strings.HasSuffix(object.GetLabels()[group+"/scheduled-app-name"], w.suffix) {
				names = append(names, object.GetName())
			}
		}
		if len(names) != count {
			return fmt.Errorf("there are %v", names)
		}
		return nil
	})
	return names
}

func (w *work) runOf(name string) *job {
	return &job{t: w.t, plane: w.plane, ns: w.ns, resource: w.ns.Object(app, name), driver: &corev1.Pod{}}
}
