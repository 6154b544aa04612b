// Package progress draws a progress bar on a terminal, once a run turns out to be long.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"k8s.io/utils/clock"
)

const (
	firstDrawAfter = 500 * time.Millisecond
	redrawAfter    = 100 * time.Millisecond
	width          = 30
	eraseLine      = "\r\x1b[K"
)

// Terminal is where the bar goes. It is nil if nobody watches.
type Terminal io.Writer

// Bar is one line that is drawn again and again. It is safe for concurrent use.
type Bar struct {
	terminal Terminal
	clock    clock.PassiveClock
	mutex    sync.Mutex
	nextDraw time.Time
	drawn    bool
}

// New returns a bar that stays hidden for its first half second.
func New(terminal Terminal, clock clock.PassiveClock) *Bar {
	return &Bar{terminal: terminal, clock: clock, nextDraw: clock.Now().Add(firstDrawAfter)}
}

// Show draws the bar, unless it was drawn a moment ago.
func (b *Bar) Show(name string, ended, total int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := b.clock.Now()
	if b.terminal == nil || now.Before(b.nextDraw) {
		return
	}
	b.nextDraw, b.drawn = now.Add(redrawAfter), true
	filled := width * ended / max(1, total)
	fmt.Fprintf(b.terminal, "%s%.20s [%s%s] %d of %d jobs", eraseLine, name, strings.Repeat("=", filled), strings.Repeat(" ", width-filled), ended, total)
}

// Erase leaves the line as it was.
func (b *Bar) Erase() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.drawn {
		fmt.Fprint(b.terminal, eraseLine)
		b.drawn = false
	}
}
