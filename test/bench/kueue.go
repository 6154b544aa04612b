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

// measureKueue counts the writes for applications that Kueue's real manager admits.
func measureKueue(t cluster.TB, f figures) {
	const queue, samples = "bench", 3
	ctx, p := context.Background(), startPlane(t, "")
	manager, err := kueuetest.Start(ctx, p.Admin.Config, kueuetest.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, manager.Close()) })
	p.StartOperator(t, cluster.OperatorOptions{Identity: p.account, Settings: map[string]string{"kueue.enabled": "true"}})
	b := p.newBatch(t, apacheDialect)
	require.NoError(t, manager.NewQueue(ctx, b.Name, queue, kueuetest.Flavor{
		Name: queue, Quota: corev1.ResourceList{"cpu": resource.MustParse("100"), "memory": resource.MustParse("1Ti")},
	}))
	for range samples {
		b.runOne(t, finished, func(application *unstructured.Unstructured) error {
			application.SetLabels(map[string]string{"kueue.x-k8s.io/queue-name": queue})
			return nil
		})
	}
	b.await(t, driverEnded, samples)
	awaitIdle(t)
	f[kueueWritesEach] = float64(len(p.Requests(t, p.account).In(b.Name).Writes())) / samples
}
