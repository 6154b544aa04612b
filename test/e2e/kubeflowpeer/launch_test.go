//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/magiconair/properties"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/sparkbuilders"
)

const (
	group          = "sparkoperator.k8s.io"
	propertiesFile = "spark.properties"
)

// status has the fields that Kubeflow's clients read.
type status struct {
	ApplicationState struct {
		State        string `json:"state"`
		ErrorMessage string `json:"errorMessage,omitempty"`
	} `json:"applicationState"`
	DriverInfo struct {
		PodName             string `json:"podName,omitempty"`
		WebUIServiceName    string `json:"webUIServiceName,omitempty"`
		WebUIPort           int32  `json:"webUIPort,omitempty"`
		WebUIAddress        string `json:"webUIAddress,omitempty"`
		WebUIIngressName    string `json:"webUIIngressName,omitempty"`
		WebUIIngressAddress string `json:"webUIIngressAddress,omitempty"`
	} `json:"driverInfo"`
	SparkApplicationID        string            `json:"sparkApplicationId,omitempty"`
	SubmissionID              string            `json:"submissionID,omitempty"`
	LastSubmissionAttemptTime string            `json:"lastSubmissionAttemptTime,omitempty"`
	TerminationTime           string            `json:"terminationTime,omitempty"`
	SubmissionAttempts        int32             `json:"submissionAttempts,omitempty"`
	ExecutionAttempts         int32             `json:"executionAttempts,omitempty"`
	ExecutorState             map[string]string `json:"executorState,omitempty"`
}

func statusOf(t *testing.T, object *unstructured.Unstructured) status {
	return convert[status](t, object.Object["status"])
}

// launch is what an operator made of a manifest, by the time that its driver or server ran.
type launch struct {
	// Refusal is set if there is no driver, and NoExecutor if Spark or the API server refuses its executors.
	Refusal, NoExecutor string
	Resource            *unstructured.Unstructured
	// Objects are all that the resource owns, directly or not.
	Objects  []*unstructured.Unstructured
	Executor *corev1.Pod

	serverConf map[string]string
}

func observeLaunch(t *testing.T, on *side, given input) (seen launch) {
	ns, resource := on.namespaces[given.Profile.Name], given.Manifest.DeepCopy()
	resource.SetNamespace(ns.Name)
	if err := on.Client.Create(t.Context(), resource); err != nil {
		require.NotContains(t, err.Error(), "failed calling webhook")
		return launch{Refusal: err.Error()}
	}
	if resource.GetKind() == "SparkConnect" {
		ns.Set(t, resource.GetName()+"-server", cluster.Ready)
		ns.WaitFor(t, resource.GetName(), resource, func() bool { return field(resource, "status", "state") == "Ready" })
		return launch{Resource: resource, Objects: ownedBy(t, on.Cluster, resource)}
	}

	var driver corev1.Pod
	cluster.Eventually(t, "a driver or a refusal", func() error {
		require.NoError(t, ns.Get(resource.GetName(), resource))
		now := statusOf(t, resource)
		if strings.HasSuffix(now.ApplicationState.State, "FAILED") {
			seen.Refusal = cmp.Or(now.ApplicationState.ErrorMessage, now.ApplicationState.State)
			return nil
		}
		return ns.Get(now.DriverInfo.PodName, &driver)
	})
	if seen.Refusal != "" {
		require.NotContains(t, seen.Refusal, "TimeoutException", "the machine is too busy")
		return seen
	}
	ns.Set(t, driver.Name, cluster.Ready)
	ns.WaitFor(t, resource.GetName(), resource, func() bool { return statusOf(t, resource).ApplicationState.State == "RUNNING" })
	seen = launch{Resource: resource, Objects: ownedBy(t, on.Cluster, resource)}

	seen.Executor, seen.NoExecutor = executorOf(t, on.Cluster, &driver, seen.Objects)
	return seen
}

// executorOf returns the executor that a driver would get from the API server, or why it gets none.
func executorOf(t *testing.T, plane *cluster.Cluster, driver *corev1.Pod, objects []*unstructured.Unstructured) (pod *corev1.Pod, refusal string) {
	return buildExecutor(t, plane, driver.Namespace, driver.Labels["spark-app-selector"], runningOf(t, driver, objects))
}

func buildExecutor(t *testing.T, plane *cluster.Cluster, namespace, appID string, running sparkbuilders.Running) (pod *corev1.Pod, refusal string) {
	built := builders(t).Build(t, sparkbuilders.Request{AppID: appID, Conf: map[string]string{}, Running: &running}).Executor
	if built.Pod == nil {
		return nil, built.Refusal
	}
	built.Pod.Namespace = namespace
	if err := plane.Client.Create(t.Context(), built.Pod, client.DryRunAll); err != nil {
		return nil, err.Error()
	}
	return built.Pod, ""
}

func field(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

// ownedKinds has pods first, since they own the rest.
var ownedKinds = []metav1.TypeMeta{
	{APIVersion: "v1", Kind: "Pod"}, {APIVersion: "v1", Kind: "ConfigMap"}, {APIVersion: "v1", Kind: "Secret"},
	{APIVersion: "v1", Kind: "Service"}, {APIVersion: "v1", Kind: "PersistentVolumeClaim"},
	{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"}, {APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
	{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
	{APIVersion: "scheduling.volcano.sh/v1beta1", Kind: "PodGroup"}, {APIVersion: "scheduling.x-k8s.io/v1alpha1", Kind: "PodGroup"},
}

func ownedBy(t *testing.T, plane *cluster.Cluster, resource client.Object) (owned []*unstructured.Unstructured) {
	owners := []types.UID{resource.GetUID()}
	for _, kind := range ownedKinds {
		for _, object := range list(t, plane, resource.GetNamespace(), kind) {
			if slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return slices.Contains(owners, owner.UID) }) {
				object.SetManagedFields(nil)
				owned, owners = append(owned, &object), append(owners, object.GetUID())
			}
		}
	}
	return owned
}

func list(t *testing.T, plane *cluster.Cluster, namespace string, kind metav1.TypeMeta) []unstructured.Unstructured {
	all := &unstructured.UnstructuredList{Object: tree{"apiVersion": kind.APIVersion, "kind": kind.Kind + "List"}}
	require.NoError(t, plane.Client.List(t.Context(), all, client.InNamespace(namespace)))
	return all.Items
}

// runningOf reads the files that the driver's container would find.
func runningOf(t *testing.T, driver *corev1.Pod, objects []*unstructured.Unstructured) (running sparkbuilders.Running) {
	at := slices.IndexFunc(driver.Spec.Containers, func(c corev1.Container) bool { return slices.Contains(c.Args, "--properties-file") })
	require.GreaterOrEqual(t, at, 0, "no container runs Spark")
	container := driver.Spec.Containers[at]
	read := func(file string) string {
		text, err := mountedFile(t, driver, container, objects, file)
		require.NoError(t, err)
		return text
	}
	running.Properties = read(container.Args[slices.Index(container.Args, "--properties-file")+1])
	if file := parseProperties(t, running.Properties)["spark.kubernetes.executor.podTemplateFile"]; file != "" {
		running.Template = read(file)
	}
	for _, variable := range container.Env {
		if variable.Name == "SPARK_LOCAL_DIRS" {
			running.LocalDirs = variable.Value
		}
	}
	return running
}

func mountedFile(t *testing.T, pod *corev1.Pod, container corev1.Container, objects []*unstructured.Unstructured, file string) (string, error) {
	mount := slices.IndexFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == path.Dir(file) })
	if mount < 0 {
		return "", errors.New("nothing is mounted for " + file)
	}
	volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == container.VolumeMounts[mount].Name })]
	var name string
	var items []corev1.KeyToPath
	if volume.Secret != nil {
		name, items = volume.Secret.SecretName, volume.Secret.Items
	} else {
		name, items = volume.ConfigMap.Name, volume.ConfigMap.Items
	}
	key := path.Base(file)
	for _, item := range items {
		if item.Path == path.Base(file) {
			key = item.Key
		}
	}
	for _, object := range objects {
		if text, found := filesOf(t, object)[key]; found && object.GetName() == name {
			return text, nil
		}
	}
	return "", fmt.Errorf("%s has no %s", name, key)
}

func filesOf(t *testing.T, object *unstructured.Unstructured) map[string]string {
	if object.GetKind() != "Secret" {
		return convert[map[string]string](t, object.Object["data"])
	}
	files := map[string]string{}
	for name, content := range convert[corev1.Secret](t, object).Data {
		files[name] = string(content)
	}
	return files
}

func parseProperties(t *testing.T, text string) map[string]string {
	loaded, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(text))
	require.NoError(t, err)
	return loaded.Map()
}
