package connect

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1alpha1"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

var phases = []lifecycle.Phase{lifecycle.PodPending, lifecycle.PodRunning, lifecycle.PodSucceeded, lifecycle.PodFailed, lifecycle.PodUnknown}

func wordFor(phase lifecycle.Phase) string { return strings.ToLower(string(phase)) }

func isServerPodReady(c v1.Condition) bool { return c.Type == v1alpha1.ConditionServerPodReady }

// Summary implements [kinds.Resource].
func (c *SparkConnect) Summary() kinds.Summary {
	if record := c.Status.Firesteel; record != nil {
		return kubeflow.RecordSummary(record)
	}
	current := c.takenOver().Current()
	return kinds.Summary{State: current.State, Since: current.At}
}

// ReadStatus implements [kinds.Resource].
func (c *SparkConnect) ReadStatus() (status lifecycle.Status) {
	stored := &c.Status
	if stored.Firesteel == nil {
		status = c.takenOver()
	} else {
		status = kubeflow.ReadRecord(stored.Firesteel, slices.DeleteFunc(slices.Clone(stored.Conditions), isServerPodReady), c.CreationTimestamp)
	}
	status.Exposure.Service, status.Roster.Census.DriverIP = stored.Server.ServiceName, stored.Server.PodIP
	for _, phase := range phases {
		*status.Roster.Census.Count(phase) = stored.Executors[wordFor(phase)]
	}
	return status
}

// takenOver reads a status that Kubeflow's operator wrote. That has a pod as soon as it names one, and the pod tells the rest.
func (c *SparkConnect) takenOver() lifecycle.Status {
	if c.Status.Server.PodName == "" {
		return lifecycle.Status{}
	}
	// Not before the creation, which would stand for a restore from a backup.
	created := c.CreationTimestamp.UTC()
	since := slices.MaxFunc([]time.Time{created, apache.ParseTime(c.storedReadiness().LastTransitionTime, created)}, time.Time.Compare)
	return lifecycle.Status{
		History: lifecycle.History{{State: lifecycle.Submitted, At: created}, {Key: 1, State: lifecycle.DriverRequested, At: since}},
		Tally:   lifecycle.Tally{Submissions: 1, Executions: 1, At: since, Executed: true},
		Driver:  lifecycle.Driver{Name: c.Status.Server.PodName},
	}
}

// takeover is when the status was last written before the operator took the server over, if it did.
func (c *SparkConnect) takeover() string {
	if record := c.Status.Firesteel; record != nil {
		return record.Takeover
	}
	return c.Status.LastUpdateTime
}

func (c *SparkConnect) storedReadiness() v1.Condition {
	if at := slices.IndexFunc(c.Status.Conditions, isServerPodReady); at >= 0 {
		return c.Status.Conditions[at]
	}
	return v1.Condition{}
}

// EncodeStatus implements [kinds.Resource].
func (c *SparkConnect) EncodeStatus(status lifecycle.Status) json.RawMessage {
	stored, census, changed := &c.Status, status.Roster.Census, lastChange(status)
	next := v1alpha1.SparkConnectStatus{
		// The Service outlives each attempt, and its exposure.
		Server:    v1alpha1.ServerStatus{PodIP: census.DriverIP, ServiceName: cmp.Or(status.Exposure.Service, stored.Server.ServiceName)},
		StartTime: cmp.Or(stored.StartTime, changed), LastUpdateTime: changed, ObservedGeneration: status.ObservedGeneration,
		Executors: map[string]int64{},
	}
	if state := status.Current().State; state.Running() || state.Stopping() && status.Tally.Executed {
		next.Server.PodName = c.podName()
	}
	for _, phase := range phases {
		if count := *census.Count(phase); count > 0 {
			next.Executors[wordFor(phase)] = count
		}
	}
	var readiness v1.Condition
	next.State, readiness = describe(status)
	if readiness.LastTransitionTime = changed; readiness.Status == c.storedReadiness().Status {
		readiness.LastTransitionTime = cmp.Or(c.storedReadiness().LastTransitionTime, changed)
	}
	next.Firesteel, next.Conditions = kubeflow.WriteRecord(status, stored.Firesteel)
	next.Firesteel.Takeover, next.Conditions = c.takeover(), slices.Insert(next.Conditions, 0, readiness)
	return specjson.Encode(next)
}

// describe returns the state, and the condition ServerPodReady without its time.
func describe(status lifecycle.Status) (state string, readiness v1.Condition) {
	readiness = v1.Condition{Type: v1alpha1.ConditionServerPodReady, Status: string(metav1.ConditionFalse), Reason: "ServerPodNotReady"}
	ready, _ := status.Condition(lifecycle.ConditionReady)
	stalled, _ := status.Condition(lifecycle.ConditionStalled)
	suspended, _ := status.Condition(lifecycle.ConditionSuspended)
	switch {
	case ready.True:
		readiness.Status, readiness.Reason, readiness.Message = string(metav1.ConditionTrue), v1alpha1.ConditionServerPodReady, "The server is ready."
		return v1alpha1.Ready, readiness
	case stalled.True && !suspended.True:
		// An edit that is refused too is the later cause.
		if readiness.Message = stalled.Message; status.Ended(lifecycle.Application) {
			edit, _ := status.Condition(lifecycle.ConditionUpToDate)
			readiness.Message = cmp.Or(edit.Message, stalled.Message)
		}
		return v1alpha1.Failed, readiness
	}
	readiness.Message = cmp.Or(ready.Message, status.Current().Message, "The server is not ready.")
	return v1alpha1.NotReady, readiness
}

// lastChange is the latest time in a status.
func lastChange(status lifecycle.Status) string {
	times := []time.Time{status.Current().At, status.Roster.At}
	for _, condition := range status.Conditions {
		times = append(times, condition.Since)
	}
	return apache.FormatTime(slices.MaxFunc(times, time.Time.Compare).Truncate(time.Second))
}
