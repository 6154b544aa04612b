package quota

import "time"

// Claim is a resource's entry in its queue. The zero value is no claim.
type Claim struct {
	// Foreign is set if another controller has made a claim for the resource. No other field describes that one.
	Foreign bool
	Exists  bool
	// Demand is what the claim asks for, as read back from the queue.
	Demand Demand
	// Unguarded is set when deleting the claim would free its quota at once,
	// as with one that the Java operator made. Requesting it again guards it.
	Unguarded bool

	// Reserved is set while the claim records a reservation, which lasts
	// until its owner yields or releases it.
	Reserved bool
	// Admitted is set once the reservation has passed all checks. It stays
	// set through eviction: ask Usable before starting pods.
	Admitted bool
	// Granted is the admitted count of each pod set.
	Granted map[string]int32
	// Name is what pods know it by, and Slots what each admitted pod of a set may take.
	Name     string
	Slots    map[string]Slot
	Priority int32
	// Extensions are the resource's further claims, by number. They can outlast this one.
	Extensions []Extension
	// PodsReady is set once the owner has reported Ready. Interim is what it has reported short of that.
	PodsReady bool
	Interim   Readiness
	// Gated is set while the queue holds the claim back for its Demand.Gates.
	Gated bool

	// Eviction is the queue's reason for evicting the claim, such as
	// Preempted, or empty.
	Eviction string
	// Deactivated is set while a user or the queue has switched the claim off.
	Deactivated bool
	// Parked is set while an evicted claim is kept out of the queue, as
	// during a backoff. RequeueAt is when that ends, if known.
	Parked    bool
	RequeueAt time.Time
	Finished  bool
	Deleting  bool

	// Dispatch is read only for a resource that MultiKueue manages.
	Dispatch Dispatch

	// Message is the queue's own words for the wait or the eviction.
	Message string
	// Obstacle is set if waiting will not get it a reservation.
	Obstacle Obstacle
}
