package v1

// ApplicationStatus is the stored state of a SparkApplication.
type ApplicationStatus struct{}

// ClusterStatus is the stored state of a SparkCluster.
type ClusterStatus struct{}
