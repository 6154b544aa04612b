package process

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1/fake"
	kubetesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/firesteel-operator/firesteel/adapters/config"
)

// chartTimes are what the chart sets; a test of the chart holds it to them.
var chartTimes = config.LeaderElection{LeaseDuration: 20 * time.Second, RenewDeadline: 15 * time.Second, RetryPeriod: time.Second}

// A replica runs an election on the virtual clock of a synctest bubble.
type replica struct {
	cutOff, acting, standingBy atomic.Bool
	stop                       context.CancelFunc
	result                     chan error
}

func newLeases() kubetesting.ObjectTracker {
	return kubetesting.NewObjectTracker(scheme.Scheme, scheme.Codecs.UniversalDecoder())
}

// startReplica's passes take finishing to end once it is told to stop.
func startReplica(t *testing.T, leases kubetesting.ObjectTracker, name string, finishing time.Duration) *replica {
	ctx, stop := context.WithCancel(t.Context())
	r := &replica{stop: stop, result: make(chan error, 1)}
	api := &kubetesting.Fake{}
	api.AddReactor("*", "*", func(kubetesting.Action) (bool, runtime.Object, error) {
		return r.cutOff.Load(), nil, errors.New("no route")
	})
	api.AddReactor("*", "*", kubetesting.ObjectReaction(leases))
	e := election{
		times: chartTimes, tenure: newTenure(chartTimes.RenewDeadline), log: slog.New(slog.DiscardHandler), onStandby: func() { r.standingBy.Store(true) },
		lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: "ops", Name: "lease"},
			Client:    &coordination.FakeCoordinationV1{Fake: api}, LockConfig: resourcelock.ResourceLockConfig{Identity: name},
		},
	}
	go func() {
		r.result <- e.run(ctx, func(stop, term context.Context) error {
			r.acting.Store(true)
			defer r.acting.Store(false)
			select {
			case <-stop.Done():
				sleep(term, finishing)
			case <-term.Done():
			}
			return nil
		})
	}()
	synctest.Wait()
	return r
}

func timeToTakeOver(t *testing.T, leader, standby *replica) time.Duration {
	start := time.Now()
	for !standby.acting.Load() {
		require.Less(t, time.Since(start), time.Hour)
		time.Sleep(50 * time.Millisecond)
	}
	require.False(t, leader.acting.Load(), "two replicas act at once")
	return time.Since(start)
}

func TestAStandbyActsWithinTwentyTwoSecondsOfALeaderFallingSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leases := newLeases()
		leader, standby := startReplica(t, leases, "a", 0), startReplica(t, leases, "b", 0)
		time.Sleep(time.Minute)
		require.True(t, leader.acting.Load())
		require.True(t, standby.standingBy.Load())
		require.False(t, standby.acting.Load())

		leader.cutOff.Store(true)
		assert.Less(t, timeToTakeOver(t, leader, standby), 22*time.Second)
		assert.ErrorContains(t, <-leader.result, "lost the lease ops/lease")
	})
}

func TestAStoppingLeaderKeepsTheLeaseUntilItsPassesEndAndThenHandsItOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const finishing = 30 * time.Second
		leases := newLeases()
		leader, standby := startReplica(t, leases, "a", finishing), startReplica(t, leases, "b", 0)
		leader.stop()
		assert.Less(t, timeToTakeOver(t, leader, standby), finishing+time.Second)
		assert.NoError(t, <-leader.result)
	})
}
