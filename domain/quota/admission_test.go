package quota_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

func TestAnAdmissionAloneIsNotUsable(t *testing.T) {
	admitted := quota.Claim{Exists: true, Reserved: true, Admitted: true}
	assert.True(t, admitted.Usable())
	for name, spoil := range map[string]func(*quota.Claim){
		"checks outstanding": func(c *quota.Claim) { c.Admitted = false },
		"evicted":            func(c *quota.Claim) { c.Eviction = "Preempted" },
		"deactivated":        func(c *quota.Claim) { c.Deactivated = true },
		"finished":           func(c *quota.Claim) { c.Finished = true },
		"deleting":           func(c *quota.Claim) { c.Deleting = true },
	} {
		claim := admitted
		spoil(&claim)
		assert.False(t, claim.Usable(), name)
	}
}

func TestOnlyAReservationCanBeOutdated(t *testing.T) {
	demand := func(cpu int64) quota.Demand {
		return quota.Demand{Queue: "q", PodSets: []quota.PodSet{{Name: quota.Driver, Count: 1, Footprint: sizing.Footprint{"cpu": cpu}}}}
	}
	claim := quota.Claim{Exists: true, Demand: demand(1000)}
	assert.False(t, claim.Outdated(demand(2000)))
	assert.False(t, claim.Matches(demand(2000)))
	claim.Reserved = true
	assert.True(t, claim.Outdated(demand(2000)))
	assert.False(t, claim.Outdated(demand(1000)))
	assert.True(t, claim.Matches(demand(1000)))
}

func TestAnElasticSetIsFilledAtItsMinimum(t *testing.T) {
	claim := quota.Claim{Granted: map[string]int32{quota.Driver: 1, quota.Executor: 10}}
	fixed := quota.Demand{PodSets: []quota.PodSet{{Name: quota.Executor, Count: 20}}}
	elastic := quota.Demand{PodSets: []quota.PodSet{{Name: quota.Executor, Count: 20, Elastic: true, ReadyAt: 2}}}
	ready := func(drivers, executors int32) map[string]int32 {
		return map[string]int32{quota.Driver: drivers, quota.Executor: executors}
	}
	assert.False(t, claim.Filled(fixed, ready(1, 9)))
	assert.True(t, claim.Filled(fixed, ready(1, 10)))
	assert.False(t, claim.Filled(elastic, ready(1, 1)))
	assert.False(t, claim.Filled(elastic, ready(0, 2)))
	assert.True(t, claim.Filled(elastic, ready(1, 2)))
}
