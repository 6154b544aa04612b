//go:build cluster

package kueue_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

func TestWithoutKueue(t *testing.T) {
	// As the first test it finds the shared plane still bare, which saves starting another.
	bare, install := plane, installKueue
	if plane.Kueue != nil {
		bare = queued.StartPlane(t, cluster.Options{})
		install = func() { bare.InstallKueue(t) }
	}

	t.Run("switched off, a queue label only warns", func(t *testing.T) {
		q := bare.NewTenant(t, queued.Options{Settings: map[string]string{"kueue.enabled": "false"}})
		q.SetPolicy(cluster.Always(cluster.Succeed))
		q.Submit(app, "pi")
		assert.Equal(t, corev1.EventTypeWarning, q.WaitForEvent(t, "pi", "KueueDisabled").Type)
		q.WaitForState(t, app, "pi", "ResourceReleased")
		assert.Empty(t, bare.Requests(t, q.Operator.Identity).Where(func(r cluster.Request) bool {
			return strings.Contains(r.URI, "kueue") || strings.Contains(r.URI, "priorityclasses")
		}))
	})

	t.Run("switched on, only queued resources wait until it is installed", func(t *testing.T) {
		q := tenant{bare.NewTenant(t, queued.Options{}), t}
		q.SetPolicy(cluster.Always(cluster.Succeed))
		q.Submit(app, "queued")
		q.Submit(app, "withdrawn")
		q.Submit(app, "unqueued", queued.Label("queue-name", "null"))
		q.waitsBecause(app, "queued", "Kueue is not installed")
		assert.Contains(t, q.WaitForState(t, app, "unqueued", "ResourceReleased").States(), "Succeeded")
		q.Delete(t, app, "withdrawn")
		q.WaitUntilGone(t, "withdrawn", q.Object(app, "withdrawn"))
		q.staysWithoutPods()

		install()
		q.addRoom(2)
		assert.Contains(t, q.WaitForState(t, app, "queued", "ResourceReleased").States(), "Succeeded")
		q.WaitUntilEmpty()
	})
}
