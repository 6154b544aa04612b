package tuning

import (
	"fmt"
	"syscall"
	"time"
)

// timerSlack is how late the kernel may end a sleep. The runtime's monitor thread polls every 20 µs
// after each wake-up of the process, which with the usual 50 µs is a seventh of a burst's CPU.
const timerSlack = 2 * time.Millisecond

func relaxTimers() error {
	// Slack is per thread, and the monitor has already started. Later threads inherit it.
	if _, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(timerSlack.Nanoseconds()), 0); errno != 0 {
		return fmt.Errorf("set the timer slack: %w", errno)
	}
	return nil
}
