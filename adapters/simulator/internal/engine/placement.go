package engine

import (
	"math/rand/v2"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

// ScriptOf tells a job's priority under a set-up, and the flavors that it cannot use. Its delays are no run's.
func ScriptOf(load *workload.Workload, job *workload.Job, under *setup.Setup) memory.Script {
	r := run{Engine: &Engine{load: load}, setup: under, delays: rand.New(rand.NewPCG(0, 0))}
	return r.script(job, false)
}
