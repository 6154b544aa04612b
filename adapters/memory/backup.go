package memory

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Backup is an application and its live driver, as a backup tool saves them.
type Backup struct {
	record *record
	// driver is nil if there was none.
	driver *pod
}

// Backup saves an application that exists and is not being deleted.
func (w *World) Backup(ref Ref) (Backup, bool) {
	r := w.current(ref)
	if r == nil || r.policy.Deleting || ref.Kind != lifecycle.Application {
		return Backup{}, false
	}
	backup := Backup{record: r}
	for _, p := range r.owner.podsWhere(func(p *pod) bool { return p.life != nil && p.active() && p.life.equipped }) {
		backup.driver = new(*p)
	}
	return backup, true
}

// RestoreSteps times a restore. The driver comes first, with no owner, and runs from its start.
type RestoreSteps struct {
	// Resource is how much later the application follows, with no status.
	Resource time.Duration
	// Status is how much later again its status follows, or nil for never.
	Status *time.Duration
	// Created, if set, is called once the application exists.
	Created func()
}

// Restore begins to restore a backup, if nothing is left under its name. All gets new UIDs.
func (w *World) Restore(backup Backup, steps RestoreSteps) bool {
	saved, script := backup.record, backup.record.owner.script
	ref := refOf(saved.resource)
	if w.current(ref) != nil || w.closing[ref.Key.Namespace] || slices.ContainsFunc(w.ownersOf(ref), (*owner).leftSomething) {
		return false
	}
	if driver := backup.driver; driver != nil {
		nobody := w.newOwner(ref, script)
		nobody.last = &record{owner: nobody, policy: saved.policy, resource: saved.resource}
		nobody.last.resource.UID, nobody.last.resource.Status = nobody.uid, lifecycle.Status{}
		metadata := *driver.Metadata
		metadata.Owners = nil
		restored := w.newDriver(nobody, driver.Name, &metadata, max(driver.life.executors, driver.life.asked))
		restored.life.quota = driver.life.quota
		w.equip(restored)
		w.wake(nobody.slot)
	}
	w.After(steps.Resource, func() {
		if !w.create(ref, new(*saved.policy), script) {
			return
		}
		o := w.current(ref).owner
		if steps.Created != nil {
			steps.Created()
		}
		if steps.Status != nil {
			w.After(*steps.Status, func() { w.restoreStatus(o, saved.resource.Status) })
		}
	})
	return true
}

func (w *World) restoreStatus(o *owner, status lifecycle.Status) {
	if o.exists() {
		w.write(o, o.last.policy, status, false)
		w.note(o, OfStatus, StatusRestored, string(status.Current().State))
	}
}
