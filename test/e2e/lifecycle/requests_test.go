//go:build cluster

package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const writesPerJob = 14

func TestASuccessfulJobCostsAtMostFourteenWrites(t *testing.T) {
	j := newJob(t, "").submit()
	// Each step is seen by itself, which is the costliest way.
	j.reaches("DriverRequested")
	j.driver(0, cluster.Steps(cluster.Ready, notReady))
	j.reaches("DriverStarted")
	driver := j.runs(0)
	executors := []*corev1.Pod{j.executor(driver, 1, cluster.Ready), j.executor(driver, 2, cluster.Ready)}
	// Spark stops its executors before it exits. Each that still ran would cost a delete.
	for _, executor := range executors {
		j.ns.Set(t, executor.Name, cluster.Succeed)
	}
	j.driver(0, cluster.Succeed)
	j.reaches("ResourceReleased")

	cluster.Consistently(t, quietPeriod, "no more writes", func() error {
		if writes := plane.Requests(t, shared.Identity).In(j.ns.Name).Writes(); len(writes) > writesPerJob {
			return fmt.Errorf("there were %d:\n%s", len(writes), writes)
		}
		return nil
	})
	writes := plane.Requests(t, shared.Identity).In(j.ns.Name).Writes()
	t.Logf("%d writes, among:\n%s", len(writes), plane.Requests(t, shared.Identity).In(j.ns.Name))
	assert.NotEmpty(t, writes)
	assert.Empty(t, writes.Where(func(r cluster.Request) bool { return r.Verb == "update" }), "no object is replaced whole")
	assert.Len(t, plane.Requests(t, shared.Identity).In(j.ns.Name).Where(func(r cluster.Request) bool {
		return r.Verb == "get" && r.Resource == "pods"
	}), 1, "one read tells a driver that is gone from one that has lost its labels")
	assert.Equal(t, `{"f:status":{}}`, j.ns.Kubectl(t, "get", "sparkapplications.spark.apache.org", j.name, "--show-managed-fields",
		"-o", `jsonpath={.metadata.managedFields[?(@.subresource=="status")].fieldsV1}`), "the API server tracks the status as one field")
}

func TestABurstCostsNoMorePerJobAndRunsEachOnce(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	ns.SetPolicy(cluster.Always(cluster.Succeed))
	var jobs []*job
	for i := range 40 {
		jobs = append(jobs, jobIn(t, ns, fmt.Sprint("job", i), "").submit())
	}
	for _, j := range jobs {
		assert.Equal(t, "Succeeded", j.ends().Name)
	}
	assert.Equal(t, len(jobs), jobs[0].driversCreated(shared))
	assert.LessOrEqual(t, len(plane.Requests(t, shared.Identity).In(ns.Name).Writes()), writesPerJob*len(jobs))
}

func TestSettledJobsCauseNoRequestsEvenAfterARestart(t *testing.T) {
	done := newJob(t, "")
	operator := done.withOwnOperator(map[string]string{"reconciler.intervalSeconds": "1", "events.enabled": "false"}, nil)
	beside := func(name, spec string) *job {
		j := jobIn(t, done.ns, name, spec)
		j.app.Labels = done.app.Labels
		return j.submit()
	}
	running, held := beside("running", ""), beside("held", "suspend: true")
	retained := beside("retained", "applicationTolerations: {resourceRetainPolicy: Always}")
	done.submit().driver(0, cluster.Succeed)
	retained.driver(0, cluster.Succeed)
	running.runs(0)
	held.reaches("Submitted")
	done.reaches("ResourceReleased")
	retained.reaches("TerminatedWithoutReleaseResources")

	// A stopped operator has no request under way, so the count is final.
	assert.Zero(t, operator.Stop(t))
	before := len(plane.Requests(t, operator.Identity).In(done.ns.Name))
	operator.Start(t)
	cluster.Consistently(t, 2*quietPeriod, "nothing but watches", func() error {
		later := plane.Requests(t, operator.Identity).In(done.ns.Name)[before:].Where(func(r cluster.Request) bool {
			// A server that cannot stream a watch's first list is asked for a plain one.
			return r.Verb != "watch" && !strings.Contains(r.URI, "resourceVersion=0")
		})
		if len(later) > 0 {
			return fmt.Errorf("there were:\n%s", later)
		}
		return nil
	})
	assert.Equal(t, 3, done.driversCreated(operator))

	running.driver(0, cluster.Succeed)
	assert.Equal(t, "Succeeded", running.ends().Name, "the operator was at work all along")
}

func TestAForbiddenNamespaceDoesNotBlockTheOthers(t *testing.T) {
	allowed := newJob(t, "")
	forbidden := jobIn(t, plane.Namespace(t), "pi", "")
	who := plane.User(t, "operator-of-"+allowed.ns.Name)
	grant := func(j *job) {
		plane.Grant(t, who, j.ns.Name, cluster.Rule("", "*"), cluster.Rule("spark.apache.org", "*"), cluster.Rule("firesteel-operator.github.io", "*"),
			cluster.Rule("apps", "*"), cluster.Rule("networking.k8s.io", "*"))
	}
	grant(allowed)
	plane.StartOperator(t, cluster.OperatorOptions{Identity: who, Namespaces: []string{forbidden.ns.Name, allowed.ns.Name}})
	for _, j := range []*job{forbidden, allowed} {
		j.app.Labels = map[string]string{ownOperatorLabel: "true"}
		j.submit()
	}
	allowed.runs(0)
	assert.Nil(t, forbidden.stored().Status.CurrentState, "nor does the shared operator take what its selector leaves out")

	grant(forbidden)
	forbidden.runs(0)
}
