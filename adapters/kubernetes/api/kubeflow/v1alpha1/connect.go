package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
)

// SparkConnect keeps a Spark Connect server running: one pod, which starts its executors, behind a Service.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=unapproved superset of the definition by Kubeflow"
// +kubebuilder:resource:shortName=sparkconn
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="PodName",type=string,JSONPath=`.status.server.podName`
type SparkConnect struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to run. An edit replaces the server, which ends its sessions.
	// +required
	Spec SparkConnectSpec `json:"spec"`
	// What the operator has done and seen.
	// +optional
	Status SparkConnectStatus `json:"status,omitzero"`
}

// SparkConnectList is a list of SparkConnects.
//
// +kubebuilder:object:root=true
type SparkConnectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []SparkConnect `json:"items"`
}

// SparkConnectSpec describes a server. A field wins over the same setting in sparkConf.
type SparkConnectSpec struct {
	// The Spark version in the image, such as 4.1.0.
	SparkVersion string `json:"sparkVersion"`
	// The image of the server and the executors. A template's image wins over it.
	Image string `json:"image,omitempty"`
	// Libraries that the server fetches.
	Deps Dependencies `json:"deps,omitzero,omitempty"`
	// Spark properties. Values are strings, so quote numbers and booleans.
	SparkConf map[string]string `json:"sparkConf,omitempty"`
	// Hadoop properties, without the prefix "spark.hadoop.".
	HadoopConf map[string]string `json:"hadoopConf,omitempty"`

	// The server's pod and Service.
	Server ServerSpec `json:"server"`
	// The executor pods.
	Executor ExecutorSpec `json:"executor"`
	// Lets the number of executors follow the work.
	DynamicAllocation *v1beta2.DynamicAllocation `json:"dynamicAllocation,omitempty"`

	// While true, the server has no pods. Its Service stays. Only Firesteel has this field.
	Suspend bool `json:"suspend,omitempty"`

	// Unreadable is never stored. The operator notes in it what it had to drop from a spec that did not fit this type.
	Unreadable string `json:"-"`
}

// Dependencies are the server's libraries. Each list replaces the same list in sparkConf.
type Dependencies struct {
	// Jars for the class path.
	Jars []string `json:"jars,omitempty"`
	// Maven packages, each as GROUP:ARTIFACT:VERSION.
	Packages []string `json:"packages,omitempty"`
	// What to leave out of the packages' dependencies, each as GROUP:ARTIFACT.
	ExcludePackages []string `json:"excludePackages,omitempty"`
	// Further Maven repositories.
	Repositories []string `json:"repositories,omitempty"`
}

// ServerSpec describes the server.
type ServerSpec struct {
	PodFields `json:",inline"`

	// A core/v1 Service to use in place of NAME-server. The operator sets its ports, and adds to its selector.
	Service *runtime.RawExtension `json:"service,omitempty"`
}

// ExecutorSpec describes the executor pods.
type ExecutorSpec struct {
	PodFields `json:",inline"`

	// How many there are. The default is Spark's, 2.
	// +kubebuilder:validation:Minimum=0
	Instances *int32 `json:"instances,omitempty"`
}

// PodFields is what the server and the executors have alike.
type PodFields struct {
	// A core/v1 PodTemplateSpec that the other fields are added to.
	Template *runtime.RawExtension `json:"template,omitempty"`
	// Spark's cores, and the CPU request unless coreRequest is set.
	// +kubebuilder:validation:Minimum=1
	Cores *int32 `json:"cores,omitempty"`
	// The CPU request, such as 2 or 500m.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	CoreRequest *runtime.RawExtension `json:"coreRequest,omitempty"`
	// The CPU limit.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	CoreLimit *runtime.RawExtension `json:"coreLimit,omitempty"`
	// The heap, such as 512m. The server's container takes its memory from the template.
	Memory string `json:"memory,omitempty"`
	// The container's GPUs. Spark finds them by a discovery script or plugin, which sparkConf must name.
	GPU *v1beta2.GPU `json:"gpu,omitempty"`
}
