package cases

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

//go:embed testdata
var testdata embed.FS

// Recording is a driver pod as a watch showed it, from its creation to the kubelet's last write.
type Recording struct {
	Created metav1.Time `json:"created"`
	// Spec has only the containers' names and restart policies.
	Spec     corev1.PodSpec `json:"spec"`
	Versions []Version      `json:"versions"`
}

// Version is what changes in a pod. It has no addresses, images or container IDs.
type Version struct {
	// Seen is by the clock of the test, not of the node.
	Seen              metav1.MicroTime `json:"seen"`
	DeletionTimestamp *metav1.Time     `json:"deletionTimestamp,omitempty"`
	GracePeriod       *int64           `json:"deletionGracePeriodSeconds,omitempty"`
	Status            corev1.PodStatus `json:"status"`
}

// File is the path of a case's recording below this package.
func File(name string) string { return "testdata/" + name + ".yaml" }

// Load returns the recording of a case.
func Load(t testing.TB, name string) Recording {
	t.Helper()
	content, err := testdata.ReadFile(File(name))
	require.NoError(t, err)
	var recording Recording
	require.NoError(t, yaml.UnmarshalStrict(content, &recording))
	return recording
}

// Pod returns the pod as it was in one of the versions, without a name.
func (r Recording) Pod(version Version) *corev1.Pod {
	pod := corev1.Pod{Spec: r.Spec, Status: version.Status, ObjectMeta: metav1.ObjectMeta{
		CreationTimestamp: r.Created, DeletionTimestamp: version.DeletionTimestamp, DeletionGracePeriodSeconds: version.GracePeriod,
	}}
	return pod.DeepCopy()
}

// add appends a version, unless it differs from the last only in what is not kept.
func (r *Recording) add(pod *corev1.Pod) {
	next := Version{DeletionTimestamp: pod.DeletionTimestamp, GracePeriod: pod.DeletionGracePeriodSeconds, Status: keptStatus(pod.Status)}
	if len(r.Versions) == 0 {
		r.Created = pod.CreationTimestamp
		r.Spec = corev1.PodSpec{InitContainers: keptSpecs(pod.Spec.InitContainers), Containers: keptSpecs(pod.Spec.Containers)}
	} else if next.Seen = r.Last().Seen; equality.Semantic.DeepEqual(next, r.Last()) {
		return
	}
	next.Seen = metav1.NowMicro()
	r.Versions = append(r.Versions, next)
}

// Last returns the newest version. There must be one.
func (r Recording) Last() Version { return r.Versions[len(r.Versions)-1] }

// Finished reports whether the kubelet has written the final phase and, for a deleted pod, has
// made its last delete.
func (r Recording) Finished() bool {
	if len(r.Versions) == 0 {
		return false
	}
	last := r.Last()
	return last.Final() && (last.GracePeriod == nil || *last.GracePeriod == 0)
}

// Final reports whether the phase is Succeeded or Failed.
func (v Version) Final() bool {
	return v.Status.Phase == corev1.PodSucceeded || v.Status.Phase == corev1.PodFailed
}

// Ended reports whether the version shows a final phase or the exit of a regular container.
func (v Version) Ended() bool {
	return v.Final() || slices.ContainsFunc(v.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Terminated != nil })
}

// Condition returns the pod's condition of that type, or the zero value.
func (v Version) Condition(kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range v.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// emptyFields removes what Kubernetes' types write even when it is empty.
var emptyFields = strings.NewReplacer(`"lastProbeTime":null,`, "", `"lastState":{},`, "", `,"image":"","imageID":""`, "", `,"resources":{}`, "")

// Encode returns YAML with one line for each version.
func (r Recording) Encode() ([]byte, error) {
	created, createdErr := json.Marshal(r.Created)
	spec, specErr := json.Marshal(r.Spec)
	err := errors.Join(createdErr, specErr)
	text := fmt.Sprintf("# Recorded by \"make test-kubelet RECORD=1\".\ncreated: %s\nspec: %s\nversions:\n", created, spec)
	for _, version := range r.Versions {
		line, lineErr := json.Marshal(version)
		text, err = text+"- "+string(line)+"\n", errors.Join(err, lineErr)
	}
	return []byte(emptyFields.Replace(text)), err
}

func keptSpecs(containers []corev1.Container) (kept []corev1.Container) {
	for _, c := range containers {
		kept = append(kept, corev1.Container{Name: c.Name, RestartPolicy: c.RestartPolicy})
	}
	return kept
}

func keptStatus(status corev1.PodStatus) corev1.PodStatus {
	kept := corev1.PodStatus{
		Phase: status.Phase, Reason: status.Reason, Message: status.Message,
		InitContainerStatuses: keptContainers(status.InitContainerStatuses), ContainerStatuses: keptContainers(status.ContainerStatuses),
	}
	for _, condition := range status.Conditions {
		if condition.Type == corev1.PodReady || condition.Type == corev1.DisruptionTarget {
			condition.ObservedGeneration = 0
			kept.Conditions = append(kept.Conditions, condition)
		}
	}
	// Writers differ in their order.
	slices.SortFunc(kept.Conditions, func(a, b corev1.PodCondition) int { return cmp.Compare(a.Type, b.Type) })
	return kept
}

func keptContainers(statuses []corev1.ContainerStatus) (kept []corev1.ContainerStatus) {
	for _, c := range statuses {
		kept = append(kept, corev1.ContainerStatus{
			Name: c.Name, Ready: c.Ready, RestartCount: c.RestartCount,
			State: keptState(c.State), LastTerminationState: keptState(c.LastTerminationState),
		})
	}
	return kept
}

func keptState(state corev1.ContainerState) corev1.ContainerState {
	kept := *state.DeepCopy()
	if kept.Terminated != nil {
		kept.Terminated.ContainerID = ""
	}
	return kept
}
