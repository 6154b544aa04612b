package kubeflow

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

var executorStates = map[lifecycle.Phase]string{
	lifecycle.PodPending: v1beta2.StatePending, lifecycle.PodRunning: v1beta2.StateRunning,
	lifecycle.PodSucceeded: v1beta2.StateCompleted, lifecycle.PodFailed: v1beta2.StateFailed,
}

// Summary implements [kinds.Resource].
func (app *SparkApplication) Summary() kinds.Summary {
	if record := app.Status.Firesteel; record != nil {
		return RecordSummary(record)
	}
	current := app.takenOver().Current()
	return kinds.Summary{State: current.State, Since: current.At}
}

// ReadStatus implements [kinds.Resource].
func (app *SparkApplication) ReadStatus() (status lifecycle.Status) {
	stored := &app.Status
	if stored.Firesteel == nil {
		status = app.takenOver()
	} else {
		status = ReadRecord(stored.Firesteel, stored.Conditions, app.CreationTimestamp)
	}
	ui := stored.DriverInfo
	status.Exposure = lifecycle.Exposure{
		Done: status.Exposure.Done, Service: ui.WebUIServiceName, Port: ui.WebUIPort, Address: ui.WebUIAddress,
		Ingress: ui.WebUIIngressName, URL: ui.WebUIIngressAddress,
	}
	for name, state := range stored.ExecutorState {
		listed := lifecycle.ListedPod{Name: name, Phase: lifecycle.PodUnknown}
		for phase, word := range executorStates {
			if word == state {
				listed.Phase = phase
			}
		}
		status.Roster.Executors = append(status.Roster.Executors, listed)
	}
	slices.SortFunc(status.Roster.Executors, lifecycle.ListedPod.Compare)
	return status
}

// EncodeStatus implements [kinds.Resource]. Kubeflow's own fields always say enough for its operator to go on from them.
func (app *SparkApplication) EncodeStatus(status lifecycle.Status) json.RawMessage {
	next := app.Status
	if !kinds.Ended(app) || !status.Ended(lifecycle.Application) {
		next = app.describe(status)
	}
	next.Firesteel, next.Conditions = WriteRecord(status, app.Status.Firesteel)
	next.Firesteel.Takeover, next.ObservedGeneration = app.takeover(), status.ObservedGeneration
	return specjson.Encode(next)
}

func (app *SparkApplication) describe(status lifecycle.Status) v1beta2.SparkApplicationStatus {
	state, tally, ui := status.Current().State, status.Tally, status.Exposure
	next := v1beta2.SparkApplicationStatus{
		ApplicationState: v1beta2.ApplicationState{State: app.stateOf(status)}, SubmissionID: status.SubmissionID,
		SubmissionAttempts: int32(min(tally.Submissions, math.MaxInt32)), ExecutionAttempts: int32(min(tally.Executions, math.MaxInt32)),
		LastSubmissionAttemptTime: optionalTime(tally.At.Truncate(time.Second)),
	}
	if state.Waiting() && status.Launch == nil {
		return next
	}
	suspended := next.ApplicationState.State == v1beta2.StateSuspended
	if !suspended || tally.Submissions > 0 {
		next.SubmissionID = cmp.Or(status.SubmissionID, SubmissionID(app.UID, app.takeover(), status.Attempt.ID))
	}
	if suspended { // Its pods and Services are gone, so nothing may point to them.
		return next
	}
	next.DriverInfo = v1beta2.DriverInfo{
		PodName: cmp.Or(app.Spec.Driver.PodName, app.Spec.SparkConf[submit.KeyPodName], app.Name+"-driver"), WebUIServiceName: ui.Service,
		WebUIPort: ui.Port, WebUIAddress: ui.Address, WebUIIngressName: ui.Ingress, WebUIIngressAddress: ui.URL,
	}
	// Until this attempt has a driver, the status names an earlier one.
	if launched := !state.Waiting() && tally.Executed; launched || state == lifecycle.Suspended {
		next.DriverInfo.PodName = cmp.Or(status.Driver.Name, next.DriverInfo.PodName)
		if launched && (!state.Running() || state != lifecycle.DriverRequested || status.Roster.Driver != "") {
			next.SparkApplicationID = status.AppID
		}
	}
	if stop, stopped := status.History.Stop(); stopped {
		next.TerminationTime = optionalTime(stop.At.Truncate(time.Second))
		if stop.State.Failure() {
			next.ApplicationState.ErrorMessage = stop.Message
		}
	} else if failed, _ := status.Condition(lifecycle.ConditionFailed); failed.True {
		next.ApplicationState.ErrorMessage = failed.Message
	}
	if len(status.Roster.Executors) > 0 {
		next.ExecutorState = map[string]string{}
		for _, listed := range status.Roster.Executors {
			next.ExecutorState[listed.Name] = cmp.Or(executorStates[listed.Phase], v1beta2.StateUnknown)
		}
	}
	return next
}

// Trim implements [kinds.Trimmer]. An application that has ended is rendered again only
// after an edit, which brings a whole copy. Its secrets stay, since an error may still quote them.
func (app *SparkApplication) Trim(secretKeys *regexp.Regexp) {
	spec, record := &app.Spec, app.Status.Firesteel
	if spec.Trimmed || record == nil || !kinds.Ended(app) || app.SpecDigest() != record.SpecDigest {
		return
	}
	if secrets, ok := redact.Condense(spec, secretKeys); ok {
		*spec = v1beta2.SparkApplicationSpec{
			SparkConf: secrets, RestartPolicy: spec.RestartPolicy, TimeToLiveSeconds: spec.TimeToLiveSeconds,
			Suspend: spec.Suspend, ManagedBy: spec.ManagedBy, Trimmed: true,
		}
	}
}
