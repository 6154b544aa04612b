package setup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
)

func object(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: kueue.x-k8s.io/v1beta2\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func configuration(version, fairSharing string) string {
	return fmt.Sprintf("---\napiVersion: config.kueue.x-k8s.io/%s\nkind: Configuration\nfairSharing: {%s}\n", version, fairSharing)
}

const limitedQuota = "resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: 4, borrowingLimit: 1}]}]}]"

func build(t *testing.T, text string) (queues.Setup, *findings.List) {
	var docs []manifest.Document
	for doc, err := range (manifest.File{Name: "q.yaml", Text: []byte(text)}).Documents() {
		require.NoError(t, err)
		docs = append(docs, doc)
	}
	found := &findings.List{}
	return setup.Build("today", found, docs).Queues, found
}

func TestTreesAndWeightsAreReadWithoutAWarning(t *testing.T) {
	got, found := build(t, object("ResourceFlavor", "f", "")+
		object("ClusterQueue", "q", "namespaceSelector: {}, cohortName: low, fairSharing: {weight: 500m}")+
		object("Cohort", "low", "parentName: top, fairSharing: {weight: 0}, "+limitedQuota)+
		configuration("v1beta2", "preemptionStrategies: [LessThanInitialShare]"))
	require.NoError(t, found.Err())
	assert.Empty(t, found.Warnings())
	assert.Equal(t, []queues.Strategy{queues.LessThanInitialShare}, got.FairSharing)
	assert.Equal(t, new(0.5), got.ClusterQueues[0].Weight)
	assert.Equal(t, []queues.Cohort{{Name: "low", Parent: "top", Weight: new(0.0), ResourceGroups: []queues.ResourceGroup{{{
		Flavor: "f", Nominal: map[string]int64{"cpu": 4000}, BorrowingLimit: map[string]int64{"cpu": 1000}, LendingLimit: map[string]int64{},
	}}}}}, got.Cohorts)
}

func TestTheOlderConfigurationMustEnableFairSharing(t *testing.T) {
	weighted := object("Cohort", "c", "fairSharing: {weight: 2}")
	got, found := build(t, weighted+configuration("v1beta1", "enable: true"))
	assert.Len(t, got.FairSharing, 2)
	assert.Empty(t, found.Warnings())

	got, found = build(t, weighted+configuration("v1beta1", "preemptionStrategies: [LessThanInitialShare]"))
	assert.Empty(t, got.FairSharing)
	require.Len(t, found.Warnings(), 1)
	assert.Contains(t, found.Warnings()[0], "q.yaml:5: Cohort c: spec.fairSharing.weight: has no effect")
}

func TestWhatKueueCannotRunIsRefusedOnce(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{object("Cohort", "a", "parentName: c") + object("Cohort", "b", "parentName: c") + object("Cohort", "c", "parentName: b"), "q.yaml:10: Cohort b: spec.parentName: makes a cycle, b > c > b"},
		{object("Cohort", "a", "parentName: a"), "makes a cycle, a > a"},
		{object("Cohort", "a", limitedQuota), "Cohort a: spec.resourceGroups[0].flavors[0].resources: has a borrowingLimit"},
		{object("Cohort", "a", "fairSharing: {weight: -1}"), `spec.fairSharing.weight: "-1" must be 0, or`},
		{object("ClusterQueue", "a", "fairSharing: {weight: 1n}"), `spec.fairSharing.weight: "1n" must be 0, or`},
		{object("ClusterQueue", "a", "fairSharing: {weight: heavy}"), `spec.fairSharing.weight: "heavy" must be 0, or`},
		{configuration("v1beta2", ""), "fairSharing.preemptionStrategies: must list"},
		{configuration("v1beta2", "preemptionStrategies: [LessThanInitialShare, LessThanOrEqualToFinalShare]"), "in that order"},
		{configuration("v1beta2", "preemptionStrategies: [Fairly]"), "must list"},
	} {
		_, found := build(t, c.text)
		require.ErrorContains(t, found.Err(), c.want)
		assert.NotContains(t, found.Err().Error(), "\n")
	}
}
