//go:build cluster

// Package processnode is a Kubernetes node for tests. It runs each container of the pods bound to
// it as a local process in a bubblewrap sandbox, so real Spark needs no container engine.
//
// All pods share the caller's network, which must be private, and each gets its own 127.x address.
// docs/testing.md lists what the node does not do.
package processnode

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"runtime"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// Name is the name of the Node object.
const Name = "process-node"

const hostIP = "127.0.0.1"

// capacity is ample and imaginary: the node enforces no limits.
var capacity = corev1.ResourceList{
	corev1.ResourceCPU:              resource.MustParse("256"),
	corev1.ResourceMemory:           resource.MustParse("1Ti"),
	corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"),
	corev1.ResourcePods:             resource.MustParse("500"),
	"nvidia.com/gpu":                resource.MustParse("8"),
}

// Config says where the node finds what it needs.
type Config struct {
	// Client must be allowed everything that a kubelet does. Pods find its server at 127.0.0.1:443.
	Client kubernetes.Interface
	// Folder takes the pods' files.
	Folder     string
	Bubblewrap string
	Programs   Programs
}

// Node is a running process node.
type Node struct {
	Config
	services cache.Store
	workers  sync.WaitGroup

	mutex  sync.Mutex
	pods   map[types.UID]*pod
	lastIP netip.Addr
}

// Start registers the node and runs its pods until ctx ends, which kills them.
func Start(ctx context.Context, config Config) (*Node, error) {
	pods := coreinformers.NewFilteredPodInformer(config.Client, "", 0, nil, func(options *metav1.ListOptions) {
		options.FieldSelector = "spec.nodeName=" + Name
	})
	services := coreinformers.NewServiceInformer(config.Client, "", 0, nil)
	n := &Node{Config: config, services: services.GetStore(), pods: map[types.UID]*pod{}, lastIP: netip.MustParseAddr("127.1.0.0")}

	_, podsErr := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { n.observe(ctx, object.(*corev1.Pod)) },
		UpdateFunc: func(_, object any) { n.observe(ctx, object.(*corev1.Pod)) },
		DeleteFunc: n.observeGone,
	})
	_, servicesErr := services.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { n.publishNames() },
		UpdateFunc: func(_, _ any) { n.publishNames() },
		DeleteFunc: func(any) { n.publishNames() },
	})
	if err := errors.Join(podsErr, servicesErr); err != nil {
		return nil, err
	}
	n.workers.Go(func() { pods.RunWithContext(ctx) })
	n.workers.Go(func() { services.RunWithContext(ctx) })
	if err := n.register(ctx, n.serveLogs(ctx)); err != nil {
		return nil, fmt.Errorf("register the node: %w", err)
	}
	return n, nil
}

// Wait returns once the node's context has ended and all its processes are gone.
func (n *Node) Wait() { n.workers.Wait() }

// StopPod sends SIGTERM to a running pod and reports its end as a kubelet does for that reason. It
// returns false if the node has no such pod.
func (n *Node) StopPod(uid types.UID, why Stop) bool {
	n.mutex.Lock()
	p, known := n.pods[uid]
	n.mutex.Unlock()
	if known {
		p.stopFor(why)
	}
	return known
}

func (n *Node) register(ctx context.Context, logPort int32) error {
	node, err := n.Client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: Name, Labels: map[string]string{
			corev1.LabelHostname: Name, corev1.LabelOSStable: runtime.GOOS, corev1.LabelArchStable: runtime.GOARCH,
		}},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: hostIP}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: logPort}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	// Admission adds a not-ready taint, and the controller that would remove it does not run.
	node.Spec.Taints = nil
	_, err = n.Client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func (n *Node) observe(ctx context.Context, object *corev1.Pod) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	p, known := n.pods[object.UID]
	if !known {
		if object.DeletionTimestamp != nil && object.Status.Phase != corev1.PodPending {
			return // an echo of a pod that the node has finished with
		}
		n.lastIP = n.lastIP.Next()
		p = newPod(ctx, n, object, n.lastIP.String())
		n.pods[object.UID] = p
		n.workers.Go(func() { p.live(ctx) })
	}
	p.object.Store(object)
	if object.DeletionTimestamp != nil {
		p.stop(object)
	}
}

func (n *Node) observeGone(object any) {
	if tombstone, missed := object.(cache.DeletedFinalStateUnknown); missed {
		object = tombstone.Obj
	}
	last := object.(*corev1.Pod)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if p, known := n.pods[last.UID]; known {
		p.stop(last)
	}
}

func (n *Node) forget(uid types.UID) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	delete(n.pods, uid)
}

func warn(p *pod, attempted string, err error) {
	if err != nil {
		slog.Warn("process node: cannot "+attempted, "namespace", p.namespace, "pod", p.name, "error", err)
	}
}
