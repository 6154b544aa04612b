package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
)

// LogOptions choose a log.
type LogOptions struct {
	// Executor is the ID of an executor or the number of a worker. Empty is the driver or the master.
	Executor string
	// Container defaults to Spark's.
	Container string
	Follow    bool
	// Tail is how many of the last lines to start with. Nil is all.
	Tail *int64
}

// Logs copies a pod's log to out. For a pod that is gone, it writes the cause that the status holds.
func (c *Client) Logs(ctx context.Context, o *Object, options LogOptions, out io.Writer) error {
	if o.Type.Class == Schedules {
		return fmt.Errorf("%s has no log: ask for one of its runs, which have the label %s=%s", o, o.Type.schedules.Runs.ScheduleLabel, o.GetName())
	}
	ctx = o.within(ctx)
	role, follower := o.roles()
	if options.Executor != "" {
		role = follower
	}
	pods, err := c.pods(ctx, o, role)
	if err != nil {
		return err
	}
	var pod *corev1.Pod
	var ids []string
	for _, candidate := range pods {
		if ids = append(ids, idOf(candidate)); options.Executor == "" || idOf(candidate) == options.Executor {
			pod = candidate
		}
	}
	if err := checkContainer(pod, options.Container); err != nil {
		return err
	}
	if options.Follow && options.Executor == "" && o.Type.Class != Clusters && o.Outcome() == "" {
		last, err := c.Follow(ctx, o, options, out)
		if err == nil {
			c.note(last.Cause())
		}
		return err
	}
	if pod == nil {
		return c.storedCause(ctx, o, options.Executor, ids, out)
	}
	return c.logOf(ctx, o, pod, options, out)
}

func (c *Client) logOf(ctx context.Context, o *Object, pod *corev1.Pod, options LogOptions, out io.Writer) error {
	container := cmp.Or(options.Container, o.sparkContainer(pod))
	switch started, ended := progress(pod, container); {
	case !started && ended && options.Executor == "":
		c.notef(ctx, "Container %s of pod %s never started. The status holds this:", container, pod.Name)
		_, err := fmt.Fprintln(out, o.Cause())
		return err
	case !started:
		return fmt.Errorf("container %s of pod %s has not started. %s", container, pod.Name, o.Cause())
	}
	err := c.newLog(pod, container, options, out).copy(ctx, context.Background())
	if apierrors.IsNotFound(err) {
		return c.storedCause(ctx, o, options.Executor, nil, out)
	}
	return failed(ctx, err, "read the log of pod %s", pod.Name)
}

func checkContainer(pod *corev1.Pod, name string) error {
	if pod == nil || name == "" {
		return nil
	}
	var names []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, container.Name)
	}
	if slices.Contains(names, name) {
		return nil
	}
	return fmt.Errorf("pod %s has no container %s: ask for %s", pod.Name, name, problem.OneOf(names))
}

// storedCause stands in for the log of a pod that is not there.
func (c *Client) storedCause(ctx context.Context, o *Object, executor string, present []string, out io.Writer) error {
	leader, follower := o.roles()
	var cause string
	previous, how := o.previousFailure()
	switch lost := o.status.ExecutorFailure; {
	case executor != "" && strings.HasSuffix(lost.Pod, "-exec-"+executor):
		cause, leader = o.safe(because(lost.Reason, lost.Message)), follower
	case executor != "" && len(present) > 0:
		return fmt.Errorf("%s has no pod of %s %s: ask for %s", o, follower, executor, problem.OneOf(present))
	case executor != "":
		return fmt.Errorf("%s has no %s pods, and its status holds nothing on %[2]s %[3]s. %s", o, follower, executor, o.Cause())
	case o.Outcome() != "" || o.status.Current().State.Stopping():
		cause = o.Cause()
	case o.elsewhere():
		return fmt.Errorf("%s has its pods on a worker cluster: ask that one, with --context. %s", o, o.Cause())
	case previous != "":
		cause = because(previous, how)
	default:
		return fmt.Errorf("%s has no %s pod now. %s", o, leader, o.Cause())
	}
	c.notef(ctx, "The %s pod is gone, and its log with it. The status holds this:", leader)
	_, err := fmt.Fprintln(out, cause)
	return err
}
