//go:build cluster

package contract

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/fx"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes"
	"github.com/firesteel-operator/firesteel/adapters/kueue"
	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/app"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

var (
	plane   *cluster.Cluster
	manager *kueuetest.Manager
	// realPorts holds the Kubernetes and Kueue adapters, which all tests share.
	realPorts Subject
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Controllers: true})
		var err error
		manager, err = kueuetest.Start(context.Background(), plane.Admin.Config, kueuetest.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, manager.Close()) })
		installClassesAndFlavors(t)
		startAdapters(t)
	})
}

func TestKubernetesAndKueueKeepTheContract(t *testing.T) {
	t.Parallel()
	Run(t, func(t *testing.T) Subject {
		if !strings.Contains(t.Name(), "/Quota/") {
			return realSubject(t, queues.Setup{})
		}
		return realSubject(t, contractSetup())
	})
}

// startAdapters runs the operator's caches. Its loops get empty stores, so that only the tests call the ports.
func startAdapters(t cluster.TB) {
	settings, _, err := config.Load(config.Flags{MetricsAddress: "0", ProbeAddress: "0", Set: []string{
		config.Prefix + "kueue.enabled=true", config.Prefix + "watchedNamespaces=*",
	}})
	require.NoError(t, err)
	empty := memory.New(memory.Options{Manual: true})
	idle := app.Environment{Reporter: empty, Clock: empty}
	var operator *kubernetes.Operator
	keepPorts := kubernetes.NewReconciler(func(kind kubernetes.Ports) kubernetes.Reconciler {
		switch kind.Kind.String() {
		case "SparkApplication.spark.apache.org":
			realPorts.ApplicationStore, realPorts.Drivers, realPorts.Quota = kind.ApplicationStore, kind.Drivers, kind.Quota
		case "SparkCluster.spark.apache.org":
			realPorts.ClusterStore, realPorts.Clusters = kind.ClusterStore, kind.Clusters
		}
		return app.NewApplications(empty.ApplicationStore(), empty.Drivers(), idle)
	})
	wiring := fx.New(fx.NopLogger, kubernetes.Module, kueue.Module,
		fx.Supply(plane.Admin.Config, config.NewLive(settings), keepPorts,
			slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))),
		fx.Provide(func() ports.Clock { return clock.RealClock{} }),
		fx.Populate(&operator))
	ctx, stop := context.WithCancel(context.Background())
	require.NoError(t, wiring.Start(ctx))
	ended := make(chan error, 1)
	go func() { ended <- operator.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		require.NoError(t, errors.Join(<-ended, wiring.Stop(context.Background())))
	})
	nobody := ports.Resource{Kind: lifecycle.Application, Key: ports.Key{Namespace: "default", Name: "nobody"}}
	cluster.Eventually(t, "the caches are filled", func() error {
		_, _, _, applications := realPorts.ApplicationStore.Get(ctx, nobody.Key)
		_, _, _, clusters := realPorts.ClusterStore.Get(ctx, nobody.Key)
		_, pods := realPorts.Drivers.Pods(ctx, nobody, ports.Cached)
		_, objects := realPorts.Clusters.Objects(ctx, nobody, ports.Cached)
		_, claims := realPorts.Quota.Claim(ctx, nobody, ports.Cached)
		return errors.Join(applications, clusters, pods, objects, claims)
	})
}

func realSubject(t *testing.T, setup queues.Setup) Subject {
	ns := plane.Namespace(t)
	installQueues(t, ns.Name, setup)
	var failing sync.Map
	ns.SetPolicy(func(pod *corev1.Pod) cluster.Step {
		if _, fails := failing.Load(pod.Labels["spark.operator/spark-app-name"]); fails {
			return cluster.Steps(cluster.Ready, cluster.Exit(FailureCode))
		}
		return cluster.Ready
	})
	s := realPorts
	s.Namespace = ns.Name
	s.Create = func(spec Spec) {
		if spec.Fails {
			failing.Store(spec.Name, true)
		}
		if spec.Lingers {
			t.Cleanup(ns.SlowToStop(nil))
		}
		ns.Apply(t, manifestOf(spec))
	}
	s.Suspend = func(r ports.Resource) { ns.Patch(t, cluster.Kind(r.Kind), r.Key.Name, `{"spec": {"suspend": true}}`) }
	s.Delete = func(r ports.Resource) { ns.Delete(t, cluster.Kind(r.Kind), r.Key.Name) }
	s.Orphan = func(r ports.Resource) {
		queued.AwaitGarbageCollector(t, ns)
		ns.Kubectl(t, "delete", string(r.Kind), r.Key.Name, "--cascade=orphan", "--wait=false")
	}
	s.SetActive = func(r ports.Resource, active bool) { setActive(t, r, active) }
	s.DeleteClaim = func(r ports.Resource) { require.NoError(t, manager.Client.Delete(t.Context(), workloadOf(r))) }
	s.Await = func(what string, done func() bool) {
		cluster.Eventually(t, what, func() error {
			if !done() {
				return errors.New("not yet")
			}
			return nil
		})
	}
	return s
}

func manifestOf(spec Spec) string {
	var labels, annotations []string
	if spec.Queue != "" {
		labels = append(labels, "kueue.x-k8s.io/queue-name: "+strconv.Quote(spec.Queue))
	}
	if spec.PriorityClass != "" {
		labels = append(labels, "kueue.x-k8s.io/priority-class: "+spec.PriorityClass)
	}
	if spec.Partial {
		annotations = append(annotations, `spark.operator/kueue-partial-admission: "true"`)
	}
	head := fmt.Sprintf(`apiVersion: spark.apache.org/v1
kind: %s
metadata: {name: %q, labels: {%s}, annotations: {%s}}
spec:
  runtimeVersions: {sparkVersion: 4.1.2}
`, spec.Kind, spec.Name, strings.Join(labels, ", "), strings.Join(annotations, ", "))
	if spec.Kind == lifecycle.Cluster {
		return head + fmt.Sprintf(`  sparkConf: {spark.kubernetes.container.image: spark}
  clusterTolerations: {instanceConfig: {initWorkers: %[1]d, minWorkers: %[1]d, maxWorkers: %[1]d}}
  masterSpec: {statefulSetSpec: {template: {spec: {terminationGracePeriodSeconds: 30}}}}
  workerSpec: {statefulSetSpec: {template: {spec: {terminationGracePeriodSeconds: 30}}}}
`, spec.Workers)
	}
	return head + fmt.Sprintf(`  mainClass: org.example.Job
  jars: local:///job.jar
  sparkConf: {spark.kubernetes.container.image: spark, spark.kubernetes.authenticate.driver.serviceAccountName: spark, spark.executor.instances: "%d"}
`, spec.Workers)
}
