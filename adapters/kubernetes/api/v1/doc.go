// Package v1 holds the SparkApplication and SparkCluster types of the
// spark.apache.org API.
//
// Every object that the CRDs admit decodes into these types, so one bad object
// cannot fail the list that holds all the others. For that reason embedded
// Kubernetes types are raw JSON, integers are 64 bits wide and timestamps are
// strings. Whoever uses such a field checks it.
//
// +kubebuilder:object:generate=true
// +groupName=spark.apache.org
package v1

//go:generate go tool controller-gen object crd:allowDangerousTypes=true paths=. paths=../internal/... paths=../platform output:crd:dir=../../../../deploy/helm/firesteel/crds
