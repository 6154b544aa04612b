// Package v1beta2 holds the types of Kubeflow's API, sparkoperator.k8s.io/v1beta2.
//
// Embedded Kubernetes types are raw JSON, which keeps the CRDs small. Whoever uses such a field checks it.
//
// +kubebuilder:object:generate=true
// +groupName=sparkoperator.k8s.io
package v1beta2

import "k8s.io/apimachinery/pkg/runtime/schema"

//go:generate go tool controller-gen object crd:allowDangerousTypes=true paths=../... output:crd:dir=../../../../../deploy/kubeflow/crds

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "sparkoperator.k8s.io", Version: "v1beta2"}

// ApplicationKind is the kind of a [SparkApplication].
const ApplicationKind = "SparkApplication"

// The labels by which Kubeflow's clients find objects.
const (
	LabelAppName  = "sparkoperator.k8s.io/app-name"
	LabelLaunched = "sparkoperator.k8s.io/launched-by-spark-operator"
	LabelCreated  = "sparkoperator.k8s.io/created-by-spark-operator"
)
