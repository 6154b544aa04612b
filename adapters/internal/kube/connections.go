package kube

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// A busy API server takes a connection's frames one by one, so a single connection
	// limits a burst. More than four gain little and cost CPU.
	connections = 4
	// Without this, a server that refuses at once would look idle and draw all requests.
	// It outlasts the pause before a denied launch is tried again.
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
	// load counts the requests that await an answer, and those that failed lately.
	load [connections]int
}

func (p *connectionPool) RoundTrip(request *http.Request) (*http.Response, error) {
	chosen, release := p.occupy()
	response, err := chosen.RoundTrip(request)
	if err != nil || mayBeTheServersFault(response.StatusCode) {
		time.AfterFunc(failureWeighs, release)
	} else {
		release()
	}
	return response, err
}

func (p *connectionPool) occupy() (chosen http.RoundTripper, release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.Index(p.load[:], slices.Min(p.load[:]))
	p.load[at]++
	return p.transports[at], func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.load[at]--
	}
}

// mayBeTheServersFault includes 401 and 403, which a server gives until it has loaded accounts and roles.
func mayBeTheServersFault(code int) bool {
	return code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusTooManyRequests ||
		code >= http.StatusInternalServerError
}
