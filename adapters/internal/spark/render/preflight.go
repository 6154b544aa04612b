package render

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const labelValueFix = `use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`

// maxQuotedName keeps a long name from being copied into each of many problems.
const maxQuotedName = 100

// reject reports a fault that Spark's builder lets through, and on which the API
// server or the running driver would stop.
func (r *rendering) reject(at problem.Path, value, reason, fix string) {
	if r.options.Preview {
		r.report.Warn(at, value, reason+", so the operator will refuse to run it", fix)
		return
	}
	r.report.Refuse(at, value, reason, fix)
}

// preflight finds the usual faults of that kind before anything is created. It is
// not the API server's whole validation.
func (r *rendering) preflight(in submit.Input, built submit.Output) {
	if version, at := in.SparkVersion, r.job.SparkVersion.At; version == "" && r.job.Submission == nil {
		r.report.Refuse(at, "", "required", "write the version of Spark in the image, such as 4.1.2")
	} else if len(validation.IsValidLabelValue(version)) > 0 {
		r.reject(at, version, "not a valid label value", labelValueFix)
	}
	if !isObjectName(built.Pod.Name) {
		r.reject(problem.Conf(submit.KeyPodName), built.Pod.Name, "not a valid name", nameFix)
	}
	main := &built.Pod.Spec.Containers[len(built.Pod.Spec.Containers)-1]
	if entry := in.Entry; entry.Language == submit.JVM && entry.Class == "" && len(main.Command) == 0 {
		fields := r.job.EntryFields
		r.reject(specField(fields[:min(1, len(fields))]...), "", "the driver has nothing to run", "set "+cmp.Or(problem.OneOf(fields), "its main class or file"))
	}
	r.preflightRole(quota.Driver, in.Conf, in.Driver, corev1.PodTemplateSpec{ObjectMeta: built.Pod.ObjectMeta, Spec: built.Pod.Spec})
	for _, object := range built.After {
		if service, ok := object.(*corev1.Service); ok {
			r.preflightService(service)
		}
	}
	if executors := built.Executors; executors != nil {
		r.preflightRole(quota.Executor, in.Conf, in.Executor, executors.Pod)
		if executors.Initial > executors.Max {
			r.reject(problem.Conf(submit.KeyMaxExecutors), in.Conf[submit.KeyMaxExecutors],
				"below the "+strconv.Itoa(int(executors.Initial))+" executors that Spark starts with", "raise it, or lower minExecutors, initialExecutors and "+submit.KeyInstances)
		}
	}
}

func (r *rendering) preflightRole(role string, conf map[string]string, template *submit.Template, built corev1.PodTemplateSpec) {
	amended := r.amended(role, &built.Spec)
	r.preflightPod(role, template, built)
	r.preflightAmendment(role, template, &built.Spec, amended)
	r.preflightVolumes(role, conf, template, amended)
}

func (r *rendering) preflightPod(role string, template *submit.Template, pod corev1.PodTemplateSpec) {
	locate := r.locator(role)
	r.checkLabels(pod.Labels, func(key string) problem.Path { return locate("label.", key, "metadata", "labels") })
	r.checkKeys(pod.Annotations, func(key string) problem.Path { return locate("annotation.", key, "metadata", "annotations") })
	r.checkLabels(pod.Spec.NodeSelector, func(key string) problem.Path { return locate("node.selector.", key, "spec", "nodeSelector") })
	if account := pod.Spec.ServiceAccountName; account != "" && !isObjectName(account) {
		at := r.templateField(role).Child("spec", "serviceAccountName")
		if key := accountSetting(r.job.Conf, role); r.job.Conf[key] != "" {
			at = problem.Conf(key)
		}
		r.reject(at, account, "not a valid name", nameFix)
	}
	if template == nil {
		return
	}
	names := map[string]bool{}
	written, spec := &template.Pod.Spec, place{r, template.At.Child("spec")}
	spec.podSpec(written)
	spec.in("resources").podResources(&pod.Spec)
	for i, container := range pod.Spec.InitContainers {
		at := template.At.Child("spec", "initContainers").Index(i)
		r.preflightContainer(container, false, at, names)
		place{r, at}.initContainer(container)
		place{r, at}.writtenContainer(container, pod.Spec.RestartPolicy)
	}
	for i, container := range written.Containers {
		spec.item("containers", i).writtenContainer(container, pod.Spec.RestartPolicy)
	}
	first := make(map[string]int, len(written.Containers))
	for i := len(written.Containers) - 1; i >= 0; i-- {
		first[written.Containers[i].Name] = i
	}
	for n, container := range pod.Spec.Containers {
		r.preflightContainer(container, n == len(pod.Spec.Containers)-1, template.At.Child("spec", "containers").Index(first[container.Name]), names)
	}
}

func (r *rendering) preflightContainer(container corev1.Container, runsSpark bool, at problem.Path, names map[string]bool) {
	if names[container.Name] || len(validation.IsDNS1123Label(container.Name)) > 0 {
		r.reject(at.Child("name"), container.Name, "not a valid and unique container name", `use at most 63 lower-case letters, digits and "-"`)
	}
	names[container.Name] = true
	place{r, at}.finishedContainer(container)
	if container.Image == "" && !runsSpark {
		r.reject(at.Child("image"), "", "required for all but the Spark container, which is the first or the one named by podTemplateContainerName", "set it")
	}
	if security := container.SecurityContext; submit.PrivilegeField(security) != nil && security.AllowPrivilegeEscalation != nil && !*security.AllowPrivilegeEscalation {
		r.reject(at.Child("securityContext", "allowPrivilegeEscalation"), "false", "cannot be false in a container that is privileged or has CAP_SYS_ADMIN", "remove one of the two")
	}
	ports := map[string]bool{}
	// Backwards, so that the user's port is blamed and not Spark's, which comes later.
	for i, port := range slices.Backward(container.Ports) {
		if port.Name != "" && (ports[port.Name] || len(validation.IsValidPortName(port.Name)) > 0) {
			r.reject(at.Child("ports").Index(i).Child("name"), port.Name, "not a valid port name, or one that Spark or another port has", `choose another, of at most 15 lower-case letters, digits and "-"`)
		}
		ports[port.Name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(container.Resources.Requests)) {
		request := container.Resources.Requests[name]
		if request.Sign() < 0 {
			r.reject(at.Child("resources", "requests", string(name)), request.String(), "negative", "write 0 or more")
		}
		if limit, ok := container.Resources.Limits[name]; ok && limit.Cmp(request) < 0 {
			r.reject(at.Child("resources", "limits", string(name)), limit.String(), "below the request of "+request.String(), "raise or remove it")
		} else if isDevice(name) && limit.Cmp(request) != 0 {
			r.reject(at.Child("resources", "requests", string(name)), request.String(), "a device's request must equal its limit, which is "+limit.String(), "set only the limit")
		}
	}
}

func (r *rendering) preflightService(service *corev1.Service) {
	r.checkLabels(service.Labels, func(key string) problem.Path { return problem.Conf(sparkPrefix + "driver.service.label." + key) })
	r.checkKeys(service.Annotations, func(key string) problem.Path { return problem.Conf(sparkPrefix + "driver.service.annotation." + key) })
	ports := service.Spec.Ports
	for i, port := range ports {
		if first := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == port.Port }); first < i {
			r.reject(specField("sparkConf"), strconv.Itoa(int(port.Port)), "the ports "+ports[first].Name+" and "+port.Name+" are the same", "give each its own")
		}
	}
}

func (r *rendering) checkLabels(labels map[string]string, at func(key string) problem.Path) {
	for _, key := range failing(labels, func(key, value string) bool {
		switch key {
		case wellknown.LabelRole, wellknown.LabelVersion, wellknown.LabelAppID, r.job.NameLabel: // checked at their source
			return false
		}
		return len(validation.IsQualifiedName(key)) > 0 || len(validation.IsValidLabelValue(value)) > 0
	}) {
		r.reject(at(key), labels[key], "not a valid label", "for its name and its value, "+labelValueFix)
	}
}

func (r *rendering) checkKeys(annotations map[string]string, at func(key string) problem.Path) {
	for _, key := range failing(annotations, func(key, _ string) bool { return len(validation.IsQualifiedName(strings.ToLower(key))) > 0 }) {
		r.reject(at(key), "", "not a valid annotation name", labelValueFix)
	}
}

// CheckMetadata refuses the labels and annotations, written at the given fields, that no object can have.
func CheckMetadata(labels map[string]string, labelsAt problem.Path, annotations map[string]string, annotationsAt problem.Path, report *problem.Report) {
	r := rendering{job: &Job{}, report: *report}
	r.checkLabels(labels, func(key string) problem.Path { return labelsAt.Child(key) })
	r.checkKeys(annotations, func(key string) problem.Path { return annotationsAt.Child(key) })
	*report = r.report
}

// failing returns the keys of the entries that are bad, sorted so that messages stay the same.
func failing(entries map[string]string, bad func(key, value string) bool) []string {
	var keys []string
	for key, value := range entries {
		if bad(key, value) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
