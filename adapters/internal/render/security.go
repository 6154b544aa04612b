package render

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/submit"
)

// SparkUser is the user of the official images. They name it in words, which a kubelet cannot check for runAsNonRoot.
const SparkUser int64 = 185

// annotationSecurity records on a driver the PodSecurity that its attempt was rendered for.
const annotationSecurity = "spark.operator/pod-security"

// PodSecurity is what a namespace asks of its pods. The zero value asks nothing.
type PodSecurity struct {
	// Restricted says that the restricted Pod Security Standard is enforced.
	Restricted bool `json:"restricted,omitempty"`
	// AssignsUser says that the platform chooses the user ID, as OpenShift does.
	AssignsUser bool `json:"assignsUser,omitempty"`
}

var officialImage = regexp.MustCompile(`(^|/)apache/spark(-py|-r)?([:@]|$)|^((docker\.io/)?library/|docker\.io/)?spark([:@]|$)`)

// IsOfficialImage reports whether an image is one of the Spark project's, from any mirror.
func IsOfficialImage(image string) bool { return officialImage.MatchString(image) }

// UserOf returns the user ID that a pod sets for one of its containers, or nil.
func UserOf(pod *corev1.PodSpec, container *corev1.Container) *int64 {
	if security := container.SecurityContext; security != nil && security.RunAsUser != nil {
		return security.RunAsUser
	}
	if pod.SecurityContext != nil {
		return pod.SecurityContext.RunAsUser
	}
	return nil
}

// AsksForNonRoot reports whether a pod sets runAsNonRoot for one of its containers.
func AsksForNonRoot(pod *corev1.PodSpec, container *corev1.Container) bool {
	if security := container.SecurityContext; security != nil && security.RunAsNonRoot != nil {
		return *security.RunAsNonRoot
	}
	return pod.SecurityContext != nil && pod.SecurityContext.RunAsNonRoot != nil && *pod.SecurityContext.RunAsNonRoot
}

// Restrict fills in what the restricted standard asks and the pod leaves unset. A
// container without a user gets the given one, unless the platform assigns it.
func (s PodSecurity) Restrict(pod *corev1.PodSpec, user int64) {
	if !s.Restricted {
		return
	}
	pod.SecurityContext = cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{})
	needsNonRoot, needsSeccomp := false, false
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		ForbidEscalation(containers)
		for i := range containers {
			container, security := &containers[i], containers[i].SecurityContext
			// Whoever asks for non-root without a user has an image with a numeric one.
			trusted := AsksForNonRoot(pod, container) && !IsOfficialImage(container.Image)
			if UserOf(pod, container) == nil && !s.AssignsUser && !trusted {
				security.RunAsUser = new(user)
			}
			security.Capabilities = cmp.Or(security.Capabilities, &corev1.Capabilities{})
			if len(security.Capabilities.Drop) == 0 {
				security.Capabilities.Drop = []corev1.Capability{"ALL"}
			}
			needsNonRoot = needsNonRoot || security.RunAsNonRoot == nil
			needsSeccomp = needsSeccomp || security.SeccompProfile == nil
		}
	}
	if needsNonRoot && pod.SecurityContext.RunAsNonRoot == nil {
		pod.SecurityContext.RunAsNonRoot = new(true)
	}
	if needsSeccomp && pod.SecurityContext.SeccompProfile == nil {
		pod.SecurityContext.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
}

// ForbidEscalation sets allowPrivilegeEscalation to false where it is unset and may be false.
func ForbidEscalation(containers []corev1.Container) {
	for i := range containers {
		security := cmp.Or(containers[i].SecurityContext, &corev1.SecurityContext{})
		containers[i].SecurityContext = security
		// Kubernetes refuses the restriction on a container that is privileged anyway.
		privileged := security.Privileged != nil && *security.Privileged ||
			security.Capabilities != nil && slices.Contains(security.Capabilities.Add, "CAP_SYS_ADMIN")
		if security.AllowPrivilegeEscalation == nil && !privileged {
			security.AllowPrivilegeEscalation = new(false)
		}
	}
}

// security is the namespace's, or that of the launch if the driver exists: its volumes cannot change.
func (r *rendering) security() (security PodSecurity) {
	if r.options.Launched == nil {
		return r.options.Security
	}
	_ = json.Unmarshal([]byte(r.options.Launched.Annotations[annotationSecurity]), &security) // Without it, nothing was asked.
	return security
}

func (r *rendering) restrictDriver(driver *corev1.Pod) {
	delete(driver.Annotations, annotationSecurity)
	if security := r.security(); security.Restricted {
		security.Restrict(&driver.Spec, SparkUser)
		driver.Annotations = Overlay(driver.Annotations, map[string]string{annotationSecurity: string(Encode(security))})
	}
}

// restrictExecutors changes the input so that the driver creates restricted executors, and reports whether it did.
func (r *rendering) restrictExecutors(in *submit.Input, built submit.Output) bool {
	security := r.security()
	if !security.Restricted || built.Executors == nil || !submit.ShipsExecutorTemplate(in.Conf) || len(r.report.Problems) > 0 {
		return false
	}
	// With the driver's user, both can write the same volumes.
	driver := &built.Pod.Spec
	user := cmp.Or(UserOf(driver, sparkContainer(driver)), new(SparkUser))
	predicted := built.Executors.Pod.Spec.DeepCopy()
	security.Restrict(predicted, *user)

	template := submit.Template{At: templateField(RoleExecutor)}
	if in.Executor != nil {
		template.At, template.Pod = in.Executor.At, *in.Executor.Pod.DeepCopy()
	}
	pod := &template.Pod.Spec
	var written struct {
		Spec struct {
			SecurityContext            json.RawMessage
			InitContainers, Containers []map[string]json.RawMessage
		}
	}
	_ = json.Unmarshal(r.executorJSON, &written) // Decode has reported what is malformed.
	if len(pod.Containers) == 0 {
		name := sparkContainer(predicted).Name
		pod.Containers = []corev1.Container{{Name: name}}
		written.Spec.Containers = []map[string]json.RawMessage{{"name": Encode(name)}}
	}
	pod.SecurityContext = predicted.SecurityContext
	fields := map[string]json.RawMessage{
		"securityContext": laidOver(written.Spec.SecurityContext, Encode(pod.SecurityContext)),
		"containers":      copySecurity(predicted.Containers, pod.Containers, written.Spec.Containers),
	}
	if len(pod.InitContainers) > 0 {
		fields["initContainers"] = copySecurity(predicted.InitContainers, pod.InitContainers, written.Spec.InitContainers)
	}
	template.Text = podText(r.executorJSON, fields)
	in.Executor, r.executorJSON = &template, []byte(template.Text)
	return true
}

func sparkContainer(built *corev1.PodSpec) *corev1.Container {
	return &built.Containers[len(built.Containers)-1]
}

// copySecurity gives a template's containers the security contexts of the built pod's, and returns their JSON.
func copySecurity(built, typed []corev1.Container, written []map[string]json.RawMessage) json.RawMessage {
	byName := map[string]*corev1.SecurityContext{}
	for _, container := range built {
		byName[container.Name] = container.SecurityContext
	}
	for i := range min(len(typed), len(written)) {
		// Only Spark's own container, which is last, may have had no name.
		typed[i].SecurityContext = cmp.Or(byName[typed[i].Name], built[len(built)-1].SecurityContext)
		security := laidOver(written[i]["securityContext"], Encode(typed[i].SecurityContext))
		written[i] = Overlay(written[i], map[string]json.RawMessage{"securityContext": security})
	}
	return Encode(written)
}

// laidOver keeps the members of a written object that our types lack.
func laidOver(written, typed json.RawMessage) json.RawMessage {
	var below, above map[string]json.RawMessage
	_, _ = json.Unmarshal(written, &below), json.Unmarshal(typed, &above) // What is absent stays empty.
	return Encode(Overlay(below, above))
}
