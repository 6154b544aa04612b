package render

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// lint warns of input that does nothing, or not what it seems to.
func (r *rendering) lint(in submit.Input, built submit.Output) {
	switch version, known := sizing.ParseVersion(in.SparkVersion); {
	case !known && in.SparkVersion != "":
		r.report.Warn(r.job.SparkVersion.At, in.SparkVersion, "not a version, so it gets the rules of Spark "+sizing.Newest().String(), "write it like 4.1.2")
	case !sizing.Newest().AtLeast(version.Major, version.Minor):
		r.report.Warn(r.job.SparkVersion.At, in.SparkVersion, "newer than this operator knows, so it gets the rules of Spark "+sizing.Newest().String(), "upgrade the operator")
	}
	if strings.Contains(in.Entry.Resource, ",") {
		r.report.Warn(in.Entry.At, in.Entry.Resource, "the whole list is taken as the name of the main file", "name one file, and list them all in spark.jars or spark.submit.pyFiles")
	}
	r.lintKeys()
	if !r.job.isServer() { // Spark overwrites nothing of that.
		r.lintTemplate(in.Conf, quota.Driver, in.Driver, corev1.PodTemplateSpec{ObjectMeta: built.Pod.ObjectMeta, Spec: built.Pod.Spec})
	}
	if built.Executors != nil {
		r.lintTemplate(in.Conf, quota.Executor, in.Executor, built.Executors.Pod)
	}
}
