//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kubeflowtest"
)

// profile is one way to set up an operator, in the words of each. Its name is that of its namespace.
type profile struct {
	Name     string
	Flags    []string
	settings map[string]string
}

const (
	tlsSetting         = `[{"hosts":["*.example.com"],"secretName":"wildcard"}]`
	annotationsSetting = `{"example.com/from":"operator"}`
)

var (
	plain  = profile{Name: "plain"}
	byHost = profile{
		Name: "by-host",
		Flags: []string{
			"--ingress-url-format={{$appName}}.{{$appNamespace}}.example.com", "--ingress-class-name=nginx", "--ingress-tls=" + tlsSetting,
			"--ingress-annotations=" + annotationsSetting, "--enable-batch-scheduler", "--kube-scheduler-names=kube-scheduler", "--enable-driver-pdb",
		},
		settings: map[string]string{
			"kubeflow.uiIngress.enable": "true", "kubeflow.uiIngress.urlFormat": "{{$appName}}.{{$appNamespace}}.example.com",
			"kubeflow.uiIngress.ingressClassName": "nginx", "kubeflow.uiIngress.tls": tlsSetting, "kubeflow.uiIngress.annotations": annotationsSetting,
			"kubeflow.batchScheduler.enable": "true", "kubeflow.batchScheduler.kubeSchedulerNames": "kube-scheduler", "kubeflow.driverPodDisruptionBudget.enable": "true",
		},
	}
	byPath = profile{
		Name: "by-path",
		Flags: []string{
			"--ingress-url-format=https://example.com/{{$appNamespace}}/{{$appName}}",
			"--enable-batch-scheduler", "--kube-scheduler-names=kube-scheduler", "--default-batch-scheduler=yunikorn",
		},
		settings: map[string]string{
			"kubeflow.uiIngress.enable": "true", "kubeflow.uiIngress.urlFormat": "https://example.com/{{$appNamespace}}/{{$appName}}",
			"kubeflow.batchScheduler.enable": "true", "kubeflow.batchScheduler.kubeSchedulerNames": "kube-scheduler", "kubeflow.batchScheduler.default": "yunikorn",
		},
	}
	profiles = []profile{plain, byHost, byPath}
)

// side is a control plane with one of the two operators, once for each profile.
type side struct {
	*cluster.Cluster

	namespaces map[string]*cluster.Namespace
}

func startSide(t cluster.TB, crds string, start func(*side, profile)) *side {
	s := &side{Cluster: startPlane(t, crds), namespaces: map[string]*cluster.Namespace{}}
	s.Apply(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}\n---\n"+
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 10}")
	for _, p := range profiles {
		s.namespaces[p.Name] = s.NamedNamespace(t, p.Name)
		s.namespaces[p.Name].Apply(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: spark-operator-spark}}")
		start(s, p)
	}
	return s
}

func startPlane(t cluster.TB, crds string) *cluster.Cluster {
	return cluster.Start(t, cluster.Options{Controllers: true, WithoutSparkCRDs: true, CRDs: []string{
		crds, podGroups(t, "scheduling.volcano.sh", "v1beta1"), podGroups(t, "scheduling.x-k8s.io", "v1alpha1"),
	}})
}

// podGroups writes a CRD that stores whatever it is given. No batch scheduler runs.
func podGroups(t cluster.TB, group, version string) string {
	return cluster.WriteFile(t, "podgroups.yaml", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: podgroups.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: PodGroup, plural: podgroups}
  versions: [{name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`, group, version))
}

func startFiresteel(t cluster.TB) *side {
	return startSide(t, cluster.KubeflowCRDs(), func(s *side, p profile) { startOurs(t, s.Cluster, p) })
}

func startKubeflow(t cluster.TB) *side {
	s := startSide(t, theirCRDs, func(s *side, p profile) { startTheirs(t, s.Cluster, p) })
	kubeflowtest.StartWebhook(t, program, s.Cluster)
	return s
}

func startOurs(t cluster.TB, plane *cluster.Cluster, p profile) *cluster.Operator {
	settings := map[string]string{"kubeflow.enabled": "true"}
	maps.Copy(settings, p.settings)
	return plane.StartOperator(t, cluster.OperatorOptions{Namespaces: []string{p.Name}, Settings: settings})
}

func startTheirs(t cluster.TB, plane *cluster.Cluster, p profile) *cluster.Process {
	account := plane.ServiceAccount(t, plane.Namespace(t).Name, cluster.WorkloadAccount)
	plane.Grant(t, account, "", cluster.Rule("*", "*"))
	return kubeflowtest.StartController(t, program, account, append([]string{"--namespaces=" + p.Name}, p.Flags...),
		"JAVA_HOME="+cluster.CachePath("java"), "SPARK_USER=spark", "LC_ALL=C.UTF-8", "DEFAULT_ARTIFACT_REPOSITORY=file://"+mavenRepository(t),
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.home="+cluster.TempDir(t))
}

// mavenRepository holds org.example:lib:1.0, since spark-submit resolves packages. It takes the place of Maven Central.
func mavenRepository(t cluster.TB) string {
	root := cluster.TempDir(t)
	folder := filepath.Join(root, "org", "example", "lib", "1.0")
	var jar bytes.Buffer
	require.NoError(t, zip.NewWriter(&jar).Close())
	require.NoError(t, os.MkdirAll(folder, 0o700))
	for name, content := range map[string]string{
		"lib-1.0.jar": jar.String(),
		"lib-1.0.pom": "<project><modelVersion>4.0.0</modelVersion><groupId>org.example</groupId><artifactId>lib</artifactId><version>1.0</version></project>",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return root + "/"
}
