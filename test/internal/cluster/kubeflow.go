//go:build cluster

package cluster

import "cmp"

const kubeflowGroup = "sparkoperator.k8s.io"

// Kubeflow's kinds, as kubectl takes them. They need Options.KubeflowCRDs, and the setting kubeflow.enabled.
// Their status has no history, so wait with WaitForCurrentState.
const (
	KubeflowApplication Kind = "SparkApplication." + kubeflowGroup
	KubeflowSchedule    Kind = "ScheduledSparkApplication." + kubeflowGroup
	KubeflowConnect     Kind = "SparkConnect." + kubeflowGroup
)

// KubeflowCRDs is the folder of our CRDs for those kinds.
func KubeflowCRDs() string { return Path("deploy", "kubeflow", "crds") }

// KubeflowStatus is the rest of what those kinds report.
type KubeflowStatus struct {
	ApplicationState   struct{ State, ErrorMessage string }
	DriverInfo         struct{ PodName string }
	ExecutorState      map[string]string
	SubmissionID       string
	SubmissionAttempts int
	ExecutionAttempts  int

	ScheduleState, Reason string
	// State is a SparkConnect's.
	State string

	// Firesteel is the domain's status, which has a history.
	Firesteel *Status
}

func (s KubeflowStatus) current() State {
	return State{Name: cmp.Or(s.ApplicationState.State, s.ScheduleState, s.State), Message: cmp.Or(s.ApplicationState.ErrorMessage, s.Reason)}
}
