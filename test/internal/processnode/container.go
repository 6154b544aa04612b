//go:build cluster

package processnode

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const startErrorCode = 128

type container struct {
	pod    *pod
	spec   corev1.Container
	status corev1.ContainerStatus
	// started closes when the container has first started and passed its startup probe.
	started     chan struct{}
	markStarted func()
}

func newContainer(p *pod, spec corev1.Container) *container {
	c := &container{pod: p, spec: spec, started: make(chan struct{})}
	c.markStarted = sync.OnceFunc(func() { close(c.started) })
	reason := "ContainerCreating"
	if len(p.spec().InitContainers) > 0 {
		reason = "PodInitializing"
	}
	c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting(reason, "")}
	return c
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func (c *container) wait(reason, message string) {
	c.pod.update(func() { c.status.State = waiting(reason, message) })
}

func (c *container) isSidecar() bool {
	return ptr.Deref(c.spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// runFolder holds the log and the writable files of one run.
func (c *container) runFolder(restarts int32) string {
	return filepath.Join(c.pod.folder, "containers", c.spec.Name, strconv.Itoa(int(restarts)))
}

// supervise runs the container as often as the policy says, or until wanted ends. It reports
// whether the last run succeeded.
func (c *container) supervise(wanted context.Context, policy corev1.RestartPolicy) bool {
	for restarts := int32(0); ; restarts++ {
		var box *sandbox
		if !persist(wanted, func() (err error) { box, err = c.build(wanted, restarts); return err }) {
			return false
		}
		end := c.run(wanted, box, restarts)
		again := wanted.Err() == nil && (policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && end.ExitCode != 0)
		c.pod.update(func() {
			c.status.State, c.status.Ready, c.status.Started = corev1.ContainerState{Terminated: end}, false, ptr.To(false)
			if again {
				c.status.LastTerminationState, c.status.State = c.status.State, waiting("CrashLoopBackOff", "the container will be restarted")
			}
		})
		if !again || !pause(wanted, time.Second<<min(restarts, 4)) {
			return end.ExitCode == 0
		}
	}
}

func (c *container) build(ctx context.Context, restarts int32) (*sandbox, error) {
	image, err := c.pod.node.Programs.image(c.spec.Image)
	if err != nil {
		c.wait("ErrImagePull", err.Error())
		return nil, err
	}
	box, err := c.sandbox(ctx, image, c.runFolder(restarts))
	if err != nil {
		c.wait("CreateContainerConfigError", err.Error())
	}
	return box, err
}

func (c *container) run(wanted context.Context, box *sandbox, restarts int32) *corev1.ContainerStateTerminated {
	end := &corev1.ContainerStateTerminated{StartedAt: Now()}
	log, err := os.Create(filepath.Join(c.runFolder(restarts), "log"))
	var process *process
	if err == nil {
		process, err = box.start(box.command, log)
		err = errors.Join(err, log.Close())
	}
	if process == nil {
		return startError(err.Error())
	}
	c.pod.update(func() {
		c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: end.StartedAt}}
		c.status.RestartCount = restarts
	})

	healthy, condemn := context.WithCancel(wanted)
	var watchers sync.WaitGroup
	watchers.Go(func() { c.watchHealth(healthy, box, condemn) })
	select {
	case <-process.exited:
	case <-healthy.Done():
		process.stop(c.pod.tolerated, grace(c.pod.spec().TerminationGracePeriodSeconds))
	}
	condemn()
	watchers.Wait()

	end.ExitCode, end.Reason, end.FinishedAt = process.exitCode(), "Error", Now()
	if complaint, failed := c.execFailure(restarts, end.ExitCode); failed {
		return startError(complaint)
	}
	end.Message = c.terminationMessage(restarts, end.ExitCode)
	if end.ExitCode == 0 {
		end.Reason = "Completed"
	}
	return end
}

// execFailure tells a command that could not be run from one that ran and failed. Bubblewrap
// reports that only in the log.
func (c *container) execFailure(restarts, code int32) (complaint string, failed bool) {
	if code != 1 {
		return "", false
	}
	log, _ := os.ReadFile(filepath.Join(c.runFolder(restarts), "log")) // an unreadable log holds no complaint
	complaint, failed = strings.CutPrefix(string(log), "bwrap: execvp ")
	return "unable to start container process: exec: " + strings.TrimSpace(complaint), failed
}

func startError(message string) *corev1.ContainerStateTerminated {
	return &corev1.ContainerStateTerminated{ExitCode: startErrorCode, Reason: "StartError", Message: message, FinishedAt: Now()}
}
