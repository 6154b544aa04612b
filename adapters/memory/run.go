package memory

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	sparkContainer = "spark-kubernetes-driver"
	signalExit     = 143
	killedExit     = 137
)

// DriverRun is what a driver really did, whatever its pod shows.
type DriverRun struct {
	UID     string
	Attempt int64
	// Late is set for a pod that a late request created.
	Late bool
	// Started stays set once the job has begun. Running is set while it is known to go on.
	Started, Running bool
	// FinishedAt is when the job ended by itself, with ExitCode. It is zero if it was stopped.
	FinishedAt time.Time
	ExitCode   int32
	// EndedAt is when its container stopped, for whatever reason.
	EndedAt time.Time
	// Reported is set once the pod has shown an exit, and Forced if it was deleted by force before that.
	Reported, Forced bool
	// DeletedAt is when the pod's deletion began, and Drained whether an eviction began it.
	DeletedAt time.Time
	Drained   bool
	// Halt is why the kubelet stopped or rejected the pod, if it did.
	Halt Halt
	// Unguarded is set if the pod was without its finalizer before it had this owner.
	Unguarded bool
	// ClockSkew is that of its node.
	ClockSkew time.Duration
}

type driverLife struct {
	// idle is set until Run.ExecutorsAfter has passed.
	idle bool
	DriverRun
	run Run
	// equipped is set once the objects exist that the pod needs in order to start.
	equipped           bool
	executors, created int
	// asked is the executors that it was launched with.
	asked int
	// starved is set if it ran out of memory.
	starved bool
	// exit is set from the moment that the container has ended, which the pod shows later.
	exit *lifecycle.Exit
	// quota is what its new executors say about their slots.
	quota *lifecycle.PodQuota
	// lineage is the metadata of its executors.
	lineage *lifecycle.Metadata
}

func (w *World) newDriver(o *owner, name string, metadata *lifecycle.Metadata, executors int) *pod {
	p := w.newPod(o, driverRole, name, *metadata.Attempt)
	p.Metadata, p.life = metadata, &driverLife{
		DriverRun: DriverRun{UID: p.UID, Attempt: p.Attempt, Late: w.landing, ClockSkew: o.script.ClockSkew},
		run:       o.script.run(o.played), executors: executors, asked: executors,
		lineage: &lifecycle.Metadata{Owners: []lifecycle.Owner{{Kind: "Pod", Name: name, UID: p.UID}}},
	}
	o.runs = append(o.runs, &p.life.DriverRun)
	if o.launches++; p.life.run.Stall != NoStall {
		o.played++
	}
	if p.life.run.Stall == DriverPending {
		p.Trouble = lifecycle.Trouble{Reason: "ImagePullBackOff", Message: "The image cannot be pulled."}
	}
	if p.life.run.Stall == DriverInitializing {
		p.Containers = []lifecycle.Container{{Name: "fetch", Init: true, Initializing: true}}
	}
	if o.slot.undisturbed {
		p.life.executors = min(executors, 1)
	}
	if p.life.run.ExecutorsRefused {
		p.life.executors = 0
	}
	w.podsChanged("created", p)
	return p
}

func (w *World) equip(driver *pod) {
	life := driver.life
	if life.equipped || life.run.Stall == DriverPending || life.run.Stall == DriverInitializing {
		return
	}
	life.equipped = true
	w.After(driver.owner.script.StartDelay, func() {
		if !driver.active() {
			return
		}
		life.Started, life.Running = true, true
		driver.Phase, driver.Ready = lifecycle.PodRunning, life.run.Stall != DriverUnready
		driver.Containers = []lifecycle.Container{{Name: sparkContainer, Ready: driver.Ready}}
		w.podsChanged("running", driver)
		if life.idle = life.run.ExecutorsAfter > 0; life.idle {
			w.After(life.run.ExecutorsAfter, func() {
				life.idle = false
				w.requestExecutors(driver)
			})
		}
		w.requestExecutors(driver)
		if life.run.Stall == NoStall && life.run.Duration < Forever {
			w.After(life.run.Duration, func() { w.finishRun(driver) })
		}
	})
}

func (p *pod) executors() []*pod {
	return p.owner.podsWhere(func(other *pod) bool { return other.driver == p })
}

// requestExecutors lets a running driver make up its number of executors.
func (w *World) requestExecutors(driver *pod) {
	o := driver.owner
	if !driver.active() || !driver.Ready || driver.life.idle || w.closing[o.slot.ref.Key.Namespace] {
		return
	}
	life := driver.life
	var created []*pod
	for range life.executors - len(driver.executors()) {
		created = append(created, w.newExecutor(driver))
	}
	if pending := min(len(created), life.run.PendingExecutors-(life.created-len(created))); pending > 0 {
		w.startAll(o, created[:pending], true)
		created = created[pending:]
	}
	w.startAll(o, created, life.run.Stall == ExecutorsPending)
}

func (w *World) newExecutor(driver *pod) *pod {
	driver.life.created++
	p := w.newPod(driver.owner, quota.Executor, strings.TrimSuffix(driver.Name, "driver")+"exec-"+strconv.Itoa(driver.life.created), driver.Attempt)
	p.driver, p.Metadata, p.Quota = driver, driver.life.lineage, driver.life.quota
	return p
}

func (w *World) finishRun(driver *pod) {
	life := driver.life
	if !life.Running {
		return
	}
	if driver.Deletion == nil {
		driver.owner.played++
	}
	life.FinishedAt, life.ExitCode = w.Now(), life.run.ExitCode
	w.exit(driver, life.run.ExitCode)
	if !life.run.LeavesExecutors {
		w.terminate(driver.executors())
	}
}

// stopDriver is the kubelet's work on a driver that is deleted.
func (w *World) stopDriver(driver *pod) {
	switch life := driver.life; {
	case life.Running:
		w.exit(driver, life.signalCode())
	case !life.Started && !driver.Ended():
		w.reportPhase(driver, lifecycle.PodFailed)
	}
}

func (life *driverLife) signalCode() int32 {
	if life.run.CleanOnSignal {
		return 0
	}
	return signalExit
}

// endContainer returns the phase that follows from the exit.
func (w *World) endContainer(driver *pod, code int32) lifecycle.Phase {
	life := driver.life
	life.EndedAt = w.Now()
	life.Running, life.exit = false, &lifecycle.Exit{Code: code, Reason: "Completed", At: w.Now().Add(life.ClockSkew).Truncate(time.Second)}
	if code == 0 {
		return lifecycle.PodSucceeded
	}
	log := life.run.Log
	life.exit.Message, life.exit.Partial = log[max(0, len(log)-logTailBytes):], len(log) >= logTailBytes
	if life.exit.Reason = "Error"; life.starved {
		life.exit.Reason = "OOMKilled"
	}
	return lifecycle.PodFailed
}

// exit ends the container. The kubelet reports that first, and the final phase later.
func (w *World) exit(driver *pod, code int32) {
	phase, delay := w.endContainer(driver, code), driver.owner.script.ReportDelay
	if delay == 0 {
		driver.showExit()
		w.reportPhase(driver, phase)
		return
	}
	w.After(delay, func() {
		if !driver.gone && !driver.lost {
			driver.showExit()
			w.podsChanged("exited", driver)
			w.After(delay, func() { w.reportPhase(driver, phase) })
		}
	})
}

func (p *pod) showExit() {
	p.Ready, p.Containers, p.life.Reported = false, slices.Clone(p.Containers), true
	p.Containers[0].Ready, p.Containers[0].Exit = false, p.life.exit
	p.OutOfMemory = p.life.starved
}

// reportPhase writes a final phase, after which the kubelet deletes a terminating pod for good.
func (w *World) reportPhase(p *pod, phase lifecycle.Phase) {
	if p.gone || p.lost {
		return
	}
	p.Phase, p.Ready = phase, false
	w.podsChanged("ended", p)
	if p.Deletion != nil || p.life == nil {
		w.deleteAtOnce(p)
	}
}
