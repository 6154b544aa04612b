//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// describe says all that helps to understand a failed test. It leaves out what it cannot read.
func (ns *Namespace) describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "--- namespace %s\n", ns.Name)
	for _, kind := range []Kind{Application, SparkCluster, KubeflowApplication, KubeflowSchedule, KubeflowConnect} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.versioned())
		_ = ns.cluster.Client.List(context.Background(), list, client.InNamespace(ns.Name), client.Limit(5))
		for _, item := range list.Items {
			fmt.Fprintf(&text, "--- status of %s %s\n%s\n", kind, item.GetName(), lastLines(asYAML(item.Object["status"]), 150))
		}
	}
	pods, _ := ns.pods("")
	for _, pod := range pods[:min(len(pods), 10)] {
		fmt.Fprintf(&text, "--- pod %s: %s on node %q, terminating: %t\n", pod.Name, pod.Status.Phase, pod.Spec.NodeName, pod.DeletionTimestamp != nil)
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			fmt.Fprintf(&text, "container %s, ready: %t, restarts: %d, %s", status.Name, status.Ready, status.RestartCount, asYAML(status.State))
			if log, err := ns.Log(pod.Name, status.Name); err == nil {
				fmt.Fprintln(&text, lastLines(log, 40))
			}
		}
	}
	fmt.Fprintln(&text, "--- events")
	events, _ := ns.events("")
	for _, event := range events[max(0, len(events)-50):] {
		fmt.Fprintf(&text, "%s %s %s: %s\n", event.Type, event.InvolvedObject.Name, event.Reason, event.Message)
	}
	fmt.Fprintf(&text, "--- what operators logged about it\n%s", lastLines(ns.cluster.operators.linesAbout(ns.Name), 40))
	return text.String()
}

func asYAML[T any](value T) string {
	encoded, err := yaml.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(encoded)
}
