//go:build cluster

package main

import (
	"context"
	"fmt"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	nodes = 20
	// submitters is how many clients create or delete objects at once.
	submitters = 16
)

// plane is a control plane with the scheduler, the garbage collector and kwok's nodes.
type plane struct {
	*cluster.Cluster
	// account may do everything. Unlike Admin, it is audited and subject to the server's fairness.
	account cluster.Identity
}

func startPlane(t cluster.TB, crds string) *plane {
	options := cluster.Options{Pods: cluster.UntouchedPods, Controllers: true, Scheduler: true}
	if crds != "" {
		options.WithoutSparkCRDs, options.CRDs = true, []string{crds}
	}
	p := &plane{Cluster: cluster.Start(t, options)}
	cluster.StartProcess(t, cluster.Program(t, "kwok"), []string{
		"--kubeconfig=" + p.Admin.Kubeconfig, "--config=" + cluster.Path("test", "bench", "stages.yaml"),
		"--manage-all-nodes", "--cidr=127.64.0.1/16", "--node-ip=127.0.0.1", "--node-lease-duration-seconds=0",
	}, "KWOK_WORKDIR="+cluster.TempDir(t))
	room := corev1.ResourceList{"cpu": resource.MustParse("10k"), "memory": resource.MustParse("100Ti"), "pods": resource.MustParse("10k")}
	require.NoError(t, inParallel(nodes, func(i int) error {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName(i)}, Status: corev1.NodeStatus{Capacity: room, Allocatable: room}}
		if err := p.Client.Create(context.Background(), node); err != nil {
			return err
		}
		// No controller here removes the taint of a new node.
		return p.Client.Patch(context.Background(), node, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"taints":null}}`)))
	}))
	p.account = p.ServiceAccount(t, p.Namespace(quiet{t}).Name, cluster.WorkloadAccount)
	p.Grant(t, p.account, "", cluster.Rule("*", "*"))
	return p
}

func (p *plane) startFiresteel(t cluster.TB) *cluster.Operator {
	return p.StartOperator(t, cluster.OperatorOptions{Identity: p.account})
}

func nodeName(i int) string { return fmt.Sprint("kwok-", i%nodes) }

// quiet keeps a namespace from printing its thousands of objects after a failure.
type quiet struct{ cluster.TB }

func (quiet) Failed() bool { return false }

func inParallel(count int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(submitters)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
