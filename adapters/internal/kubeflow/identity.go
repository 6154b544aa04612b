package kubeflow

import (
	"strconv"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"
)

// SubmissionID identifies one attempt of one application. It is stored, and on pods. Spark's ID follows
// from it, and Spark does not start with an ID that has an event log. So it must not come again after
// a hand-back and a second takeover, as the attempts' numbers do.
func SubmissionID(uid types.UID, takeover string, attempt int64) string {
	return uuid.NewSHA1(uuid.Nil, []byte(string(uid)+takeover+"/"+strconv.FormatInt(attempt, 10))).String()
}

// takeover is the last submission before the operator took the application over, if it did.
func (app *SparkApplication) takeover() string {
	if record := app.Status.Firesteel; record != nil {
		return record.Takeover
	}
	return app.Status.SubmissionID
}
