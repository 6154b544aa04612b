//go:build cluster

package main

import (
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kubeflowtest"
)

// dialect is how an operator spells an application.
type dialect struct {
	resource schema.GroupVersionResource
	// spec is Spark's Pi with two executors.
	spec      string
	nameLabel string
	statePath []string
	// succeeded is the state that records the driver's end, and final the one that nothing follows.
	succeeded, final string
}

var apacheDialect = dialect{
	resource: schema.GroupVersionResource{Group: "spark.apache.org", Version: "v1", Resource: "sparkapplications"},
	spec: `{"mainClass": "org.apache.spark.examples.SparkPi", "jars": "local:///opt/spark/examples/jars/spark-examples.jar",
		"runtimeVersions": {"sparkVersion": "4.1.2"}, "sparkConf": {"spark.executor.instances": "2",
		"spark.kubernetes.container.image": "apache/spark:4.1.2", "spark.kubernetes.authenticate.driver.serviceAccountName": "spark"},
		"applicationTolerations": {"resourceRetainPolicy": "Never"}}`,
	nameLabel: "spark.operator/spark-app-name",
	statePath: []string{"status", "currentState", "currentStateSummary"},
	succeeded: "Succeeded", final: "ResourceReleased",
}

var kubeflowDialect = dialect{
	resource: schema.GroupVersionResource{Group: "sparkoperator.k8s.io", Version: "v1beta2", Resource: "sparkapplications"},
	spec: `{"type": "Scala", "mode": "cluster", "sparkVersion": "4.1.2", "image": "apache/spark:4.1.2",
		"mainClass": "org.apache.spark.examples.SparkPi", "mainApplicationFile": "local:///opt/spark/examples/jars/spark-examples.jar",
		"restartPolicy": {"type": "Never"}, "driver": {"serviceAccount": "spark"}, "executor": {"instances": 2}}`,
	nameLabel: "sparkoperator.k8s.io/app-name",
	statePath: []string{"status", "applicationState", "state"},
	succeeded: "SUCCEEDING", final: "COMPLETED",
}

// contender is an operator that takes part in the scenarios alone and burst.
type contender struct {
	dialect dialect
	// crds is a folder, or empty for those of Firesteel's chart.
	crds  string
	start func(cluster.TB, *plane) *cluster.Process
	// samples is how many applications it launches alone.
	samples, burst int
	// slow leaves out the warm-up burst, the second namespace and the long jobs, which would take minutes.
	slow bool
}

func firesteel(o options) contender {
	return contender{dialect: apacheDialect, samples: 11, burst: o.burst, start: func(t cluster.TB, p *plane) *cluster.Process {
		return p.startFiresteel(t).Process
	}}
}

// baseline is an earlier release of Firesteel, with its own CRDs.
func baseline(o options) contender {
	c := firesteel(o)
	c.crds, c.start = filepath.Join(o.baseline, "deploy", "helm", "firesteel", "crds"), func(t cluster.TB, p *plane) *cluster.Process {
		return p.StartOperator(t, cluster.OperatorOptions{Identity: p.account, Program: o.baselineProgram()}).Process
	}
	return c
}

func (o options) baselineProgram() string { return filepath.Join(o.baseline, "firesteel") }

// firesteelAsKubeflow gets the manifest that Kubeflow's operator gets.
func firesteelAsKubeflow(o options) contender {
	start := func(t cluster.TB, p *plane) *cluster.Process {
		return p.StartOperator(t, cluster.OperatorOptions{Identity: p.account, Settings: map[string]string{"kubeflow.enabled": "true"}}).Process
	}
	return contender{dialect: kubeflowDialect, crds: cluster.KubeflowCRDs(), start: start, samples: 11, burst: o.burst}
}

func java(o options) contender {
	const option = "-Dspark.kubernetes.operator."
	start := func(t cluster.TB, p *plane) *cluster.Process {
		return cluster.StartProcess(t, o.java, []string{
			option + "watchedNamespaces=*", option + "health.probePort=0", option + "metrics.port=0",
			// By default an application waits 15 seconds after its fifth pass.
			option + "reconciler.rateLimiter.maxLoopForPeriod=0",
			// It sometimes misses a driver's end until its next timed reconcile, by default in two minutes.
			option + "reconciler.intervalSeconds=15",
		}, "KUBECONFIG="+p.account.Kubeconfig)
	}
	return contender{dialect: apacheDialect, crds: filepath.Join(o.javaFiles, "crds"), start: start, samples: 11, burst: o.burst}
}

func kubeflow(o options) contender {
	start := func(t cluster.TB, p *plane) *cluster.Process {
		// Its Helm chart's defaults, but with limits on requests that it cannot reach.
		return kubeflowtest.StartController(t, o.kubeflow, p.account, []string{
			"--namespaces=", "--controller-threads=10", "--workqueue-ratelimiter-bucket-qps=50", "--workqueue-ratelimiter-bucket-size=500",
		})
	}
	return contender{dialect: kubeflowDialect, crds: o.kubeflowCRDs, start: start, samples: 3, burst: o.kubeflowBurst, slow: true}
}
