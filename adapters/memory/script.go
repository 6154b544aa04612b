package memory

import "time"

// Forever is the Duration of a run that ends only when it is stopped.
const Forever = 100 * 365 * 24 * time.Hour

// Script says how a resource's pods behave, and holds what its pod templates would tell the queue.
type Script struct {
	// StartDelay is how long a pod takes to start, and StopDelay how long to go once it is deleted.
	StartDelay, StopDelay time.Duration
	// ReportDelay is how long the kubelet takes to report a driver's exit, and then again its final phase.
	ReportDelay time.Duration
	// ClockSkew is how far the clock of a driver's node is ahead.
	ClockSkew time.Duration
	// Runs are played by an application's drivers in turn, and the last one repeats. A run that is cut
	// short, and did not stall, is played again from its start. With none, a driver runs for ever.
	// A cluster uses only the Stall of the first.
	Runs []Run

	// Undisturbed makes an application several times cheaper to run. It promises that only the queue acts on it, that
	// no call fails and no cache lags, that no pod is slow enough for a timeout, and that no threshold, gate or queue
	// counts its ready pods. One pod then stands for all its executors, and the operator looks only when it arrives,
	// gains or loses quota, or has pods that are done. So its history lacks some running states.
	Undisturbed bool

	// OneDriverName gives the drivers of all attempts the same name.
	OneDriverName bool

	// Priority counts if the demand names no priority class.
	Priority int32
	// SidecarCPU is what a webhook adds to the requests of each gated pod, in thousandths.
	SidecarCPU int64
	// AvoidFlavors lists, by pod set, the flavors that its selector or tolerations rule out.
	AvoidFlavors map[string][]string
}

// Run is the life of one driver.
type Run struct {
	// Duration counts from the driver's start.
	Duration time.Duration
	ExitCode int32
	Stall    Stall
	// ExecutorsRefused makes the server refuse every executor that the driver asks for.
	ExecutorsRefused bool
	// Log is what the driver writes. If it fails, the end of that is its termination message.
	Log string
	// CleanOnSignal makes the driver exit with 0, not 143, when it is deleted.
	CleanOnSignal bool
	// LeavesExecutors makes the driver end without deleting its executors.
	LeavesExecutors bool
	// ExecutorsAfter is how long the driver runs before it asks for executors.
	ExecutorsAfter time.Duration
	// PendingExecutors is how many of the first executors no node has room for.
	PendingExecutors int
}

// Stall is a point at which a run stays until it is stopped.
type Stall string

// The stalls. For a cluster, read master for driver and workers for executors.
const (
	NoStall          Stall = ""
	DriverPending    Stall = "DriverPending"
	DriverUnready    Stall = "DriverUnready"
	ExecutorsPending Stall = "ExecutorsPending"
	// DriverInitializing is for applications only.
	DriverInitializing Stall = "DriverInitializing"
)

func (s Script) run(index int) Run {
	if len(s.Runs) == 0 {
		return Run{Duration: Forever}
	}
	return s.Runs[min(index, len(s.Runs)-1)]
}
