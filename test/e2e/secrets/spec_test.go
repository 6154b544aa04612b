//go:build cluster

package secrets_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestARefusalThatQuotesTheSpec(t *testing.T) {
	ns := newTenant(t)
	for i, conf := range []string{
		`spark.jars: "https://me:p@SECRET@host/a b.jar"`,
		`spark.jars: "https://me:p,SECRET@host/a.jar"`,
		`spark.db.password: SECRET, spark.files: "/etc/${spark.db.password}/a"`,
		`spark.redaction.regex: pin, spark.pin: SECRET, spark.files: "/etc/${spark.pin}/a"`,
	} {
		name := fmt.Sprint("pi", i)
		ns.submit(t, name, conf)
		ns.expect(t, name, "<redacted>", status, events, explain)
	}
}

func lastWords(message string) cluster.Step {
	return cluster.Steps(cluster.Fail, func(pod *corev1.Pod) { pod.Status.ContainerStatuses[0].State.Terminated.Message = message })
}

func TestATerminationMessage(t *testing.T) {
	ns := newTenant(t)
	for name, conf := range map[string]string{"setting": "spark.db.password: SECRET", "option": "spark.driver.extraJavaOptions: -Dpassword=SECRET"} {
		ns.submit(t, name, conf)
		ns.Set(t, name+"-0-driver", lastWords(`Access denied with "`+secret+`"`))
		ns.expect(t, name, `Access denied with \"<redacted>\"`, status, explain)
	}
}

func TestATerminationMessageAfterAnEdit(t *testing.T) {
	ns := newTenant(t)
	for _, name := range []string{"known", "forgotten"} {
		ns.submit(t, name, "spark.db.password: SECRET")
		ns.WaitForState(t, cluster.Application, name, "DriverRequested")
		ns.Patch(t, cluster.Application, name, `{"spec": {"sparkConf": {"spark.db.password": "another-1"}}}`)
		ns.WaitForCondition(t, cluster.Application, name, "UpToDate", "False")
	}
	ns.Set(t, "known-0-driver", lastWords("no access with "+secret))
	ns.expect(t, "known", "no access with <redacted>", status, events, explain)

	ns.operator.Restart(t)
	ns.Set(t, "forgotten-0-driver", lastWords("no access with "+secret))
	ns.expect(t, "forgotten", "edited since the launch", status, events, explain)
}
