package kubeflow

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

const failedValidation = "FailedValidation"

// ReadStatus implements [scheduled.Schedule]. Of one that Kubeflow's operator stored, it gives what the rules take over.
func (s *Schedule) ReadStatus() schedule.Status {
	stored := &s.Status
	record := ptr.Deref(stored.Firesteel, v1beta2.ScheduleRecord{})
	record.NextScheduleTime, record.Conditions, record.ObservedGeneration = stored.NextRun, stored.Conditions, stored.ObservedGeneration
	status := scheduled.ReadStatus(&record.ScheduleStatus)
	status.Promised, status.Last.Name, status.LastStart = scheduled.ReadTime(record.Promised), stored.LastRunName, scheduled.ReadTime(stored.LastRun)
	if len(stored.PastSuccessfulRunNames) > 0 {
		status.PastSucceeded = stored.PastSuccessfulRunNames
	}
	if len(stored.PastFailedRunNames) > 0 {
		status.PastFailed = stored.PastFailedRunNames
	}
	if stored.Firesteel == nil && stored.ScheduleState != "" {
		status.Ready = s.readyForKubeflow()
	}
	return status
}

// readyForKubeflow is the condition that a status of Kubeflow's operator amounts to.
func (s *Schedule) readyForKubeflow() lifecycle.Condition {
	ready := lifecycle.Condition{
		Type: lifecycle.ConditionReady, True: true, Reason: schedule.Scheduled, Message: "Kubeflow's operator has scheduled it.", Since: s.CreationTimestamp.UTC(),
	}
	if s.Status.ScheduleState == failedValidation {
		ready.True, ready.Reason, ready.Message = false, plan.InvalidSpec, "Kubeflow's operator has refused it: "+s.Status.Reason
	} else if s.Spec.Suspend {
		ready.Reason = schedule.Suspended
	}
	return ready
}

// EncodeStatus implements [scheduled.Schedule].
func (s *Schedule) EncodeStatus(status schedule.Status, _ labels.Selector) json.RawMessage {
	record := &v1beta2.ScheduleRecord{ScheduleStatus: scheduled.WriteStatus(status), Promised: scheduled.WriteTime(status.Promised)}
	stored := v1beta2.ScheduleStatus{
		ScheduleState: "Scheduled", NextRun: record.NextScheduleTime, LastRun: scheduled.WriteTime(status.LastStart), LastRunName: status.Last.Name,
		PastSuccessfulRunNames: status.PastSucceeded, PastFailedRunNames: status.PastFailed,
		Conditions: record.Conditions, ObservedGeneration: record.ObservedGeneration, Firesteel: record,
	}
	record.NextScheduleTime, record.Conditions, record.ObservedGeneration = "", nil, 0
	if !status.Ready.True {
		stored.Reason = status.Ready.Message
		// Kubeflow's operator never leaves this state, so it is not for what only we refuse.
		if times, _ := s.times(&problem.Report{}); times == nil {
			stored.ScheduleState = failedValidation
		}
	}
	return specjson.Encode(stored)
}
