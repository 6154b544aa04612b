//go:build cluster

package upgrade_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const checkpoints = "checkpoints"

func runWithNamedClaim(q tenant) {
	q.Submit(app, name, queued.Unqueued, retryOnce, queued.Conf(fmt.Sprintf(
		"%[1]s.mount.path: /data, %[1]s.options.claimName: %[2]s, %[1]s.options.storageClass: fast, %[1]s.options.sizeLimit: 1Gi",
		"spark.kubernetes.driver.volumes.persistentVolumeClaim.data", checkpoints)))
	q.runs(firstDriver)
}

// tiedClaim reads the claim, which would still go with its driver.
func (q tenant) tiedClaim() *corev1.PersistentVolumeClaim {
	q.t.Helper()
	claim := &corev1.PersistentVolumeClaim{}
	require.NoError(q.t, q.Get(checkpoints, claim))
	require.NotEmpty(q.t, claim.OwnerReferences)
	require.Contains(q.t, claim.Labels, "spark-app-selector")
	return claim
}

func (q tenant) assertFreed(tied *corev1.PersistentVolumeClaim) {
	t := q.t
	t.Helper()
	claim := &corev1.PersistentVolumeClaim{}
	require.NoError(t, q.Get(checkpoints, claim))
	assert.Equal(t, tied.UID, claim.UID)
	assert.Nil(t, claim.DeletionTimestamp)
	assert.Empty(t, claim.OwnerReferences)
	assert.NotContains(t, claim.Labels, "spark-app-selector")
}

func TestTheNamedClaimOfARunningDriverIsFreed(t *testing.T) {
	q := storedBy(t, "claim", runWithNamedClaim)
	claim := q.tiedClaim()
	q.upgradeUndisturbed(app)
	q.guarded(firstDriver)
	q.assertFreed(claim)
	q.finishes(firstDriver, 0)
	q.assertFreed(claim)
}

func TestTheNamedClaimOfADriverThatEndedDuringTheUpgradeIsFreed(t *testing.T) {
	q := storedBy(t, "claim-of-ended-driver", runWithNamedClaim)
	claim := q.tiedClaim()
	q.Set(t, firstDriver, cluster.Fail)
	q.upgrade()
	q.runs(secondDriver)
	q.finishes(secondDriver, 1)
	q.assertFreed(claim)
}
