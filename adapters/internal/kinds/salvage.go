package kinds

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
)

// Salvage reads a resource that does not fit its type, as one stored under another CRD may not. Its
// spec then counts as invalid, and what runs goes on.
//
// It drops the bad values. The plain decoder would leave zeros, and a time to live of 0 deletes.
func Salvage[Spec, Status any](raw []byte, meta *metav1.ObjectMeta, spec *Spec, status *Status) (unreadable string, err error) {
	parts := struct {
		Metadata *metav1.ObjectMeta `json:"metadata"`
		Spec     json.RawMessage    `json:"spec"`
		Status   json.RawMessage    `json:"status"`
	}{Metadata: meta}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(raw, &parts); err != nil {
		return "", err
	}
	var ofSpec, ofStatus problem.Report
	*spec, _ = specjson.Decode[Spec](parts.Spec, problem.At("spec"), &ofSpec)
	*status, _ = specjson.Decode[Status](parts.Status, problem.At("status"), &ofStatus)
	// Acting on part of a status could run a job twice. A deletion only removes, and must not hang.
	if len(ofStatus.Problems) > 0 && meta.DeletionTimestamp == nil {
		return "", fieldsOf(ofStatus.Problems)
	}
	if len(ofSpec.Problems) > 0 {
		return fieldsOf(ofSpec.Problems).Error(), nil
	}
	return "", nil
}

// fieldsOf leaves the values out: nobody knows which are secret in a spec that cannot be read.
func fieldsOf(problems problem.List) error {
	first := problems[0]
	if len(problems) == 1 {
		return fmt.Errorf("%s %s", first.Field, first.Reason)
	}
	return fmt.Errorf("%s %s, and so on for %d more", first.Field, first.Reason, len(problems)-1)
}
