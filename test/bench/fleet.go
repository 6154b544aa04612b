//go:build cluster

package main

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const (
	executorsPerJob = 10
	// fleetEnds is how many drivers end at each size, one after another.
	fleetEnds = 20
	driverEnd = `{"status": {"phase": "Succeeded", "containerStatuses": [{"name": "spark-kubernetes-driver", "state": {"terminated": {"exitCode": 0}}}]}}`
)

// fleet is queued jobs that keep running, each grown from one executor to ten under elastic quota.
type fleet struct {
	*plane

	operator  *cluster.Operator
	jobs      *batch
	executors atomic.Int64
	ended     int
}

// measureFleet measures a tenth of the fleet and then the whole, which shows what grows faster than the jobs.
func measureFleet(t cluster.TB, o options, tenth, whole figures) {
	p := startPlane(t, "")
	fl := &fleet{plane: p, jobs: p.newBatch(t, apacheDialect)}
	fl.operator = p.startQueueing(t, fl.jobs)
	running := map[types.UID]bool{}
	p.followPods(t, fl.jobs.Name, "executor", func(_ watch.EventType, pod *corev1.Pod) {
		if pod.Status.Phase == corev1.PodRunning {
			running[pod.UID] = true
			fl.executors.Store(int64(len(running)))
		}
	})
	fl.growTo(t, o.fleet/10, tenth)
	fl.growTo(t, o.fleet, whole)
}

func (fl *fleet) growTo(t cluster.TB, size int, f figures) {
	b, had := fl.jobs, fl.jobs.count(submitted)
	added := size + fl.ended - had
	require.NoError(t, inParallel(added, func(i int) error {
		_, err := b.submit(had+i, endless, inQueue, elastic)
		return err
	}))
	b.await(t, driverRuns, had+added)
	awaitIdle(t)

	requests, cpu, server := len(fl.Requests(t, fl.account)), usageOf(fl.operator.Process).cpuMillis, fl.serverCPUMillis(t)
	require.NoError(t, inParallel(added, func(i int) error { return fl.startExecutors(had + i) }))
	awaitCount(t, "executors to run", (had+added)*executorsPerJob, func() int { return int(fl.executors.Load()) })
	time.Sleep(2 * settledPeriod) // for the counts in the status, which are written late
	awaitIdle(t)
	f[executorRequests] = float64(len(fl.Requests(t, fl.account))-requests) / float64(added*executorsPerJob)
	f[executorCPU] = (usageOf(fl.operator.Process).cpuMillis - cpu) / float64(added*executorsPerJob)
	f[executorServerCPU] = (fl.serverCPUMillis(t) - server) / float64(added*executorsPerJob)

	var lags []float64
	for range min(fleetEnds, added) {
		lags = append(lags, fl.endOne(t))
	}
	f[fleetEndMillis], f[fleetMiB] = 1000*quantile(lags, 0.5), highWaterMiB(fl.operator.Process)
}

func (fl *fleet) driver(i int) (*corev1.Pod, error) {
	var driver corev1.Pod
	return &driver, fl.Client.Get(context.Background(), client.ObjectKey{Namespace: fl.jobs.Name, Name: jobName(i) + "-0-driver"}, &driver)
}

func (fl *fleet) startExecutors(i int) error {
	pod, err := fl.driver(i)
	if err != nil {
		return err
	}
	driver, err := (&queued.Plane{Cluster: fl.Cluster}).PlayDriver(pod)
	if err != nil {
		return err
	}
	return driver.Scale(executorsPerJob)
}

// endOne returns the seconds from a driver's end to its status.
func (fl *fleet) endOne(t cluster.TB) float64 {
	driver, err := fl.driver(fl.ended)
	require.NoError(t, err)
	recorded, start := fl.jobs.reached(endRecorded, jobName(fl.ended)), time.Now()
	require.NoError(t, fl.Client.Status().Patch(context.Background(), driver, client.RawPatch(types.MergePatchType, []byte(driverEnd))))
	select {
	case <-recorded:
	case <-time.After(cluster.Patience):
		t.Fatalf("The end of %s was not recorded.", driver.Name)
	}
	lag := time.Since(start)
	fl.ended++
	fl.jobs.await(t, finished, fl.ended)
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
