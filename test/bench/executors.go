//go:build cluster

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var passesMetric = regexp.MustCompile(`(?m)^firesteel_passes_total\S* (\S+)$`)

// measureExecutors grows one application to all its executors and shrinks it to none.
func measureExecutors(t cluster.TB, o options, f figures) {
	p := startPlane(t, "")
	operator, b := p.startFiresteel(t), p.newBatch(t, apacheDialect)
	application := b.runOne(t, driverRuns, endless, func(application *unstructured.Unstructured) error {
		// With thresholds, the executors change the application's state as they come and go.
		thresholds := map[string]any{"initExecutors": int64(o.executors / 4), "minExecutors": int64(o.executors / 2), "maxExecutors": int64(o.executors)}
		return unstructured.SetNestedMap(application.Object, thresholds, "spec", "applicationTolerations", "instanceConfig")
	})
	driver := b.WaitForPods(t, "", 1)[0]
	var events, running, gone, largest atomic.Int64
	follow(t, application.GetResourceVersion(), b.applications.Watch, func(_ watch.EventType, application *unstructured.Unstructured) {
		status, _ := json.Marshal(application.Object["status"]) // it came from JSON
		largest.Store(max(largest.Load(), int64(len(status))))
	})
	p.followPods(t, b.Name, "executor", func(change watch.EventType, pod *corev1.Pod) {
		events.Add(1)
		if change == watch.Deleted {
			gone.Add(1)
		} else if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			running.Add(1)
		}
	})

	ctx, pods := context.Background(), p.Clientset.CoreV1().Pods(b.Name)
	forAll := func(done *atomic.Int64, change func(*corev1.Pod) error) {
		require.NoError(t, inParallel(o.executors, func(i int) error { return change(executorOf(&driver, i)) }))
		cluster.Eventually(t, "kwok", func() error {
			if done.Load() < int64(o.executors) {
				return errors.New("executors remain")
			}
			return nil
		})
	}
	before := passes(t, operator)
	forAll(&running, func(pod *corev1.Pod) error {
		_, err := pods.Create(ctx, pod, metav1.CreateOptions{})
		return err
	})
	forAll(&gone, func(pod *corev1.Pod) error { return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{}) })
	awaitIdle(t)
	f[executorPasses], f[executorEvents] = passes(t, operator)-before, float64(events.Load())
	f[statusBytes], f[executorsMiB] = float64(largest.Load()), highWaterMiB(operator.Process)
}

func executorOf(driver *corev1.Pod, i int) *corev1.Pod {
	labels := maps.Clone(driver.Labels)
	labels["spark-role"], labels["spark-exec-id"] = "executor", fmt.Sprint(i)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprint("exec-", i), Labels: labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: driver.Name, UID: driver.UID, Controller: new(true)}},
		},
		Spec: corev1.PodSpec{NodeName: nodeName(i), Containers: []corev1.Container{{Name: "spark-kubernetes-executor", Image: "apache/spark:4.1.2"}}},
	}
}

func passes(t cluster.TB, operator *cluster.Operator) float64 {
	metrics, err := cluster.Fetch(operator.MetricsURL + "/metrics")
	require.NoError(t, err)
	return sumOfMatches(passesMetric, metrics)
}
