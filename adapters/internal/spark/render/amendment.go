package render

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Amendment changes a pod that Spark has built, so it wins over template and settings.
// Lists are appended, maps merged, and other fields replaced if they are set.
type Amendment struct {
	// The first container, which must be there, holds what Spark's gets. The others are sidecars.
	// Problems are reported below At, as for any template.
	submit.Template
	// Volumes stands in for the template's.
	Volumes []Volume
}

// Volume is one that an [Amendment] offers.
type Volume struct {
	corev1.Volume
	At problem.Path
	// MountAt is the field that mounts it in Spark's container. Without one,
	// the pod gets it only if another container needs a volume of its name.
	MountAt problem.Path
}

// newcomers tells the containers that a pod lacks. Name and image together identify one.
type newcomers sets.Set[[2]string]

func newcomersTo(present []corev1.Container) newcomers {
	n := newcomers{}
	for _, container := range present {
		n.admit(container)
	}
	return n
}

func (n newcomers) admit(container corev1.Container) bool {
	key := [2]string{container.Name, container.Image}
	_, known := n[key]
	n[key] = sets.Empty{}
	return !known
}

func (n newcomers) among(containers []corev1.Container) []corev1.Container {
	return slices.DeleteFunc(containers, func(container corev1.Container) bool { return !n.admit(container) })
}

// additionsTo returns a copy of all that a built pod gets.
func (a *Amendment) additionsTo(pod *corev1.PodSpec) *corev1.PodSpec {
	added := a.Pod.Spec.DeepCopy()
	added.InitContainers = newcomersTo(pod.InitContainers).among(added.InitContainers)
	added.Containers = append(added.Containers[:1], newcomersTo(pod.Containers).among(added.Containers[1:])...)
	missing := sets.New[string]()
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers, added.InitContainers, added.Containers) {
		for _, mount := range container.VolumeMounts {
			missing.Insert(mount.Name)
		}
		for _, device := range container.VolumeDevices {
			missing.Insert(device.Name)
		}
	}
	for _, volume := range pod.Volumes {
		missing.Delete(volume.Name)
	}
	for _, volume := range a.Volumes {
		if volume.MountAt != nil || missing.Has(volume.Name) {
			added.Volumes = append(added.Volumes, *volume.DeepCopy())
		}
	}
	return added
}

// lay changes a pod whose Spark container has the given index. That container stays last if it was.
func lay(added, pod *corev1.PodSpec, index int) {
	main, more := &pod.Containers[index], &added.Containers[0]
	main.Env, main.EnvFrom = append(main.Env, more.Env...), append(main.EnvFrom, more.EnvFrom...)
	main.Ports, main.VolumeMounts = append(main.Ports, more.Ports...), append(main.VolumeMounts, more.VolumeMounts...)
	main.SecurityContext, main.Lifecycle = cmp.Or(more.SecurityContext, main.SecurityContext), cmp.Or(more.Lifecycle, main.Lifecycle)
	if len(more.Resources.Limits) > 0 {
		limits := corev1.ResourceList{}
		maps.Copy(limits, main.Resources.Limits)
		maps.Copy(limits, more.Resources.Limits)
		main.Resources.Limits = limits
	}
	pod.Containers = slices.Insert(pod.Containers, index, added.Containers[1:]...)

	pod.InitContainers, pod.Volumes = append(pod.InitContainers, added.InitContainers...), append(pod.Volumes, added.Volumes...)
	pod.Tolerations, pod.HostAliases = append(pod.Tolerations, added.Tolerations...), append(pod.HostAliases, added.HostAliases...)
	if len(added.NodeSelector) > 0 {
		pod.NodeSelector = podspec.Overlay(pod.NodeSelector, added.NodeSelector)
	}
	if added.PriorityClassName != "" { // The API server refuses a priority that is not the class's.
		pod.PriorityClassName, pod.Priority, pod.PreemptionPolicy = added.PriorityClassName, nil, nil
	}
	pod.Affinity, pod.SchedulerName = cmp.Or(added.Affinity, pod.Affinity), cmp.Or(added.SchedulerName, pod.SchedulerName)
	pod.DNSConfig, pod.DNSPolicy = cmp.Or(added.DNSConfig, pod.DNSConfig), cmp.Or(added.DNSPolicy, pod.DNSPolicy)
	pod.HostNetwork, pod.ShareProcessNamespace = added.HostNetwork || pod.HostNetwork, cmp.Or(added.ShareProcessNamespace, pod.ShareProcessNamespace)
	pod.SecurityContext = cmp.Or(added.SecurityContext, pod.SecurityContext)
	pod.TerminationGracePeriodSeconds = cmp.Or(added.TerminationGracePeriodSeconds, pod.TerminationGracePeriodSeconds)
}

// amended returns a built pod with its role's amendment, if any, and leaves the given one as it is.
func (r *rendering) amended(role string, built *corev1.PodSpec) *corev1.PodSpec {
	amendment := r.job.amendment(role)
	if amendment == nil {
		return built
	}
	pod := built.DeepCopy()
	lay(amendment.additionsTo(built), pod, len(pod.Containers)-1)
	return pod
}

// amend returns what was built with the amendments, and changes the input so that the executors get theirs.
func (r *rendering) amend(in *submit.Input, built submit.Output) submit.Output {
	switch r.writtenExecutor = in.Executor; {
	case r.job.amendment(quota.Driver) == nil:
	case built.Executors != nil && r.amendExecutors(in, &built.Executors.Pod.Spec):
		return r.rebuild(*in)
	default:
		r.amendDriver(built.Pod)
	}
	return built
}

func (r *rendering) amendDriver(driver *corev1.Pod) {
	built := len(driver.Spec.Containers)
	driver.Spec = *r.amended(quota.Driver, &driver.Spec)
	r.sidecars = len(driver.Spec.Containers) - built
}

// rebuild builds from an input that the operator has changed.
func (r *rendering) rebuild(in submit.Input) submit.Output {
	if r.job.Submission == nil {
		return submit.Build(in, &r.report)
	}
	// What this finds is known already, or is about a setting that the user did not write.
	var again problem.Report
	built := submit.Build(in, &again)
	if len(r.report.Problems) == 0 {
		r.report.Problems = again.Problems
	}
	r.amendDriver(built.Pod)
	return built
}

// putSidecarsLast comes once nothing looks for Spark's container at the end. kubectl takes the first for the main one.
func (r *rendering) putSidecarsLast(driver *corev1.PodSpec) {
	last := len(driver.Containers) - 1
	driver.Containers = slices.Insert(slices.Clone(driver.Containers[:last]), last-r.sidecars, driver.Containers[last])
}

// preflightAmendment is preflightPod for what an amendment adds to a built pod.
func (r *rendering) preflightAmendment(role string, template *submit.Template, built, amended *corev1.PodSpec) {
	amendment := r.job.amendment(role)
	if amendment == nil {
		return
	}
	added, spec := &amendment.Pod.Spec, place{r, amendment.At.Child("spec")}
	spec.podSpec(added)
	r.checkLabels(added.NodeSelector, func(key string) problem.Path { return spec.at.Child("nodeSelector", key) })
	if name := added.SchedulerName; name != "" {
		spec.in("schedulerName").objectName(name)
	}
	if template != nil {
		place{r, template.At.Child("spec", "resources")}.podResources(amended)
	}

	main, finished, at := added.Containers[0], sparkContainer(amended), spec.item("containers", 0)
	at.writtenContainer(main, amended.RestartPolicy)
	main.Name, main.Ports, main.Resources.Requests = finished.Name, slices.Concat(main.Ports, sparkContainer(built).Ports), corev1.ResourceList{}
	for name := range main.Resources.Limits {
		if request, found := finished.Resources.Requests[name]; found {
			main.Resources.Requests[name] = request
		}
	}
	r.preflightContainer(main, true, at.at, map[string]bool{})

	names := map[string]bool{}
	for _, container := range slices.Concat(built.InitContainers, built.Containers) {
		names[container.Name] = true
	}
	check := func(list string, containers []corev1.Container, first int, fresh newcomers) {
		for i := first; i < len(containers); i++ {
			if at := spec.item(list, i); fresh.admit(containers[i]) {
				r.preflightContainer(containers[i], false, at.at, names)
				at.writtenContainer(containers[i], amended.RestartPolicy)
				if list == "initContainers" {
					at.initContainer(containers[i])
				}
			}
		}
	}
	check("initContainers", added.InitContainers, 0, newcomersTo(built.InitContainers))
	check("containers", added.Containers, 1, newcomersTo(built.Containers))
}

// volumeFields returns, by name, where the volumes and mounts that a built pod gets were written.
func (a *Amendment) volumeFields() map[string]Volume {
	fields := map[string]Volume{}
	if a == nil {
		return fields
	}
	for container, at := range containersOf(&a.Pod.Spec, a.At.Child("spec")) {
		for i, mount := range container.VolumeMounts {
			fields[mount.Name] = Volume{MountAt: at.Child("volumeMounts").Index(i)}
		}
	}
	for _, volume := range a.Volumes {
		if volume.MountAt == nil {
			volume.MountAt = fields[volume.Name].MountAt
		}
		if volume.MountAt != nil {
			fields[volume.Name] = volume
		}
	}
	return fields
}
