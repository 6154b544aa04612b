//go:build cluster

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind is one of the operator's kinds.
type Kind string

// The kinds.
const (
	Application  Kind = "SparkApplication"
	SparkCluster Kind = "SparkCluster"
	Schedule     Kind = "SparkSchedule"
	Defaults     Kind = "SparkDefaults"
)

func (k Kind) versioned() schema.GroupVersionKind {
	if kind := schema.ParseGroupKind(string(k)); k == KubeflowConnect {
		return kind.WithVersion("v1alpha1")
	} else if kind.Group == kubeflowGroup {
		return kind.WithVersion("v1beta2")
	}
	if k == Schedule || k == Defaults {
		return schema.GroupVersionKind{Group: "firesteel-operator.github.io", Version: "v1alpha1", Kind: string(k)}
	}
	return schema.GroupVersionKind{Group: "spark.apache.org", Version: "v1", Kind: string(k)}
}

// State is one entry of a resource's history.
type State struct {
	Name    string `json:"currentStateSummary"`
	Message string `json:"message"`
}

// Status is what a resource reports, read as a client would, without the operator's own types.
type Status struct {
	Current    State              `json:"currentState"`
	History    map[int64]State    `json:"stateTransitionHistory"`
	Conditions []metav1.Condition `json:"conditions"`
	// Kubeflow is for Kubeflow's kinds, whose state is in Current too.
	Kubeflow KubeflowStatus `json:"-"`
}

// States returns the names in the history, oldest first.
func (s Status) States() []string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(s.History)) {
		names = append(names, s.History[key].Name)
	}
	return names
}

// Object returns an object with only its kind, namespace and name, for Client and WaitUntilGone.
func (ns *Namespace) Object(kind Kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind.versioned())
	object.SetNamespace(ns.Name)
	object.SetName(name)
	return object
}

// Status reads a resource's status.
func (ns *Namespace) Status(kind Kind, name string) (Status, error) {
	object := ns.Object(kind, name)
	if err := ns.Get(name, object); err != nil {
		return Status{}, err
	}
	return StatusOf(object)
}

// StatusOf extracts the status from a resource of any kind.
func StatusOf(object *unstructured.Unstructured) (Status, error) {
	var status Status
	encoded, err := json.Marshal(object.Object["status"])
	if err == nil {
		err = json.Unmarshal(encoded, &status)
	}
	if err == nil && object.GroupVersionKind().Group == kubeflowGroup {
		err = json.Unmarshal(encoded, &status.Kubeflow)
		status.Current = status.Kubeflow.current()
	}
	return status, err
}

// WaitForStatus waits until check accepts a resource's status, and returns that status.
func (ns *Namespace) WaitForStatus(t TB, kind Kind, name, what string, check func(Status) bool) Status {
	t.Helper()
	var status Status
	EventuallyWithin(t, ns.cluster.patience, fmt.Sprintf("%s %s: %s", kind, name, what), func() (err error) {
		if status, err = ns.Status(kind, name); err == nil && !check(status) {
			err = fmt.Errorf("it went through %v, is %q and says %q", status.States(), status.Current.Name, status.Current.Message)
		}
		return err
	})
	return status
}

// WaitForState waits until a state is in the resource's history, so that a brief one is not missed.
func (ns *Namespace) WaitForState(t TB, kind Kind, name, state string) Status {
	t.Helper()
	return ns.WaitForStatus(t, kind, name, "to have been "+state, func(s Status) bool { return slices.Contains(s.States(), state) })
}

// WaitForCurrentState waits until a resource is in a state.
func (ns *Namespace) WaitForCurrentState(t TB, kind Kind, name, state string) Status {
	t.Helper()
	return ns.WaitForStatus(t, kind, name, "to be "+state, func(s Status) bool { return s.Current.Name == state })
}

// WaitForCondition waits until a resource has a condition with that status.
func (ns *Namespace) WaitForCondition(t TB, kind Kind, name, condition string, status metav1.ConditionStatus) metav1.Condition {
	t.Helper()
	found := ns.WaitForStatus(t, kind, name, condition+" to be "+string(status), func(s Status) bool {
		return meta.IsStatusConditionPresentAndEqual(s.Conditions, condition, status)
	})
	return *meta.FindStatusCondition(found.Conditions, condition)
}

// Patch applies a JSON merge patch, such as {"spec":{"suspend":true}}.
func (ns *Namespace) Patch(t TB, kind Kind, name, patch string) {
	t.Helper()
	err := ns.cluster.Client.Patch(context.Background(), ns.Object(kind, name), client.RawPatch(types.MergePatchType, []byte(patch)))
	must(t, err, "patch "+name)
}

// Delete asks for a resource to be deleted, and does not wait.
func (ns *Namespace) Delete(t TB, kind Kind, name string) {
	t.Helper()
	must(t, ns.cluster.Client.Delete(context.Background(), ns.Object(kind, name)), "delete "+name)
}

// WaitForOutcome waits until an application has ended for good and its clean-up is done. It
// returns the status and whether the application succeeded.
func (ns *Namespace) WaitForOutcome(t TB, name string) (status Status, succeeded bool) {
	t.Helper()
	status = ns.WaitForStatus(t, Application, name, "to end", func(s Status) bool {
		return s.Current.Name == "ResourceReleased" || s.Current.Name == "TerminatedWithoutReleaseResources"
	})
	return status, meta.IsStatusConditionTrue(status.Conditions, "Complete")
}
