package kube

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

type podCache struct {
	*Cache[*corev1.Pod]
	watch   *store[*corev1.Pod]
	changes []Change[*corev1.Pod]
}

// listedCache is a cache of the namespace "jobs" whose watch has come to version 10.
func listedCache(t *testing.T, listed ...any) *podCache {
	t.Helper()
	c := &podCache{}
	c.Cache = Unwatched(&Connection{}, Source[*corev1.Pod]{
		Name:     "pods",
		Selector: labels.SelectorFromSet(labels.Set{"owner": "pi"}),
		Group:    func(pod *corev1.Pod) string { return pod.Labels["owner"] },
		OnChange: func(change Change[*corev1.Pod]) { c.changes = append(c.changes, change) },
	})
	c.open("jobs")
	c.watch = c.stores["jobs"]
	require.NoError(t, c.watch.Replace(listed, "10"))
	c.changes = nil
	return c
}

func (c *podCache) version(t *testing.T) string {
	t.Helper()
	pod, found, err := c.Get("jobs", "driver")
	require.NoError(t, err)
	group, err := c.Group("jobs", "pi")
	require.NoError(t, err)
	if !found {
		assert.Empty(t, group)
		return "absent"
	}
	assert.Equal(t, []*corev1.Pod{pod}, group)
	return pod.ResourceVersion
}

func driverAt(version string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "jobs", Name: "driver", ResourceVersion: version, Labels: map[string]string{"owner": "pi"},
	}}
}

func TestARecordedWriteOutlastsTheLaggingWatch(t *testing.T) {
	c := listedCache(t, driverAt("9"))
	c.Record(driverAt("100"))
	require.NoError(t, c.watch.Update(driverAt("11")))
	assert.Equal(t, "100", c.version(t))
	require.NoError(t, c.watch.Delete(driverAt("12")))
	assert.Equal(t, "100", c.version(t), "that was the deletion of a namesake")
	require.NoError(t, c.watch.Replace(nil, "13"))
	assert.Equal(t, "100", c.version(t))

	require.NoError(t, c.watch.Add(driverAt("100")))
	require.Len(t, c.changes, 1, "the watch does not repeat our own write")
	assert.True(t, c.changes[0].Own)

	require.NoError(t, c.watch.Update(driverAt("101")))
	assert.Equal(t, "101", c.version(t))
	assert.False(t, c.changes[1].Own)
}

func TestALateRecordDoesNotBringBackADeletedObject(t *testing.T) {
	c := listedCache(t)
	require.NoError(t, c.watch.Add(driverAt("11")))
	require.NoError(t, c.watch.Delete(driverAt("12")))
	c.Record(driverAt("11"))
	assert.Equal(t, "absent", c.version(t))
}

func TestTheAnswerToADeleteGoesWithItsWatchEvent(t *testing.T) {
	c := listedCache(t, driverAt("9"))
	c.Record(driverAt("12"))
	require.NoError(t, c.watch.Delete(driverAt("12")))
	assert.Equal(t, "absent", c.version(t))
	assert.True(t, c.changes[1].Gone)
}

func TestANewListDropsWhatWasDeletedMeanwhile(t *testing.T) {
	c := listedCache(t, driverAt("9"))
	require.NoError(t, c.watch.Replace(nil, "20"))
	assert.Equal(t, "absent", c.version(t))
	require.Len(t, c.changes, 1)
	assert.True(t, c.changes[0].Gone)
}

func TestAnObjectOutsideTheSelectorIsNotRecorded(t *testing.T) {
	c := listedCache(t)
	stranger := driverAt("11")
	stranger.Labels = nil
	c.Record(stranger)
	assert.Equal(t, "absent", c.version(t))
}

func TestAnUnlistedNamespaceIsUnknownNotEmpty(t *testing.T) {
	c := listedCache(t)
	_, _, err := c.Get("other", "driver")
	require.ErrorIs(t, err, ErrNotWatched)

	forbidden := errors.New("forbidden")
	c.open("other").(*namespaceFeed[*corev1.Pod]).note(forbidden)
	_, err = c.Group("other", "pi")
	require.ErrorIs(t, err, forbidden)
	assert.Equal(t, "absent", c.version(t), "other namespaces still answer")
}

func TestALaggingWatchDoesNotBringBackWhatIsForgotten(t *testing.T) {
	c := listedCache(t, driverAt("9"))
	c.Forget(driverAt("12"))
	require.NoError(t, c.watch.Update(driverAt("11")))
	assert.Equal(t, "absent", c.version(t))

	require.NoError(t, c.watch.Delete(driverAt("12")))
	assert.Empty(t, c.watch.forgotten)
}
