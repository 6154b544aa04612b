//go:build cluster

package secrets_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	inDriver = "spark.kubernetes.driverEnv.DB_PASSWORD: SECRET"
	advice   = "use a reference, not "
	redacted = advice + "<redacted>"
)

// enforce has a policy quote the variable DB_PASSWORD of each pod that is created, and either Deny or Warn.
func (ns tenant) enforce(t *testing.T, action string) {
	t.Helper()
	plane.Apply(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
  - expression: "false"
    messageExpression: "'%[2]s' + object.spec.containers[0].env.filter(e, e.name == 'DB_PASSWORD')[0].value"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [%[3]s]}`, ns.Name, advice, action))
	ns.awaitAdmission(t)
}

// fail has a webhook answer an operation on pods with a 500 that quotes the secret.
func (ns tenant) fail(t *testing.T, operations string) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if !assert.NoError(t, json.NewDecoder(r.Body).Decode(&review)) {
			return
		}
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Result: &metav1.Status{Code: http.StatusInternalServerError, Message: advice + secret},
		}
		assert.NoError(t, json.NewEncoder(w).Encode(review))
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	plane.Apply(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
- name: secrets.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
  clientConfig: {url: %[2]q, caBundle: %[3]s}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [%[4]s], resources: [pods]}]`,
		ns.Name, server.URL, base64.StdEncoding.EncodeToString(authority), operations))
	ns.awaitAdmission(t)
}

func (ns tenant) awaitAdmission(t *testing.T) {
	t.Helper()
	cluster.Eventually(t, "admission to take effect", func() error {
		said, err := plane.TryKubectl(t, "", "-n", ns.Name, "run", "probe", "--image=spark", "--env=DB_PASSWORD=x", "--dry-run=server", "--warnings-as-errors")
		if said = fmt.Sprint(said, err); !strings.Contains(said, advice) {
			return errors.New(said)
		}
		return nil
	})
}

func TestAPolicyThatDenies(t *testing.T) {
	ns := newTenant(t)
	ns.enforce(t, "Deny")
	ns.submit(t, "pi", inDriver)
	ns.expect(t, "pi", redacted, status, events, explain)
}

func TestAPolicyThatWarns(t *testing.T) {
	ns := newTenant(t)
	ns.enforce(t, "Warn")
	ns.submit(t, "pi", inDriver)
	ns.expect(t, "pi", redacted, log)
}

func TestAWebhookThatFailsCausesNoWritesOnceItIsStored(t *testing.T) {
	ns := newTenant(t)
	ns.fail(t, "CREATE")
	ns.submit(t, "pi", inDriver)
	ns.expect(t, "pi", redacted, status, events, log, explain)

	// Each try saves its launch marker, which the server finds unchanged.
	version := func() string {
		return ns.Kubectl(t, "get", "sparkapp", "pi", "-o", "jsonpath={.metadata.resourceVersion}")
	}
	before, tries := version(), strings.Count(ns.operator.Log(), redacted)
	ns.operator.Restart(t)
	cluster.EventuallyWithin(t, 2*time.Minute, "two more tries", func() error {
		if now := strings.Count(ns.operator.Log(), redacted); now < tries+2 {
			return fmt.Errorf("%d so far", now-tries)
		}
		return nil
	})
	assert.Equal(t, before, version())
}

func TestAnErrorAboutAnApplicationThatEndedBeforeTheOperatorStarted(t *testing.T) {
	ns := newTenant(t)
	ns.submit(t, "pi", inDriver, "applicationTolerations: {resourceRetainPolicy: Always}")
	ns.Set(t, "pi-0-driver", cluster.Succeed)
	ns.WaitForState(t, cluster.Application, "pi", "TerminatedWithoutReleaseResources")
	ns.fail(t, "CREATE, DELETE")
	ns.operator.Restart(t)
	ns.Delete(t, cluster.Application, "pi")
	ns.expect(t, "pi", redacted, events, log)
}
