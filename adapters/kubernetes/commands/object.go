package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/readers"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Object is one version of a stored resource.
type Object struct {
	*unstructured.Unstructured
	Type *Type
	// A schedule has the first of these, and all else the next two.
	schedule scheduled.Schedule
	typed    kinds.Resource
	status   lifecycle.Status
	redactor func() *redact.Redactor
}

func (t *Type) decode(stored *unstructured.Unstructured) (*Object, error) {
	o := &Object{Unstructured: stored, Type: t}
	var typed runtime.Object
	if t.schedules != nil {
		o.schedule = t.schedules.New()
		typed = o.schedule
	} else {
		o.typed = t.kind.New()
		typed = o.typed
	}
	raw, err := stored.MarshalJSON()
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(raw, typed)
	}
	if err != nil && t.kind.Salvage != nil {
		o.typed, err = t.kind.Salvage(raw)
	}
	if err != nil {
		return nil, redact.New(nil, redact.Find(stored.Object, nil)).Error(fmt.Errorf("read %s: %w", o, err))
	}
	if o.schedule != nil {
		o.redactor = sync.OnceValue(func() *redact.Redactor { return redact.New(nil, scheduled.Secrets(o.schedule, nil)...) })
		return o, nil
	}
	o.status = o.typed.ReadStatus()
	o.redactor = sync.OnceValue(func() *redact.Redactor { return readers.Of(nil, t.kind, o.typed).Redactor() })
	return o, nil
}

// String is for messages: "SparkApplication jobs/pi".
func (o *Object) String() string { return o.Type.Kind + " " + o.GetNamespace() + "/" + o.GetName() }

// Ref names the object on a command line: "sparkapp/pi".
func (o *Object) Ref() string { return o.Type.Word() + "/" + o.GetName() }

// within returns a context whose errors and notes are rid of the object's secrets.
func (o *Object) within(ctx context.Context) context.Context {
	return redact.NewContext(ctx, o.redactor)
}

func (o *Object) safe(text string) string {
	if text == "" {
		return ""
	}
	return safe(o.redactor(), text)
}

// Outcome is Succeeded or Failed once it is final, and empty until then.
func (o *Object) Outcome() lifecycle.State {
	if o.status.Outcome == "" && o.typed != nil && kinds.Ended(o.typed) {
		return o.status.Verdict() // The Java operator stores none.
	}
	return o.status.Outcome
}

// message is the operator's last word on why it waits, or how it ended.
func (o *Object) message() string {
	if stop, stopped := o.status.History.Stop(); stopped {
		return stop.Message
	}
	failure, _ := o.status.Condition(lifecycle.ConditionFailed)
	ready, _ := o.status.Condition(lifecycle.ConditionReady)
	return cmp.Or(failure.Message, ready.Message, o.status.Current().Message)
}

// Cause says why the object waits, or how it ended, as its status has it.
func (o *Object) Cause() string {
	if len(o.status.History) == 0 {
		return unseen + ": No operator has stored a status for it."
	}
	reason := cmp.Or(o.status.Reason(), string(o.Outcome()), string(o.status.Current().State))
	cause := because(reason, o.message())
	if lost := o.status.ExecutorFailure; o.Outcome() == lifecycle.Failed && lost.Attempt == o.status.Attempt.ID && !strings.Contains(cause, lost.Message) {
		cause += "\n" + lost.Message
	}
	return o.safe(cause)
}

// unseen is the reason of a resource that has no status.
const unseen = "Unseen"

// previousFailure says which attempt failed before this one and how, if one did and the status still holds that.
func (o *Object) previousFailure() (attempt, message string) {
	earlier := o.status.History[:len(o.status.History)-len(o.status.History.Attempt())]
	if previous := o.status.Previous; previous != nil {
		earlier = slices.Concat(previous.History, earlier)
	}
	if stop, _ := earlier.Stop(); stop.State.Failure() {
		return fmt.Sprintf("Attempt %d failed", max(0, o.status.Attempt.ID-1)), o.safe(cmp.Or(stop.Message, string(stop.State)))
	}
	return "", ""
}

func because(reason, message string) string {
	if message = strings.TrimSpace(message); message == "" {
		return reason
	}
	return reason + ": " + message
}

func (o *Object) text(path ...string) string {
	value, _, _ := unstructured.NestedString(o.Object, path...)
	return value
}

// policy is an application's as far as its spec tells, and zero for anything else.
func (o *Object) policy() application.Policy {
	if app, is := o.typed.(kinds.Application); is {
		return app.Policy(kinds.Options{})
	}
	return application.Policy{}
}

// elsewhere reports whether its pods are on a worker cluster.
func (o *Object) elsewhere() bool { return kinds.Managed(o.typed) || o.policy().Delegated }

func (o *Object) suspended() bool {
	suspend, _, _ := unstructured.NestedBool(o.Object, "spec", "suspend")
	return suspend
}
