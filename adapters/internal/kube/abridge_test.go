package kube

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type standIn struct{ metav1.PartialObjectMetadata }

func (*standIn) Abridged() {}

// abridgingCache keeps a stand-in of each pod that has succeeded. Its first list has not arrived.
type abridgingCache struct {
	*Cache[client.Object]
	watch   *store[client.Object]
	changes []Change[client.Object]
}

func newAbridgingCache(conn *Connection) *abridgingCache {
	c := &abridgingCache{}
	c.Cache = Unwatched(conn, Source[client.Object]{
		Name: "pods", Urgent: "status.phase!=Succeeded",
		Abridge: func(object client.Object) (client.Object, bool) {
			pod := object.(*corev1.Pod)
			return &standIn{metav1.PartialObjectMetadata{ObjectMeta: pod.ObjectMeta}}, pod.Status.Phase == corev1.PodSucceeded
		},
		OnChange: func(change Change[client.Object]) { c.changes = append(c.changes, change) },
	})
	conn.Informers.running = map[string]*namespaceWatch{"jobs": {feeds: []feed{c.open("jobs")}}}
	c.watch = c.stores["jobs"]
	return c
}

func (c *abridgingCache) held(t *testing.T) string {
	t.Helper()
	object, found, err := c.Get("jobs", "driver")
	require.NoError(t, err)
	switch {
	case !found:
		return "absent"
	case IsAbridged(object):
		return "abridged " + object.GetResourceVersion()
	}
	return "whole " + object.GetResourceVersion()
}

func succeededAt(version string) *corev1.Pod {
	pod := driverAt(version)
	pod.Status.Phase = corev1.PodSucceeded
	return pod
}

func TestAnObjectIsWholeFromItsRecordingUntilItIsAbridged(t *testing.T) {
	c := newAbridgingCache(&Connection{})
	require.NoError(t, c.watch.Replace([]any{driverAt("9")}, "10"))
	require.NoError(t, c.watch.Update(succeededAt("11")))
	assert.Equal(t, "abridged 11", c.held(t))
	assert.Equal(t, succeededAt("11"), c.changes[1].Object, "listeners see what is not kept")

	c.Record(succeededAt("10"))
	assert.Equal(t, "abridged 11", c.held(t), "an older version cannot stand for it")
	c.Record(succeededAt("11"))
	require.NoError(t, c.watch.Replace([]any{c.watch.preview(succeededAt("11"))}, "12"))
	assert.Equal(t, "whole 11", c.held(t))
	c.Abridge(client.ObjectKeyFromObject(driverAt("")))
	assert.Equal(t, "abridged 11", c.held(t))
	assert.Len(t, c.changes, 2, "another form of one version is no change")

	c.Record(succeededAt("14"))
	c.Abridge(client.ObjectKeyFromObject(driverAt("")))
	require.NoError(t, c.watch.Update(driverAt("13")))
	assert.Equal(t, "abridged 14", c.held(t), "it is still ahead of the watch")
}

func TestAPreviewedObjectIsServedWhileOthersAreUnknown(t *testing.T) {
	c := newAbridgingCache(&Connection{})
	c.watch.preview(driverAt("20"))
	c.watch.preview(driverAt("5"))
	assert.Equal(t, "whole 20", c.held(t))
	require.Len(t, c.changes, 1)
	assert.False(t, c.changes[0].Own, "it must wake a reconcile")
	_, _, err := c.Get("jobs", "other")
	require.ErrorIs(t, err, ErrNotListed)
	_, err = c.Group("jobs", "pi")
	require.ErrorIs(t, err, ErrNotListed)

	c.Record(driverAt("21"))
	require.NoError(t, c.watch.Replace([]any{driverAt("5")}, "10"))
	assert.Equal(t, "whole 21", c.held(t), "the list is older")
	require.NoError(t, c.watch.Delete(driverAt("22")))
	c.watch.preview(driverAt("21"))
	assert.Equal(t, "absent", c.held(t), "after the list, only the watch counts")
}

func TestAPreviewedObjectThatTheListLacksIsGone(t *testing.T) {
	c := newAbridgingCache(&Connection{})
	c.watch.preview(driverAt("5"))
	require.NoError(t, c.watch.Replace(nil, "10"))
	assert.Equal(t, "absent", c.held(t))
}

func TestTheListLeavesAlonePreviewedObjectsThatReadersHold(t *testing.T) {
	c, trims := newAbridgingCache(&Connection{}), 0
	c.source.Trim = func(client.Object) { trims++ }
	listed, err := c.watch.Transformer()(driverAt("5"))
	require.NoError(t, err)
	require.NoError(t, c.watch.Replace([]any{listed}, "10"))
	assert.Equal(t, 1, trims)
}

func TestAListThatOutlastsItsWatchAnnouncesNothing(t *testing.T) {
	c := newAbridgingCache(&Connection{})
	c.watch.clear()
	c.watch.preview(driverAt("5"))
	assert.Empty(t, c.changes)
}

func TestAMutedCacheAnnouncesWhatIsLeftOfItsChanges(t *testing.T) {
	conn := &Connection{}
	conn.Informers.Mute()
	c, gone := newAbridgingCache(conn), driverAt("8")
	gone.Name = "gone"
	require.NoError(t, c.watch.Replace([]any{driverAt("9"), gone}, "10"))
	require.NoError(t, c.watch.Update(driverAt("11")))
	require.NoError(t, c.watch.Delete(gone))
	assert.Empty(t, c.changes)

	conn.Informers.Unmute()
	conn.Informers.Unmute()
	require.NoError(t, c.watch.Update(driverAt("12")))
	assert.Equal(t, []Change[client.Object]{{Object: driverAt("11"), Unmuted: true}, {Object: driverAt("12"), Old: driverAt("11")}}, c.changes)
}
