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
	p.startQueueing(t, b)
	for range samples {
		b.runOne(t, finished, inQueue)
	}
	b.await(t, driverEnded, samples)
	awaitIdle(t)
	f[kueueWritesEach] = float64(len(p.Requests(t, p.account).In(b.Name).Writes())) / samples
}

// startQueueing starts Kueue and the operator, and gives a batch a queue with room for all.
func (p *plane) startQueueing(t cluster.TB, b *batch) *cluster.Operator {
	manager, err := kueuetest.Start(context.Background(), p.Admin.Config, kueuetest.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, manager.Close()) })
	require.NoError(t, manager.NewQueue(context.Background(), b.Name, queue, kueuetest.Flavor{
		Name: queue, Quota: corev1.ResourceList{"cpu": resource.MustParse("1M"), "memory": resource.MustParse("1Pi")},
	}))
	return p.StartOperator(t, cluster.OperatorOptions{Identity: p.account, Settings: map[string]string{"kueue.enabled": "true"}})
}

func inQueue(application *unstructured.Unstructured) error {
	application.SetLabels(map[string]string{"kueue.x-k8s.io/queue-name": queue})
	return nil
}
