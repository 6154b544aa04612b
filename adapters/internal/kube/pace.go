package kube

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// A pause is at most this share of the time that the last answer took.
	pausesPerAnswer = 2
	maxPause        = 80 * time.Millisecond
	// A shorter pause, or one with fewer answers to come, gathers too little to pay for its timer.
	minPause    = 2 * time.Millisecond
	minUnderWay = 8
	// No pause follows so many bytes at once, so that a download, such as a first list, keeps its speed.
	gulpBytes = 128 << 10
)

// pacer makes connections read in gulps while many requests wait for a slow server. Waking the
// process costs more than handling an answer, so it pays to let some gather.
type pacer struct {
	mu       sync.Mutex
	underWay int
	pause    time.Duration
	resume   time.Time
}

func (p *pacer) asked() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay++
}

// ended takes a failure like an answer: a quick one ends the pauses, and a slow one is a slow server.
func (p *pacer) ended(after time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay--
	p.pause = min(after/pausesPerAnswer, maxPause)
}

// nextRead is the same for all connections, so that they share one wake-up. It may have passed.
func (p *pacer) nextRead() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); !p.resume.After(now) && p.underWay >= minUnderWay && p.pause >= minPause {
		p.resume = now.Add(p.pause)
	}
	return p.resume
}

// paced returns a copy of config whose connections share a pacer.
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

// timedTransport tells the pacer how many requests are under way, and how quick the server is.
type timedTransport struct {
	pacer *pacer
	next  http.RoundTripper
}

func (t timedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	start := time.Now()
	t.pacer.asked()
	defer func() { t.pacer.ended(time.Since(start)) }()
	return t.next.RoundTrip(request)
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
	if err := g.rest(); err != nil {
		return 0, err
	}
	n, err := g.socket.Read(into)
	g.gulp += n
	if n < len(into) {
		if g.gulp < gulpBytes {
			g.resume = g.pacer.nextRead()
		}
		g.gulp = 0
	}
	return n, err
}

// rest waits out the pause. Unless the socket is muted, each packet would wake the runtime's poller meanwhile.
func (g *gulper) rest() error {
	pause := time.Until(g.resume)
	if pause <= 0 {
		return nil
	}
	muted := wakeFrom(g.socket, gulpBytes) == nil
	time.Sleep(pause)
	if muted {
		return wakeFrom(g.socket, 1)
	}
	return nil
}

// bufferedConn lets one read of the socket serve the many small ones of TLS.
type bufferedConn struct {
	net.Conn

	buffer *bufio.Reader
}

func (c *bufferedConn) Read(into []byte) (int, error) { return c.buffer.Read(into) }
