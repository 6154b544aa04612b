package memory

import (
	"fmt"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Call is one call of a port.
type Call struct {
	// Method is the port and its method, such as "Store.SaveStatus", "Drivers.Launch" or "Quota.Release".
	Method string
	Ref    Ref
	// Part is set for "Clusters.Delete".
	Part ports.Part
	// Write is set for a call that asks for a change. Cached is set for a read that needs no server.
	Write, Cached bool
}

// Fault says how a call fails. The zero value lets it succeed.
type Fault struct {
	// Err is what the call returns. It should wrap one of the classes in package plan.
	Err error
	// Crash ends the operator: the rest of its pass has no effect, and its work queue is lost.
	Crash bool
	When  Timing
}

// Timing says how much of a failing call takes effect.
type Timing int

// The timings. Midway leaves a driver without what it needs, or a cluster with only its master. For calls
// other than "Drivers.Launch" and "Clusters.Apply" it is the same as Before.
const (
	Before Timing = iota
	Midway
	After
)

var errDown = fmt.Errorf("%w: the operator is down", plan.ErrUnreachable)

// call runs effect under the hook.
func (w *World) call(c Call, effect func() error) error {
	return w.callInTwo(c, nil, effect)
}

// callInTwo runs a call whose first half, if there is one, can take effect alone.
func (w *World) callInTwo(c Call, first, rest func() error) error {
	var fault Fault
	if w.options.Hook != nil && !w.operator.down {
		fault = w.options.Hook(c)
	}
	if w.operator.down {
		return errDown
	}
	if c.Write {
		w.writes++
	}
	fails := fault.Err != nil || fault.Crash
	var err error
	if first != nil && (!fails || fault.When >= Midway) {
		err = first()
	}
	if err == nil && (!fails || fault.When == After) {
		err = rest()
	}
	if !fails {
		return err
	}
	if fault.Crash {
		fault.Err = errDown
		defer w.Crash()
	}
	when := map[Timing]string{Before: "before", Midway: "midway through", After: "after"}[fault.When]
	w.emit(Change{Ref: c.Ref, Subject: OfOperator, Verb: "fault", Detail: fmt.Sprintf("%s %s: %v", when, strings.TrimSpace(c.Method+" "+string(c.Part)), fault.Err)})
	return fault.Err
}

func reading(method string, resource ports.Resource, freshness ports.Freshness) Call {
	return Call{Method: method, Ref: Ref{resource.Kind, resource.Key}, Cached: freshness == ports.Cached}
}

func writing(method string, resource ports.Resource) Call {
	return Call{Method: method, Ref: Ref{resource.Kind, resource.Key}, Write: true}
}
