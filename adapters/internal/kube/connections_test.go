package kube

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// dialed is a hub on an HTTP/2 server, which holds back its answers to /hang until the test ends.
type dialed struct {
	t      *testing.T
	client rest.Interface
	// arrivals gives the client's address for each request.
	arrivals chan string
	asking   sync.WaitGroup
}

func dial(t *testing.T) *dialed {
	d, ended := &dialed{t: t, arrivals: make(chan string, 1)}, t.Context().Done()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, 2, r.ProtoMajor)
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		d.arrivals <- r.RemoteAddr
		if r.URL.Path == "/hang" {
			<-ended
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	t.Cleanup(d.asking.Wait)
	hub := hubHolding(t, &rest.Config{Host: server.URL, BearerToken: "token", TLSClientConfig: rest.TLSClientConfig{Insecure: true}}, "1")
	client, err := discovery.NewDiscoveryClientForConfigAndClient(hub.Config, hub.HTTP)
	require.NoError(t, err)
	d.client = client.RESTClient()
	return d
}

// ask returns the connection of a request that is answered.
func (d *dialed) ask() string {
	require.NoError(d.t, d.client.Get().AbsPath("/answer").Do(d.t.Context()).Error())
	return <-d.arrivals
}

// hang returns the connection of a request that stays under way.
func (d *dialed) hang() string {
	d.asking.Go(func() { d.client.Get().AbsPath("/hang").Do(d.t.Context()) })
	return <-d.arrivals
}

func TestRequestsOneAtATimeShareAConnectionAndAvoidOneThatHangs(t *testing.T) {
	d := dial(t)
	first := d.ask()
	assert.Equal(t, first, d.ask())
	assert.Equal(t, first, d.hang())
	for range 2 * connections {
		assert.NotEqual(t, first, d.ask())
	}
}

func TestRequestsAtOnceSpreadEvenlyOverFourConnections(t *testing.T) {
	d, requests := dial(t), map[string]int{}
	for range 12 {
		requests[d.hang()]++
	}
	assert.Len(t, requests, 4)
	for _, count := range requests {
		assert.Equal(t, 3, count)
	}
}

// answering answers with its code at once. Zero is a broken connection.
type answering struct{ code, asked int }

func (a *answering) RoundTrip(*http.Request) (*http.Response, error) {
	a.asked++
	if a.code == 0 {
		return nil, errors.New("connection reset")
	}
	return &http.Response{StatusCode: a.code, Body: http.NoBody}, nil
}

func TestAConnectionThatFailsIsAvoidedForAWhile(t *testing.T) {
	const requests = 10
	for code, taken := range map[int]int{0: 1, 401: 1, 403: 1, 429: 1, 503: 1, 200: requests, 404: requests, 409: requests} {
		synctest.Test(t, func(t *testing.T) {
			first, other := &answering{code: code}, &answering{code: http.StatusOK}
			pool := &connectionPool{transports: [connections]http.RoundTripper{first, other, other, other}}
			for round := 1; round <= 2; round++ {
				for range requests {
					if response, err := pool.RoundTrip(nil); err == nil {
						require.NoError(t, response.Body.Close())
					}
					time.Sleep(failureWeighs / (2 * requests))
				}
				assert.Equal(t, round*taken, first.asked, "code %d", code)
				time.Sleep(failureWeighs)
			}
		})
	}
}

func send(t *testing.T, transport http.RoundTripper, method string) {
	if response, err := transport.RoundTrip(&http.Request{Method: method}); assert.NoError(t, err) {
		assert.NoError(t, response.Body.Close())
	}
}

func TestFailuresWeighFromTheLastOfARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, broken := &connectionPool{}, errors.New("connection reset")
		pool.loads[0].waiting = 2
		for range 2 {
			pool.vacate(0, nil, broken)
			time.Sleep(failureWeighs - time.Second)
		}
		assert.NotZero(t, pool.occupy())
		time.Sleep(time.Second)
		assert.Zero(t, pool.occupy())
	})
}

func TestACancelledRequestIsNeitherFailureNorSuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := &connectionPool{}
		pool.loads[0].waiting = 2
		pool.vacate(0, nil, errors.New("connection reset"))
		pool.vacate(0, nil, context.Canceled)
		assert.Equal(t, 1, pool.loads[0].failed)
	})
}

// fullQuota refuses to create anything, and grants the rest.
type fullQuota struct{}

func (fullQuota) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodPost {
		return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}, nil
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestRoutineRefusalsDoNotFillConnectionsThatHang(t *testing.T) {
	for hung := 1; hung < connections; hung++ {
		synctest.Test(t, func(t *testing.T) {
			pool := &connectionPool{transports: [connections]http.RoundTripper{fullQuota{}, fullQuota{}, fullQuota{}, fullQuota{}}}
			for at := range hung {
				pool.transports[at] = slowServer(time.Hour)
			}
			var launches sync.WaitGroup
			var stuck atomic.Int64
			for range 100 {
				launches.Go(func() {
					stuck.Add(1)
					defer stuck.Add(-1)
					send(t, pool, http.MethodPatch)
					send(t, pool, http.MethodPost)
				})
				synctest.Wait()
			}
			assert.LessOrEqual(t, stuck.Load(), int64(2*hung), "%d hung", hung)
			launches.Wait()
		})
	}
}

func TestTheOnlyHealthyConnectionTakesManyRequestsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, answerTakes = 10, 100 * time.Millisecond
		refusing := &answering{code: http.StatusForbidden}
		pool := &connectionPool{transports: [connections]http.RoundTripper{slowServer(answerTakes), refusing, refusing, refusing}}
		var asking sync.WaitGroup
		wave := func() {
			for range workers {
				asking.Go(func() { send(t, pool, http.MethodPost) })
				synctest.Wait()
			}
			asking.Wait()
		}
		for range workers {
			wave()
		}
		refused := refusing.asked
		require.Positive(t, refused)
		wave()
		assert.Equal(t, refused, refusing.asked)
	})
}
