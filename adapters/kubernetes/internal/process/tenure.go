package process

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errNotLeading = errors.New("this replica does not hold the lease")

// tenure knows for how long this replica may write. client-go ends a term only after renewals
// have failed for a while, and a process that was paused has not seen one fail.
type tenure struct {
	// limit is how long a renewal holds. It is shorter than the lease.
	limit time.Duration
	// over is done once the tenure has ended, which is for good.
	over context.Context
	end  context.CancelFunc

	mu sync.Mutex
	// until has a monotonic reading. It is zero before the lease is taken.
	until time.Time
	timer *time.Timer
}

func newTenure(limit time.Duration) *tenure {
	t := &tenure{limit: limit}
	t.over, t.end = context.WithCancel(context.Background())
	return t
}

// renewed counts from when the renewal was sent, since a standby may count from any moment after that.
func (t *tenure) renewed(sent time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		// Another replica may have led in the gap, so a late renewal revives nothing.
		if !t.holdsLocked() {
			return
		}
		t.timer.Stop()
	}
	t.until = sent.Add(t.limit)
	t.timer = time.AfterFunc(time.Until(t.until), t.end)
}

func (t *tenure) begun() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.until.IsZero()
}

// holds reads the clock itself, because after a pause a write can come before the timer.
func (t *tenure) holds() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.holdsLocked()
}

func (t *tenure) holdsLocked() bool {
	if t.until.IsZero() {
		return false
	}
	if !time.Now().Before(t.until) {
		t.end()
	}
	return t.over.Err() == nil
}

// timedLock tells a tenure of each renewal.
type timedLock struct {
	resourcelock.Interface

	tenure *tenure
	// renewed is told too. Optional.
	renewed func()
}

func (l timedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renew(ctx, record, l.Interface.Create)
}

func (l timedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renew(ctx, record, l.Interface.Update)
}

func (l timedLock) renew(ctx context.Context, record resourcelock.LeaderElectionRecord, send func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	sent := time.Now()
	err := send(ctx, record)
	if err != nil {
		return err
	}
	if l.tenure.renewed(sent); l.renewed != nil {
		l.renewed()
	}
	return nil
}

// fencedTransport sends a write only while the tenure holds. As a transport, it comes after
// the client's rate limiter, and sees each of its retries.
type fencedTransport struct {
	tenure *tenure
	next   http.RoundTripper
}

func (f fencedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || f.tenure.holds() {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close() // A transport must, and the refusal is the error that matters.
	}
	return nil, errNotLeading
}
