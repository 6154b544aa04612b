//go:build cluster

package processnode

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

const (
	retryPause   = 200 * time.Millisecond
	minimumGrace = 2 * time.Second // as the kubelet's
)

type pod struct {
	node                        *Node
	uid                         types.UID
	namespace, name, ip, folder string
	startTime                   metav1.Time
	// object is the newest that the watch has delivered.
	object                     atomic.Pointer[corev1.Pod]
	initContainers, containers []*container

	// kept ends when the pod is deleted, wanted also when the node stops it, and tolerated when
	// its grace period is over.
	kept, wanted, tolerated context.Context
	discard, unwant, kill   context.CancelFunc

	// changed wakes the status writer.
	changed chan struct{}
	// mutex guards the fields below and the containers' statuses.
	mutex       sync.Mutex
	phase       corev1.PodPhase
	initialized bool
	rejected    *rejection
	stopped     *Stop
	// final is the phase that the pod takes once its exits have been reported.
	final corev1.PodPhase

	// hosts is the content of the hosts file, guarded by the node's mutex.
	hosts string
}

func newPod(ctx context.Context, node *Node, object *corev1.Pod, ip string) *pod {
	p := &pod{
		node: node, uid: object.UID, namespace: object.Namespace, name: object.Name, ip: ip,
		folder: filepath.Join(node.Folder, ip), startTime: metav1.Now(),
		changed: make(chan struct{}, 1), phase: corev1.PodPending,
	}
	p.object.Store(object)
	p.kept, p.discard = context.WithCancel(ctx)
	p.tolerated, p.kill = context.WithCancel(ctx)
	p.wanted, p.unwant = context.WithCancel(p.tolerated)
	for _, spec := range object.Spec.InitContainers {
		p.initContainers = append(p.initContainers, newContainer(p, spec))
	}
	for _, spec := range object.Spec.Containers {
		p.containers = append(p.containers, newContainer(p, spec))
	}
	return p
}

func (p *pod) spec() *corev1.PodSpec { return &p.object.Load().Spec }

func (p *pod) stop(object *corev1.Pod) {
	p.discard()
	p.unwant()
	time.AfterFunc(grace(object.DeletionGracePeriodSeconds), p.kill)
}

// stopFor ends a pod that nobody deleted, unless it is ending already.
func (p *pod) stopFor(why Stop) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.final != "" || p.wanted.Err() != nil {
		return
	}
	p.stopped = &why
	p.unwant()
	time.AfterFunc(grace(p.spec().TerminationGracePeriodSeconds), p.kill)
}

// watchDeadline stops the pod at its activeDeadlineSeconds, which can be added or lowered while it runs.
func (p *pod) watchDeadline(ctx context.Context) {
	for pause(ctx, retryPause) {
		if limit := p.spec().ActiveDeadlineSeconds; limit != nil && time.Since(p.startTime.Time) >= time.Duration(*limit)*time.Second {
			p.stopFor(Deadline)
			return
		}
	}
}

func grace(seconds *int64) time.Duration {
	return max(minimumGrace, time.Duration(ptr.Deref(seconds, 0))*time.Second)
}

// live takes the pod from its arrival to its removal.
func (p *pod) live(ctx context.Context) {
	reported := make(chan struct{})
	go func() {
		defer close(reported)
		p.report(ctx)
	}()
	var rejected *rejection
	persist(p.wanted, func() (err error) { rejected, err = p.admit(ctx); return err })
	phase := corev1.PodFailed
	if rejected == nil {
		p.update(func() {})
		phase = p.run()
	}
	p.update(func() { p.final, p.rejected = phase, rejected })
	<-reported

	// The logs stay until the pod is deleted.
	<-p.kept.Done()
	persist(ctx, func() error { return p.remove(ctx) })
	p.node.forget(p.uid)
	warn(p, "remove the pod's files", os.RemoveAll(p.folder))
}

func (p *pod) run() corev1.PodPhase {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	// Sidecars and volumes outlast the main containers, also when the pod is deleted.
	helping, dismiss := context.WithCancel(p.tolerated)
	defer dismiss()
	helpers.Go(func() { p.watchDeadline(helping) })
	if !persist(p.wanted, p.prepare) {
		return corev1.PodFailed
	}
	helpers.Go(func() { p.refreshVolumes(helping) })

	if !p.initialize(helping, &helpers) {
		return corev1.PodFailed
	}
	p.update(func() { p.initialized = true })
	var main sync.WaitGroup
	var failed atomic.Bool
	for _, c := range p.containers {
		main.Go(func() {
			if !c.supervise(p.wanted, p.spec().RestartPolicy) {
				failed.Store(true)
			}
		})
	}
	main.Wait()
	if failed.Load() {
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

// prepare fails while a volume's source is missing: a driver pod exists before its ConfigMap.
func (p *pod) prepare() error {
	if err := p.writeVolumes(p.wanted); err != nil {
		for _, c := range p.allContainers() {
			c.wait("ContainerCreating", err.Error())
		}
		return err
	}
	p.node.publishNames()
	return nil
}

func (p *pod) initialize(helping context.Context, sidecars *sync.WaitGroup) bool {
	policy := p.spec().RestartPolicy
	if policy == corev1.RestartPolicyAlways {
		policy = corev1.RestartPolicyOnFailure
	}
	for _, c := range p.initContainers {
		if !c.isSidecar() {
			if !c.supervise(p.wanted, policy) {
				return false
			}
			p.update(func() { c.status.Ready = true })
			continue
		}
		sidecars.Go(func() { c.supervise(helping, corev1.RestartPolicyAlways) })
		select {
		case <-c.started:
		case <-p.wanted.Done():
			return false
		}
	}
	return true
}

func (p *pod) allContainers() []*container { return slices.Concat(p.initContainers, p.containers) }

func (p *pod) remove(ctx context.Context) error {
	err := p.node.Client.CoreV1().Pods(p.namespace).Delete(ctx, p.name, metav1.DeleteOptions{
		GracePeriodSeconds: ptr.To[int64](0), Preconditions: metav1.NewUIDPreconditions(string(p.uid)),
	})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// persist repeats try until it succeeds, and reports false if ctx ends first.
func persist(ctx context.Context, try func() error) bool {
	for ctx.Err() == nil {
		if try() == nil {
			return true
		}
		pause(ctx, retryPause)
	}
	return false
}

// pause sleeps, and reports false if ctx ends first.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
