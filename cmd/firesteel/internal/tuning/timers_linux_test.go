//go:build !race

package tuning

import (
	"runtime"
	"sync"
	"syscall"
	"testing"
)

// The slack cannot be set in a program that links cgo, as testify may and the race detector does.

func TestEveryThreadGetsTheTimerSlack(t *testing.T) {
	var started, applied, checked sync.WaitGroup
	applied.Add(1)
	for range 4 {
		started.Add(1)
		checked.Go(func() {
			runtime.LockOSThread() // so that the thread is older than the tuning
			started.Done()
			applied.Wait()
			if slack, _, _ := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_TIMERSLACK, 0, 0); int64(slack) != timerSlack.Nanoseconds() {
				t.Errorf("a thread has a slack of %d ns", slack)
			}
		})
	}
	started.Wait()
	if err := Apply(); err != nil {
		t.Error(err)
	}
	applied.Done()
	checked.Wait()
}
