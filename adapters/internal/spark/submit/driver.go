package submit

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// KeyPodName overrides the name of the driver pod.
const KeyPodName = prefix + "driver.pod.name"

// NoResource is Spark's name for the main file of a class that the image has on its class path.
const NoResource = "spark-internal"

const keyLanguage = prefix + "resource.type"

func (b *builder) basics() {
	c, pod := b.conf, b.pod
	pod.Name = c.text(KeyPodName, b.in.Prefix+"-driver")
	pod.describe(c, driver, b.in, b.labels, "")

	defaults := sizing.JVM()
	if b.in.Entry.Language != JVM {
		defaults = sizing.NonJVM()
	}
	defaults.OverheadFactor = c.factor(keySharedFactor, defaults.OverheadFactor, true)
	pod.size(c, driver, c.process(driver, defaults).Driver())

	for _, port := range c.driverPorts(c.first(keyDriverBlockPort, keyBlockPort)) {
		pod.main.Ports = append(pod.main.Ports, corev1.ContainerPort{Name: port.name, ContainerPort: port.number, Protocol: corev1.ProtocolTCP})
	}
	if !b.in.SparkSubmit || c.has(c.escalationKey(driver)) {
		if key := pod.setEscalation(c, driver); c.has(key) {
			c.warn(key, "has no effect on the driver, whose container is privileged", "remove one of the two")
		}
	}
	pod.setEnv("SPARK_USER", b.sparkUser())
	pod.setEnv("SPARK_APPLICATION_ID", b.in.AppID)
	for name, value := range c.below(prefix + "driverEnv.") {
		pod.setEnv(name, value)
	}
	pod.main.Env = append(pod.main.Env, corev1.EnvVar{Name: "SPARK_DRIVER_BIND_ADDRESS", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"},
	}})

	b.added["spark.app.id"] = b.in.AppID
	b.added[KeyPodName] = pod.Name
	b.added[prefix+"submitInDriver"] = "true"
	b.added[keySharedFactor] = formatDouble(defaults.OverheadFactor)
	for _, key := range []string{"spark.jars", "spark.files", "spark.archives", "spark.submit.pyFiles"} {
		for _, uri := range c.list(key) {
			RefuseUpload(c.at(key), uri, b.report)
		}
	}
}

func (b *builder) sparkUser() string {
	if user := b.in.Entry.ProxyUser; user != "" && b.conf.version.Has(sizing.ProxyUserVariable) {
		return user
	}
	return "spark"
}

func (b *builder) command() {
	entry, pod := b.in.Entry, b.pod
	resource := entry.Resource
	switch entry.Language {
	case JVM:
		if NeedsUpload(resource) {
			resource = NoResource
		}
	case Python:
		RefuseUpload(entry.At, resource, b.report)
		const python = "spark.pyspark.python"
		if value, ok := b.conf.lookup(python); ok {
			pod.setEnv("PYSPARK_PYTHON", value)
		}
		if value, ok := b.conf.lookup(b.conf.first("spark.pyspark.driver.python", python)); ok {
			pod.setEnv("PYSPARK_DRIVER_PYTHON", value)
		}
	case R:
	}
	args := append(pod.main.Args, "driver")
	if entry.ProxyUser != "" {
		args = append(args, "--proxy-user", entry.ProxyUser)
	}
	args = append(args, "--properties-file", confFolder+"/"+propertiesFile, "--class", entry.Class, resource)
	pod.main.Args = append(args, entry.Args...)
	b.added[keyLanguage] = string(entry.Language)
}

// absoluteURI is what java.net.URI accepts with a scheme. Spark takes all else for a local path.
var absoluteURI = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:` + uriCharacter + `+(#` + uriCharacter + `*)?$`)

// badHierarchy is a URI with nothing after the slashes, or with a bracket in its path.
var badHierarchy = regexp.MustCompile(`^[^:]+:(//$|(//[^/?#]*)?/([^/?#][^?#]*)?[\[\]])`)

const uriCharacter = "([^\\p{Cc}\\pZ\"<>\\\\^`{|}#%]|%[0-9a-fA-F]{2})"

// NeedsUpload reports whether Spark would look for uri on the submitting machine.
func NeedsUpload(uri string) bool {
	return uri != NoResource && (strings.HasPrefix(uri, "file:") || !absoluteURI.MatchString(uri) || badHierarchy.MatchString(uri))
}

// RefuseUpload refuses a file that [NeedsUpload].
func RefuseUpload(at problem.Path, uri string, report *problem.Report) {
	if !NeedsUpload(uri) {
		return
	}
	reason, fix := "names a file on the submitting machine, and the operator uploads nothing", "use local:// for a file in the image, or a remote URI such as s3a://"
	if strings.Contains(uri, "://") && !strings.HasPrefix(uri, "file:") {
		reason, fix = "not a valid URI, so Spark would look for a local file", "percent-encode spaces and other special characters"
	}
	report.Refuse(at, uri, reason, fix)
}
