// Package wellknown names the labels, annotations and finalizers that mean the same for every kind.
package wellknown

// DriverFinalizer keeps a driver pod until its outcome is saved.
const DriverFinalizer = "spark.operator/driver-outcome"

// QuotaGate is the scheduling gate behind which an executor or a worker waits for a slot of its queue.
const QuotaGate = "spark.operator/quota"

// Kueue's marks on an admitted pod: the Workload whose slot it holds, and the gate at which it gets its nodes.
const (
	AnnotationWorkload = "kueue.x-k8s.io/workload"
	TopologyGate       = "kueue.x-k8s.io/topology"
)

// DefaultOperatorName is the default value of [LabelOperatorName].
const DefaultOperatorName = "spark-kubernetes-operator"

// Labels and annotations on the objects that the operator creates.
const (
	// LabelOperatorName holds the name of the operator that made the object.
	LabelOperatorName = "spark.operator/name"
	// LabelApplicationName holds the name of the object's SparkApplication.
	LabelApplicationName = "spark.operator/spark-app-name"
	// LabelClusterName holds the name of the object's SparkCluster.
	LabelClusterName = "spark.operator/spark-cluster-name"
	// LabelRole is driver, executor, master or worker.
	LabelRole = "spark-role"
	// LabelVersion holds Spark's version.
	LabelVersion = "spark-version"
	// LabelAppID holds Spark's application ID.
	LabelAppID = "spark-app-selector"
	// AnnotationAttempt holds the attempt that a driver or its dependent belongs to.
	AnnotationAttempt = "spark.operator/attempt"
	// AnnotationSpecDigest identifies the spec that a driver was launched from.
	AnnotationSpecDigest = "spark.operator/spec-digest"
	// AnnotationContentDigest identifies what an object that precedes the driver was created with.
	AnnotationContentDigest = "spark.operator/content-digest"
)

// LabelSubmissionID tells the pods of one attempt of a Kubeflow application from those of another.
const LabelSubmissionID = "sparkoperator.k8s.io/submission-id"

// RoleConnectServer is the [LabelRole] of a SparkConnect's driver.
const RoleConnectServer = "connect-server"

// Labels and annotations by which a user queues a resource.
const (
	LabelQueue                 = "kueue.x-k8s.io/queue-name"
	LabelPriorityClass         = "kueue.x-k8s.io/priority-class"
	LabelMaxExecTime           = "kueue.x-k8s.io/max-exec-time-seconds"
	AnnotationAdmissionGates   = "kueue.x-k8s.io/admission-gated-by"
	AnnotationPartialAdmission = "spark.operator/kueue-partial-admission"
	AnnotationReserveMax       = "spark.operator/kueue-reserve-max-executors"
)

// The names that MultiKueue uses.
const (
	// MultiKueue is the value of spec.managedBy that hands a resource to it.
	MultiKueue = "kueue.x-k8s.io/multikueue"
	// LabelMultiKueueOrigin marks what it creates on a worker cluster.
	LabelMultiKueueOrigin = "kueue.x-k8s.io/multikueue-origin"
	// PrebuiltWorkload, a label or an annotation, names the Workload that it has made there.
	PrebuiltWorkload = "kueue.x-k8s.io/prebuilt-workload-name"
)
