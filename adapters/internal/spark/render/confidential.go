package render

import (
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

const (
	driverEnvPrefix   = sparkPrefix + "driverEnv."
	executorEnvPrefix = "spark.executorEnv."
)

// Confidential tells which settings and variables of one rendering hold a secret.
type Confidential struct{ *redact.Classifier }

// ConfidentialIn goes by the rules that redact messages, with the spark.redaction.regex of conf.
func ConfidentialIn(conf map[string]string) *Confidential {
	return &Confidential{redact.NewClassifier(conf)}
}

// Holds reports whether a value is or contains a secret. A daemon's size never
// is, however wide the spec's pattern, because quota is worked out from it.
func (c *Confidential) Holds(name, value string) bool {
	return !isDaemonSize(name, value) && c.Classifier.Holds(name, value)
}

func isDaemonSize(name, value string) bool {
	if name != "SPARK_WORKER_CORES" && name != "SPARK_WORKER_MEMORY" && name != "SPARK_DAEMON_MEMORY" {
		return false
	}
	_, err := sizing.ParseSize(value, 1)
	return err == nil
}

// Reveals is Holds, or whether the value repeats another secret. Learn all values first.
func (c *Confidential) Reveals(name, value string) bool {
	return c.Holds(name, value) || !isDaemonSize(name, value) && c.Repeats(value)
}

// containersOf yields each container of the pod at a path.
func containersOf(pod *corev1.PodSpec, at problem.Path) iter.Seq2[*corev1.Container, problem.Path] {
	return func(yield func(*corev1.Container, problem.Path) bool) {
		for i := range pod.InitContainers {
			if !yield(&pod.InitContainers[i], at.Child("initContainers").Index(i)) {
				return
			}
		}
		for i := range pod.Containers {
			if !yield(&pod.Containers[i], at.Child("containers").Index(i)) {
				return
			}
		}
	}
}

// LearnPod takes note of a pod's variables and command lines.
func (c *Confidential) LearnPod(pod *corev1.PodSpec) {
	for container := range containersOf(pod, nil) {
		for _, variable := range container.Env {
			c.Learn(variable.Name, variable.Value)
		}
		c.InArguments(slices.Concat(container.Command, container.Args))
	}
}

func (c *Confidential) inLine(line []string) bool {
	return c.InArguments(line) || slices.ContainsFunc(line, c.Repeats)
}

const (
	readableInPods = "holds a secret, which anyone who can read the pods can read"
	useAVariable   = "set a variable from a Secret, and write $(NAME)"
)

// WarnOfArguments warns of the secrets in a pod's command lines, and reports whether there are any.
func (c *Confidential) WarnOfArguments(pod *corev1.PodSpec, at problem.Path, report *problem.Report) (found bool) {
	for container, at := range containersOf(pod, at) {
		field := "args"
		if c.inLine(container.Command) {
			field = "command"
		} else if !c.inLine(slices.Concat(container.Command, container.Args)) {
			continue
		}
		report.Warn(at.Child(field), "", readableInPods, useAVariable)
		found = true
	}
	return found
}

// WarnOfHandlers does so for probes and hooks, into which Kubernetes puts no value from a Secret.
func (c *Confidential) WarnOfHandlers(pod *corev1.PodSpec, at problem.Path, report *problem.Report) (found bool) {
	check := func(exec *corev1.ExecAction, get *corev1.HTTPGetAction, at problem.Path) {
		inHeader := func(header corev1.HTTPHeader) bool { return c.Reveals(header.Name, header.Value) }
		if exec != nil && c.inLine(exec.Command) || get != nil && (c.inLine([]string{get.Path}) || slices.ContainsFunc(get.HTTPHeaders, inHeader)) {
			report.Warn(at, "", readableInPods, "set a variable from a Secret, and use exec with a shell that reads it")
			found = true
		}
	}
	for container, at := range containersOf(pod, at) {
		probe := func(probe *corev1.Probe, field string) {
			if probe != nil {
				check(probe.Exec, probe.HTTPGet, at.Child(field))
			}
		}
		hook := func(hook *corev1.LifecycleHandler, field string) {
			if hook != nil {
				check(hook.Exec, hook.HTTPGet, at.Child("lifecycle", field))
			}
		}
		probe(container.StartupProbe, "startupProbe")
		probe(container.LivenessProbe, "livenessProbe")
		probe(container.ReadinessProbe, "readinessProbe")
		if hooks := container.Lifecycle; hooks != nil {
			hook(hooks.PostStart, "postStart")
			hook(hooks.PreStop, "preStop")
		}
	}
	return found
}

// warnOfTemplate reports whether a template holds a secret.
func warnOfTemplate(confidential *Confidential, template *submit.Template, report *problem.Report) bool {
	if template == nil {
		return false
	}
	pod, at := &template.Pod.Spec, template.At.Child("spec")
	found := confidential.WarnOfArguments(pod, at, report)
	found = confidential.WarnOfHandlers(pod, at, report) || found
	for container, at := range containersOf(pod, at) {
		for i, variable := range container.Env {
			if confidential.Reveals(variable.Name, variable.Value) {
				report.Warn(at.Child("env").Index(i), "", readableInPods, "keep it in a Secret, and use valueFrom.secretKeyRef")
				found = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(template.Pod.Annotations)) {
		found = found || confidential.Reveals(key, template.Pod.Annotations[key])
	}
	return found
}

// conceal keeps secrets out of ConfigMaps, which every driver in the namespace may read,
// and warns of those that Spark writes into pods.
func (r *rendering) conceal(in submit.Input, driver *corev1.Pod) {
	confidential := ConfidentialIn(in.Conf)
	confidential.InArguments(in.Entry.Args)
	confidential.Learn("", in.Entry.Resource)
	written := []*submit.Template{in.Driver, in.Executor}
	if submission := r.job.Submission; submission != nil {
		written = []*submit.Template{in.Driver, &submission.Driver.Template, r.writtenExecutor, &submission.Executor.Template}
	}
	for _, template := range written {
		if template != nil {
			confidential.LearnPod(&template.Pod.Spec)
		}
	}
	if r.warnOfProperties(confidential, in.Conf) {
		r.mountAsSecret(driver, submit.PropertiesVolume)
	}
	if confidential.InArguments([]string{in.Entry.Resource}) {
		r.report.Warn(in.Entry.At, "", readableInPods, "take it out of the URL, and give the file system its credentials from a Secret")
	}
	if confidential.inLine(in.Entry.Args) {
		r.report.Warn(r.job.Arguments, "", readableInPods, useAVariable)
	}
	for _, template := range written {
		warnOfTemplate(confidential, template, &r.report)
	}
	if warnOfTemplate(confidential, in.Executor, &problem.Report{}) {
		r.mountAsSecret(driver, submit.TemplateVolume)
	}
}

// warnOfProperties reports whether the driver's properties hold a secret.
func (r *rendering) warnOfProperties(confidential *Confidential, conf map[string]string) (found bool) {
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		if !confidential.Reveals(key, conf[key]) {
			continue
		}
		found = found || !strings.HasSuffix(key, "oauthToken") // Spark itself takes those out of the properties.
		for role, prefix := range map[string]string{quota.Driver: driverEnvPrefix, quota.Executor: executorEnvPrefix} {
			if variable, isVariable := strings.CutPrefix(key, prefix); isVariable {
				r.report.Warn(problem.Conf(key), "", "becomes a variable, which anyone who can read the pods can read",
					"keep it in a Secret, and set "+problem.Shorten(sparkPrefix+role+".secretKeyRef."+variable, 120)+" to name:key")
			}
		}
	}
	return found
}

// mountAsSecret turns the ConfigMap behind one of the builder's volumes into a Secret, unless a launched driver mounts it as it is.
func (r *rendering) mountAsSecret(driver *corev1.Pod, name string) {
	volume := builtVolume(driver, name)
	if volume == nil || volume.ConfigMap == nil {
		return
	}
	if r.options.Launched != nil {
		if launched := builtVolume(r.options.Launched, name); launched == nil || launched.Secret == nil {
			return
		}
	}
	source := volume.ConfigMap
	volume.VolumeSource = corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: source.Name, Items: source.Items}}
	for i, object := range r.after {
		if plain, isConfigMap := object.(*corev1.ConfigMap); isConfigMap && plain.Name == source.Name {
			r.after[i] = AsSecret(plain)
		}
	}
}

// AsSecret returns the Secret that stands in for a ConfigMap.
func AsSecret(plain *corev1.ConfigMap) *corev1.Secret {
	secret := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: plain.ObjectMeta,
		Immutable: plain.Immutable, Data: map[string][]byte{},
	}
	for key, text := range plain.Data {
		secret.Data[key] = []byte(text)
	}
	return secret
}

// builtVolume returns the last of its name, which is the builder's.
func builtVolume(driver *corev1.Pod, name string) *corev1.Volume {
	for i, volume := range slices.Backward(driver.Spec.Volumes) {
		if volume.Name == name {
			return &driver.Spec.Volumes[i]
		}
	}
	return nil
}
