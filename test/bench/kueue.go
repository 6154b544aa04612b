//go:build cluster

package main

import (
	"context"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
)

const queue = "bench"

// measureKueue counts the writes for applications that Kueue's real manager admits.
func measureKueue(t cluster.TB, f figures) {
	const samples = 3
	p := startPlane(t, "")
	b := p.newBatch(t, apacheDialect)
	_, addQueue := p.startQueueing(t)
	addQueue(b.Name)
	for range samples {
		b.runOne(t, finished, inQueue)
	}
	b.await(t, driverEnded, samples)
	awaitIdle(t)
	f[kueueWritesEach] = float64(len(p.Requests(t, p.account).In(b.Name).Writes())) / samples
}

// startQueueing starts Kueue and the operator. With addQueue, a namespace gets a queue that has room for all.
func (p *plane) startQueueing(t cluster.TB) (_ *cluster.Operator, addQueue func(namespace string)) {
	manager, err := kueuetest.Start(context.Background(), p.Admin.Config, kueuetest.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, manager.Close()) })
	return p.StartOperator(t, cluster.OperatorOptions{Identity: p.account, Settings: map[string]string{"kueue.enabled": "true"}}), func(namespace string) {
		require.NoError(t, manager.NewQueue(context.Background(), namespace, queue, kueuetest.Flavor{
			Name: namespace, Quota: corev1.ResourceList{"cpu": resource.MustParse("1M"), "memory": resource.MustParse("1Pi")},
		}))
	}
}

func inQueue(application *unstructured.Unstructured) error {
	application.SetLabels(map[string]string{"kueue.x-k8s.io/queue-name": queue})
	return nil
}
