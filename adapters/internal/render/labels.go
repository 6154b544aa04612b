// Package render turns a SparkApplication into the Kubernetes objects of one
// attempt, and holds the parts that rendering a SparkCluster shares. It talks to
// no cluster, and the same input always gives the same objects.
package render

// Labels and annotations on the objects that the operator creates.
const (
	LabelOperator     = "spark.operator/name"
	LabelApplication  = "spark.operator/spark-app-name"
	LabelCluster      = "spark.operator/spark-cluster-name"
	LabelRole         = "spark-role"
	LabelVersion      = "spark-version"
	LabelAppID        = "spark-app-selector"
	AnnotationAttempt = "spark.operator/attempt"
)

// Values of LabelRole. They are also the names of the pod sets.
const (
	RoleDriver   = "driver"
	RoleExecutor = "executor"
	RoleMaster   = "master"
	RoleWorker   = "worker"
)

// Labels and annotations by which a user queues a resource.
const (
	LabelQueue                 = "kueue.x-k8s.io/queue-name"
	LabelPriorityClass         = "kueue.x-k8s.io/priority-class"
	LabelMaxExecTime           = "kueue.x-k8s.io/max-exec-time-seconds"
	AnnotationPartialAdmission = "spark.operator/kueue-partial-admission"
)

// DefaultOperatorName is the default value of LabelOperator.
const DefaultOperatorName = "spark-kubernetes-operator"
