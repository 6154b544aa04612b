package input

import (
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// The settings that name a file on the operator. Only a template can change a pod's size or place.
const (
	keyDriverTemplate   = "spark.kubernetes.driver.podTemplateFile"
	keyExecutorTemplate = "spark.kubernetes.executor.podTemplateFile"
	keyKeytab           = "spark.kerberos.keytab"
)

var operatorFiles = []string{
	keyDriverTemplate, keyExecutorTemplate,
	"spark.kubernetes.kerberos.krb5.path",
	"spark.kubernetes.authenticate.driver.caCertFile",
	"spark.kubernetes.authenticate.driver.clientKeyFile",
	"spark.kubernetes.authenticate.driver.clientCertFile",
	"spark.kubernetes.scheduler.volcano.podGroupTemplateFile",
}

// refusedAtOnce reports whether the only attempt never got a driver, perhaps for a file that it names.
func refusedAtOnce(status lifecycle.Status) bool {
	stop, _ := status.History.Stop()
	return stop.State == lifecycle.SchedulingFailure && status.Attempt.ID == 0
}

// dropOperatorFiles lets an exported application run without the files that only its operator had.
func (l *loader) dropOperatorFiles(j *job, spec *v1.ApplicationSpec) {
	fromFile := func(key string, role *v1.RoleSpec) bool {
		return spec.SparkConf[key] != "" && (role == nil || role.PodTemplateSpec == nil)
	}
	if fromFile(keyDriverTemplate, spec.DriverSpec) || fromFile(keyExecutorTemplate, spec.ExecutorSpec) {
		l.untemplated = append(l.untemplated, j)
	}
	for _, key := range operatorFiles {
		delete(spec.SparkConf, key)
	}
	// A principal needs its keytab, so this one moves into the image.
	if _, set := spec.SparkConf[keyKeytab]; set {
		spec.SparkConf[keyKeytab] = "local:///keytab"
	}
}

func (l *loader) warnOfTemplateFiles() {
	if n := len(l.untemplated); n > 0 {
		l.found.Warn("applications whose pod template is a file on the operator (%d, such as %s) are sized and placed without it; "+
			"to count it, copy it into podTemplateSpec in the export", n, l.untemplated[0].Ref.Key)
	}
}
