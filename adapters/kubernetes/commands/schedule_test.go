package commands

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

var now = time.Date(2026, 3, 1, 13, 0, 0, 0, time.FixedZone("CET", 3600))

func nightly(t *testing.T) *Object {
	stored := &unstructured.Unstructured{}
	require.NoError(t, stored.UnmarshalJSON([]byte(`{
		"apiVersion": "firesteel-operator.github.io/v1alpha1", "kind": "SparkSchedule",
		"metadata": {"name": "nightly", "namespace": "jobs", "uid": "u1"},
		"spec": {"schedule": "30 2 * * *", "timeZone": "Europe/Berlin", "template": {
			"metadata": {"labels": {"team": "ml"}}, "spec": {"sparkConf": {"spark.db.password": "hunter2-swordfish"}}}},
		"status": {"nextScheduleTime": "2026-03-02T01:30:00Z", "active": ["nightly-1"],
			"conditions": [{"type": "Ready", "status": "False", "reason": "InvalidSpec", "message": "bad hunter2-swordfish"}]}}`)))
	o, err := Called("sparksched")[0].decode(stored)
	require.NoError(t, err)
	return o
}

func TestAManualRunIsTheTemplateOwnedByItsSchedule(t *testing.T) {
	run, err := json.Marshal(manualRun(nightly(t), now))

	require.NoError(t, err)
	assert.JSONEq(t, `{
		"apiVersion": "spark.apache.org/v1", "kind": "SparkApplication",
		"metadata": {"generateName": "nightly-manual-", "namespace": "jobs",
			"labels": {"team": "ml", "spark.operator/schedule": "nightly"},
			"annotations": {"spark.operator/scheduled-time": "2026-03-01T12:00:00Z"},
			"ownerReferences": [{"apiVersion": "firesteel-operator.github.io/v1alpha1", "kind": "SparkSchedule", "name": "nightly", "uid": "u1", "controller": true}]},
		"spec": {"sparkConf": {"spark.db.password": "hunter2-swordfish"}}}`, string(run))
	assert.Equal(t, strings.Repeat("a", 49)+"-manual-", stem(strings.Repeat("a", 49)+".long", "-manual-"))
}

func TestAScheduleIsListedButNotSummed(t *testing.T) {
	item := nightly(t).item(now)

	assert.Equal(t, []string{"NotReady", "InvalidSpec", "bad <redacted>"}, []string{item.State, item.Reason, item.Message})
	assert.Equal(t, &Schedule{
		Cron: "30 2 * * *", TimeZone: "Europe/Berlin", Next: time.Date(2026, 3, 2, 1, 30, 0, 0, time.UTC), Active: []string{"nightly-1"},
	}, item.Schedule)
	assert.Empty(t, Totals([]Item{item}, "team"))
}

func TestAManualRunHasTheLabelsOfATimedOne(t *testing.T) {
	stored := nightly(t).Unstructured
	stored.SetLabels(map[string]string{"shard": "a", "tier": "gold", "team": "web"})
	for shard, want := range map[string]string{"": "team=ml", "shard=a": "shard=a,team=ml", "team!=ml": "team=web"} {
		require.NoError(t, unstructured.SetNestedField(stored.Object, shard, "status", "shard"))
		o, err := Called("sparksched")[0].decode(stored)
		require.NoError(t, err)
		got := manualRun(o, now).GetLabels()
		delete(got, "spark.operator/schedule")
		assert.Equal(t, want, labels.FormatLabels(got), shard)
	}
}
