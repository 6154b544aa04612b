package kube

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// A pause is at most this share of the time that the server last took to answer.
	pausesPerAnswer = 5
	// A shorter pause gathers too little to pay for its timer.
	minPause = 2 * time.Millisecond
	maxPause = 30 * time.Millisecond
	// No pause follows so many bytes at once, so that a download, such as a first list, keeps its speed.
	gulpBytes = 128 << 10
)

// pacer makes connections read in gulps while the server is slow. Waking the process costs more
// than handling an answer, so it pays to let some gather. A quick server is read at once.
type pacer struct {
	pause atomic.Int64 // a time.Duration
}

// paced returns a copy of config whose connections have a pacer.
func paced(config *rest.Config) *rest.Config {
	p, dial := &pacer{}, config.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext // as client-go's
	}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return timedTransport{p, next} })
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &bufferedConn{conn, bufio.NewReaderSize(&gulper{pacer: p, socket: conn}, gulpBytes)}, nil
	}
	return config
}

// timedTransport tells the pacer how quick the server is.
type timedTransport struct {
	pacer *pacer
	next  http.RoundTripper
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (t timedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t timedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.pacer.pause.Store(int64(min(time.Since(start)/pausesPerAnswer, maxPause)))
	}
	return response, err
}

// gulper pauses after each read that has emptied the socket.
type gulper struct {
	pacer  *pacer
	socket io.Reader
	// gulp counts the bytes since the socket was last empty.
	gulp   int
	resume time.Time
}

func (g *gulper) Read(into []byte) (int, error) {
	time.Sleep(time.Until(g.resume))
	n, err := g.socket.Read(into)
	g.gulp += n
	if n < len(into) {
		if pause := time.Duration(g.pacer.pause.Load()); pause >= minPause && g.gulp < gulpBytes {
			g.resume = time.Now().Add(pause)
		}
		g.gulp = 0
	}
	return n, err
}

// bufferedConn lets one read of the socket serve the many small ones of TLS.
type bufferedConn struct {
	net.Conn

	buffer *bufio.Reader
}

func (c *bufferedConn) Read(into []byte) (int, error) { return c.buffer.Read(into) }
