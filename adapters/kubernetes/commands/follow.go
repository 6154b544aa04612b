package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// unseenAfter is how long an operator may take to store a first status before the user hears of it.
const unseenAfter = 10 * time.Second

var podResource = corev1.SchemeGroupVersion.WithResource("pods")

// ErrDeleted means that an application was deleted before it had an outcome.
var ErrDeleted = errors.New("deleted before it ended")

// Follow notes why an application waits, and copies the log of each of its drivers to out.
// It returns the application once that has its outcome and the logs have ended.
func (c *Client) Follow(ctx context.Context, o *Object, options LogOptions, out io.Writer) (*Object, error) {
	ctx, cancel := context.WithCancelCause(o.within(ctx))
	defer cancel(nil)
	options.Follow = true
	logs := &driverLogs{client: c, of: o, options: options, out: out, fail: cancel, seen: map[types.UID]bool{}}
	if o.elsewhere() {
		c.note("It runs on a worker cluster, so its log is not here.")
	}
	finish := logs.start(ctx)

	last, err := c.narrate(ctx, o)
	if err != nil && !errors.Is(err, ErrDeleted) {
		cancel(err) // The driver may run on, so there is no end of its log to wait for.
	}
	finish(last)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return last, err
}

// narrate notes each step of an application, and returns its last version.
func (c *Client) narrate(ctx context.Context, o *Object) (last *Object, failure error) {
	silence := time.AfterFunc(unseenAfter, func() {
		c.notef(ctx, "%s Check that one runs, and that it watches namespace %s.", o.Cause(), o.GetNamespace())
	})
	defer silence.Stop()
	said, attempt := "", o.status.Attempt.ID
	tell := func(next *Object) {
		if last = next; len(next.status.History) == 0 {
			return
		}
		silence.Stop()
		step := next.step()
		// A backoff's message may quote the cause.
		if previous, how := next.previousFailure(); next.status.Attempt.ID != attempt && !strings.Contains(step, how) {
			c.note(because(previous, how))
		}
		if attempt = next.status.Attempt.ID; step != "" && step != said {
			c.note(step)
			said = step
		}
	}
	tell(o)
	changes := c.watchOne(o.Type.resource(), o, func(stored *unstructured.Unstructured, _ bool) bool {
		if stored == nil {
			return true
		}
		var next *Object
		if next, failure = o.Type.decode(stored); failure == nil {
			tell(next)
		}
		return failure != nil || last.Outcome() != ""
	})
	changes.troubled = func(err error) { c.notef(ctx, "warning: %s; trying again", failed(ctx, err, "watch %s", o)) }
	if err := changes.run(ctx); err != nil {
		return last, failed(ctx, err, "watch %s", o)
	}
	if failure == nil && last.Outcome() == "" {
		failure = fmt.Errorf("%s was %w", o, ErrDeleted)
	}
	return last, failure
}

// step is empty for a stop, which is told once it is known whether another attempt follows.
// While the driver runs, its log says more than the executor counts would.
func (o *Object) step() string {
	switch state := o.status.Current().State; {
	case state.Stopping() || state.Terminal() || o.Outcome() != "":
		return ""
	case state.Running() && state != lifecycle.DriverRequested:
		return string(state)
	}
	return o.Cause()
}

// driverLogs copies the logs of an application's drivers, one after the other.
type driverLogs struct {
	client  *Client
	of      *Object
	options LogOptions
	out     io.Writer
	fail    context.CancelCauseFunc

	seen map[types.UID]bool
	// These are of the latest log: endAttempt says that it should end, and done is closed when it has.
	endAttempt context.CancelFunc
	done       chan struct{}
}

// start watches for drivers until finish is called, which returns once their logs have ended.
func (d *driverLogs) start(ctx context.Context) (finish func(last *Object)) {
	selector, possible := d.of.selector(quota.Driver)
	if !possible {
		return func(*Object) {}
	}
	drivers := &watcher{
		client: d.client, resource: podResource, namespace: d.of.GetNamespace(), options: metav1.ListOptions{LabelSelector: selector},
		see: func(stored *unstructured.Unstructured, _ bool) bool {
			pod := &corev1.Pod{}
			if runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, pod) == nil && podfacts.OwnedBy(pod, d.of.GetUID()) {
				d.attach(ctx, pod)
			}
			return false
		},
	}
	watching, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := drivers.run(watching); watching.Err() == nil {
			d.client.notef(ctx, "warning: the log is not shown: %s", failed(ctx, err, "watch pods"))
		}
	})
	return func(last *Object) {
		stop()
		running.Wait()
		// The outcome may have arrived before the news of its pod. The watch has told of any failure.
		pods, _ := d.client.pods(ctx, last, quota.Driver)
		for _, pod := range pods {
			d.attach(ctx, pod)
		}
		if d.done != nil {
			d.endAttempt()
			<-d.done
		}
	}
}

func (d *driverLogs) attach(ctx context.Context, pod *corev1.Pod) {
	container := cmp.Or(d.options.Container, d.of.sparkContainer(pod))
	if started, _ := progress(pod, container); !started || d.seen[pod.UID] {
		return
	}
	log := d.client.newLog(pod, container, d.options, d.out)
	if d.done != nil {
		d.endAttempt()
		log.turn, log.options.TailLines = d.done, nil
	}
	over, endAttempt := context.WithCancel(context.Background())
	done := make(chan struct{})
	d.seen[pod.UID], d.endAttempt, d.done = true, endAttempt, done
	go func() {
		defer close(done)
		switch err := log.copy(ctx, over); {
		case errors.As(err, &writeError{}):
			d.fail(fmt.Errorf("write the log: %w", err))
		case err != nil && ctx.Err() == nil:
			d.client.notef(ctx, "warning: %s", failed(ctx, err, "the log of pod %s is missing or incomplete", pod.Name))
		}
		if log.turn != nil {
			<-log.turn
		}
	}()
}
