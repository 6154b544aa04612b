package v1alpha1

import (
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

// ConditionServerPodReady is true in the state Ready, and otherwise gives the cause.
const ConditionServerPodReady = "ServerPodReady"

// The states of a server.
const (
	Ready    = "Ready"
	NotReady = "NotReady"
	Failed   = "Failed"
)

// SparkConnectStatus is the stored state of a SparkConnect.
type SparkConnectStatus struct {
	// Ready, NotReady, or Failed for a spec that cannot run and a server that cannot start or keeps exiting.
	State string `json:"state,omitempty"`
	// The server's pod and Service.
	Server ServerStatus `json:"server,omitzero,omitempty"`
	// The number of executor pods by their phase, in lower case.
	Executors map[string]int64 `json:"executors,omitempty"`
	// When an operator first saw the resource.
	StartTime string `json:"startTime,omitempty"`
	// When this status last changed.
	LastUpdateTime string `json:"lastUpdateTime,omitempty"`

	// ServerPodReady, whose message gives the cause of any other state than Ready, and the standard conditions.
	Conditions []v1.Condition `json:"conditions,omitempty"`
	// The generation of the spec that this status follows from.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The operator's own record. Its form may change.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Firesteel *v1beta2.Record `json:"firesteel,omitempty"`
}

// ServerStatus says where the server is.
type ServerStatus struct {
	// Its pod.
	PodName string `json:"podName,omitempty"`
	// That pod's address.
	PodIP string `json:"podIp,omitempty"`
	// Its Service.
	ServiceName string `json:"serviceName,omitempty"`
}
