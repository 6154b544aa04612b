package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

func TestTheOperatorAndTheSimulatorShareTheirDefaults(t *testing.T) {
	withoutKueue := plan.DefaultSettings()
	withoutKueue.ReleaseOnly = true
	assert.Equal(t, withoutKueue, config.Defaults().Rules())
}
