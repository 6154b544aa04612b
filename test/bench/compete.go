//go:build cluster

package main

import (
	"context"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// neighbors is how many applications another namespace submits in the course of a burst.
const neighbors = 5

// compete takes an operator through the scenarios that its peers run too.
func compete(t cluster.TB, o options, c contender, f figures) {
	p := startPlane(t, c.crds)
	operator := c.start(t, p)
	peak := watchMemory(t, operator)
	// The first launch pays for start-up, discovery and class loading.
	p.newBatch(t, c.dialect).runOne(t, finished)

	if o.wants("alone") {
		b := p.newBatch(t, c.dialect)
		for range c.samples {
			b.runOne(t, finished)
		}
		f[aloneMillis] = 1000 * quantile(b.delays(submitted, launched), 0.5)
	}
	if !o.wants("burst") {
		return
	}
	if !c.slow {
		small, before := p.newBatch(t, c.dialect), usageOf(operator).cpuMillis
		require.NoError(t, small.submitAll(c.burst/10))
		small.await(t, finished, c.burst/10)
		awaitIdle(t)
		f[smallBurstCPU] = (usageOf(operator).cpuMillis - before) / float64(c.burst/10)
	}

	b, before, serverBefore := p.newBatch(t, c.dialect), usageOf(operator).cpuMillis, p.serverCPUMillis(t)
	others := burst(t, p, b, c, f)
	awaitIdle(t)
	f[burstCPU] = (usageOf(operator).cpuMillis - before) / float64(c.burst+others)
	if !c.slow { // in a small, slow burst, the server's background work would dominate
		f[serverCPU] = (p.serverCPUMillis(t) - serverBefore) / float64(c.burst+others)
	}
	f[peakMiB] = peak()
	countRequests(t, p, b, f)

	start := time.Now()
	require.NoError(t, inParallel(c.burst, func(i int) error {
		return b.applications.Delete(context.Background(), jobName(i), metav1.DeleteOptions{})
	}))
	b.await(t, deleted, c.burst)
	f[deleteSeconds] = b.lastAfter(start, deleted)
	if !c.slow {
		f[longLaunchRate] = launchLongJobs(t, p.newBatch(t, c.dialect), c.burst)
	}
}

// launchLongJobs returns the launches per second while no job ends, as when jobs last longer than the burst.
func launchLongJobs(t cluster.TB, b *batch, count int) float64 {
	awaitIdle(t)
	start := time.Now()
	require.NoError(t, b.submitAll(count, endless))
	b.await(t, launched, count)
	return float64(count) / b.lastAfter(start, launched)
}

// burst runs b's applications at once, and returns how many more it ran in another namespace.
func burst(t cluster.TB, p *plane, b *batch, c contender, f figures) (others int) {
	other := p.newBatch(t, c.dialect)
	start, submitting := time.Now(), make(chan error, 1)
	go func() { submitting <- b.submitAll(c.burst) }()
	for ; others < neighbors && !c.slow; others++ {
		b.await(t, launched, c.burst*(others+1)/(neighbors+1))
		_, err := other.submit(others)
		require.NoError(t, err)
	}
	require.NoError(t, <-submitting)
	awaitBurst(t, b, start, c.burst, f)
	f[endLagSeconds] = quantile(b.delays(driverEnded, endRecorded), 0.99)
	if others > 0 {
		other.await(t, finished, others)
		f[neighborSeconds] = slices.Max(other.delays(submitted, launched))
	}
	return others
}

func awaitBurst(t cluster.TB, b *batch, start time.Time, count int, f figures) {
	// Only an application whose driver succeeded counts: a failure would be quicker.
	for _, m := range []milestone{launched, driverEnded, finished} {
		b.await(t, m, count)
	}
	f[launchRate] = float64(count) / b.lastAfter(start, launched)
	f[lifecycleRate] = float64(count) / b.lastAfter(start, finished)
}

func countRequests(t cluster.TB, p *plane, b *batch, f figures) {
	requests, count := p.Requests(t, p.account).In(b.Name), float64(b.count(finished))
	f[requestsEach], f[writesEach] = float64(len(requests))/count, float64(len(requests.Writes()))/count
}

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}
