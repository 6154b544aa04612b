package kubeflow

import (
	"cmp"
	"maps"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

func specField(segments ...string) problem.Path { return problem.At("spec").Child(segments...) }

// Job implements [kinds.Application].
func (app *SparkApplication) Job(kinds.Options) render.Job {
	spec := &app.Spec
	job := Applications.NewJob(app)
	job.Unreadable, job.Arguments, job.EntryFields = spec.Unreadable, specField("arguments"), []string{"mainClass", "mainApplicationFile"}
	job.SparkVersion = render.Field{Value: spec.SparkVersion, At: specField("sparkVersion")}
	job.Entry = submit.Entry{
		Language: submit.JVM, Resource: spec.MainApplicationFile, Class: spec.MainClass, Args: spec.Arguments,
		ProxyUser: spec.ProxyUser, At: specField("mainApplicationFile"),
	}
	if strings.HasSuffix(spec.MainApplicationFile, ".py") {
		job.Entry.Language = submit.Python
	}
	job.Conf = map[string]string{submit.KeyPodName: app.Name + "-driver"}
	maps.Copy(job.Conf, spec.SparkConf)
	job.Conf["spark.kubernetes.container.image"] = cmp.Or(spec.Driver.Image, spec.Image)
	for _, role := range []string{"driver", "executor"} {
		job.Conf["spark.kubernetes."+role+".label."+wellknown.LabelSubmissionID] = SubmissionID(app.UID, app.ReadStatus().Attempt.ID)
	}
	return job
}
