package commands

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/application"
)

// longestStem is as much of generateName as the API server keeps.
const longestStem = 58

// The labels and annotations that tell of one object, and would be false of a copy.
// Those of kubectl, Helm and Argo CD would have the copy pruned.
var (
	bookkeeping = []string{
		application.EndAnnotation, application.KillAnnotation, application.UnconfirmedAnnotation,
		wellknown.LabelMultiKueueOrigin, wellknown.PrebuiltWorkload, wellknown.AnnotationWorkload, "kueue.x-k8s.io/job-uid",
		"argocd.argoproj.io/tracking-id",
	}
	bookkeepers = []string{"kubectl.kubernetes.io", "applyset.kubernetes.io", "meta.helm.sh"}
)

// Rerun creates a new application from one that has ended, or from a schedule's template.
func (c *Client) Rerun(ctx context.Context, o *Object, now time.Time) (*Object, error) {
	var next *unstructured.Unstructured
	switch {
	case o.Type.Class == Schedules:
		next = manualRun(o, now)
	case o.Type.Class != Applications:
		return nil, fmt.Errorf("%s is no job, so it cannot be rerun: to restart it, suspend and resume it", o)
	case o.Outcome() == "":
		return nil, fmt.Errorf("%s has not ended, and would run twice at once: wait for it, or kill it first", o)
	default:
		next = copyOf(o)
	}
	return c.create(o.within(ctx), next)
}

func copyOf(o *Object) *unstructured.Unstructured {
	next := &unstructured.Unstructured{Object: map[string]any{"spec": o.DeepCopy().Object["spec"]}}
	next.SetGroupVersionKind(o.Type.GroupVersionKind)
	next.SetNamespace(o.GetNamespace())
	// Keeping the stem keeps the rerun of a rerun from growing.
	if next.SetGenerateName(o.GetGenerateName()); o.GetGenerateName() == "" {
		next.SetGenerateName(stem(o.GetName(), "-rerun-"))
	}
	labels := withoutBookkeeping(o.GetLabels())
	delete(labels, o.Type.kind.ScheduleLabel)
	next.SetLabels(labels)
	next.SetAnnotations(withoutBookkeeping(o.GetAnnotations()))
	// It may have been killed while it was suspended.
	unstructured.RemoveNestedField(next.Object, "spec", "suspend")
	// The old driver is kept, and holds its name.
	if o.policy().Retention.When == application.RetainLast {
		unstructured.RemoveNestedField(next.Object, "spec", "driver", "podName")
		unstructured.RemoveNestedField(next.Object, "spec", "sparkConf", submit.KeyPodName)
	}
	return next
}

func withoutBookkeeping(entries map[string]string) map[string]string {
	maps.DeleteFunc(entries, func(key, _ string) bool {
		domain, _, _ := strings.Cut(key, "/")
		return slices.Contains(bookkeeping, key) || slices.Contains(bookkeepers, domain)
	})
	return entries
}

// stem shortens the name and not the suffix, and leaves no "." before a "-".
func stem(name, suffix string) string {
	return strings.TrimRight(name[:min(len(name), longestStem-len(suffix))], ".-") + suffix
}

// create sends a job in the version that it names, and returns it in ours.
func (c *Client) create(ctx context.Context, job *unstructured.Unstructured) (*Object, error) {
	t := typeOf(job.GroupVersionKind().GroupKind())
	stored, err := c.requests.Resource(job.GroupVersionKind().GroupVersion().WithResource(t.plural)).Namespace(job.GetNamespace()).
		Create(ctx, job, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	if err != nil {
		return nil, failed(ctx, err, "create the %s", t.Kind)
	}
	return t.decode(stored)
}
