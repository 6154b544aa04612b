package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "spark.apache.org", Version: "v1"}

// The kinds of this API.
const (
	ApplicationKind = "SparkApplication"
	ClusterKind     = "SparkCluster"
)

// The finalizers that keep a resource until what it started is gone.
const (
	ApplicationFinalizer = "sparkapplications.spark.apache.org/finalizer"
	ClusterFinalizer     = "sparkclusters.spark.apache.org/finalizer"
)

// DriverFinalizer keeps a driver pod until its outcome is saved.
const DriverFinalizer = "spark.operator/driver-outcome"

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
	// AnnotationAttempt holds the attempt that a driver or its dependent belongs to.
	AnnotationAttempt = "spark.operator/attempt"
	// AnnotationSpecDigest identifies the spec that a driver was launched from.
	AnnotationSpecDigest = "spark.operator/spec-digest"
	// AnnotationContentDigest identifies what an object that precedes the driver was created with.
	AnnotationContentDigest = "spark.operator/content-digest"
)

// AddToScheme registers both kinds and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&SparkApplication{}, &SparkApplicationList{}, &SparkCluster{}, &SparkClusterList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
