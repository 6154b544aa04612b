package chaos_test

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

// meddle does one thing that a user, a node or the queue might.
func (r *run) meddle(ref memory.Ref) {
	if r.calm {
		return
	}
	defer r.checkExplained(ref)
	switch r.dice.IntN(22) {
	case 0, 1:
		r.Suspend(ref)
	case 2, 3:
		r.Resume(ref)
	case 4:
		r.Delete(ref)
		r.After(r.upTo(time.Minute), func() { r.create(ref) })
	case 5:
		r.create(ref)
		r.Touch(ref)
	case 6, 7:
		r.edit(ref)
	case 8:
		r.Evict(ref, pick(r, "Preempted", "PodsReadyTimeout"))
	case 9:
		r.Deactivate(ref)
		r.After(r.upTo(3*time.Minute), func() { r.Activate(ref) })
	case 10:
		r.DeleteClaim(ref)
	case 11:
		r.DeletePart(ref, pick(r, append(companions, ports.StatefulSets)...))
	case 12:
		r.abandon(ref)
	case 13, 14:
		r.restore(ref)
	case 21:
		r.changeSurroundings(ref)
	case 20:
		if ref.Kind == lifecycle.Application {
			r.Kill(ref)
		}
	default:
		if pods := r.Inspect(ref).Pods; len(pods) > 0 {
			r.strike(ref, pick(r, pods[0], pick(r, pods...)).Name)
		}
	}
}

// strike does to a pod what a node or its administrator might.
func (r *run) strike(ref memory.Ref, pod string) {
	halt := func(ref memory.Ref, pod string) bool {
		return r.HaltPod(ref, pod, pick(r, memory.Pressure, memory.Shutdown, memory.Deadline, memory.Rejection))
	}
	drainUnseen := func(ref memory.Ref, pod string) bool {
		r.Crash()
		return r.DrainPod(ref, pod)
	}
	crashAll := func(ref memory.Ref, _ string) bool {
		for i, each := range r.Inspect(ref).Pods {
			r.After(time.Duration(i)*r.upTo(10*time.Second), func() { r.CrashExecutor(ref, each.Name, pick[int32](r, 1, 52, 137)) })
		}
		return true
	}
	pick(r, crashAll, r.DeletePod, r.DrainPod, drainUnseen, r.ForcePod, r.LoseNode, r.FailReadiness, r.ExhaustMemory, halt, halt)(ref, pod)
}

// haunt acts while a driver's exit is fresh, which random times would seldom hit.
func (r *run) haunt(ref memory.Ref) {
	if ref.Kind != lifecycle.Application || !r.chance(0.5) {
		return
	}
	var haunted string
	var watch func()
	watch = func() {
		if now := r.Inspect(ref); len(now.Runs) > 0 && len(now.Pods) > 0 {
			if last := now.Runs[len(now.Runs)-1]; !last.FinishedAt.IsZero() && last.UID != haunted {
				haunted = last.UID
				pick(r, func() { r.meddle(ref) }, func() { r.Suspend(ref) }, func() { r.strike(ref, now.Pods[0].Name) })()
			}
		}
		if r.Elapsed() < stormLength-time.Minute {
			r.After(r.upTo(20*time.Second), watch)
		}
	}
	watch()
}

// abandon removes a resource without its clean-up.
func (r *run) abandon(ref memory.Ref) {
	switch r.dice.IntN(4) {
	case 0:
		r.Delete(ref)
		r.After(r.upTo(10*time.Second), func() { r.StripFinalizer(ref) })
	case 1:
		r.DeleteNamespace(ref.Key.Namespace)
	default:
		r.Orphan(ref)
	}
	if r.chance(0.5) {
		r.After(r.upTo(2*time.Minute), func() { r.create(ref) })
	}
}

// restore backs an application up, deletes it, and brings it back.
func (r *run) restore(ref memory.Ref) {
	backup, saved := r.Backup(ref)
	if !saved {
		return
	}
	policy := r.Policy(ref)
	steps := memory.RestoreSteps{
		Resource: r.upTo(pick(r, time.Second, 30*time.Second)), Status: pick(r, nil, new(r.upTo(5*time.Second))),
		Created: func() { r.Expect(ref, policy) },
	}
	if steps.Status != nil {
		// It may overwrite a status that tells of a claim or a launch.
		r.mayLeakClaim[ref], r.mayLeakObjects[ref] = true, true
	}
	r.Delete(ref)
	r.After(r.upTo(3*time.Minute), func() { r.Restore(backup, steps) })
}

func (r *run) edit(ref memory.Ref) {
	change := func(spec *plan.Spec) {
		switch r.dice.IntN(6) {
		case 0:
			spec.Invalid, spec.AwaitsDefaults = pick(r, "", "the edit is wrong"), false
		case 1:
			spec.Demand.Queue = pick(r, "", story.Queue)
		default:
			story.Resize(spec, pick[int32](r, 1, 2, 3))
			if spec.Inherited.Digest != "" {
				spec.Inherited.Digest = spec.Digest
			}
		}
	}
	if ref.Kind == lifecycle.Application {
		r.EditApplication(ref.Key, func(p *application.Policy) {
			// Such a digest covers all of the spec, and an edit may rename what stands in front of the driver.
			if change(&p.Spec); p.RerunsOnEdit {
				p.Digest = fmt.Sprint(p.Demand.PodSets[1].Count, p.Invalid != "" && !p.AwaitsDefaults)
				p.Companions = []lifecycle.Companion{{Kind: "Service", Name: p.Digest}}
			}
		})
	} else {
		r.EditCluster(ref.Key, func(p *cluster.Policy) { change(&p.Spec) })
	}
}

// changeSurroundings changes what is no part of the spec: an application's defaults, or the namespace's label.
func (r *run) changeSurroundings(ref memory.Ref) {
	change := func(edit func(*plan.Spec)) {
		if ref.Kind == lifecycle.Application {
			r.EditApplication(ref.Key, func(p *application.Policy) { edit(&p.Spec) })
		} else {
			r.EditCluster(ref.Key, func(p *cluster.Policy) { edit(&p.Spec) })
		}
	}
	switch choice := r.dice.IntN(3); {
	case choice == 0 || ref.Kind == lifecycle.Cluster:
		change(func(spec *plan.Spec) { spec.Draining = true })
	case choice == 1:
		change(func(spec *plan.Spec) {
			if spec.Invalid == "" {
				spec.Invalid, spec.AwaitsDefaults = story.BadDefaults, true
			}
		})
	default:
		change(func(spec *plan.Spec) { story.Inherit(spec, pick[int32](r, 1, 2, 3)) })
	}
	r.After(r.upTo(3*time.Minute), func() { change(story.Recover) })
}
