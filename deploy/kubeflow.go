package deploy

import _ "embed" // for the CRDs

// The CustomResourceDefinitions of Kubeflow's kinds, in YAML.
var (
	//go:embed kubeflow/crds/sparkoperator.k8s.io_sparkapplications.yaml
	KubeflowApplicationCRD []byte
	//go:embed kubeflow/crds/sparkoperator.k8s.io_scheduledsparkapplications.yaml
	KubeflowScheduleCRD []byte
	//go:embed kubeflow/crds/sparkoperator.k8s.io_sparkconnects.yaml
	KubeflowConnectCRD []byte
)
