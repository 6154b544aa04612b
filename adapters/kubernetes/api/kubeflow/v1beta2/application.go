package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SparkApplication runs one Spark job: a driver pod, which starts its executors.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="api-approved.kubernetes.io=unapproved superset of the definition by Kubeflow"
// +kubebuilder:resource:shortName=sparkapp
// +kubebuilder:printcolumn:name="Suspend",type=boolean,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.applicationState.state`
// +kubebuilder:printcolumn:name="Attempts",type=string,JSONPath=`.status.executionAttempts`
// +kubebuilder:printcolumn:name="Start",type=string,JSONPath=`.status.lastSubmissionAttemptTime`
// +kubebuilder:printcolumn:name="Finish",type=string,JSONPath=`.status.terminationTime`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:selectablefield:JSONPath=`.status.applicationState.state`
type SparkApplication struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// What to run. An edit runs the job again, even after its end, unless it is to suspend or timeToLiveSeconds.
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.managedBy) == has(self.managedBy)",message="managedBy cannot change; delete the resource and create it again"
	// +required
	Spec SparkApplicationSpec `json:"spec"`
	// What the operator has done and seen.
	// +optional
	Status SparkApplicationStatus `json:"status,omitzero"`
}

// SparkApplicationList is a list of SparkApplications.
//
// +kubebuilder:object:root=true
type SparkApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []SparkApplication `json:"items"`
}

// SparkApplicationSpec describes a Spark job. A field wins over the same setting in sparkConf, unless it says otherwise.
type SparkApplicationSpec struct {
	// The job's language. For information only: the ending of mainApplicationFile decides.
	// +kubebuilder:validation:Enum=Java;Python;Scala;R
	Type string `json:"type"`
	// The Spark version in the image, such as 4.1.0.
	SparkVersion string `json:"sparkVersion"`
	// Where the driver runs. Only cluster is supported.
	// +kubebuilder:validation:Enum=cluster;client
	// +kubebuilder:default=cluster
	Mode string `json:"mode,omitempty"`
	// The main jar, Python file or R file, as a URI that the driver can read.
	MainApplicationFile string `json:"mainApplicationFile"`
	// The class that starts a JVM application.
	MainClass string `json:"mainClass,omitempty"`
	// The arguments of the main class or file.
	Arguments []string `json:"arguments,omitempty"`
	// The user that the driver impersonates.
	ProxyUser string `json:"proxyUser,omitempty"`
	// Libraries and files that the job needs.
	Deps Dependencies `json:"deps,omitzero,omitempty"`

	// The image of the driver and the executors. {{SPARK_VERSION}} stands for sparkVersion.
	Image string `json:"image,omitempty"`
	// When nodes pull the image. sparkConf wins over it.
	ImagePullPolicy string `json:"imagePullPolicy,omitempty"`
	// The Secrets with which nodes pull the image. sparkConf wins over them.
	ImagePullSecrets []string `json:"imagePullSecrets,omitempty"`

	// Spark properties. Values are strings, so quote numbers and booleans.
	SparkConf map[string]string `json:"sparkConf,omitempty"`
	// Hadoop properties, without the prefix "spark.hadoop.".
	HadoopConf map[string]string `json:"hadoopConf,omitempty"`
	// A ConfigMap to mount at /etc/spark/conf, as SPARK_CONF_DIR. A spark-defaults.conf in it is not read.
	SparkConfigMap string `json:"sparkConfigMap,omitempty"`
	// A ConfigMap to mount at /etc/hadoop/conf, as HADOOP_CONF_DIR.
	HadoopConfigMap string `json:"hadoopConfigMap,omitempty"`
	// The share of the heap that each pod gets on top of it, such as "0.2". sparkConf wins over it.
	MemoryOverheadFactor string `json:"memoryOverheadFactor,omitempty"`
	// Python's major version. sparkConf wins over it.
	// +kubebuilder:validation:Enum="2";"3"
	PythonVersion string `json:"pythonVersion,omitempty"`

	// The driver pod.
	Driver DriverSpec `json:"driver"`
	// The executor pods.
	Executor ExecutorSpec `json:"executor"`
	// Lets the number of executors follow the work.
	DynamicAllocation *DynamicAllocation `json:"dynamicAllocation,omitempty"`
	// core/v1 Volumes. A pod gets those that its containers mount.
	Volumes []runtime.RawExtension `json:"volumes,omitempty"`
	// The node labels that all pods require. It excludes a nodeSelector under driver or executor.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// The scheduler of all pods, such as volcano or yunikorn.
	BatchScheduler string `json:"batchScheduler,omitempty"`
	// What the batch scheduler is told about the job.
	BatchSchedulerOptions *BatchSchedulerOptions `json:"batchSchedulerOptions,omitempty"`
	// Metrics for Prometheus.
	Monitoring *Monitoring `json:"monitoring,omitempty"`
	// The Service and the Ingress of the Spark UI.
	SparkUIOptions *UIOptions `json:"sparkUIOptions,omitempty"`
	// Further ports of the driver, each with a Service and an Ingress.
	DriverIngressOptions []DriverIngress `json:"driverIngressOptions,omitempty"`
	// Keeps drains from evicting the driver, if the operator's settings allow that.
	DriverPodDisruptionBudget *bool `json:"driverPodDisruptionBudget,omitempty"`

	// Whether and when the job runs again.
	RestartPolicy RestartPolicy `json:"restartPolicy,omitzero,omitempty"`
	// Has no effect. Use restartPolicy.
	FailureRetries *int32 `json:"failureRetries,omitempty"`
	// Has no effect. Use restartPolicy.
	RetryInterval *int64 `json:"retryInterval,omitempty"`
	// How long after its end the application is deleted. 0 is at once.
	TimeToLiveSeconds *int64 `json:"timeToLiveSeconds,omitempty"`
	// While true, the application does not start, and a running one loses its pods.
	Suspend bool `json:"suspend,omitempty"`
	// Who runs it. With kueue.x-k8s.io/multikueue, this cluster's operator leaves it alone. It cannot change.
	// +kubebuilder:validation:Enum=sparkoperator.k8s.io/spark-operator;kueue.x-k8s.io/multikueue
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="managedBy cannot change; delete the resource and create it again"
	ManagedBy string `json:"managedBy,omitempty"`

	// Unreadable is never stored. The operator notes in it what it had to drop from a spec that did not fit this type.
	Unreadable string `json:"-"`
	// Trimmed is never stored. It marks a cached spec that has lost what an ended application does not need.
	Trimmed bool `json:"-"`
	// InheritedKeys is never stored either. It lists the keys that a copy's sparkConf has from SparkDefaults.
	InheritedKeys []string `json:"-"`
}

// Dependencies are fetched by the driver. Each list replaces the same list in sparkConf.
type Dependencies struct {
	// Jars for the class path.
	Jars []string `json:"jars,omitempty"`
	// Files for each working directory.
	Files []string `json:"files,omitempty"`
	// Archives to unpack in each working directory.
	Archives []string `json:"archives,omitempty"`
	// Files for Python's path.
	PyFiles []string `json:"pyFiles,omitempty"`
	// Maven packages, each as GROUP:ARTIFACT:VERSION.
	Packages []string `json:"packages,omitempty"`
	// What to leave out of the packages' dependencies, each as GROUP:ARTIFACT.
	ExcludePackages []string `json:"excludePackages,omitempty"`
	// Further Maven repositories.
	Repositories []string `json:"repositories,omitempty"`
}

// DriverSpec describes the driver pod.
type DriverSpec struct {
	PodFields `json:",inline"`

	// The pod's name. The default is NAME-driver.
	PodName string `json:"podName,omitempty"`
	// The address at which the driver finds the API server.
	KubernetesMaster string `json:"kubernetesMaster,omitempty"`
	// Labels for the Service by which executors reach the driver.
	ServiceLabels map[string]string `json:"serviceLabels,omitempty"`
	// Annotations for that Service.
	ServiceAnnotations map[string]string `json:"serviceAnnotations,omitempty"`
}

// ExecutorSpec describes the executor pods.
type ExecutorSpec struct {
	PodFields `json:",inline"`

	// How many there are. The default is 1.
	// +kubebuilder:validation:Minimum=1
	Instances *int32 `json:"instances,omitempty"`
	// Whether the driver deletes an executor's pod once it has ended.
	DeleteOnTermination *bool `json:"deleteOnTermination,omitempty"`
}

// PodFields is what the driver and the executors have alike.
type PodFields struct {
	// A core/v1 PodTemplateSpec that Spark's settings and the other fields are added to.
	Template *runtime.RawExtension `json:"template,omitempty"`
	// Replaces spec.image.
	Image string `json:"image,omitempty"`
	// Spark's cores, and the CPU request unless coreRequest is set. The default is 1.
	// +kubebuilder:validation:Minimum=1
	Cores *int32 `json:"cores,omitempty"`
	// The CPU request, such as 500m.
	CoreRequest string `json:"coreRequest,omitempty"`
	// The CPU limit.
	CoreLimit string `json:"coreLimit,omitempty"`
	// The heap, such as 512m. The default is 1g.
	Memory string `json:"memory,omitempty"`
	// What the pod gets on top of the heap.
	MemoryOverhead string `json:"memoryOverhead,omitempty"`
	// The container's memory limit. Only for the driver.
	MemoryLimit string `json:"memoryLimit,omitempty"`
	// The container's GPUs.
	GPU *GPU `json:"gpu,omitempty"`
	// Further options of the JVM.
	JavaOptions string `json:"javaOptions,omitempty"`
	// The pod's service account.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// The pod's labels, on top of the application's own.
	Labels map[string]string `json:"labels,omitempty"`
	// The pod's annotations.
	Annotations map[string]string `json:"annotations,omitempty"`

	// core/v1 EnvVars of Spark's container.
	Env []runtime.RawExtension `json:"env,omitempty"`
	// core/v1 EnvFromSources of Spark's container.
	EnvFrom []runtime.RawExtension `json:"envFrom,omitempty"`
	// Variables of Spark's container, by name.
	EnvVars map[string]string `json:"envVars,omitempty"`
	// Variables of Spark's container whose values are in Secrets, by name.
	EnvSecretKeyRefs map[string]SecretKey `json:"envSecretKeyRefs,omitempty"`
	// Secrets to mount.
	Secrets []SecretMount `json:"secrets,omitempty"`
	// ConfigMaps to mount.
	ConfigMaps []ConfigMapMount `json:"configMaps,omitempty"`
	// core/v1 VolumeMounts of spec.volumes. Spark keeps its scratch files in those named spark-local-dir-*.
	VolumeMounts []runtime.RawExtension `json:"volumeMounts,omitempty"`
	// Further ports of Spark's container.
	Ports []Port `json:"ports,omitempty"`
	// The core/v1 SecurityContext of Spark's container.
	SecurityContext *runtime.RawExtension `json:"securityContext,omitempty"`
	// The core/v1 Lifecycle of Spark's container.
	Lifecycle *runtime.RawExtension `json:"lifecycle,omitempty"`

	// core/v1 Containers that run before Spark's.
	InitContainers []runtime.RawExtension `json:"initContainers,omitempty"`
	// core/v1 Containers that run beside Spark's.
	Sidecars []runtime.RawExtension `json:"sidecars,omitempty"`
	// The node labels that the pod requires.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// A core/v1 Affinity.
	Affinity *runtime.RawExtension `json:"affinity,omitempty"`
	// core/v1 Tolerations.
	Tolerations []runtime.RawExtension `json:"tolerations,omitempty"`
	// The pod's scheduler. spec.batchScheduler wins over it.
	SchedulerName string `json:"schedulerName,omitempty"`
	// The pod's PriorityClass.
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// A core/v1 PodSecurityContext.
	PodSecurityContext *runtime.RawExtension `json:"podSecurityContext,omitempty"`
	// A core/v1 PodDNSConfig.
	DNSConfig *runtime.RawExtension `json:"dnsConfig,omitempty"`
	// core/v1 HostAliases.
	HostAliases []runtime.RawExtension `json:"hostAliases,omitempty"`
	// Puts the pod on its node's network.
	HostNetwork bool `json:"hostNetwork,omitempty"`
	// Lets the pod's containers see each other's processes.
	ShareProcessNamespace bool `json:"shareProcessNamespace,omitempty"`
	// How long the pod has to stop.
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`
}

// GPU is a number of devices.
type GPU struct {
	// The resource's name, such as nvidia.com/gpu.
	Name string `json:"name"`
	// How many each pod gets.
	Quantity int64 `json:"quantity"`
}

// SecretKey is one value of a Secret.
type SecretKey struct {
	// The Secret.
	Name string `json:"name"`
	// The key in it.
	Key string `json:"key"`
}

// SecretMount is a Secret as a folder.
type SecretMount struct {
	// The Secret.
	Name string `json:"name"`
	// The folder.
	Path string `json:"path"`
	// GCPServiceAccount and HadoopDelegationToken also set the variable that names the file. Generic sets none.
	SecretType string `json:"secretType"`
}

// ConfigMapMount is a ConfigMap as a folder.
type ConfigMapMount struct {
	// The ConfigMap.
	Name string `json:"name"`
	// The folder.
	Path string `json:"path"`
}

// Port is a port of a container.
type Port struct {
	// Its name.
	Name string `json:"name"`
	// TCP, UDP or SCTP.
	Protocol string `json:"protocol"`
	// Its number.
	ContainerPort int32 `json:"containerPort"`
}

// DynamicAllocation stands for the settings under spark.dynamicAllocation.
type DynamicAllocation struct {
	// Without it, the other fields have no effect.
	Enabled bool `json:"enabled,omitempty"`
	// The executors at the start.
	InitialExecutors *int32 `json:"initialExecutors,omitempty"`
	// The fewest executors.
	MinExecutors *int32 `json:"minExecutors,omitempty"`
	// The most executors.
	MaxExecutors *int32 `json:"maxExecutors,omitempty"`
	// Keeps executors that hold shuffle data. The default is true.
	ShuffleTrackingEnabled *bool `json:"shuffleTrackingEnabled,omitempty"`
	// How long they are kept for it, in milliseconds.
	ShuffleTrackingTimeout *int64 `json:"shuffleTrackingTimeout,omitempty"`
}

// BatchSchedulerOptions describes the job to a batch scheduler.
type BatchSchedulerOptions struct {
	// The queue, for Volcano and YuniKorn.
	Queue string `json:"queue,omitempty"`
	// The PodGroup's priority class, for Volcano.
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// A core/v1 ResourceList that replaces the PodGroup's computed minResources, for Volcano.
	Resources *runtime.RawExtension `json:"resources,omitempty"`
}

// Monitoring exports Spark's metrics.
type Monitoring struct {
	// Runs the exporter in the driver.
	ExposeDriverMetrics bool `json:"exposeDriverMetrics"`
	// Runs the exporter in the executors.
	ExposeExecutorMetrics bool `json:"exposeExecutorMetrics"`
	// The text of Spark's metrics.properties. The default sends metrics to JMX.
	MetricsProperties string `json:"metricsProperties,omitempty"`
	// A metrics.properties in the image, to use instead.
	MetricsPropertiesFile string `json:"metricsPropertiesFile,omitempty"`
	// Prometheus' JMX exporter. Without it, the other fields have no effect.
	Prometheus *Prometheus `json:"prometheus,omitempty"`
}

// Prometheus describes the JMX exporter.
type Prometheus struct {
	// The path of the exporter's jar in the image.
	JMXExporterJar string `json:"jmxExporterJar"`
	// The port that it listens on. The default is 8090.
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=49151
	Port *int32 `json:"port,omitempty"`
	// That port's name. The default is jmx-exporter.
	PortName string `json:"portName,omitempty"`
	// The text of the exporter's configuration.
	Configuration string `json:"configuration,omitempty"`
	// A configuration in the image, to use instead.
	ConfigFile string `json:"configFile,omitempty"`
}

// UIOptions describes how the Spark UI is reached.
type UIOptions struct {
	Exposure `json:",inline"`

	// The Service's port. The default is 4040.
	ServicePort *int32 `json:"servicePort,omitempty"`
	// That port's name. The default is spark-driver-ui-port.
	ServicePortName string `json:"servicePortName,omitempty"`
}

// DriverIngress describes how a further port of the driver is reached.
type DriverIngress struct {
	Exposure `json:",inline"`

	// The port, of both the Service and the driver.
	ServicePort *int32 `json:"servicePort"`
	// That port's name.
	ServicePortName string `json:"servicePortName"`
	// The Ingress's URL. {{$appName}}, {{$appNamespace}} and {{$appId}} are filled in.
	IngressURLFormat string `json:"ingressURLFormat,omitempty"`
}

// Exposure shapes a Service and its Ingress.
type Exposure struct {
	// The Service's type. The default is ClusterIP.
	ServiceType string `json:"serviceType,omitempty"`
	// The Service's labels.
	ServiceLabels map[string]string `json:"serviceLabels,omitempty"`
	// The Service's annotations.
	ServiceAnnotations map[string]string `json:"serviceAnnotations,omitempty"`
	// The Ingress's annotations.
	IngressAnnotations map[string]string `json:"ingressAnnotations,omitempty"`
	// The Ingress's certificates.
	IngressTLS []IngressTLS `json:"ingressTLS,omitempty"`
}

// IngressTLS is a certificate of an Ingress.
type IngressTLS struct {
	// The hosts that it is for.
	Hosts []string `json:"hosts,omitempty"`
	// The Secret that holds it.
	SecretName string `json:"secretName,omitempty"`
}

// RestartPolicy says whether and when a job runs again.
type RestartPolicy struct {
	// Never, the default; OnFailure, within the limits here; or Always, without a limit and also after a success.
	// +kubebuilder:validation:Enum=Never;Always;OnFailure
	Type string `json:"type,omitempty"`
	// How often a failed driver is retried. The default is 0.
	// +kubebuilder:validation:Minimum=0
	OnFailureRetries *int32 `json:"onFailureRetries,omitempty"`
	// The seconds from an attempt's start to its retry, times the submissions so far. The default is 5.
	// +kubebuilder:validation:Minimum=1
	OnFailureRetryInterval *int64 `json:"onFailureRetryInterval,omitempty"`
	// How often a driver that could not be created is retried. The default is 0.
	// +kubebuilder:validation:Minimum=0
	OnSubmissionFailureRetries *int32 `json:"onSubmissionFailureRetries,omitempty"`
	// As onFailureRetryInterval, for those retries.
	// +kubebuilder:validation:Minimum=1
	OnSubmissionFailureRetryInterval *int64 `json:"onSubmissionFailureRetryInterval,omitempty"`
}
