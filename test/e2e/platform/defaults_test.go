//go:build cluster

package platform_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestAnAttemptKeepsTheDefaultsThatItStartedWith(t *testing.T) {
	ns, operator := served(t, map[string]string{"sparkDefaults": `{"sparkConf": {"spark.driver.cores": "2", "spark.kubernetes.container.image": "old"}}`})
	ns.Apply(t, manifest(cluster.Defaults, "team", "propagateLabels: [team], sparkConf: {"+image+"}, applicationTolerations: {ttlAfterStopMillis: 0}")+
		manifest(app, "job", bare+", updateStrategy: Restart, applicationTolerations: {resourceRetainPolicy: Never}"))
	driver := ns.Set(t, "job-0-driver", cluster.Ready)
	ns.WaitForCurrentState(t, app, "job", "RunningHealthy")
	assert.Equal(t, "spark", driver.Spec.Containers[0].Image)
	assert.Equal(t, "2", driver.Spec.Containers[0].Resources.Requests.Cpu().String())
	assert.Equal(t, "sales", driver.Labels["team"])
	job := stored(t, ns, "job")
	assert.Equal(t, []string{"team", "(operator)"}, job.Status.Defaults.Names)
	assert.Empty(t, job.Spec.SparkConf)
	assert.EqualValues(t, 1, job.Generation)

	ns.Apply(t, manifest(cluster.Defaults, "team", "activeDeadlineSeconds: 1, sparkConf: {spark.kubernetes.container.image: new}"))
	operator.Restart(t)
	cluster.Consistently(t, 3*time.Second, "the driver runs on", func() error {
		if state := stored(t, ns, "job").Status.CurrentState.Summary(); state != "RunningHealthy" {
			return fmt.Errorf("it is %s", state)
		}
		return nil
	})
	ns.Set(t, driver.Name, cluster.Succeed)
	ns.WaitUntilGone(t, "job", ns.Object(app, "job"))

	ns.Apply(t, manifest(app, "next", bare))
	assert.Equal(t, "DeadlineExceeded", ns.WaitForCondition(t, app, "next", "Failed", metav1.ConditionTrue).Reason)
}

func TestAJobWaitsForItsDefaultsAndNoSecretOfTheirsShows(t *testing.T) {
	const secret = "Zq7hunter2Xk"
	ns, _ := served(t, nil)
	ns.Apply(t, manifest(cluster.Defaults, "team", "sparkConf: {"+image+", spark.db.password: "+secret+", spark.driver.memory: lots}")+manifest(app, "job", bare))
	ready := ns.WaitForCondition(t, app, "job", "Ready", metav1.ConditionFalse)
	assert.Equal(t, "InvalidDefaults", ready.Reason)
	assert.Contains(t, ready.Message, "spec.sparkConf[spark.driver.memory]")
	assert.Contains(t, ready.Message, "with SparkDefaults team")
	assert.Contains(t, firesteel(t, ns, "explain", "job"), "InvalidDefaults")

	ns.Patch(t, cluster.Defaults, "team", `{"spec": {"sparkConf": {"spark.driver.memory": null}}}`)
	ns.Set(t, "job-0-driver", cluster.Ready)
	ns.WaitForCurrentState(t, app, "job", "RunningHealthy")
	ns.Patch(t, cluster.Defaults, "team", `{"spec": {"sparkConf": {"spark.db.password": "another-one"}}}`)
	ns.Set(t, "job-0-driver", cluster.Fail, cluster.TerminationMessage("no entry with "+secret))
	assert.Contains(t, ns.WaitForCondition(t, app, "job", "Failed", metav1.ConditionTrue).Message, "no entry with <redacted>")
	assert.NotContains(t, ns.Kubectl(t, "get", "sparkapp,events", "-o", "yaml"), secret)
}

func TestTheOperatorRunsWithoutTheNewCRDsAndServesThemOnceTheyAppear(t *testing.T) {
	t.Parallel()
	crds := filepath.Join(cluster.Chart(), "crds")
	apache, err := filepath.Glob(filepath.Join(crds, "spark.apache.org*"))
	require.NoError(t, err)
	old := cluster.Start(t, cluster.Options{WithoutSparkCRDs: true, CRDs: apache})
	ns, who := old.Namespace(t), old.User(t, "operator")
	old.Grant(t, who, ns.Name, cluster.Rule("", "*"), cluster.Rule("spark.apache.org", "*"), cluster.Rule("apps", "*"), cluster.Rule("networking.k8s.io", "*"))
	operator := old.StartOperator(t, cluster.OperatorOptions{
		Identity: who, Namespaces: []string{ns.Name}, Settings: map[string]string{"informer.terminateOnInformerFailureEnabled": "true"},
	})
	ns.Apply(t, manifest(app, "before", whole))
	ns.WaitForPod(t, "before-0-driver")
	assert.NotRegexp(t, `"(WARN|ERROR)".*sparkdefaults`, operator.Log())

	old.Kubectl(t, "apply", "-f", crds)
	old.Kubectl(t, "wait", "--for=condition=Established", "-f", crds)
	_, err = old.TryKubectl(t, manifest(cluster.Defaults, "team", "sparkConf: {"+image+"}")+manifest(app, "after", bare)+
		manifest(cluster.Schedule, "often", `schedule: "@every 1s", template: {spec: {`+bare+"}}"), "apply", "-n", ns.Name, "-f", "-")
	require.NoError(t, err)
	assert.Regexp(t, "cannot list.*sparkdefaults", ns.WaitForCondition(t, app, "after", "Ready", metav1.ConditionFalse).Message)

	old.Grant(t, who, ns.Name, cluster.Rule("firesteel-operator.github.io", "*"))
	ns.WaitForPod(t, "after-0-driver")
	ns.WaitForPods(t, "spark-role=driver", 3)
}
