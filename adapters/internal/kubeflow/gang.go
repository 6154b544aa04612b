package kubeflow

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	volcano  = "volcano"
	yuniKorn = "yunikorn"

	annotationVolcanoGroup = "scheduling.k8s.io/group-name"
)

func (t *translation) batchScheduler() string {
	if t.settings.BatchScheduler.Enabled {
		return cmp.Or(t.spec.BatchScheduler, t.settings.BatchScheduler.Default)
	}
	return t.spec.BatchScheduler
}

// gang tells a batch scheduler how large a job is, once its pods are known.
type gang func(render.Pods, *render.Surroundings)

// joinGang marks the pods as members of the job's gang.
func (t *translation) joinGang(driver Template) gang {
	scheduler, at := t.batchScheduler(), specField("batchScheduler")
	options := ptr.Deref(t.spec.BatchSchedulerOptions, v1beta2.BatchSchedulerOptions{})
	mark := func(setting, value string, at problem.Path) {
		for _, role := range roles {
			t.conf.Set(roleKey(role, setting), value, at)
		}
	}
	switch known := t.settings.BatchScheduler.KubeSchedulerNames; {
	case scheduler == "":
	case !t.settings.BatchScheduler.Enabled:
		t.report.Warn(at, scheduler, "only names the pods' scheduler with these settings, which is told of no gang", "turn on the operator's setting kubeflow.batchScheduler.enable")
	case slices.Contains(known, scheduler):
		name := shortened(t.app.Name, "pg")
		mark("label.scheduling.x-k8s.io/pod-group", name, at)
		return podGroup("scheduling.x-k8s.io/v1alpha1", name, podGroupSpec{})
	case scheduler == volcano:
		if cmp.Or(t.conf.Values[roleKey(quota.Driver, "annotation."+annotationVolcanoGroup)], driver.Pod.Annotations[annotationVolcanoGroup]) != "" {
			break // The user has a group of their own.
		}
		name := "spark-" + t.app.Name + "-pg"
		mark("annotation."+annotationVolcanoGroup, name, at)
		resources := decode[corev1.ResourceList](options.Resources, specField("batchSchedulerOptions", "resources"), &t.report)
		return podGroup("scheduling.volcano.sh/v1beta1", name, podGroupSpec{MinResources: resources, Queue: options.Queue, PriorityClassName: options.PriorityClassName})
	case scheduler == yuniKorn:
		mark("label.queue", options.Queue, specField("batchSchedulerOptions", "queue"))
		for _, role := range roles {
			t.conf.Set(roleKey(role, "annotation.yunikorn.apache.org/task-group-name"), taskGroupName(role), at)
		}
		return t.describeTaskGroups
	default:
		known = slices.Concat([]string{volcano, yuniKorn}, known)
		t.report.Refuse(at, scheduler, "not a batch scheduler that the operator knows",
			problem.DidYouMean(scheduler, known, "write "+problem.OneOf(known)+", or have it added to the operator's setting kubeflow.batchScheduler.kubeSchedulerNames"))
	}
	return func(render.Pods, *render.Surroundings) {}
}

type podGroupSpec struct {
	// MinMember is 1, because the driver must run before there is any executor.
	MinMember         int                 `json:"minMember"`
	MinResources      corev1.ResourceList `json:"minResources"`
	Queue             string              `json:"queue,omitempty"`
	PriorityClassName string              `json:"priorityClassName,omitempty"`
}

func podGroup(apiVersion, name string, written podGroupSpec) gang {
	return func(pods render.Pods, around *render.Surroundings) {
		spec := written
		if spec.MinMember = 1; len(spec.MinResources) == 0 {
			spec.MinResources = startingRequests(pods)
		}
		group := &unstructured.Unstructured{}
		_ = group.UnmarshalJSON(specjson.Encode(map[string]json.RawMessage{ // It has the kind that this asks for.
			"apiVersion": specjson.Encode(apiVersion), "kind": specjson.Encode("PodGroup"), "spec": specjson.Encode(spec),
		}))
		group.SetName(name)
		around.Ahead = append(around.Ahead, group)
	}
}

// startingRequests adds up the driver and the executors that it starts with.
func startingRequests(pods render.Pods) corev1.ResourceList {
	total := requests(&pods.Driver.Spec)
	if executors := pods.Executors; executors != nil && executors.Initial > 0 {
		for name, each := range requests(&executors.Pod.Spec) {
			each.Mul(int64(executors.Initial))
			each.Add(total[name])
			total[name] = each
		}
	}
	return total
}

func requests(pod *corev1.PodSpec) corev1.ResourceList {
	list := podspec.Requests(podspec.Footprint(pod))
	list[corev1.ResourceMemory] = *resource.NewQuantity(list.Memory().Value(), resource.BinarySI)
	return list
}

// taskGroup is what YuniKorn makes placeholder pods from.
type taskGroup struct {
	Name         string              `json:"name"`
	MinMember    int32               `json:"minMember"`
	MinResource  corev1.ResourceList `json:"minResource"`
	NodeSelector map[string]string   `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration `json:"tolerations,omitempty"`
	Affinity     *corev1.Affinity    `json:"affinity,omitempty"`
	Labels       map[string]string   `json:"labels,omitempty"`
}

func taskGroupName(role string) string { return "spark-" + role }

func (t *translation) describeTaskGroups(pods render.Pods, around *render.Surroundings) {
	group := func(role string, count int32, pod *corev1.PodSpec) taskGroup {
		// With the pod's own labels, a placeholder would pass for a driver or an executor.
		return taskGroup{taskGroupName(role), count, requests(pod), pod.NodeSelector, pod.Tolerations, pod.Affinity, podFields(t.spec, role).Labels}
	}
	groups := []taskGroup{group(quota.Driver, 1, &pods.Driver.Spec)}
	if executors := pods.Executors; executors != nil && executors.Initial > 0 {
		groups = append(groups, group(quota.Executor, executors.Initial, &executors.Pod.Spec))
	}
	around.DriverAnnotations = map[string]string{"yunikorn.apache.org/task-groups": string(specjson.Encode(groups))}
}
