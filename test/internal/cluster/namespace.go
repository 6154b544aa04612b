//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// WorkloadAccount is the service account for drivers that every test namespace has.
const WorkloadAccount = "spark"

const workloadRole = "test-workload"

var workloadRule = Rule("", "pods,services,configmaps,persistentvolumeclaims",
	"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection")

// Namespace is one test's part of the cluster.
type Namespace struct {
	Name    string
	cluster *Cluster
}

func (c *Cluster) installWorkloadRole(t TB) {
	t.Helper()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: workloadRole}, Rules: []rbacv1.PolicyRule{workloadRule}}
	must(t, c.Client.Create(context.Background(), role), "create the workload role")
}

// Namespace creates a namespace with a new name and the workload account. If the test fails, its
// resources, pods, events and logs are shown. It is never deleted, which saves time.
func (c *Cluster) Namespace(t TB) *Namespace {
	t.Helper()
	return c.NamedNamespace(t, fmt.Sprintf("test-%04d", namesTaken.Add(1)))
}

// NamedNamespace is Namespace with a given name, which may exist already.
func (c *Cluster) NamedNamespace(t TB, name string) *Namespace {
	t.Helper()
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "default"}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: WorkloadAccount}},
		&rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: workloadRole},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: name, Name: WorkloadAccount}},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: workloadRole},
		},
	} {
		must(t, client.IgnoreAlreadyExists(c.Client.Create(context.Background(), object)), "prepare namespace "+name)
	}
	return c.ExistingNamespace(t, name)
}

// ExistingNamespace gives the helpers for a namespace that the test made itself, and adds nothing.
func (c *Cluster) ExistingNamespace(t TB, name string) *Namespace {
	ns := &Namespace{Name: name, cluster: c}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s", ns.describe())
		}
	})
	return ns
}

// Apply is Cluster.Apply for this namespace.
func (ns *Namespace) Apply(t TB, manifests string) {
	t.Helper()
	must(t, ns.TryApply(manifests), "apply")
}

// TryApply is Apply for manifests that may be refused.
func (ns *Namespace) TryApply(manifests string) error { return ns.cluster.apply(ns.Name, manifests) }

// ApplyFile applies the manifests in a file.
func (ns *Namespace) ApplyFile(t TB, path string) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err, "read manifests")
	ns.Apply(t, string(content))
}

// Kubectl is Cluster.Kubectl for this namespace.
func (ns *Namespace) Kubectl(t TB, args ...string) string {
	t.Helper()
	return ns.cluster.Kubectl(t, append([]string{"--namespace", ns.Name}, args...)...)
}

// Get reads the named object into object.
func (ns *Namespace) Get(name string, object client.Object) error {
	return ns.cluster.Client.Get(context.Background(), client.ObjectKey{Namespace: ns.Name, Name: name}, object)
}

// WaitFor reads the named object into object until it exists and check, if given, is true.
func (ns *Namespace) WaitFor(t TB, name string, object client.Object, check func() bool) {
	t.Helper()
	EventuallyWithin(t, ns.cluster.patience, fmt.Sprintf("%T %s", object, name), func() error {
		if err := ns.Get(name, object); err != nil {
			return err
		}
		if check != nil && !check() {
			return fmt.Errorf("it is not as expected:\n%s", asYAML(object))
		}
		return nil
	})
}

// WaitUntilGone waits until no object of that name and type exists.
func (ns *Namespace) WaitUntilGone(t TB, name string, object client.Object) {
	t.Helper()
	EventuallyWithin(t, ns.cluster.patience, fmt.Sprintf("%T %s to go", object, name), func() error {
		err := ns.Get(name, object)
		if err == nil {
			return fmt.Errorf("it exists, with finalizers %v", object.GetFinalizers())
		}
		return client.IgnoreNotFound(err)
	})
}

// Pods lists the pods that match a label selector, terminating ones too. "" matches all.
func (ns *Namespace) Pods(t TB, selector string) []corev1.Pod {
	t.Helper()
	pods, err := ns.pods(selector)
	must(t, err, "list pods")
	return pods
}

func (ns *Namespace) pods(selector string) ([]corev1.Pod, error) {
	if _, err := labels.Parse(selector); err != nil {
		return nil, GiveUp(err)
	}
	list, err := ns.cluster.Clientset.CoreV1().Pods(ns.Name).List(context.Background(), metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// WaitForPods waits until exactly count pods match a label selector, and returns them.
func (ns *Namespace) WaitForPods(t TB, selector string, count int) []corev1.Pod {
	t.Helper()
	var pods []corev1.Pod
	EventuallyWithin(t, ns.cluster.patience, fmt.Sprintf("%d pods matching %q", count, selector), func() (err error) {
		if pods, err = ns.pods(selector); err == nil && len(pods) != count {
			err = fmt.Errorf("there are %d", len(pods))
		}
		return err
	})
	return pods
}

// WaitForPod waits until the named pod exists, and returns it.
func (ns *Namespace) WaitForPod(t TB, name string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	ns.WaitFor(t, name, pod, nil)
	return pod
}

// Events lists the events about objects of that name, or all for "".
func (ns *Namespace) Events(t TB, name string) []corev1.Event {
	t.Helper()
	events, err := ns.events(name)
	must(t, err, "list events")
	return events
}

func (ns *Namespace) events(name string) ([]corev1.Event, error) {
	var options metav1.ListOptions
	if name != "" {
		options.FieldSelector = "involvedObject.name=" + name
	}
	list, err := ns.cluster.Clientset.CoreV1().Events(ns.Name).List(context.Background(), options)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// WaitForEvent waits for an event with that reason about an object of that name.
func (ns *Namespace) WaitForEvent(t TB, name, reason string) corev1.Event {
	t.Helper()
	var found corev1.Event
	Eventually(t, "event "+reason+" about "+name, func() error {
		events, err := ns.events(name)
		if err != nil {
			return err
		}
		var reasons []string
		for _, found = range events {
			if found.Reason == reason {
				return nil
			}
			reasons = append(reasons, found.Reason)
		}
		return fmt.Errorf("there are only %v", reasons)
	})
	return found
}

// Log returns the log of a pod on the process node. container may be empty if there is only one.
func (ns *Namespace) Log(pod, container string) (string, error) {
	options := &corev1.PodLogOptions{Container: container}
	log, err := ns.cluster.Clientset.CoreV1().Pods(ns.Name).GetLogs(pod, options).DoRaw(context.Background())
	return string(log), err
}

// WaitForLog waits until a pod's log holds a text, and returns the log.
func (ns *Namespace) WaitForLog(t TB, pod, container, text string) string {
	t.Helper()
	var log string
	EventuallyWithin(t, ns.cluster.patience, fmt.Sprintf("%q in the log of %s", text, pod), func() (err error) {
		var current corev1.Pod
		if err := ns.Get(pod, &current); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		if log, err = ns.Log(pod, container); err != nil || strings.Contains(log, text) {
			return err
		}
		if ended(&current) {
			return GiveUp(fmt.Errorf("the pod has %s without it", current.Status.Phase))
		}
		return fmt.Errorf("it ends with %q", lastLines(log, 1))
	})
	return log
}
