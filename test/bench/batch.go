//go:build cluster

package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// milestone is a step in the life of an application.
type milestone string

const (
	submitted   milestone = "submitted"
	launched    milestone = "launched"
	driverRuns  milestone = "running"
	driverEnded milestone = "ended"
	endRecorded milestone = "recorded as ended"
	finished    milestone = "finished"
	deleted     milestone = "deleted"
)

// batch is the applications of one namespace, and when watches saw each reach each milestone.
type batch struct {
	*cluster.Namespace

	dialect      dialect
	applications dynamic.ResourceInterface

	mutex   sync.Mutex
	times   map[milestone]map[string]time.Time
	waiting map[arrival]chan struct{}
}

type arrival struct {
	milestone milestone
	name      string
}

func (p *plane) newBatch(t cluster.TB, d dialect) *batch {
	return p.batchIn(t, p.Namespace(quiet{t}), d)
}

// batchIn does not count what the namespace holds already.
func (p *plane) batchIn(t cluster.TB, namespace *cluster.Namespace, d dialect) *batch {
	b := &batch{Namespace: namespace, dialect: d, times: map[milestone]map[string]time.Time{}, waiting: map[arrival]chan struct{}{}}
	b.applications = dynamic.NewForConfigOrDie(p.Admin.Config).Resource(d.resource).Namespace(b.Name)
	applications, err := b.applications.List(context.Background(), metav1.ListOptions{})
	require.NoError(t, err)
	follow(t, applications.GetResourceVersion(), b.applications.Watch, b.seeApplication)
	p.followPods(t, b.Name, "driver", b.seeDriver)
	return b
}

func (p *plane) followPods(t cluster.TB, namespace, role string, see func(watch.EventType, *corev1.Pod)) {
	var pods corev1.PodList
	require.NoError(t, p.Client.List(context.Background(), &pods, client.InNamespace(namespace)))
	follow(t, pods.ResourceVersion, func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		options.LabelSelector = "spark-role=" + role
		return p.Clientset.CoreV1().Pods(namespace).Watch(ctx, options)
	}, see)
}

// follow calls see for every change after version, until t ends.
func follow[T runtime.Object](t cluster.TB, version string, open toolscache.WatchFuncWithContext, see func(watch.EventType, T)) {
	watcher, err := watchtools.NewRetryWatcherWithContext(context.Background(), version, &toolscache.ListWatch{WatchFuncWithContext: open})
	require.NoError(t, err)
	t.Cleanup(watcher.Stop)
	go func() {
		for event := range watcher.ResultChan() {
			if object, ok := event.Object.(T); ok {
				see(event.Type, object)
			} else {
				t.Errorf("a watch failed: %v", event.Object)
			}
		}
	}()
}

func (b *batch) seeApplication(change watch.EventType, application *unstructured.Unstructured) {
	name := application.GetName()
	state, _, _ := unstructured.NestedString(application.Object, b.dialect.statePath...)
	if state == b.dialect.succeeded || state == b.dialect.final {
		b.mark(endRecorded, name)
	}
	if state == b.dialect.final {
		b.mark(finished, name)
	}
	if change == watch.Deleted {
		b.mark(deleted, name)
	}
}

func (b *batch) seeDriver(_ watch.EventType, pod *corev1.Pod) {
	name := pod.Labels[b.dialect.nameLabel]
	b.mark(launched, name)
	if pod.Status.Phase == corev1.PodRunning {
		b.mark(driverRuns, name)
	}
	if pod.Status.Phase == corev1.PodSucceeded {
		b.mark(driverEnded, name)
	}
}

func (b *batch) mark(m milestone, name string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.times[m] == nil {
		b.times[m] = map[string]time.Time{}
	}
	if _, seen := b.times[m][name]; !seen {
		b.times[m][name] = time.Now()
		close(b.signal(m, name))
	}
}

// reached returns a channel that is closed once the application has reached the milestone.
func (b *batch) reached(m milestone, name string) <-chan struct{} {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.signal(m, name)
}

func (b *batch) signal(m milestone, name string) chan struct{} {
	key := arrival{m, name}
	if b.waiting[key] == nil {
		b.waiting[key] = make(chan struct{})
	}
	return b.waiting[key]
}

func (b *batch) count(m milestone) int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return len(b.times[m])
}

// await waits until so many applications have reached the milestone.
func (b *batch) await(t cluster.TB, m milestone, count int) {
	awaitCount(t, "applications to be "+string(m), count, func() int { return b.count(m) })
}

// awaitCount waits for as long as the count rises.
func awaitCount(t cluster.TB, what string, want int, count func() int) {
	for have := count(); have < want; have = count() {
		cluster.Eventually(t, fmt.Sprint(want, " ", what), func() error {
			if count() == have {
				return fmt.Errorf("there are %d", have)
			}
			return nil
		})
	}
}

// delays returns, for each application that reached both milestones, the seconds between them.
func (b *batch) delays(from, to milestone) []float64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var seconds []float64
	for name, end := range b.times[to] {
		if start, ok := b.times[from][name]; ok {
			seconds = append(seconds, end.Sub(start).Seconds())
		}
	}
	return seconds
}

// lastAfter returns the seconds from start until the last application reached the milestone.
func (b *batch) lastAfter(start time.Time, m milestone) (seconds float64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, at := range b.times[m] {
		seconds = max(seconds, at.Sub(start).Seconds())
	}
	return seconds
}

// jobName gives names of one length, so that one can replace another inside protobuf.
func jobName(i int) string { return fmt.Sprintf("job-%07d", i) }

// submit creates application i, after any edits, and returns it as stored.
func (b *batch) submit(i int, edits ...func(*unstructured.Unstructured) error) (*unstructured.Unstructured, error) {
	application := &unstructured.Unstructured{}
	if err := application.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": %q, "kind": "SparkApplication", "metadata": {"name": %q}, "spec": %s}`,
		b.dialect.resource.GroupVersion(), jobName(i), b.dialect.spec)); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if err := edit(application); err != nil {
			return nil, err
		}
	}
	b.mark(submitted, jobName(i))
	return b.applications.Create(context.Background(), application, metav1.CreateOptions{})
}

// runOne submits one more application and waits until it has reached the milestone.
func (b *batch) runOne(t cluster.TB, until milestone, edits ...func(*unstructured.Unstructured) error) *unstructured.Unstructured {
	earlier := b.count(submitted)
	application, err := b.submit(earlier, edits...)
	require.NoError(t, err)
	b.await(t, until, earlier+1)
	return application
}

// endless makes a driver run until it is deleted.
func endless(application *unstructured.Unstructured) error {
	return unstructured.SetNestedField(application.Object, "true", "spec", "sparkConf", "spark.kubernetes.driver.label.endless")
}

func (b *batch) submitAll(count int, edits ...func(*unstructured.Unstructured) error) error {
	return inParallel(count, func(i int) error {
		_, err := b.submit(i, edits...)
		return err
	})
}
