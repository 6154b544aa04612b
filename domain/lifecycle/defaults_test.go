package lifecycle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func TestAClusterKeepsItsAccessForLifeAndItsSizeForARun(t *testing.T) {
	const former, current = lifecycle.FormerDefaults, lifecycle.CurrentDefaults
	in := func(key int64, state lifecycle.State) lifecycle.History {
		return lifecycle.History{{Key: key, State: state}}
	}
	for name, c := range map[string]struct {
		status      lifecycle.Status
		access, run lifecycle.Defaults
	}{
		"never seen":                 {lifecycle.Status{}, current, current},
		"waiting since before":       {lifecycle.Status{History: in(0, lifecycle.Submitted)}, current, current},
		"starting at the upgrade":    {lifecycle.Status{History: in(0, lifecycle.Submitted), Launch: &lifecycle.Launch{}}, former, former},
		"the Java operator's":        {lifecycle.Status{History: in(1, lifecycle.RunningHealthy)}, former, former},
		"resuming after the upgrade": {lifecycle.Status{History: in(3, lifecycle.Submitted)}, former, current},
		"new and resuming":           {lifecycle.Status{History: in(3, lifecycle.Submitted), FirstDefaults: current}, current, current},
	} {
		assert.Equal(t, c.access, c.status.AccessDefaults(), name)
		assert.Equal(t, c.run, c.status.RunDefaults(), name)
	}
}
