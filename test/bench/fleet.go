//go:build cluster

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const (
	executorsPerJob = 10
	// jobsPerNamespace keeps to the 3,000 pods that Kubernetes gives as the threshold for a namespace.
	jobsPerNamespace = 250
	// At each size, fleetSample jobs really start and grow, and fleetEnds of them end, one after another.
	fleetSample, fleetEnds = 100, 20
	driverEnd              = `{"status": {"phase": "Succeeded", "containerStatuses": [{"name": "spark-kubernetes-driver", "state": {"terminated": {"exitCode": 0}}}]}}`
)

// fleet is queued jobs that keep running, each grown from one executor to ten under elastic quota.
type fleet struct {
	*plane

	operator *cluster.Operator
	addQueue func(namespace string)
	running  int
	// model is the application, the Workloads and the pods of one such job.
	model                    []keyValue
	modelNamespace, modelUID string
}

// measureFleet measures a tenth of the fleet and then the whole, which shows what grows faster than the jobs.
func measureFleet(t cluster.TB, o options, tenth, whole figures) {
	fl := &fleet{plane: startPlane(t, ""), running: 1}
	fl.operator, fl.addQueue = fl.startQueueing(t)
	b := fl.newBatch(t, apacheDialect)
	fl.addQueue(b.Name)
	fl.modelNamespace, fl.modelUID = b.Name, string(b.runOne(t, driverRuns, endless, inQueue, elastic).GetUID())
	fl.runExecutors(t, b)
	fl.model = slices.Concat(fl.stored(t, storedApplications, b.Name), fl.stored(t, "kueue.x-k8s.io/workloads", b.Name), fl.stored(t, "pods", b.Name))

	fl.growTo(t, o.fleet/10, tenth)
	fl.growTo(t, o.fleet, whole)
}

// growTo restarts the operator over copies of the model, and measures the jobs that complete the last namespace.
func (fl *fleet) growTo(t cluster.TB, size int, f figures) {
	fl.operator.Kill()
	sample := max(1, min(fleetSample, size-fl.running))
	copies := max(0, size-fl.running-sample)
	beside := min(copies, jobsPerNamespace-sample)
	for left := copies - beside; left > 0; left -= jobsPerNamespace {
		fl.fill(t, min(left, jobsPerNamespace))
	}
	b := fl.batchIn(t, fl.fill(t, beside), apacheDialect)
	before := len(fl.Requests(t, fl.account))
	fl.operator.Start(t)
	awaitPasses(t, fl.operator, fl.running+copies)
	require.Empty(t, fl.Requests(t, fl.account)[before:].Writes().Where(func(r cluster.Request) bool { return r.Resource != "leases" }), "the copies must be at rest")

	require.NoError(t, b.submitAll(sample, endless, inQueue, elastic))
	b.await(t, driverRuns, sample)
	awaitIdle(t)
	executors := float64(sample * executorsPerJob)
	before, cpu, server := len(fl.Requests(t, fl.account)), usageOf(fl.operator.Process).cpuMillis, fl.serverCPUMillis(t)
	fl.runExecutors(t, b)
	f[executorCPU] = (usageOf(fl.operator.Process).cpuMillis - cpu) / executors
	f[executorServerCPU] = (fl.serverCPUMillis(t) - server) / executors
	f[executorRequests] = float64(len(fl.Requests(t, fl.account))-before) / executors

	lags := make([]float64, min(fleetEnds, sample))
	for i := range lags {
		lags[i] = fl.end(t, b, i)
	}
	f[fleetEndMillis], f[fleetMiB] = 1000*quantile(lags, 0.5), highWaterMiB(fl.operator.Process)
	fl.running += copies + sample - len(lags)
}

// fill makes a namespace with a queue and so many copies. Their nodes do not exist, so kwok leaves them alone.
func (fl *fleet) fill(t cluster.TB, copies int) *cluster.Namespace {
	namespace := fl.Namespace(quiet{t})
	fl.addQueue(namespace.Name)
	uids := sets.New[string]()
	for _, object := range fl.model {
		uids.Insert(uidPattern.FindAllString(string(object.Value), -1)...)
	}
	fl.storeCopies(t, fl.model, fleetSample, fleetSample+copies, func(i int) func(string) string {
		renames := []string{fl.modelNamespace, namespace.Name, jobName(0), jobName(i), "kwok-", "gone-"}
		for uid := range uids {
			fresh := string(uuid.NewUUID())
			if renames = append(renames, uid, fresh); uid == fl.modelUID {
				renames = append(renames, uid[:8], fresh[:8]) // as in an extension's name
			}
		}
		return strings.NewReplacer(renames...).Replace
	})
	awaitIdle(t)
	return namespace
}

// runExecutors has each driver of a batch start its executors, and waits until all has come to rest.
func (fl *fleet) runExecutors(t cluster.TB, b *batch) {
	seen, jobs := sets.New[types.UID](), b.count(submitted)
	var running atomic.Int64
	fl.followPods(t, b.Name, "executor", func(_ watch.EventType, pod *corev1.Pod) {
		if pod.Status.Phase == corev1.PodRunning {
			running.Store(int64(seen.Insert(pod.UID).Len()))
		}
	})
	require.NoError(t, inParallel(jobs, func(i int) error { return fl.startExecutors(b, i) }))
	awaitCount(t, "executors to run", jobs*executorsPerJob, func() int { return int(running.Load()) })
	time.Sleep(2 * settledPeriod) // for the counts in the status, which are written late
	awaitIdle(t)
}

func (fl *fleet) driver(b *batch, i int) (*corev1.Pod, error) {
	var driver corev1.Pod
	return &driver, fl.Client.Get(context.Background(), client.ObjectKey{Namespace: b.Name, Name: jobName(i) + "-0-driver"}, &driver)
}

func (fl *fleet) startExecutors(b *batch, i int) error {
	pod, err := fl.driver(b, i)
	if err != nil {
		return err
	}
	driver, err := (&queued.Plane{Cluster: fl.Cluster}).PlayDriver(pod)
	if err != nil {
		return err
	}
	return driver.Scale(executorsPerJob)
}

// end returns the seconds from a driver's end to its status.
func (fl *fleet) end(t cluster.TB, b *batch, i int) float64 {
	driver, err := fl.driver(b, i)
	require.NoError(t, err)
	recorded, start := b.reached(endRecorded, jobName(i)), time.Now()
	require.NoError(t, fl.Client.Status().Patch(context.Background(), driver, client.RawPatch(types.MergePatchType, []byte(driverEnd))))
	select {
	case <-recorded:
	case <-time.After(cluster.Patience):
		t.Fatalf("The end of %s was not recorded.", driver.Name)
	}
	lag := time.Since(start)
	b.await(t, finished, i+1)
	return lag.Seconds()
}

func elastic(application *unstructured.Unstructured) error {
	unstructured.RemoveNestedField(application.Object, "spec", "sparkConf", "spark.executor.instances")
	for setting := range strings.FieldsSeq(fmt.Sprint("enabled=true shuffleTracking.enabled=true minExecutors=1 maxExecutors=", 2*executorsPerJob)) {
		key, value, _ := strings.Cut(setting, "=")
		if err := unstructured.SetNestedField(application.Object, value, "spec", "sparkConf", "spark.dynamicAllocation."+key); err != nil {
			return err
		}
	}
	return nil
}
