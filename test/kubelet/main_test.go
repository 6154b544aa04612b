//go:build kubelet && cluster

// Package kubelet_test runs the operator against a real kubelet. docs/testing-kubelet.md is its manual.
package kubelet_test

import (
	"flag"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/guest"
)

var record = flag.Bool("record", false, "store the statuses that the kubelet writes in cases/testdata")

// operatorImage is where "make test-kubelet" has "make image" put it.
var operatorImage = cluster.Path("bin", "guest", "firesteel-image.tar")

var plane *cluster.Cluster

// node is shared by the top-level tests, so none of those may be parallel.
var node *guest.Guest

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{
			Pods: cluster.UntouchedPods, Controllers: true, Scheduler: true, Schemes: []func(*runtime.Scheme) error{v1.AddToScheme},
		})
		plane.ExpectKubelets(t)
	})
}

// useNode boots a guest unless an earlier test left one. A test that fails leaves none.
func useNode(t *testing.T) {
	t.Helper()
	if node == nil {
		node = guest.Start(outlasting{t}, plane, operatorImage)
	}
	t.Cleanup(func() {
		if t.Failed() && node != nil {
			discardNode(t)
		}
	})
}

// spendNode is useNode for a test that leaves the node unfit for another.
func spendNode(t *testing.T) {
	t.Helper()
	useNode(t)
	t.Cleanup(func() { discardNode(t) })
}

func discardNode(t *testing.T) {
	spent := node
	node = nil
	if t.Failed() {
		t.Logf("--- the guest's logs\n%s", spent.Logs())
	}
	spent.PowerOff(t)
}

// outlasting keeps what a test started, if it passes. That ends with the private namespaces.
type outlasting struct{ *testing.T }

func (o outlasting) Cleanup(cleanup func()) {
	o.T.Cleanup(func() {
		if o.Failed() {
			cleanup()
		}
	})
}
