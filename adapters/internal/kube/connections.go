package kube

import (
	"net/http"
	"slices"
	"sync"

	"k8s.io/client-go/rest"
)

// connections is above one because a busy API server takes the frames of each connection in turn,
// so that a single one limits a burst. More than four gained little and cost CPU.
const connections = 4

// newHTTPClient returns a client with several paced connections, each opened when it is first needed.
func newHTTPClient(config *rest.Config) (*http.Client, error) {
	config = paced(config)
	pool := &connectionPool{}
	for i := range connections {
		// With a dialer of our own, client-go shares no transport between calls.
		transport, err := rest.TransportFor(config)
		if err != nil {
			return nil, err
		}
		pool.transports[i] = transport
	}
	return &http.Client{Transport: pool, Timeout: config.Timeout}, nil
}

// connectionPool sends each request where the fewest await an answer, and so around a connection that hangs.
type connectionPool struct {
	transports [connections]http.RoundTripper

	mu       sync.Mutex
	underWay [connections]int
}

func (p *connectionPool) RoundTrip(request *http.Request) (*http.Response, error) {
	p.mu.Lock()
	chosen := slices.Index(p.underWay[:], slices.Min(p.underWay[:]))
	p.underWay[chosen]++
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.underWay[chosen]--
	}()
	return p.transports[chosen].RoundTrip(request)
}
