package kinds

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/application"
)

// Dispatchable is a resource that can be handed to MultiKueue.
type Dispatchable interface {
	// ManagedBy returns spec.managedBy, the one field that Kueue looks at.
	ManagedBy() string
}

// Managed reports whether a resource is to run on a worker cluster, and never here.
func Managed(resource Resource) bool {
	dispatchable, is := resource.(Dispatchable)
	return is && dispatchable.ManagedBy() == wellknown.MultiKueue
}

// IsCopy reports whether MultiKueue has created a resource on this cluster, for a Workload that it made first.
func IsCopy(resource Resource) bool {
	return prebuiltWorkload(resource) != "" && resource.GetLabels()[wellknown.LabelMultiKueueOrigin] != "" && !Managed(resource)
}

// prebuiltWorkload is named by a label before Kueue v0.18, and by an annotation since.
func prebuiltWorkload(resource metav1.Object) string {
	return cmp.Or(resource.GetAnnotations()[wellknown.PrebuiltWorkload], resource.GetLabels()[wellknown.PrebuiltWorkload])
}

func checkDispatch(resource Resource, options Options, rendering Rendering, report *problem.Report) {
	if name := prebuiltWorkload(resource); name != "" && !IsCopy(resource) {
		report.Warn(problem.At("metadata"), name, wellknown.PrebuiltWorkload+" has no effect, unless MultiKueue sets it", "remove it")
	}
	if !Managed(resource) {
		return
	}
	at := problem.At("spec", "managedBy")
	switch {
	case options.Unqueued:
		report.Warn(at, wellknown.MultiKueue, "it never starts, because these settings leave Kueue off", "set spark.kubernetes.operator.kueue.enabled to true")
	case rendering.Demand.Queue == "":
		report.Warn(at, wellknown.MultiKueue, "it never starts without a queue", "add the label "+wellknown.LabelQueue+", unless the namespace has a LocalQueue named default")
	}
	if longest := validation.LabelValueMaxLength - len(rulesOf(resource)+"-"); len(resource.GetName()) > longest {
		report.Warn(problem.At("metadata", "name"), resource.GetName(), "Kueue before v0.18 cannot dispatch it, because its Workload's name does not fit a label", "shorten it")
	}
	if partial := wellknown.AnnotationPartialAdmission; resource.GetAnnotations()[partial] == "true" {
		report.Warn(problem.At("metadata", "annotations", partial), "true", "has no effect under MultiKueue, where a worker could grant more than the manager did", "remove it")
	}
	if app, is := resource.(Application); is && app.Policy(options).Rollout {
		report.Warn(problem.At("spec", "updateStrategy"), "Restart", "has no effect under MultiKueue, which copies no edit", "remove it, and suspend and resume the job after an edit")
	}
	if app, is := resource.(Application); is && cmp.Or(app.Policy(options).Retention.When, application.RetainNever) != application.RetainNever {
		report.Warn(at, wellknown.MultiKueue, "no pod is retained, because Kueue deletes a job from its worker once it ends", "remove resourceRetainPolicy, and collect the logs on the workers")
	}
}
