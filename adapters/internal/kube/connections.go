package kube

import (
	"context"
	"errors"
	"math"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// A busy API server takes a connection's frames one by one, so a single connection
	// limits a burst. More than four gain little and cost CPU.
	connections = 4
	// A failed request counts as load for so long, or a server that refuses at once would look idle
	// and draw all requests. It outlasts the pause before a denied launch is tried again.
	failureWeighs = 5 * time.Second
)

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

// connectionPool sends each request on the connection with the least load, and so around one
// that hangs or fails. Behind a load balancer, each may lead to another server.
type connectionPool struct {
	transports [connections]http.RoundTripper

	mu sync.Mutex
	// A connection's load is the requests that await an answer, and those that failed lately.
	waiting, failed [connections]int
}

func (p *connectionPool) RoundTrip(request *http.Request) (*http.Response, error) {
	at := p.occupy()
	defer p.add(&p.waiting[at], -1)
	response, err := p.transports[at].RoundTrip(request)
	if err == nil && mayBeTheServersFault(response.StatusCode) || err != nil && !errors.Is(err, context.Canceled) {
		p.add(&p.failed[at], 1)
		time.AfterFunc(failureWeighs, func() { p.add(&p.failed[at], -1) })
	}
	return response, err
}

func (p *connectionPool) occupy() (chosen int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	allWaiting, least := 0, math.MaxInt
	for _, waiting := range p.waiting {
		allWaiting += waiting
	}
	for at, waiting := range p.waiting {
		// Routine refusals on the others must not drive every worker onto one that hangs.
		if load := waiting + p.failed[at]; load < least && 2*waiting <= allWaiting {
			chosen, least = at, load
		}
	}
	p.waiting[chosen]++
	return chosen
}

func (p *connectionPool) add(count *int, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*count += change
}

// mayBeTheServersFault includes 401 and 403, which a server gives until it has loaded accounts and roles.
func mayBeTheServersFault(code int) bool {
	return code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusTooManyRequests ||
		code >= http.StatusInternalServerError
}
