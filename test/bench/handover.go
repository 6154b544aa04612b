//go:build cluster

package main

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// measureHandover times a new job from the moment at which the leader is told to stop, and then from its successor's crash.
func measureHandover(t cluster.TB, p *plane, f figures) {
	home := p.Namespace(quiet{t}).Name
	replica := func() *cluster.Operator {
		// The chart's times.
		return p.StartOperator(t, cluster.OperatorOptions{Identity: p.account, Settings: map[string]string{
			"namespace": home, "leaderElection.enabled": "true", "leaderElection.leaseDurationSeconds": "20",
			"leaderElection.renewDeadlineSeconds": "15", "leaderElection.retryPeriodSeconds": "1",
		}})
	}
	leader := replica()
	handOver := func(end func()) float64 {
		standby, b := replica(), p.newBatch(t, apacheDialect)
		awaitIdle(t)
		start := time.Now()
		end()
		b.runOne(t, finished)
		leader = standby
		return b.lastAfter(start, launched)
	}
	f[handoverSeconds] = handOver(func() { require.Zero(t, leader.Stop(t)) })
	f[crashSeconds] = handOver(func() { leader.Kill() })
	leader.Kill()
}
