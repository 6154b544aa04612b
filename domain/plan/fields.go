package plan

import "cmp"

// Fields says where an API has what advice tells a user to change. The zero value names Spark's settings and the pod templates.
type Fields struct {
	Image, DriverMemory, ExecutorMemory, ExecutorHeap, DeleteExecutors string
	// These two hold the containers beside Spark's.
	DriverInitContainers, ExecutorContainers string
	// Deadline is the limit on the run time.
	Deadline string
}

// OrSpark returns the fields, or those that the zero value stands for.
func (f Fields) OrSpark() Fields {
	return cmp.Or(f, Fields{
		Image:          "spark.kubernetes.container.image",
		DriverMemory:   "spark.driver.memory or spark.driver.memoryOverhead",
		ExecutorMemory: "spark.executor.memory or spark.executor.memoryOverhead", ExecutorHeap: "spark.executor.memory",
		DeleteExecutors:      "spark.kubernetes.executor.deleteOnTermination",
		DriverInitContainers: "the driver's pod template", ExecutorContainers: "the executors' pod template",
		Deadline: "spec.activeDeadlineSeconds",
	})
}
