package app_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

var runningDriver = lifecycle.Pod{Name: "pi-0-driver", UID: "d", Role: quota.Driver, Phase: lifecycle.PodRunning, Ready: true}

func TestNothingIsLaunchedOrStoppedUnlessTheIntentWasSaved(t *testing.T) {
	for fault, events := range map[error][]string{plan.ErrConflict: nil, plan.ErrUnreachable: nil, plan.ErrDenied: {plan.StatusUpdateFailed}} {
		fresh, relaunch := newRig(t, lifecycle.Application, false), newRig(t, lifecycle.Application, false, lifecycle.Submitted)
		fresh.showsPods()
		relaunch.showsPods()
		stop := newRig(t, lifecycle.Application, false, lifecycle.RunningHealthy)
		stop.policy.Suspend = true
		stop.showsPods(runningDriver)

		for _, r := range []*rig{fresh, relaunch, stop} {
			r.saveErr = fault
			_, err := r.reconcile()
			require.ErrorIs(t, err, fault)
			assert.Equal(t, events, r.events)
		}
	}
}

func TestALaunchThatTimedOutIsFoundAndFinished(t *testing.T) {
	r := newRig(t, lifecycle.Application, false)
	r.drivers.EXPECT().Pods(anything, anything, ports.Cached)
	r.drivers.EXPECT().Pods(anything, anything, ports.Live)
	r.drivers.EXPECT().Launch(anything, anything).Return(lifecycle.Driver{}, plan.ErrUnreachable)
	_, err := r.reconcile()
	require.ErrorIs(t, err, plan.ErrUnreachable)
	require.Equal(t, lifecycle.Submitted, r.state())

	identity := lifecycle.Driver{Name: runningDriver.Name, UID: runningDriver.UID}
	r.drivers.EXPECT().Pods(anything, anything, ports.Live).Return([]lifecycle.Pod{runningDriver}, nil)
	r.drivers.EXPECT().FinishLaunch(anything, anything, identity)
	_, err = r.reconcile()
	require.NoError(t, err)
	assert.Equal(t, lifecycle.RunningHealthy, r.state())
	assert.Equal(t, identity, r.resource.Status.Driver)
	assert.Equal(t, 1, r.saves, "four transitions share one write")
}

func TestARightThatLapsesOnceCostsNoAttempt(t *testing.T) {
	r := newRig(t, lifecycle.Application, false)
	r.showsPods()
	r.drivers.EXPECT().Launch(anything, anything).Return(lifecycle.Driver{}, plan.ErrDenied)
	wakeAt, err := r.reconcile()
	require.ErrorIs(t, err, plan.ErrDenied)
	assert.Equal(t, now.Add(time.Second), wakeAt)

	r.drivers.EXPECT().Launch(anything, anything).Return(lifecycle.Driver{Name: "pi-0-driver"}, nil)
	_, err = r.reconcile()
	require.NoError(t, err)
	assert.Equal(t, lifecycle.DriverRequested, r.state())
}

func TestAFailedPodsReadyReportIsRetriedLaterAndNeverInPlace(t *testing.T) {
	for fault, want := range map[error]struct {
		pause  time.Duration
		events []string
	}{
		plan.ErrConflict:    {5 * time.Second, nil},
		plan.ErrUnreachable: {5 * time.Second, nil},
		plan.ErrDenied:      {2 * time.Minute, []string{plan.KueuePodsReadyUpdateFailed}},
	} {
		r := newRig(t, lifecycle.Application, true, lifecycle.RunningHealthy)
		r.showsClaim(admitted)
		r.drivers.EXPECT().Pods(anything, anything, ports.Cached).Return([]lifecycle.Pod{runningDriver}, nil).Times(1)
		r.quota.EXPECT().ReportPodsReady(anything, anything).Return(fault).Times(1)

		wakeAt, err := r.reconcile()
		require.NoError(t, err)
		assert.Equal(t, now.Add(want.pause), wakeAt)
		assert.Equal(t, want.events, r.events)
	}
}

func TestAnUnreadableClaimDoesNotStopARunningJob(t *testing.T) {
	r := newRig(t, lifecycle.Application, true, lifecycle.RunningHealthy)
	r.showsPods(runningDriver)
	r.quota.EXPECT().Claim(anything, anything, ports.Cached)
	r.quota.EXPECT().Claim(anything, anything, ports.Live).Return(quota.Claim{}, plan.ErrTransient)

	_, err := r.reconcile()
	require.ErrorIs(t, err, plan.ErrTransient)
	assert.Equal(t, lifecycle.RunningHealthy, r.state())
}

func TestAnUnreadableFlavorHoldsTheStartAndSaysSo(t *testing.T) {
	r := newRig(t, lifecycle.Application, true)
	r.showsPods()
	r.showsClaim(admitted)
	r.quota.EXPECT().Placement(anything, anything, anything).Return(nil, plan.ErrDenied)

	_, err := r.reconcile()
	require.ErrorIs(t, err, plan.ErrDenied)
	assert.Equal(t, []string{plan.KueueResourceFlavorReadFailed}, r.events)
	assert.Equal(t, lifecycle.Submitted, r.state())
	ready, _ := r.resource.Status.Condition(lifecycle.ConditionReady)
	assert.Equal(t, plan.KueueResourceFlavorReadFailed, ready.Reason)
}

func TestAnAttemptDoesNotEndWhileItsQuotaIsHeld(t *testing.T) {
	r := newRig(t, lifecycle.Application, true, lifecycle.Succeeded)
	r.showsPods()
	r.showsClaim(quota.Claim{})
	r.quota.EXPECT().Release(anything, anything).Return(plan.ErrTransient)
	_, err := r.reconcile()
	require.ErrorIs(t, err, plan.ErrTransient)
	require.ErrorIs(t, err, plan.ErrUnreleased)
	require.Equal(t, lifecycle.Succeeded, r.state())

	r.quota.EXPECT().Release(anything, anything)
	_, err = r.reconcile()
	require.NoError(t, err)
	assert.Equal(t, lifecycle.ResourceReleased, r.state())
}

func TestAnUnreadableClaimOfTheJavaOperatorIsStillReleased(t *testing.T) {
	r := newRig(t, lifecycle.Application, true, lifecycle.Succeeded)
	r.resource.Status.Launch, r.resource.Status.Queue = nil, ""
	r.showsPods()
	r.quota.EXPECT().Claim(anything, anything, anything).Return(quota.Claim{}, plan.ErrDenied)
	r.quota.EXPECT().Release(anything, anything).Return(plan.ErrDenied)

	_, err := r.reconcile()
	require.ErrorIs(t, err, plan.ErrDenied)
	assert.Equal(t, lifecycle.Succeeded, r.state())
}

func TestAClaimLeftByTurningQueueingOffIsReported(t *testing.T) {
	r := newRig(t, lifecycle.Application, false, lifecycle.Succeeded)
	r.resource.Status.Queue = "team"
	r.showsPods()

	_, err := r.reconcile()
	require.NoError(t, err)
	assert.Equal(t, []string{plan.KueueDisabled}, r.events)
}
