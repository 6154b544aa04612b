package kubeflow_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func storedAs(t *testing.T, spec, status string) *kubeflow.SparkApplication {
	t.Helper()
	app := &kubeflow.SparkApplication{}
	require.NoError(t, json.Unmarshal([]byte(`{"metadata":{"name":"pi","uid":"1","creationTimestamp":"2026-08-18T09:00:00Z"},"spec":`+spec+`,"status":`+status+`}`), app))
	return app
}

func saved(t *testing.T, app *kubeflow.SparkApplication, status lifecycle.Status) *kubeflow.SparkApplication {
	t.Helper()
	next := *app
	next.Status = v1beta2.SparkApplicationStatus{}
	require.NoError(t, json.Unmarshal(app.EncodeStatus(status), &next.Status))
	return &next
}

func TestKubeflowsOwnFieldsSurviveATakeoverForAHandBack(t *testing.T) {
	const launched = `"submissionID":"theirs","submissionAttempts":3,"executionAttempts":2,"lastSubmissionAttemptTime":"2026-08-18T10:00:00Z",`
	const running = launched + `"sparkApplicationId":"spark-1","executorState":{"pi-exec-9":"FAILED","pi-exec-10":"RUNNING"},
		"driverInfo":{"podName":"pi-driver","webUIServiceName":"pi-ui-svc","webUIPort":4040,"webUIAddress":"10.0.0.1:4040"}`
	const ended = running + `,"terminationTime":"2026-08-18T10:05:00Z"`
	for state, rest := range map[string]string{
		`"SUBMITTED"`:                   launched + `"driverInfo":{"podName":"pi-driver"}`,
		`"PENDING_RERUN"`:               launched + `"driverInfo":{}`,
		`"SUSPENDED"`:                   launched + `"driverInfo":{}`,
		`"SUSPENDED","errorMessage":""`: `"driverInfo":{}`, // It was never submitted.
		`"RUNNING"`:                     running,
		`"SUCCEEDING"`:                  ended,
		`"COMPLETED"`:                   ended,
		`"FAILING","errorMessage":"no"`: ended,
		`"FAILED","errorMessage":"no"`:  ended,
	} {
		theirs := storedAs(t, "{}", `{"applicationState":{"state":`+state+`},`+rest+`}`)
		status := theirs.ReadStatus()
		ours := saved(t, theirs, status)
		assert.Equal(t, status, ours.ReadStatus(), state)
		assert.Equal(t, kinds.Ended(theirs), kinds.Ended(ours), state)
		ours.Status.Firesteel = nil
		assert.Equal(t, theirs.Status, ours.Status, state)
	}
}

func TestATakenOverJobKeepsItsRetriesAndItsBackoff(t *testing.T) {
	const spec = `{"restartPolicy":{"type":"OnFailure","onFailureRetries":2,"onFailureRetryInterval":60,"onSubmissionFailureRetries":1}}`
	for counts, wait := range map[string]time.Duration{
		`"FAILING"},"submissionAttempts":2,"executionAttempts":2`:           2 * time.Minute,
		`"FAILING"},"submissionAttempts":3,"executionAttempts":2`:           3 * time.Minute,
		`"FAILING"},"submissionAttempts":3,"executionAttempts":3`:           0,
		`"SUBMISSION_FAILED"},"submissionAttempts":1`:                       5 * time.Second,
		`"SUBMISSION_FAILED"},"submissionAttempts":3,"executionAttempts":2`: 15 * time.Second,
		`"SUBMISSION_FAILED"},"submissionAttempts":2`:                       0,
	} {
		app := storedAs(t, spec, `{"lastSubmissionAttemptTime":"2026-08-18T10:00:00Z","applicationState":{"state":`+counts+`}`)
		policy, status := app.Policy(kinds.Options{}).Restart, app.ReadStatus()
		if _, retried := policy.Next(status); assert.Equal(t, wait > 0, retried, counts) && retried {
			assert.Equal(t, wait, policy.Due(status).Sub(time.Date(2026, 8, 18, 10, 0, 0, 0, time.UTC)), counts)
		}
	}
}

func TestAQueuedJobsSubmissionRetryDoesNotLookLikeItsEnd(t *testing.T) {
	app := storedAs(t, `{"restartPolicy":{"type":"OnFailure","onSubmissionFailureRetries":1}}`, `{"applicationState":{"state":"SUBMISSION_FAILED"},"submissionAttempts":1}`)
	status := app.ReadStatus()
	assert.Equal(t, "SUBMISSION_FAILED", saved(t, app, status).Status.ApplicationState.State)
	app.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "team"}
	assert.Equal(t, "PENDING_RERUN", saved(t, app, status).Status.ApplicationState.State)
}

func TestTrimmingAnEndedJobIsNoEditAndSparesOneThatWasEdited(t *testing.T) {
	app := storedAs(t, `{"image":"spark","timeToLiveSeconds":60}`, `{"applicationState":{"state":"COMPLETED"},"executionAttempts":1}`)
	status := app.ReadStatus()
	status.SpecDigest = app.SpecDigest()
	ended, edited := saved(t, app, status), saved(t, app, status)
	edited.Spec.Image = "other"
	ended.Trim(nil)
	edited.Trim(nil)
	assert.Equal(t, [2]string{"", "other"}, [2]string{ended.Spec.Image, edited.Spec.Image})
	assert.Equal(t, status.SpecDigest, ended.SpecDigest())
	assert.Equal(t, time.Minute, *ended.Policy(kinds.Options{}).Retention.Resource)
	_, suffices := kinds.InspectEnded(edited, kinds.Options{})
	assert.False(t, suffices)
}

func TestNoSubmissionIDComesAgainAfterAHandBackAndASecondTakeover(t *testing.T) {
	app, seen := jobWith(t, ""), map[string]bool{}
	for range 3 {
		next := app.Job(kinds.Options{}).Submission.ID(1)
		assert.False(t, seen[next])
		seen[next] = true

		status := app.ReadStatus()
		status.History, status.Attempt.ID, status.SubmissionID = lifecycle.History{{State: lifecycle.DriverRequested}}, 1, ""
		app = saved(t, app, status)
		assert.Equal(t, next, app.Status.SubmissionID)
		assert.Equal(t, next, app.Job(kinds.Options{}).Submission.ID(1), "a save must not change it")
		app.Status.Firesteel = nil // Kubeflow's CRD drops it.
	}
}

func TestNoEventTellsOfWhatDidNotHappen(t *testing.T) {
	pending := storedAs(t, "{}", `{"applicationState":{"state":"SUBMITTED"},"submissionAttempts":1,"executionAttempts":1}`)
	after := func(state lifecycle.State, conditions ...lifecycle.Condition) *kubeflow.SparkApplication {
		status := pending.ReadStatus()
		status.Launch, status.Conditions = &lifecycle.Launch{}, conditions
		require.NoError(t, status.Append(lifecycle.Application, lifecycle.Entry{State: state}))
		return saved(t, pending, status)
	}
	assert.Equal(t, "SparkDriverRunning", after(lifecycle.DriverStarted).Announce(pending)[0].Reason)

	suspended := after(lifecycle.Suspended)
	assert.Equal(t, "RUNNING", suspended.Status.ApplicationState.State)
	assert.Empty(t, suspended.Announce(pending), "its driver never ran")

	deleted := after(lifecycle.ResourceReleased, lifecycle.Condition{Type: lifecycle.ConditionFailed, True: true, Message: "It was deleted."})
	deleted.DeletionTimestamp = &deleted.CreationTimestamp
	assert.Equal(t, v1beta2.ApplicationState{State: "FAILED", ErrorMessage: "It was deleted."}, deleted.Status.ApplicationState)
	assert.Empty(t, deleted.Announce(pending))
}

func TestANegativeTimeToLiveDeletesNothing(t *testing.T) {
	var options kinds.Options
	options.Kubeflow.DefaultTimeToLive = time.Hour
	assert.Nil(t, jobWith(t, "timeToLiveSeconds: -1").Policy(options).Retention.Resource)
	assert.Equal(t, new(time.Duration(0)), jobWith(t, "timeToLiveSeconds: 0").Policy(options).Retention.Resource)
}
