package render

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// OwnBy makes the created driver pod the owner of the objects in After.
func (a *Attempt) OwnBy(driver types.UID) {
	for _, object := range a.After {
		object.SetOwnerReferences(a.DriverReference(driver))
	}
}

// DriverReference makes the created driver pod an object's owner.
func (a *Attempt) DriverReference(driver types.UID) []metav1.OwnerReference {
	return controlledBy("v1", "Pod", a.DriverName, driver)
}

func controlledBy(apiVersion, kind, name string, uid types.UID) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, UID: uid, Controller: new(true), BlockOwnerDeletion: new(true)}}
}

// own gives every object the driver's labels, and all but the named claims an owner and an attempt.
func (r *rendering) own(driver *corev1.Pod) {
	attempt, inherited := r.attemptAnnotation(), maps.Clone(driver.Labels)
	delete(inherited, wellknown.LabelQueue)
	if r.job.Submission != nil {
		inherited = r.marks(driver)
	}
	for _, object := range slices.Concat(r.before, r.after) {
		object.SetLabels(podspec.Overlay(object.GetLabels(), inherited))
		object.SetAnnotations(podspec.Overlay(object.GetAnnotations(), attempt))
	}
	for _, claim := range r.claims {
		labels := podspec.Overlay(claim.GetLabels(), inherited)
		delete(labels, wellknown.LabelAppID) // A driver that stops deletes every claim with this label.
		claim.SetLabels(labels)
	}
	for _, object := range append([]Object{driver}, r.before...) {
		object.SetOwnerReferences(r.jobReference())
	}
	for _, object := range r.after {
		object.SetOwnerReferences(controlledBy("v1", "Pod", driver.Name, ""))
	}
	driver.Namespace, driver.Annotations = r.namespace, podspec.Overlay(driver.Annotations, attempt)
	if r.job.Submission == nil {
		podspec.ForbidEscalation(driver.Spec.InitContainers)
		podspec.ForbidEscalation(driver.Spec.Containers)
	}
	r.restrictDriver(driver)
}

func (r *rendering) attemptAnnotation() map[string]string {
	return map[string]string{wellknown.AnnotationAttempt: strconv.FormatInt(r.attempt, 10)}
}

func (r *rendering) jobReference() []metav1.OwnerReference {
	return controlledBy(r.job.Kind.GroupVersion().String(), r.job.Kind.Kind, r.job.Name, r.job.UID)
}

func (r *rendering) addConfigMaps() {
	for _, spec := range r.job.ConfigMaps {
		at := spec.At
		for _, key := range slices.Sorted(maps.Keys(spec.Data)) {
			if len(validation.IsConfigMapKey(key)) > 0 {
				r.report.Refuse(at.Child("data", key), "", "not a valid ConfigMap key", `use letters, digits, "-", "_" and "."`)
			}
		}
		r.add(&r.before, at, &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Name: spec.Name, Namespace: r.namespace, Labels: spec.Labels, Annotations: spec.Annotations},
			Data:       maps.Clone(spec.Data),
		})
	}
}

// add appends an object whose metadata the user wrote at the given field. Entries
// may repeat an object, as a route and an Ingress that share a Service do.
func (r *rendering) add(list *[]Object, at problem.Path, object Object) {
	kind, name := object.GetObjectKind().GroupVersionKind().Kind, object.GetName()
	switch {
	case name == "":
		r.missing(at.Child("name"), "give the "+kind+" a name")
		return
	case kind == "Service" && len(validation.IsDNS1123Label(name)) > 0:
		r.report.Refuse(at.Child("name"), name, "not a valid Service name", `use at most 63 lower-case letters, digits and "-"`)
	case !isObjectName(name):
		r.report.Refuse(at.Child("name"), name, "not a valid name", nameFix)
	}
	r.checkLabels(object.GetLabels(), func(key string) problem.Path { return at.Child("labels", key) })
	r.checkKeys(object.GetAnnotations(), func(key string) problem.Path { return at.Child("annotations", key) })
	for _, earlier := range [][]Object{r.before, r.after} {
		for _, other := range earlier {
			if other.GetName() != name || other.GetObjectKind().GroupVersionKind().Kind != kind {
				continue
			}
			if !reflect.DeepEqual(other, object) {
				r.report.Refuse(at.Child("name"), name, "another "+kind+" of this application has that name", "rename it")
			}
			return
		}
	}
	*list = append(*list, object)
}

// missing refuses an absent field. In a route entry, that fails the application outright.
func (r *rendering) missing(at problem.Path, fix string) {
	if r.inRoute {
		r.report.Fail(at, "", "required", fix)
		return
	}
	r.report.Refuse(at, "", "required", fix)
}
