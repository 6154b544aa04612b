// Package cases holds the ways in which a real kubelet ends a driver: the pod statuses that it
// wrote, and the result that the operator must reach from them.
//
// The tests in test/kubelet play and record the cases. Others replay them, or hold a fake kubelet
// to them.
package cases

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Spark is the name of the driver's own container in every case.
const Spark = "spark"

// Result is how an attempt ends.
type Result struct {
	State string
	// Says lists parts of the message.
	Says []string
}

// Case says what is right for one way of ending.
type Case struct {
	Result
	// Unseen is set where a limit of the guarantees applies: it is the result for an operator that
	// saw nothing between the running driver and the last version.
	Unseen *Result
	// Unmarked is set where the kubelet does not always say that it stopped the driver. It is the
	// result when it did not, which is a limit too.
	Unmarked *Result
}

func result(state string, says ...string) Result { return Result{State: state, Says: says} }

var (
	succeeded = result("Succeeded")
	drained   = result("DriverEvicted", "EvictionByEvictionAPI")
	deleted   = result("Failed", "deleted")
	signalled = result("Failed", "code 143")
)

// All has the cases by name. A number at the end of a name is the code with which the driver exits
// on SIGTERM.
var All = map[string]Case{
	"succeeds":         {Result: succeeded},
	"succeeds-at-once": {Result: succeeded},
	"fails":            {Result: result("Failed", "code 1")},

	"termination-message": {Result: result("Failed", "code 1", "the table is missing")},
	"log-of-many-lines":   {Result: result("Failed", "code 1", "line 200")},
	"log-of-long-lines":   {Result: result("Failed", "code 1", "line 200")},
	"log-of-a-success":    {Result: succeeded},

	"deleted-0":             {Result: deleted, Unseen: &succeeded},
	"deleted-143":           {Result: deleted, Unseen: &signalled},
	"drained-0":             {Result: drained},
	"drained-143":           {Result: drained},
	"succeeds-then-drained": {Result: succeeded},

	"shutdown-0":        {Result: result("DriverEvicted", "node shutdown")},
	"shutdown-143":      {Result: result("DriverEvicted", "Terminated", "node shutdown")},
	"disk-pressure-0":   {Result: result("DriverEvicted", "ephemeral-storage")},
	"disk-pressure-143": {Result: result("DriverEvicted", "Evicted", "ephemeral-storage")},
	"critical-pod-0":    {Result: result("DriverEvicted", "critical pod")},
	"critical-pod-143":  {Result: result("DriverEvicted", "Preempting", "critical pod")},

	"storage-limit-0":   {Result: result("DriverEvicted", "Evicted", "ephemeral"), Unmarked: &succeeded},
	"storage-limit-143": {Result: result("DriverEvicted", "Evicted", "ephemeral")},
	"deadline-0":        {Result: result("Failed", "DeadlineExceeded")},
	"deadline-143":      {Result: result("Failed", "DeadlineExceeded")},

	"rejected-for-cpu":        {Result: result("SchedulingFailure", "OutOfcpu")},
	"rejected-for-affinity":   {Result: result("SchedulingFailure", "NodeAffinity")},
	"rejected-in-shutdown":    {Result: result("SchedulingFailure", "NodeShutdown")},
	"rejected-under-pressure": {Result: result("DriverEvicted", "Evicted", "DiskPressure")},
	"rejected-on-restart-0":   {Result: result("DriverEvicted", "NodeAffinity"), Unmarked: &succeeded},
	"rejected-on-restart-143": {Result: result("DriverEvicted", "NodeAffinity"), Unmarked: &signalled},

	"out-of-memory":       {Result: result("Failed", "code 137", "out of memory")},
	"child-out-of-memory": {Result: result("Failed", "code 137", "out of memory")},
	"non-root-by-name":    {Result: result("DriverStartTimedOut", "CreateContainerConfigError", "non-numeric user")},
	"non-root-by-number":  {Result: succeeded},
	"sidecar-crashes":     {Result: succeeded},
	"sidecar-143":         {Result: succeeded},
	"init-fails":          {Result: result("Failed", "prepare", "code 2")},
	"no-such-command":     {Result: result("Failed", "code 128", "StartError", "/no/such/command")},
	"reboot":              {Result: result("Failed", "code 255", "node")},
	"frozen":              {Result: succeeded},
}

// Given returns the right result for an operator that first learns of the end from that version.
func (c Case) Given(end Version) Result {
	if c.Unmarked != nil && end.Status.Reason == "" && end.Condition(corev1.DisruptionTarget).Status != corev1.ConditionTrue {
		return *c.Unmarked
	}
	return c.Result
}

// Possible returns the right results for an operator that watches, and so may skip any version.
func (c Case) Possible(recording Recording) []Result {
	var results []Result
	for _, version := range recording.Versions {
		if version.Ended() {
			results = append(results, c.Given(version))
		}
	}
	return slices.CompactFunc(results, func(a, b Result) bool { return a.State == b.State })
}
