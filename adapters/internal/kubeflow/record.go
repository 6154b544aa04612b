package kubeflow

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// RecordSummary returns the little that caches and metrics need of a record.
func RecordSummary(record *v1beta2.Record) kinds.Summary {
	summary := apache.Summary(&record.Status)
	if defaults := record.Defaults; defaults != nil && defaults.Confidential {
		summary.SecretDefaults = defaults.Digest
	}
	summary.AboutSpec = record.SpecDigest
	return summary
}

// ReadRecord returns all of a status but the roster's executors and the UI's addresses, which a kind's own fields hold.
func ReadRecord(record *v1beta2.Record, conditions []v1.Condition, created metav1.Time) lifecycle.Status {
	whole := record.ApplicationStatus
	whole.Conditions = conditions
	status := apache.ReadApplicationStatus(&whole, created)
	status.SpecDigest, status.SubmissionID, status.Exposure.Done = record.SpecDigest, record.SubmissionID, record.Exposed
	status.Roster = lifecycle.Roster{Driver: lifecycle.Phase(record.DriverPhase), At: apache.ParseTime(record.ListedTime, time.Time{})}
	tally := record.Tally
	status.Tally = lifecycle.Tally{
		Submissions: tally.Submissions, Executions: tally.Executions, At: apache.ParseTime(tally.LastTime, time.Time{}), Executed: tally.LastExecuted,
	}
	for _, companion := range record.Companions {
		status.Companions = append(status.Companions, lifecycle.Companion(companion))
	}
	return status
}

// WriteRecord returns what to store in place of a record, which may be nil.
func WriteRecord(status lifecycle.Status, stored *v1beta2.Record) (*v1beta2.Record, []v1.Condition) {
	if stored == nil {
		stored = &v1beta2.Record{}
	}
	tally := status.Tally
	record := &v1beta2.Record{
		ApplicationStatus: apache.ApplicationStatus(status, &stored.ApplicationStatus),
		SpecDigest:        status.SpecDigest, SubmissionID: status.SubmissionID, Exposed: status.Exposure.Done,
		DriverPhase: string(status.Roster.Driver), ListedTime: optionalTime(status.Roster.At),
		Tally: v1beta2.Tally{Submissions: tally.Submissions, Executions: tally.Executions, LastTime: optionalTime(tally.At), LastExecuted: tally.Executed},
	}
	for _, companion := range status.Companions {
		record.Companions = append(record.Companions, v1beta2.Companion(companion))
	}
	conditions := record.Conditions
	for i := range conditions {
		conditions[i].ObservedGeneration = 0 // An edit reopens even the final ones.
	}
	record.Conditions, record.ApplicationState = nil, nil
	return record, conditions
}

func optionalTime(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return apache.FormatTime(at)
}
