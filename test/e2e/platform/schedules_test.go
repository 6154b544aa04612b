//go:build cluster

package platform_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const template = ", template: {spec: {" + whole + "}}"

func TestNoDueTimeRunsTwiceThroughKillsAndATimeToLive(t *testing.T) {
	ns, operator := served(t, nil)
	ns.SetPolicy(cluster.Always(cluster.Succeed))
	ns.Apply(t, manifest(cluster.Schedule, "often", `schedule: "@every 1s", concurrencyPolicy: Allow,
  template: {spec: {`+whole+", applicationTolerations: {ttlAfterStopMillis: 0}}}"))
	for kill := range 5 {
		cluster.Eventually(t, "more runs", func() error {
			if drivers := len(created(t, operator, "pods")); drivers < 2*(kill+1) {
				return fmt.Errorf("there are %d drivers", drivers)
			}
			return nil
		})
		operator.Kill()
		if kill == 2 {
			time.Sleep(3 * time.Second)
		}
		operator.Start(t)
	}
	assert.Contains(t, ns.Kubectl(t, "get", "sparksched", "often", "-o", "jsonpath={.status.lastSkipped.message}"), "the operator was down")
	firesteel(t, ns, "suspend", "often")
	ns.WaitForPods(t, "", 0)
	for name, count := range created(t, operator, "pods") {
		assert.Regexp(t, `^often-\d{8}-\d{6}-0-driver$`, name)
		assert.Equal(t, 1, count, name)
	}
}

func TestForbidWaitsForARunAndReplaceForItsPods(t *testing.T) {
	ns, _ := served(t, nil)
	ns.SetPolicy(cluster.Always(cluster.Ready))
	release := ns.SlowToStop(nil)
	ns.Apply(t, manifest(cluster.Schedule, "often", `schedule: "@every 2s"`+template))
	first := ns.WaitForPods(t, "", 1)[0]
	run := stored(t, ns, strings.TrimSuffix(first.Name, "-0-driver"))
	assert.Contains(t, first.Spec.Containers[0].Env, corev1.EnvVar{Name: "SPARK_SCHEDULED_TIME", Value: run.Annotations["spark.operator/scheduled-time"]})
	assert.Contains(t, ns.WaitForEvent(t, "often", "RunSkipped").Message, "an earlier run had not ended")

	ns.Patch(t, cluster.Schedule, "often", `{"spec": {"concurrencyPolicy": "Replace"}}`)
	ns.WaitFor(t, first.Name, &first, func() bool { return first.DeletionTimestamp != nil })
	cluster.Consistently(t, 3*time.Second, "no run beside the old pod", func() error {
		if pods := ns.Pods(t, ""); len(pods) != 1 {
			return fmt.Errorf("there are %d pods", len(pods))
		}
		return nil
	})
	ns.Patch(t, cluster.Schedule, "often", `{"spec": {"concurrencyPolicy": "Forbid"}}`)
	release()
	ns.WaitUntilGone(t, first.Name, &corev1.Pod{})
	assert.NotEqual(t, first.Name, ns.WaitForPods(t, "", 1)[0].Name)
}

func TestABadScheduleSaysSoAtOnceAndASettledOneMakesNoRequest(t *testing.T) {
	ns, operator := served(t, map[string]string{"events.enabled": "false"})
	ns.SetPolicy(cluster.Always(cluster.Succeed))
	ns.Apply(t, manifest(cluster.Schedule, "rare", `schedule: "0 0 30 2 *", successfulJobsHistoryLimit: 1, template: {spec: {`+bare+"}}"))
	message := ns.WaitForCondition(t, cluster.Schedule, "rare", "Ready", metav1.ConditionFalse).Message
	assert.Contains(t, message, `spec.schedule: "0 0 30 2 *": is never due`)
	assert.Contains(t, message, "spec.template.spec.sparkConf")
	ns.Patch(t, cluster.Schedule, "rare", `{"spec": {"schedule": "@every 1000h"}}`)
	ns.Apply(t, manifest(cluster.Defaults, "team", "sparkConf: {"+image+"}"))
	ns.WaitForCondition(t, cluster.Schedule, "rare", "Ready", metav1.ConditionTrue)

	first := strings.TrimSpace(firesteel(t, ns, "rerun", "rare"))
	ns.WaitForOutcome(t, first)
	time.Sleep(time.Second) // Creation times are in whole seconds.
	ns.WaitForOutcome(t, strings.TrimSpace(firesteel(t, ns, "rerun", "rare")))
	ns.WaitUntilGone(t, first, ns.Object(app, first))
	assert.Contains(t, firesteel(t, ns, "list"), "rare")

	assert.Zero(t, operator.Stop(t))
	before := len(plane.Requests(t, operator.Identity).In(ns.Name))
	operator.Start(t)
	cluster.Consistently(t, 3*time.Second, "nothing but watches", func() error {
		if later := plane.Requests(t, operator.Identity).In(ns.Name)[before:].Where(func(r cluster.Request) bool {
			return r.Verb != "watch" && !strings.Contains(r.URI, "resourceVersion=0")
		}); len(later) > 0 {
			return fmt.Errorf("there were:\n%s", later)
		}
		return nil
	})
}

// The runs are held, since pods would add nothing but load.
func TestAThousandSchedulesOfOneMinuteEachStartOneRun(t *testing.T) {
	const count = 1000
	ns := plane.Namespace(t)
	due := time.Now().UTC().Add(130 * time.Second).Truncate(time.Minute)
	operator := plane.StartOperator(t, cluster.OperatorOptions{Namespaces: []string{ns.Name}, Settings: map[string]string{"events.enabled": "false"}})
	var creates errgroup.Group
	creates.SetLimit(16)
	for i := range count {
		creates.Go(func() error {
			return ns.TryApply(manifest(cluster.Schedule, fmt.Sprint("s", i), `schedule: "`+due.Format("4 15 2 1")+` *", template: {spec: {suspend: true, `+whole+"}}"))
		})
	}
	require.NoError(t, creates.Wait())
	require.True(t, time.Now().Before(due), "the machine took too long to create the schedules")
	t.Parallel()
	time.Sleep(time.Until(due))

	cluster.EventuallyWithin(t, 4*time.Minute, "a confirmed run of each", func() error {
		time.Sleep(3 * time.Second)
		var runs v1.SparkApplicationList
		if err := plane.Client.List(t.Context(), &runs, client.InNamespace(ns.Name)); err != nil {
			return err
		}
		confirmed := map[string]bool{}
		for _, run := range runs.Items {
			if run.Status.Reason == "Held" {
				confirmed[run.Labels["spark.operator/schedule"]] = true
			}
		}
		if len(confirmed) != count {
			return fmt.Errorf("%d schedules have one", len(confirmed))
		}
		return nil
	})
	t.Logf("all were held %s after their due time", time.Since(due).Round(time.Second))
	runs := created(t, operator, "sparkapplications")
	assert.Len(t, runs, count)
	for name, times := range runs {
		assert.Equal(t, 1, times, name)
	}
}
