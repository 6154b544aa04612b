//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
)

// Recorder keeps the logs of a namespace's pods, which Spark and the operator delete as they end.
type Recorder struct {
	ns    *Namespace
	mutex sync.Mutex
	runs  []*podRun
	seen  map[types.UID]bool
}

type podRun struct {
	name   string
	labels map[string]string
	// log is complete once done is closed.
	log  []byte
	done chan struct{}
}

// Record starts to keep the log of the first container of every pod that runs here. If the test
// fails, the end of each finished log is shown.
func (ns *Namespace) Record(t TB) *Recorder {
	t.Helper()
	r, ctx := &Recorder{ns: ns, seen: map[types.UID]bool{}}, lifetime(t)
	ns.OnPodChange(t, func(pod *corev1.Pod, _ bool) { r.observe(ctx, pod) })
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for _, run := range r.all() {
			select {
			case <-run.done:
				t.Logf("--- end of the log of pod %s\n%s", run.name, lastLines(string(run.log), 40))
			default: // the namespace shows the pods that still run
			}
		}
	})
	return r
}

// OnPodChange calls observe with every version of every pod here, in order, until t ends.
func (ns *Namespace) OnPodChange(t TB, observe func(pod *corev1.Pod, gone bool)) {
	t.Helper()
	informer := coreinformers.NewPodInformer(ns.cluster.Clientset, ns.Name, 0, nil)
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { observe(object.(*corev1.Pod), false) },
		UpdateFunc: func(_, object any) { observe(object.(*corev1.Pod), false) },
		DeleteFunc: func(object any) {
			if tombstone, missed := object.(cache.DeletedFinalStateUnknown); missed {
				object = tombstone.Obj
			}
			observe(object.(*corev1.Pod), true)
		},
	})
	must(t, err, "watch pods")
	ctx := lifetime(t)
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
}

func (r *Recorder) observe(ctx context.Context, pod *corev1.Pod) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if pod.Status.Phase == corev1.PodPending || r.seen[pod.UID] {
		return
	}
	run := &podRun{name: pod.Name, labels: pod.Labels, done: make(chan struct{})}
	r.seen[pod.UID], r.runs = true, append(r.runs, run)
	go func() {
		defer close(run.done)
		options := &corev1.PodLogOptions{Container: pod.Spec.Containers[0].Name, Follow: true}
		stream, err := r.ns.cluster.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
		if err == nil {
			defer stream.Close()
			run.log, err = io.ReadAll(stream)
		}
		if err != nil {
			run.log = fmt.Appendf(run.log, "\nthe log could not be read: %v\n", err)
		}
	}()
}

func (r *Recorder) all() []*podRun {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.runs[:len(r.runs):len(r.runs)]
}

// Logs returns the whole logs of the pods that have started so far and match a label selector, in
// the order in which they started. It waits for those pods to end.
func (r *Recorder) Logs(t TB, selector string) []string {
	t.Helper()
	wanted, err := labels.Parse(selector)
	must(t, err, "parse the selector")
	var logs []string
	for _, run := range r.all() {
		if !wanted.Matches(labels.Set(run.labels)) {
			continue
		}
		select {
		case <-run.done:
			logs = append(logs, string(run.log))
		case <-time.After(Patience):
			t.Fatalf("pod %s still runs after %s", run.name, Patience)
		}
	}
	return logs
}
