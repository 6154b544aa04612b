package kube

import (
	"context"
	"io"
	"net"
	"net/http"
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

// readingTime returns the fake time that a paced connection takes over writes of the given sizes,
// after the server has answered a request in each of the given times.
func readingTime(t *testing.T, answers []time.Duration, sizes ...int) (took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		config := paced(&rest.Config{Dial: func(context.Context, string, string) (net.Conn, error) { return near, nil }})
		conn, err := config.Dial(t.Context(), "tcp", "")
		require.NoError(t, err)
		for _, answer := range answers {
			response, err := config.WrapTransport(slowServer(answer)).RoundTrip(nil)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
		}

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

func TestReadsPauseOnlyWhileTheServerIsSlow(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		answers []time.Duration
		pause   time.Duration
	}{
		"before any request": {nil, 0},
		"quick":              {[]time.Duration{9 * ms}, 0},
		"slow":               {[]time.Duration{50 * ms}, 10 * ms},
		"hanging":            {[]time.Duration{time.Minute}, 30 * ms},
		"quick again":        {[]time.Duration{time.Minute, ms}, 0},
	} {
		assert.Equal(t, 2*c.pause, readingTime(t, c.answers, 100, 100, 100), name)
	}
}

func TestNoPauseFollowsALargeGulp(t *testing.T) {
	assert.Zero(t, readingTime(t, []time.Duration{time.Second}, gulpBytes+1, 2*gulpBytes+1, 100))
}
