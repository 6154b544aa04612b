package cases

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// Watcher is the part of a pod client that Record needs.
type Watcher interface {
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// Record follows the named pod, which need not exist yet, until ctx ends. The function that it
// returns gives what has been seen so far.
func Record(ctx context.Context, pods Watcher, name string) (func() Recording, error) {
	events, err := pods.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name, ResourceVersion: "0"})
	if err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	var recording Recording
	go func() {
		for event := range events.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				mutex.Lock()
				recording.add(pod)
				mutex.Unlock()
			}
		}
	}()
	return func() Recording {
		mutex.Lock()
		defer mutex.Unlock()
		return recording
	}, nil
}
