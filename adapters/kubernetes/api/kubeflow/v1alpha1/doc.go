// Package v1alpha1 holds the SparkConnect type of Kubeflow's API, sparkoperator.k8s.io/v1alpha1.
// Package v1beta2 generates its CRD.
//
// +kubebuilder:object:generate=true
// +groupName=sparkoperator.k8s.io
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "sparkoperator.k8s.io", Version: "v1alpha1"}

// ConnectKind is the kind of a [SparkConnect].
const ConnectKind = "SparkConnect"

// LabelConnectName is the label by which a server's objects name their resource.
const LabelConnectName = "sparkoperator.k8s.io/connect-name"
