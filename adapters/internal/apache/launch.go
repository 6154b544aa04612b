package apache

import (
	"time"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

func readLaunch(stored *v1.Launch) *lifecycle.Launch {
	if stored == nil {
		return nil
	}
	return &lifecycle.Launch{
		Attempt: stored.Attempt, SpecDigest: stored.SpecDigest, Denied: stored.Denied, Defaults: lifecycle.Defaults(stored.Defaults),
		Placement: each(stored.Placement, func(set v1.PodSetPlacement) quota.PodSetPlacement {
			return quota.PodSetPlacement{
				Name: set.Name, Count: set.Count, NodeSelector: set.NodeSelector,
				Labels: set.Labels, Annotations: set.Annotations, SchedulingGates: set.SchedulingGates, Gated: set.Gated, Grows: set.Grows,
				Tolerations: each(set.Tolerations, func(t v1.Toleration) quota.Toleration { return quota.Toleration(t) }),
			}
		}),
	}
}

func writeLaunch(launch *lifecycle.Launch) *v1.Launch {
	if launch == nil {
		return nil
	}
	return &v1.Launch{
		Attempt: launch.Attempt, SpecDigest: launch.SpecDigest, Denied: launch.Denied, Defaults: int32(launch.Defaults),
		Placement: each(launch.Placement, func(set quota.PodSetPlacement) v1.PodSetPlacement {
			return v1.PodSetPlacement{
				Name: set.Name, Count: set.Count, NodeSelector: set.NodeSelector,
				Labels: set.Labels, Annotations: set.Annotations, SchedulingGates: set.SchedulingGates, Gated: set.Gated, Grows: set.Grows,
				Tolerations: each(set.Tolerations, func(t quota.Toleration) v1.Toleration { return v1.Toleration(t) }),
			}
		}),
	}
}

func readSlots(stored *v1.Slots) lifecycle.Slots {
	if stored == nil {
		return lifecycle.Slots{}
	}
	return lifecycle.Slots{
		SlotCounts: lifecycle.SlotCounts{Wanted: stored.Wanted, Admitted: stored.Admitted, Used: stored.Used, Reason: stored.Reason, Message: stored.Message},
		At:         ParseTime(stored.LastUpdateTime, time.Time{}), PausedUntil: ParseTime(stored.PausedUntil, time.Time{}),
	}
}

func writeSlots(slots lifecycle.Slots) *v1.Slots {
	if slots == (lifecycle.Slots{}) {
		return nil
	}
	stored := &v1.Slots{Wanted: slots.Wanted, Admitted: slots.Admitted, Used: slots.Used, Reason: slots.Reason, Message: slots.Message}
	if !slots.At.IsZero() {
		stored.LastUpdateTime = FormatTime(slots.At)
	}
	if !slots.PausedUntil.IsZero() {
		stored.PausedUntil = FormatTime(slots.PausedUntil)
	}
	return stored
}
