package render

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Place adds an admission's placement to the pod template found at the given
// field. A selector, label or annotation with another value already is refused.
// The template's maps and lists are replaced, not changed, so a shallow copy is enough.
func Place(template *corev1.PodTemplateSpec, placement quota.PodSetPlacement, at problem.Path, report *problem.Report) {
	place(template, placement, report, func(_, key string, field ...string) problem.Path { return at.Child(field...).Child(key) })
}

// locator finds where the user wrote an entry of a pod's labels, annotations or
// node selector, given the middle of its conf key and its field in a template.
type locator func(setting, key string, field ...string) problem.Path

func (r *rendering) locator(role string) locator {
	return func(setting, key string, field ...string) problem.Path {
		conf := r.app.Spec.SparkConf
		for _, candidate := range []string{sparkPrefix + role + "." + setting + key, sparkPrefix + setting + key} {
			if _, ok := conf[candidate]; ok {
				return problem.Conf(candidate)
			}
		}
		return templateField(role).Child(field...).Child(key)
	}
}

func place(template *corev1.PodTemplateSpec, placement quota.PodSetPlacement, report *problem.Report, locate locator) {
	merge := func(into *map[string]string, added map[string]string, setting string, field ...string) {
		if len(added) == 0 {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(added)) {
			if written, ok := (*into)[key]; ok && written != added[key] {
				report.Refuse(locate(setting, key, field...), written, "the queue's admission sets it to "+strconv.Quote(added[key]), "remove it, or use a queue whose flavor agrees")
			}
		}
		*into = Overlay(*into, added)
	}
	spec := &template.Spec
	merge(&template.Labels, placement.Labels, "label.", "metadata", "labels")
	merge(&template.Annotations, placement.Annotations, "annotation.", "metadata", "annotations")
	merge(&spec.NodeSelector, placement.NodeSelector, "node.selector.", "spec", "nodeSelector")
	for _, t := range placement.Tolerations {
		toleration := corev1.Toleration{
			Key: t.Key, Operator: corev1.TolerationOperator(t.Operator), Value: t.Value, Effect: corev1.TaintEffect(t.Effect), TolerationSeconds: t.Seconds,
		}
		if !slices.ContainsFunc(spec.Tolerations, func(other corev1.Toleration) bool { return reflect.DeepEqual(other, toleration) }) {
			spec.Tolerations = append(slices.Clip(spec.Tolerations), toleration)
		}
	}
	for _, name := range placement.SchedulingGates {
		if gate := (corev1.PodSchedulingGate{Name: name}); !slices.Contains(spec.SchedulingGates, gate) {
			spec.SchedulingGates = append(slices.Clip(spec.SchedulingGates), gate)
		}
	}
}

func (r *rendering) placeDriver(driver *corev1.Pod, placement quota.Placement) {
	if set, ok := placement.For(RoleDriver); ok {
		pod := corev1.PodTemplateSpec{ObjectMeta: driver.ObjectMeta, Spec: driver.Spec}
		place(&pod, set, &r.report, r.locator(RoleDriver))
		driver.ObjectMeta, driver.Spec = pod.ObjectMeta, pod.Spec
	}
}

// placeExecutors changes the input so that the driver creates placed executors,
// and reports whether it did. Settings carry what they can, because a template
// costs one more ConfigMap.
func (r *rendering) placeExecutors(in *submit.Input, executors *submit.Executors, placement quota.Placement) bool {
	set, ok := placement.For(RoleExecutor)
	if !ok || executors == nil {
		return false
	}
	plain, placed := executors.Pod, executors.Pod
	place(&placed, set, &r.report, r.locator(RoleExecutor))
	if len(r.report.Problems) > 0 {
		return false
	}
	addNew := func(setting string, added, present map[string]string) {
		for key, value := range added {
			if _, ok := present[key]; !ok {
				in.Conf[sparkPrefix+"executor."+setting+key] = value
			}
		}
	}
	addNew("label.", set.Labels, plain.Labels)
	addNew("annotation.", set.Annotations, plain.Annotations)
	addNew("node.selector.", set.NodeSelector, plain.Spec.NodeSelector)

	fields := map[string]json.RawMessage{}
	if len(placed.Spec.Tolerations) > len(plain.Spec.Tolerations) {
		fields["tolerations"] = Encode(placed.Spec.Tolerations)
	}
	if len(placed.Spec.SchedulingGates) > len(plain.Spec.SchedulingGates) {
		fields["schedulingGates"] = Encode(placed.Spec.SchedulingGates)
	}
	if len(fields) > 0 {
		template := submit.Template{At: templateField(RoleExecutor)}
		if in.Executor != nil {
			template = *in.Executor
		}
		template.Text = podText(r.executorJSON, fields)
		template.Pod.Spec.Tolerations, template.Pod.Spec.SchedulingGates = placed.Spec.Tolerations, placed.Spec.SchedulingGates
		in.Executor = &template
	}
	capExecutors(in.Conf, executors, set.Count)
	return true
}

// capExecutors keeps the driver from starting more executors than were granted.
func capExecutors(conf map[string]string, executors *submit.Executors, granted int32) {
	if granted >= executors.Max {
		return
	}
	limit := strconv.Itoa(int(granted))
	if !executors.Dynamic {
		conf[submit.KeyInstances] = limit
		return
	}
	conf[submit.KeyMaxExecutors] = limit
	if executors.Initial > granted {
		conf[submit.KeyMinExecutors] = strconv.Itoa(int(min(executors.Min, granted)))
		conf[submit.KeyInitialExecutors] = limit
		delete(conf, submit.KeyInstances)
	}
}
