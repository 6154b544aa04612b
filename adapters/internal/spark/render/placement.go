package render

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

func (r *rendering) locator(role string) podspec.Locator {
	return func(setting, key string, field ...string) problem.Path {
		if amendment := r.job.amendment(role); amendment != nil && setting == "node.selector." {
			if _, ok := amendment.Pod.Spec.NodeSelector[key]; ok {
				return amendment.At.Child(field...).Child(key)
			}
		}
		conf := r.job.Conf
		for _, candidate := range []string{sparkPrefix + role + "." + setting + key, sparkPrefix + setting + key} {
			if _, ok := conf[candidate]; ok {
				return problem.Conf(candidate)
			}
		}
		return r.templateField(role).Child(field...).Child(key)
	}
}

func (r *rendering) placeDriver(driver *corev1.Pod, placement quota.Placement) {
	if set, ok := placement.For(quota.Driver); ok {
		pod := corev1.PodTemplateSpec{ObjectMeta: driver.ObjectMeta, Spec: driver.Spec}
		podspec.PlaceWith(&pod, set, &r.report, r.locator(quota.Driver))
		driver.ObjectMeta, driver.Spec = pod.ObjectMeta, pod.Spec
	}
}

// placeExecutors changes the input so that the driver creates placed executors,
// and reports whether it did. Settings carry what they can, because a template
// costs one more ConfigMap.
func (r *rendering) placeExecutors(in *submit.Input, executors *submit.Executors, placement quota.Placement) bool {
	set, ok := placement.For(quota.Executor)
	if !ok || executors == nil {
		return false
	}
	if set.Grows {
		prepareForGrowth(in.Conf, executors)
	}
	plain, placed := executors.Pod, executors.Pod
	podspec.PlaceWith(&placed, set, &r.report, r.locator(quota.Executor))
	if len(r.report.Problems) > 0 {
		return false
	}
	set = podspec.InTemplate(set)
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
		fields["tolerations"] = specjson.Encode(placed.Spec.Tolerations)
	}
	if len(placed.Spec.SchedulingGates) > len(plain.Spec.SchedulingGates) {
		fields["schedulingGates"] = specjson.Encode(placed.Spec.SchedulingGates)
	}
	if len(fields) > 0 {
		template := submit.Template{At: r.templateField(quota.Executor)}
		if in.Executor != nil {
			template = *in.Executor
		}
		template.Text = podText(r.executorJSON, fields)
		template.Pod.Spec.Tolerations, template.Pod.Spec.SchedulingGates = placed.Spec.Tolerations, placed.Spec.SchedulingGates
		in.Executor, r.executorJSON = &template, []byte(template.Text)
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

// prepareForGrowth bounds the gated pods, which count against a ResourceQuota, and keeps preemption from ending the
// job: Spark counts a deleted executor and its tasks as failed if it sees the container's exit before the pod's end.
func prepareForGrowth(conf map[string]string, executors *submit.Executors) {
	// Spark refuses to start with a limit for one resource profile that is above the one for all.
	perProfile, _ := strconv.ParseInt(strings.TrimSpace(conf[sparkPrefix+"allocation.maxPendingPodsPerRp"]), 10, 32)
	setDefault(conf, sparkPrefix+"allocation.maxPendingPods", strconv.FormatInt(max(32, perProfile), 10))
	setDefault(conf, "spark.task.maxFailures", "8")
	if setDefault(conf, "spark.executor.maxNumFailures", strconv.FormatInt(min(max(100, 10*int64(executors.Max)), math.MaxInt32), 10)) {
		setDefault(conf, "spark.executor.failuresValidityInterval", "1h")
	}
}
