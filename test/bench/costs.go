//go:build cluster

package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// requestCost is the CPU of the API server and etcd for one request, with all that follows from it.
type requestCost struct {
	request string
	millis  float64
}

// measureCosts replays one request at a time for many applications, and lets the control plane come to rest after each.
func measureCosts(t cluster.TB, o options) (costs []requestCost) {
	p := startPlane(t, "")
	r, count := newReplayer(t, p), o.burst
	require.NoError(t, r.burst(p.newBatch(t, apacheDialect), count/10)) // warms the control plane up
	b, lives := p.newBatch(t, apacheDialect), make([]*life, count)
	awaitIdle(t)
	before := p.serverCPUMillis(t)
	step := func(request string, send func(i int) error) {
		require.NoError(t, inParallel(count, send))
		if strings.HasPrefix(request, "POST pods") {
			b.await(t, driverEnded, count)
		}
		awaitIdle(t)
		after := p.serverCPUMillis(t)
		costs, before = append(costs, requestCost{request, (after - before) / float64(count)}), after
	}

	step("POST sparkapplications, by the user", func(i int) error {
		application, err := b.submit(i)
		if err == nil {
			lives[i] = r.lifeOf(b, application)
		}
		return err
	})
	for _, e := range r.script.exchanges {
		step(r.script.describe(e), func(i int) error { return lives[i].send(context.Background(), e) })
	}
	return costs
}

func (s script) describe(e exchange) string {
	address, _, _ := strings.Cut(e.uri, "?")
	_, path, _ := strings.Cut(address, "/namespaces/"+s.namespace+"/")
	return fmt.Sprintf("%s %s (%d bytes)", e.method, strings.ReplaceAll(path, s.name, "NAME"), len(e.body))
}
