//go:build cluster

package install_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestTheOperatorsUserIsLeftToTheImageOrThePlatform(t *testing.T) {
	t.Parallel()
	pod := render(t, "").pod(t).Spec
	assert.Nil(t, pod.SecurityContext)
	assert.Nil(t, pod.Containers[0].SecurityContext.RunAsUser)
	assert.Equal(t, new(true), pod.Containers[0].SecurityContext.RunAsNonRoot)
}

func TestTheNotesWarnOfAnOperatorThatWatchesItsOwnNamespace(t *testing.T) {
	t.Parallel()
	for watched, warns := range map[string]bool{"[]": true, "[jobs, ops]": true, `["*"]`: true, "[jobs]": false} {
		output, err := cluster.TryHelm(t, "workloadResources: {namespaces: {data: "+watched+"}}",
			"install", "r", cluster.Chart(), "--namespace", "ops", "--dry-run=client")
		assert.NoError(t, err)
		assert.Equal(t, warns, strings.Contains(output, "WARNING: the operator watches its own namespace, ops."), watched)
	}
}
