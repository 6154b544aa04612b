//go:build cluster

package promises_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

// finishAndLose runs an application to its success, and leaves only a backup of it.
func (q tenant) finishAndLose() backup {
	q.t.Helper()
	q.submit()
	q.Set(q.t, q.runs(0).Name, cluster.Succeed)
	q.succeeds()
	return q.backUpAndLose(app)
}

func TestARestoredFinishedApplicationRunsOnlyOnceItsAnnotationIsRemoved(t *testing.T) {
	q := newTenant(t)
	q.restore(q.finishAndLose()...)
	assert.Contains(t, q.unreadyBecause("AlreadyEnded"), endAnnotation)
	q.hasCreated(1)

	q.Change(app, name, "metadata: {annotations: {"+endAnnotation+": null}}")
	q.Set(t, q.runs(0).Name, cluster.Succeed)
	q.succeeds()
	assert.Contains(t, q.stored().Annotations, endAnnotation)
}

func TestARestoredFinishedApplicationWhoseStatusFollowsIsCompleteAndHasNoDriver(t *testing.T) {
	q := newTenant(t)
	_, saved := q.finishAndLose().split()
	q.restore(saved)
	q.unreadyBecause("AlreadyEnded")
	q.restoreStatus(saved)
	q.hasCreated(1)
	q.succeeds()
}

func TestTheManifestOfAFinishedApplicationStillRuns(t *testing.T) {
	q := newTenant(t)
	q.finishAndLose()
	q.submit()
	q.runs(0)
}

// runAndLose runs an application up to an attempt, and leaves only a backup of it.
func (q tenant) runAndLose(attempt int, with ...string) backup {
	q.t.Helper()
	q.submit(retryOnce("OnFailure"))
	for failing := range attempt {
		q.Set(q.t, q.runs(failing).Name, cluster.Fail)
	}
	q.runs(attempt)
	return q.backUpAndLose(app, with...)
}

func TestARestoredRunningApplicationAdoptsItsDriver(t *testing.T) {
	t.Parallel()
	for _, attempt := range []int{0, 1} {
		for _, status := range []string{"dropped", "restored at once", "restored late"} {
			t.Run(fmt.Sprintf("attempt %d, status %s", attempt, status), func(t *testing.T) {
				q := newTenant(t)
				dependents, saved := q.runAndLose(attempt, "ConfigMap", "Service", "Pod").split()
				restored := q.restore(dependents...)
				driver := q.Set(t, driverName(attempt), cluster.Ready)
				switch status {
				case "dropped":
					q.restore(saved)
				case "restored at once":
					q.Operator.Kill()
					q.restore(saved)
					q.restoreStatus(saved)
					q.Operator.Start(t)
				case "restored late":
					q.restore(saved)
					q.WaitForCurrentState(t, app, name, "RunningHealthy")
					q.restoreStatus(saved)
				}
				for _, object := range restored {
					if object.GetKind() == "Pod" {
						q.adopted(object, string(app))
					} else {
						q.adopted(object, "Pod")
					}
				}
				q.WaitForCondition(t, app, name, "Ready", metav1.ConditionTrue)
				q.WaitFor(t, driver.Name, driver, func() bool { return assert.ObjectsAreEqual([]string{outcomeFinalizer}, driver.Finalizers) })

				q.Set(t, driver.Name, cluster.Succeed)
				q.succeeds()
				assert.EqualValues(t, attempt, q.stored().Status.CurrentAttemptSummary.AttemptInfo.ID)
				q.hasCreated(attempt + 1)
				for _, object := range restored {
					q.WaitUntilGone(t, object.GetName(), &object)
				}
			})
		}
	}
}

func TestARestoredQueuedApplicationWaitsForItsDriverAndTakesItsOutcome(t *testing.T) {
	q := newTenant(t)
	q.addQueue()
	q.Submit(app, name)
	q.runs(0)
	dependents, saved := q.backUpAndLose(app, "ConfigMap", "Service", "Pod").split()
	q.restore(dependents...)
	driver := q.Set(t, driverName(0), cluster.Ready)
	q.restore(saved)
	assert.Contains(t, q.unreadyBecause("AwaitingOtherDriver"), driver.Name)

	q.Set(t, driver.Name, cluster.Succeed)
	q.succeeds()
	q.hasCreated(1)
	q.WaitUntilEmpty()
}

func TestARestoredUnfinishedApplicationWithoutItsPodRuns(t *testing.T) {
	q := newTenant(t)
	q.restore(q.runAndLose(0, "ConfigMap", "Service")...)
	q.Set(t, q.runs(0).Name, cluster.Succeed)
	q.succeeds()
	q.hasCreated(2)
}

func TestARestoredClusterAdoptsItsServices(t *testing.T) {
	q := newTenant(t)
	q.SetPolicy(cluster.Always(cluster.Ready))
	q.Submit(sparkCluster, name, queued.Unqueued)
	q.WaitForCondition(t, sparkCluster, name, "Ready", metav1.ConditionTrue)
	services, _ := q.restore(q.backUpAndLose(sparkCluster, "Service")...).split()

	q.WaitForCondition(t, sparkCluster, name, "Ready", metav1.ConditionTrue)
	for _, service := range services {
		q.adopted(service, string(sparkCluster))
	}
}
