package kube

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// slowServer answers every request after so long.
type slowServer time.Duration

func (s slowServer) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(time.Duration(s))
	return &http.Response{Body: http.NoBody}, nil
}

// load is what a pacer has seen: answers that took so long, and requests that still wait.
type load struct {
	answers []time.Duration
	waiting int
}

// pacedUnder returns a config whose connections come from dial, under the given load.
func pacedUnder(t *testing.T, l load, dial func() net.Conn) *rest.Config {
	config := paced(&rest.Config{Dial: func(context.Context, string, string) (net.Conn, error) { return dial(), nil }})
	ask := func(answerAfter time.Duration) {
		send(t, config.WrapTransport(slowServer(answerAfter)), http.MethodGet)
	}
	for _, answer := range l.answers {
		ask(answer)
	}
	var waiting sync.WaitGroup
	for range l.waiting {
		waiting.Go(func() { ask(time.Hour) })
	}
	t.Cleanup(waiting.Wait)
	synctest.Wait()
	return config
}

// readingTime returns the fake time that a paced connection takes over writes of the given sizes.
func readingTime(t *testing.T, l load, sizes ...int) (took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		conn, err := pacedUnder(t, l, func() net.Conn { return near }).Dial(t.Context(), "tcp", "")
		require.NoError(t, err)

		var sent []byte
		for i, size := range sizes {
			for range size {
				sent = append(sent, byte(i))
			}
		}
		go func(rest []byte) {
			for _, size := range sizes {
				_, err := far.Write(rest[:size])
				assert.NoError(t, err)
				rest = rest[size:]
			}
		}(sent)

		start, received := time.Now(), make([]byte, len(sent))
		for at := 0; at < len(received); at += 1024 { // in small reads, as TLS makes them
			_, err = io.ReadFull(conn, received[at:min(at+1024, len(received))])
			require.NoError(t, err)
		}
		took = time.Since(start)
		assert.Equal(t, sent, received)
	})
	return took
}

func TestReadsPauseOnlyWhileManyRequestsWaitForASlowServer(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		load
		pause time.Duration
	}{
		"before any answer": {load{nil, 8}, 0},
		"quick":             {load{[]time.Duration{3 * ms}, 8}, 0},
		"slow":              {load{[]time.Duration{50 * ms}, 8}, 25 * ms},
		"slow, few waiting": {load{[]time.Duration{50 * ms}, 7}, 0},
		"hanging":           {load{[]time.Duration{time.Minute}, 8}, 80 * ms},
		"quick again":       {load{[]time.Duration{time.Minute, ms}, 8}, 0},
	} {
		assert.Equal(t, 2*c.pause, readingTime(t, c.load, 100, 100, 100), name)
	}
}

var overload = load{[]time.Duration{time.Second}, minUnderWay}

func TestNoPauseFollowsALargeGulp(t *testing.T) {
	assert.Zero(t, readingTime(t, overload, gulpBytes+1, 2*gulpBytes+1, 100))
}

// chatty is a socket that always has one byte to read.
type chatty struct{ net.Conn }

func (chatty) Read([]byte) (int, error) { return 1, nil }

func TestConnectionsResumeTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, start := pacedUnder(t, overload, func() net.Conn { return chatty{} }), time.Now()
		var readers sync.WaitGroup
		for _, lateBy := range []time.Duration{0, maxPause / 2} {
			conn, err := config.Dial(t.Context(), "tcp", "")
			require.NoError(t, err)
			readers.Go(func() {
				time.Sleep(lateBy)
				_, err := io.ReadFull(conn, make([]byte, 2))
				assert.NoError(t, err)
				assert.Equal(t, maxPause, time.Since(start))
			})
		}
		readers.Wait()
	})
}
