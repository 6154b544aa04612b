package kube

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

func applications() *Cache[*v1.SparkApplication] {
	return Unwatched(&Connection{}, Source[*v1.SparkApplication]{Trim: func(app *v1.SparkApplication) { app.Spec.SparkConf = nil }})
}

func TestABadItemOfAListAffectsOnlyItself(t *testing.T) {
	deep := strings.Repeat("[", 9996) + strings.Repeat("]", 9996)
	cache := applications()
	feed := cache.open("jobs").(*namespaceFeed[*v1.SparkApplication])
	list, err := decodeList(strings.NewReader(`{"kind":"List","items":[
		{"metadata":{"namespace":"jobs","name":"deep"},"spec":{"driverSpec":{"podTemplateSpec":{"x":`+deep+`}}}},
		{"metadata":{"namespace":"jobs","name":"bad"},"spec":{"mainClass":5}},
		{"metadata":{"namespace":"jobs","name":"plain"},"spec":{"sparkConf":{"a":"b"}}}
		],"metadata":{"resourceVersion":"7","continue":"next"}}`), feed.decodeKept)
	require.NoError(t, err)
	assert.Equal(t, []string{"7", "next"}, []string{list.ResourceVersion, list.Continue})
	assert.Empty(t, list.Items[2].(*v1.SparkApplication).Spec.SparkConf, "it is trimmed as it is read")
	require.NoError(t, feed.store.Replace([]any{list.Items[0], list.Items[1], list.Items[2]}, "7"))

	for _, name := range []string{"deep", "plain"} {
		_, found, err := cache.Get("jobs", name)
		require.NoError(t, err)
		assert.True(t, found)
	}
	_, _, err = cache.Get("jobs", "bad")
	assert.ErrorContains(t, err, "spec.mainClass", "it is unknown, not absent")
}

func TestAListThatIsCutShortIsNeverDelivered(t *testing.T) {
	const whole = `{"metadata":{"resourceVersion":"7"},"items":[{"metadata":{"name":"a"}},{"metadata":{"name":"b"}}]}`
	for length := range len(whole) + 1 {
		_, err := decodeList(strings.NewReader(whole[:length]), applications().decode)
		assert.Equal(t, length < len(whole), err != nil, whole[:length])
	}
}

func TestAWatchGoesOnAfterABadObject(t *testing.T) {
	decoder := decoderOf(`{"type":"ADDED","object":{"metadata":{"name":"bad","resourceVersion":"8"},"status":5}}` + addedEvent)
	for _, name := range []string{"bad", "pi"} {
		_, object, err := decoder.Decode()
		require.NoError(t, err)
		app := object.(*v1.SparkApplication)
		assert.Equal(t, name, app.Name)
		assert.Equal(t, name == "bad", decodingError(app) != nil)
	}
}
