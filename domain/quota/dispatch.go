package quota

import (
	"slices"
	"time"
)

// Recalled is the Eviction of a claim that its owner has called back from a worker cluster.
const Recalled = "Recalled"

// Dispatch is what a claim on a MultiKueue manager tells of its copies on the workers.
type Dispatch struct {
	// Checked is set if the claim has admission checks. Without one, nothing copies it.
	Checked bool
	// Worker is the cluster that was chosen. An eviction clears it, but not Noted, which the owner has recorded.
	Worker, Noted string
	// Offered lists the workers in reach that Kueue has offered the claim to. Retry is set if it has found the copy on Worker gone or stopping.
	Offered []string
	Retry   bool
	// ReservedAt is when the claim got its reservation, and StoppedAt when it was evicted or deleted.
	ReservedAt, StoppedAt time.Time
	// GoneAt is when the owner noted that CopyGone holds.
	GoneAt time.Time
	// Succeeded is set if the claim was finished as a success.
	Succeeded bool
}

// CopyGone reports whether Kueue is done with the chosen worker's copy. It deletes one that
// it finds deactivated and not yet evicted, and then offers the claim to that worker again.
func (d Dispatch) CopyGone() bool { return d.Retry || slices.Contains(d.Offered, d.Noted) }

// Lost reports whether pods that ran on the claim must stop.
func (c Claim) Lost() bool { return !c.Exists || c.Eviction != "" || c.Deactivated || c.Spent() }
