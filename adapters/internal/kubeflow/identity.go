package kubeflow

import (
	"strconv"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"
)

// SubmissionID identifies one attempt of one application. It is stored, and on pods.
func SubmissionID(uid types.UID, attempt int64) string {
	return uuid.NewSHA1(uuid.Nil, []byte(string(uid)+"/"+strconv.FormatInt(attempt, 10))).String()
}
