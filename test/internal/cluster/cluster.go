//go:build cluster

// Package cluster runs a real Kubernetes control plane for tests, with either a fake kubelet or a
// node that runs real Spark.
//
// A package shares one cluster, and each test takes its own namespace:
//
//	var plane *cluster.Cluster
//
//	func TestMain(m *testing.M) {
//		cluster.Main(m, func(t cluster.TB) {
//			plane = cluster.Start(t, cluster.Options{})
//			plane.StartOperator(t, cluster.OperatorOptions{})
//		})
//	}
//
//	func TestPiSucceeds(t *testing.T) {
//		t.Parallel()
//		ns := plane.Namespace(t)
//		ns.SetPolicy(cluster.Always(cluster.Succeed))
//		ns.ApplyFile(t, cluster.Path("examples", "pi.yaml"))
//		ns.WaitForState(t, cluster.Application, "pi", "Succeeded")
//	}
package cluster

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/firesteel-operator/firesteel/test/internal/isolate"
	"github.com/firesteel-operator/firesteel/test/internal/processnode"
)

// Pods says what becomes of a cluster's pods.
type Pods int

const (
	// FakePods runs nothing: a fake kubelet sets the status that the test asks for.
	FakePods Pods = iota
	// RealPods adds the scheduler, the controllers and the process node.
	RealPods
	// UntouchedPods leaves pods to whatever the test starts itself.
	UntouchedPods
)

// Options says what a cluster has besides etcd and an API server with RBAC.
type Options struct {
	Pods Pods
	// Controllers starts the garbage collector and the StatefulSet, Deployment, ReplicaSet,
	// namespace, role aggregation, service account and root CA controllers.
	Controllers bool
	// Scheduler starts kube-scheduler.
	Scheduler bool
	// WithoutSparkCRDs leaves out the operator's own CRDs.
	WithoutSparkCRDs bool
	// KubeflowCRDs adds our CRDs for Kubeflow's kinds, also when the others are left out.
	KubeflowCRDs bool
	// CRDs lists more files or folders to install. The garbage collector notices a CRD that is
	// installed later only after up to 30 seconds.
	CRDs []string
	// Schemes adds types to Client, which knows the built-in kinds and CRDs.
	Schemes []func(*runtime.Scheme) error
	// APIServerFlags replaces or adds flags, named without dashes.
	APIServerFlags map[string]string
}

// Cluster is a running control plane.
type Cluster struct {
	// Admin may do everything. The clients below use it, uncached and without a rate limit.
	Admin     Identity
	Client    client.WithWatch
	Clientset kubernetes.Interface
	// Kubelet is nil unless the pods are FakePods.
	Kubelet *Kubelet

	env        *envtest.Environment
	node       *processnode.Node
	folder     string
	operators  operatorList
	usersMutex sync.Mutex
	// patience bounds waits for pods, which take far longer when they are real.
	patience time.Duration
}

// Start starts a cluster, which lasts until t ends.
func Start(t TB, options Options) *Cluster {
	t.Helper()
	if !isolate.Inside() {
		must(t, errNotIsolated, "start the cluster")
	}
	log.SetLogger(logr.Discard())
	c := &Cluster{folder: TempDir(t), patience: Patience}
	c.startControlPlane(t, options)
	c.Admin = c.User(t, adminName, "system:masters")
	c.connect(t, options.Schemes)
	c.installWorkloadRole(t)

	if options.Controllers || options.Pods == RealPods {
		c.startControllers(t)
	}
	if options.Scheduler || options.Pods == RealPods {
		c.startComponent(t, "kube-scheduler")
	}
	switch options.Pods {
	case FakePods:
		c.Kubelet = startKubelet(t, c.Clientset)
	case RealPods:
		c.startNode(t)
	case UntouchedPods:
	}
	return c
}

func (c *Cluster) connect(t TB, schemes []func(*runtime.Scheme) error) {
	t.Helper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme)
	builder.Register(schemes...)
	must(t, builder.AddToScheme(scheme), "build the scheme")
	var err error
	c.Client, err = client.NewWithWatch(c.Admin.Config, client.Options{Scheme: scheme})
	must(t, err, "create the client")
	c.Clientset, err = kubernetes.NewForConfig(c.Admin.Config)
	must(t, err, "create the clientset")
}

func (c *Cluster) startControllers(t TB) {
	t.Helper()
	controllers := []string{"garbage-collector", "serviceaccount", "root-ca-certificate-publisher", "statefulset", "deployment", "replicaset", "namespace", "clusterrole-aggregation"}
	c.startComponent(t, "kube-controller-manager",
		"--controllers="+strings.Join(controllers, "-controller,")+"-controller",
		"--root-ca-file="+c.file(servingCertificate),
		"--flex-volume-plugin-dir="+TempDir(t),
	)
}

func (c *Cluster) startComponent(t TB, name string, flags ...string) {
	t.Helper()
	// The component's log matters only when it has died, not whenever a test fails.
	process := StartProcess(quiet{t}, Program(t, name), append(flags,
		"--kubeconfig="+c.Admin.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=500", "--kube-api-burst=1000"))
	t.Cleanup(func() {
		if !process.Running() {
			t.Errorf("%s ended early:\n%s", name, lastLines(process.Log(), 40))
		}
	})
}

type quiet struct{ TB }

func (quiet) Failed() bool { return false }

func crdPaths(t TB, options Options) []string {
	t.Helper()
	if options.KubeflowCRDs {
		options.CRDs = append([]string{KubeflowCRDs()}, options.CRDs...)
	}
	if options.WithoutSparkCRDs {
		return options.CRDs
	}
	own := Path("deploy", "helm", "firesteel", "crds")
	_, err := os.Stat(own)
	must(t, err, "find the CRDs")
	return append([]string{own}, options.CRDs...)
}

// lifetime returns a context that ends with t.
func lifetime(t TB) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	return ctx
}
