package submit

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// Measurement is what a job's settings alone say of its pods. A pod has only its Spark container's size.
type Measurement struct {
	Driver corev1.PodTemplateSpec
	// Executors is filled in whatever the master is.
	Executors Executors
}

// Measure sizes the pods that a job with these settings would have, wherever it has run.
func Measure(settings map[string]string, sparkVersion string, report *problem.Report) Measurement {
	c := newConf(settings, Input{SparkVersion: sparkVersion}, report)
	sized := func(r role, footprint sizing.Footprint) corev1.PodTemplateSpec {
		pod := startPod(nil, "")
		pod.size(c, r, footprint)
		return corev1.PodTemplateSpec{Spec: pod.finish()}
	}
	defaults := sizing.JVM()
	if Language(c.text(keyLanguage, string(JVM))) != JVM {
		defaults = sizing.NonJVM()
	}
	defaults.OverheadFactor = c.factor(keySharedFactor, defaults.OverheadFactor, true)
	executors, process := c.executorCounts(), c.executorProcess()
	process.OverheadFactor = c.factor(executor.coreKey("memoryOverheadFactor"), defaults.OverheadFactor, false)
	executors.Pod = sized(executor, process.Executor(c.version))
	return Measurement{sized(driver, c.process(driver, defaults).Driver()), executors}
}
