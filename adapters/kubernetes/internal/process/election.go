package process

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/firesteel-operator/firesteel/adapters/config"
)

func leaseLock(connection *rest.Config, settings config.Settings) (resourcelock.Interface, error) {
	connection = rest.CopyConfig(connection)
	// One hung request must not use up the whole deadline.
	connection.Timeout = max(settings.LeaderElection.RenewDeadline/2, time.Second)
	client, err := coordination.NewForConfig(connection)
	if err != nil {
		return nil, fmt.Errorf("make a client for the lease: %w", err)
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("name this replica: %w", err)
	}
	return &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: settings.Namespace, Name: settings.LeaderElection.LeaseName},
		Client:     client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + rand.Text()[:8]},
	}, nil
}

type election struct {
	lock  resourcelock.Interface
	times config.LeaderElection
	// tenure learns of each renewal.
	tenure *tenure
	log    *slog.Logger
	// onStandby is called when another replica is seen to lead, and may block.
	onStandby func()
}

// standbyPoll is the shortest pause between a standby's looks at the lease. client-go adds up to 120%.
const standbyPoll = 400 * time.Millisecond

// run waits for the lease and calls lead, whose term ends when a renewal is overdue.
func (e election) run(stop context.Context, lead func(stop, term context.Context) error) error {
	taken, err := e.acquire(stop)
	if !taken {
		return err
	}
	renewer, err := e.elector(timedLock{Interface: e.lock, tenure: e.tenure}, e.times.RetryPeriod, e.tenure.end)
	if err != nil {
		return err
	}
	// Renewal outlasts stop, so that nobody takes over while reconciles are finishing.
	renewing, stopRenewing := context.WithCancel(context.WithoutCancel(stop))
	defer stopRenewing()
	var running sync.WaitGroup
	running.Go(func() { renewer.Run(renewing) })

	err = lead(stop, e.tenure.over)
	if !e.tenure.holds() {
		return fmt.Errorf("lost the lease %s: it was not renewed for %v", e.lock.Describe(), e.times.RenewDeadline)
	}
	stopRenewing()
	running.Wait()
	e.release(stop)
	return err
}

// acquire returns once the lease is taken, or ctx has ended. It has an elector of its own because one
// of client-go's looks at the lease as often as it renews it, and a standby must look more often.
func (e election) acquire(ctx context.Context) (taken bool, _ error) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	candidate, err := e.elector(timedLock{Interface: e.lock, tenure: e.tenure, renewed: done}, min(standbyPoll, e.times.RetryPeriod), func() {})
	if err != nil {
		return false, err
	}
	candidate.Run(ctx)
	return e.tenure.begun(), nil
}

func (e election) elector(lock timedLock, period time.Duration, stopped func()) (*leaderelection.LeaderElector, error) {
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: e.times.LeaseDuration, RenewDeadline: e.times.RenewDeadline, RetryPeriod: period,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) {},
			OnStoppedLeading: stopped,
			OnNewLeader: func(leader string) {
				if leader != "" && leader != e.lock.Identity() {
					e.log.Info("standing by", "leader", leader)
					e.onStandby()
				}
			},
		},
	})
	if err != nil {
		return nil, fmt.Errorf("set up leader election: %w", err)
	}
	return elector, nil
}

// release lets a standby take over at once. client-go's own release is not used, because after a
// failed renewal it runs before the term ends, while reconciles may still be writing.
func (e election) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	record, _, err := e.lock.Get(ctx)
	if err == nil && record.HolderIdentity == e.lock.Identity() {
		record.HolderIdentity, record.LeaseDurationSeconds = "", 1
		err = e.lock.Update(ctx, *record)
	}
	if err != nil {
		e.log.Warn("could not release the lease; it will expire", "error", err)
	}
}
