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
	// Failures count as load for so long after the last, or a server that refuses at once would look idle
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

	mu    sync.Mutex
	loads [connections]connectionLoad
}

// connectionLoad is the requests that await an answer, and those that have just failed in a row.
type connectionLoad struct {
	waiting, failed int
	lastFailure     time.Time
}

func (p *connectionPool) RoundTrip(request *http.Request) (*http.Response, error) {
	at := p.occupy()
	response, err := p.transports[at].RoundTrip(request)
	p.vacate(at, response, err)
	return response, err
}

func (p *connectionPool) occupy() (chosen int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	least := math.MaxInt
	for at := range p.loads {
		l := &p.loads[at]
		if l.failed > 0 && time.Since(l.lastFailure) >= failureWeighs {
			l.failed = 0
		}
		if sum := l.waiting + l.failed; sum < least {
			chosen, least = at, sum
		}
	}
	p.loads[chosen].waiting++
	return chosen
}

func (p *connectionPool) vacate(at int, response *http.Response, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := &p.loads[at]
	l.waiting--
	switch {
	case errors.Is(err, context.Canceled): // says nothing of the server
	case err != nil || mayBeTheServersFault(response.StatusCode):
		l.failed++
		l.lastFailure = time.Now()
	default:
		// Routine refusals, as by a full quota, must not add up until a hung connection looks lighter.
		l.failed = 0
	}
}

// mayBeTheServersFault includes 401 and 403, which a server gives until it has loaded accounts and roles.
func mayBeTheServersFault(code int) bool {
	return code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusTooManyRequests ||
		code >= http.StatusInternalServerError
}
