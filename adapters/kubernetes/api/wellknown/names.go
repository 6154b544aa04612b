package wellknown

// KubeflowGroup is the API group of Kubeflow's kinds.
const KubeflowGroup = "sparkoperator.k8s.io"

// Qualified is a kind or a plural as logs and metrics give it. Two groups have a SparkApplication,
// so Kubeflow's names end in their group, as they may for kubectl.
func Qualified(name, group string) string {
	if group == KubeflowGroup {
		return name + "." + group
	}
	return name
}
