// Package render turns a SparkApplication into the Kubernetes objects of one
// attempt, and holds the parts that rendering a SparkCluster shares. It talks to
// no cluster, and the same input always gives the same objects.
package render

import (
	"github.com/firesteel-operator/firesteel/adapters/internal/submit"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Labels and annotations on the objects that the operator creates.
const (
	LabelOperator     = v1.LabelOperatorName
	LabelApplication  = v1.LabelApplicationName
	LabelCluster      = v1.LabelClusterName
	LabelRole         = v1.LabelRole
	LabelVersion      = submit.LabelVersion
	LabelAppID        = submit.LabelAppID
	AnnotationAttempt = v1.AnnotationAttempt
)

// Values of LabelRole. They are also the names of the pod sets.
const (
	RoleDriver   = quota.Driver
	RoleExecutor = quota.Executor
	RoleMaster   = quota.Master
	RoleWorker   = quota.Worker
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
