//go:build cluster

package lifecycle_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func awaitTrue(t *testing.T, what string, flag *atomic.Bool) {
	t.Helper()
	cluster.Eventually(t, what, func() error {
		if !flag.Load() {
			return errors.New("not yet")
		}
		return nil
	})
}

// killAfter submits the job, lets the first request that matches take effect,
// and kills the operator before it hears the answer.
func (j *job) killAfter(matches func(*http.Request) bool) *cluster.Operator {
	var chosen, applied atomic.Bool
	operator := j.withOwnOperator(nil, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !matches(r) || !chosen.CompareAndSwap(false, true) {
			server.ServeHTTP(w, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		applied.Store(true)
		<-r.Context().Done()
	})
	j.submit()
	awaitTrue(j.t, "the request to kill the operator at", &applied)
	operator.Kill()
	return operator
}

func creates(resource string) func(*http.Request) bool {
	return func(r *http.Request) bool { return isCreate(r, resource) }
}

func TestAnOperatorKilledMidLaunchFinishesItWithOneDriver(t *testing.T) {
	t.Parallel()
	for name, matches := range map[string]func(*http.Request) bool{
		"after the launch marker": isStatusWrite,
		"after the pod":           creates("pods"),
		"after the Service":       creates("services"),
		"after configMapSpecs":    creates("configmaps"),
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, "configMapSpecs: [{name: extra}]")
			operator := j.killAfter(matches)
			assert.Equal(t, []string{"Submitted"}, j.reaches("Submitted").States())
			operator.Start(t)

			driver := j.runs(0)
			for _, name := range []string{"extra", "pi-0-spark-drv-conf-map"} {
				var made corev1.ConfigMap
				require.NoError(t, j.ns.Get(name, &made))
				assert.True(t, metav1.IsControlledBy(&made, driver), name)
			}
			j.driver(0, cluster.Succeed)
			assert.Equal(t, successfulHistory, j.reaches("ResourceReleased").States())
			assert.Equal(t, 1, j.driversCreated(operator))
		})
	}
}

func TestALaunchThatTheJavaOperatorBeganIsFinished(t *testing.T) {
	j := newJob(t, "configMapSpecs: [{name: extra}]")
	operator := j.withOwnOperator(nil, nil)
	operator.Kill()
	// It stopped after the pod, before it gave the ConfigMap an owner.
	j.submit()
	j.ns.Apply(t, `
apiVersion: v1
kind: ConfigMap
metadata: {name: extra}
---
apiVersion: v1
kind: Pod
metadata:
  name: pi-0-driver
  labels: {spark.operator/name: spark-kubernetes-operator, spark.operator/spark-app-name: pi, spark-role: driver, spark-app-selector: pi-0}
  ownerReferences: [{apiVersion: spark.apache.org/v1, kind: SparkApplication, name: pi, uid: "`+string(j.app.UID)+`"}]
spec: {containers: [{name: spark-kubernetes-driver, image: spark}]}`)
	operator.Start(t)

	driver := j.runs(0)
	var conf corev1.ConfigMap
	require.NoError(t, j.ns.Get("pi-0-spark-drv-conf-map", &conf))
	assert.True(t, metav1.IsControlledBy(&conf, driver))
	assert.Zero(t, j.driversCreated(operator))
}

func TestALaunchThatFilledTheResourceQuotaIsStillFinished(t *testing.T) {
	j := newJob(t, "")
	operator := j.killAfter(creates("services"))
	// No controller here keeps a quota's status, so the test does.
	one := corev1.ResourceList{corev1.ResourceServices: resource.MustParse("1")}
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: j.ns.Name, Name: "full"}, Spec: corev1.ResourceQuotaSpec{Hard: one}}
	require.NoError(t, plane.Client.Create(t.Context(), quota))
	quota.Status = corev1.ResourceQuotaStatus{Hard: one, Used: one}
	require.NoError(t, plane.Client.Status().Update(t.Context(), quota))
	cluster.Eventually(t, "the quota to be enforced", func() error {
		probe := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: j.ns.Name, Name: "probe"}, Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
		if err := plane.Client.Create(t.Context(), probe, client.DryRunAll); !apierrors.IsForbidden(err) {
			return errors.Join(errors.New("a second Service is not refused"), err)
		}
		return nil
	})

	operator.Start(t)
	j.runs(0)
}

func TestAStartThatHasBegunIsObservedEvenIfSuspendWasSetMeanwhile(t *testing.T) {
	j := newJob(t, "")
	operator := j.killAfter(creates("pods"))
	j.patch(`{"spec":{"suspend":true}}`)
	j.driver(0, cluster.Succeed)
	operator.Start(t)
	assert.Equal(t, "Succeeded", j.ends().Name)
	assert.Equal(t, 1, j.driversCreated(operator))
}

func TestEachKindOfWriteSurvivesThrottlingAndALostAnswer(t *testing.T) {
	j := newJob(t, "")
	var tries sync.Map
	operator := j.withOwnOperator(nil, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		counter, _ := tries.LoadOrStore(r.Method+r.URL.Path, &atomic.Int64{})
		switch try := counter.(*atomic.Int64).Add(1); {
		case isWrite(r) && try == 1:
			http.Error(w, "slow down", http.StatusTooManyRequests)
		case isWrite(r) && try == 2:
			server.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, "no answer", http.StatusGatewayTimeout)
		default:
			server.ServeHTTP(w, r)
		}
	})
	j.submit().runs(0)
	j.driver(0, cluster.Succeed)
	assert.Equal(t, successfulHistory, j.reaches("ResourceReleased").States())
	assert.Equal(t, 1, j.driversCreated(operator))
}

// stalledWriter holds back a watch's events while its lock is held.
type stalledWriter struct {
	http.ResponseWriter
	stall *sync.RWMutex
}

func (w stalledWriter) Write(data []byte) (int, error) {
	w.stall.RLock()
	defer w.stall.RUnlock()
	return w.ResponseWriter.Write(data)
}

func (w stalledWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestALaggingPodWatchDoesNotLoseTheDriver(t *testing.T) {
	j := newJob(t, "")
	var stall sync.RWMutex
	j.withOwnOperator(map[string]string{"reconciler.missingDriverGracePeriodSeconds": "0"},
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.URL.Query().Has("watch") && strings.HasSuffix(r.URL.Path, "/pods") {
				w = stalledWriter{w, &stall}
			}
			server.ServeHTTP(w, r)
		})
	stall.Lock()
	resume := sync.OnceFunc(stall.Unlock)
	defer resume()

	j.submit().reaches("DriverRequested")
	j.patch(`{"metadata":{"labels":{"look":"again"}}}`)
	cluster.Consistently(t, quietPeriod, "the driver to stay", j.has(1))
	resume()
	j.runs(0)
	j.driver(0, cluster.Succeed)
	assert.Equal(t, successfulHistory, j.reaches("ResourceReleased").States())
}

func TestALabelEditedBeforeOurStatusWriteIsKeptAndSoIsTheStatus(t *testing.T) {
	j := newJob(t, "")
	var statusWrites atomic.Int64
	operator := j.withOwnOperator(nil, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		// The second status write is the one that follows the launch.
		if isStatusWrite(r) && statusWrites.Add(1) == 2 {
			edit := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"team":"data"}}}`))
			assert.NoError(t, plane.Client.Patch(r.Context(), j.ns.Object(cluster.Application, j.name), edit))
		}
		server.ServeHTTP(w, r)
	})
	j.submit().runs(0)
	j.driver(0, cluster.Succeed)
	assert.Equal(t, successfulHistory, j.reaches("ResourceReleased").States())
	assert.Equal(t, "data", j.stored().Labels["team"])
	assert.Equal(t, 1, j.driversCreated(operator))
	assert.NotEmpty(t, plane.Requests(t, operator.Identity).Where(func(r cluster.Request) bool { return r.Code == http.StatusConflict }))
}
