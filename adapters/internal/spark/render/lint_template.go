package render

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	overwrittenBySpark = "has no effect, because Spark overwrites it"
	decommissionFix    = "put the commands in the script that " + sparkPrefix + "decommission.script names"
)

// templateLint compares a role's template with the pod that Spark makes of it.
type templateLint struct {
	report *problem.Report
	conf   map[string]string
	role   string
}

// key returns spark.kubernetes.ROLE.name.
func (l templateLint) key(name string) string { return sparkPrefix + l.role + "." + name }

func (l templateLint) compare(at problem.Path, written, built, fix string) {
	if written != "" && written != built {
		l.report.Warn(at, written, overwrittenBySpark, fix)
	}
}

func (r *rendering) lintTemplate(conf map[string]string, role string, template *submit.Template, built corev1.PodTemplateSpec) {
	if template == nil {
		return
	}
	l, written, at := templateLint{&r.report, conf, role}, &template.Pod, template.At.Child("spec")
	l.compareMaps(template.At.Child("metadata", "labels"), written.Labels, built.Labels, l.key("label."))
	l.compareMaps(template.At.Child("metadata", "annotations"), written.Annotations, built.Annotations, l.key("annotation."))
	l.compareMaps(at.Child("nodeSelector"), written.Spec.NodeSelector, built.Spec.NodeSelector, l.key("node.selector."), sparkPrefix+"node.selector.")
	account := "set " + sparkPrefix + "authenticate." + role + ".serviceAccountName"
	l.compare(at.Child("serviceAccountName"), written.Spec.ServiceAccountName, built.Spec.ServiceAccountName, account)
	l.compare(at.Child("serviceAccount"), written.Spec.DeprecatedServiceAccount, built.Spec.DeprecatedServiceAccount, account)
	l.compare(at.Child("schedulerName"), written.Spec.SchedulerName, built.Spec.SchedulerName, "set "+l.key("scheduler.name"))
	restart := "remove it, and set spec.applicationTolerations.restartConfig to run the job again"
	if role == quota.Executor {
		restart = "remove it; the driver replaces executors that fail"
		l.compare(at.Child("hostname"), written.Spec.Hostname, "", "set "+l.key("podNamePrefix"))
		if seconds := written.Spec.TerminationGracePeriodSeconds; seconds != nil && *seconds != *built.Spec.TerminationGracePeriodSeconds {
			l.compare(at.Child("terminationGracePeriodSeconds"), strconv.FormatInt(*seconds, 10), "", "set "+submit.KeyGracePeriod)
		}
	}
	l.compare(at.Child("restartPolicy"), string(written.Spec.RestartPolicy), string(built.Spec.RestartPolicy), restart)

	if len(written.Spec.Containers) == 0 {
		return
	}
	main := sparkContainer(&built.Spec)
	i := template.SparkContainer(main.Name)
	if name := conf[l.key("podTemplateContainerName")]; name != "" && name != written.Spec.Containers[i].Name {
		r.report.Warn(problem.Conf(l.key("podTemplateContainerName")), name, "the template has no such container, so Spark runs in the first", "correct the name")
	}
	l.compareContainer(at.Child("containers").Index(i), &written.Spec.Containers[i], main)
}

// compareMaps names the first of the prefixes under which a setting has the key.
func (l templateLint) compareMaps(at problem.Path, written, built map[string]string, prefixes ...string) {
	for _, key := range failing(written, func(key, value string) bool { return built[key] != value }) {
		fix := "remove it, or choose another name"
		if i := slices.IndexFunc(prefixes, func(prefix string) bool { _, set := l.conf[prefix+key]; return set }); i >= 0 {
			fix = "keep either this or " + problem.Shorten(prefixes[i]+key, 2*maxQuotedName)
		}
		l.report.Warn(at.Child(key), written[key], overwrittenBySpark, fix)
	}
}

func (l templateLint) compareContainer(at problem.Path, written, built *corev1.Container) {
	// These are warned of even where they agree with Spark's, since an edit of them would do nothing.
	l.compare(at.Child("image"), written.Image, "", "set "+l.key("container.image"))
	always := func(list corev1.ResourceList, field string, name corev1.ResourceName, setting string) {
		if amount, ok := list[name]; ok {
			l.compare(at.Child("resources", field, string(name)), amount.String(), "", "set "+setting)
		}
	}
	always(written.Resources.Requests, "requests", corev1.ResourceCPU, l.key("request.cores"))
	always(written.Resources.Requests, "requests", corev1.ResourceMemory, "spark."+l.role+".memory")
	always(written.Resources.Limits, "limits", corev1.ResourceMemory, "spark."+l.role+".memory")

	for _, name := range slices.Sorted(maps.Keys(written.Resources.Limits)) {
		if limit := written.Resources.Limits[name]; name != corev1.ResourceMemory && limit.Cmp(built.Resources.Limits[name]) != 0 {
			setting := l.key("limit.cores")
			if _, device, ok := strings.Cut(string(name), "/"); ok {
				setting = "spark." + l.role + ".resource." + device + ".amount"
			}
			l.compare(at.Child("resources", "limits", string(name)), limit.String(), "", "set "+setting)
		}
	}
	l.compare(at.Child("imagePullPolicy"), string(written.ImagePullPolicy), string(built.ImagePullPolicy), "set "+sparkPrefix+"container.image.pullPolicy")
	if security := written.SecurityContext; security != nil && security.AllowPrivilegeEscalation != nil {
		l.compare(at.Child("securityContext", "allowPrivilegeEscalation"), strconv.FormatBool(*security.AllowPrivilegeEscalation),
			strconv.FormatBool(*built.SecurityContext.AllowPrivilegeEscalation), "set "+l.key(submit.EscalationSetting))
	}
	if written.Lifecycle != nil && !reflect.DeepEqual(written.Lifecycle, built.Lifecycle) {
		l.report.Warn(at.Child("lifecycle"), "", overwrittenBySpark+" when "+submit.KeyDecommission+" is true", decommissionFix)
	}
	l.compareVariables(at.Child("env"), written.Env, built.Env[len(written.Env):])
}

// compareVariables finds the template's variables that Spark adds again. The last of a name wins.
func (l templateLint) compareVariables(at problem.Path, written, added []corev1.EnvVar) {
	last := make(map[string]corev1.EnvVar, len(added))
	for _, variable := range added {
		last[variable.Name] = variable
	}
	envPrefix := map[string]string{quota.Driver: driverEnvPrefix, quota.Executor: executorEnvPrefix}[l.role]
	for i, variable := range written {
		if winner, again := last[variable.Name]; !again || reflect.DeepEqual(winner, variable) {
			continue
		}
		fix := "remove it"
		switch variable.Name {
		case "SPARK_USER":
			fix = "set " + envPrefix + variable.Name
		case "SPARK_LOCAL_DIRS":
			fix = "set spark.local.dir, or mount volumes whose names start with " + submit.ScratchPrefix
		}
		for _, prefix := range []string{envPrefix, l.key("secretKeyRef.")} {
			if _, set := l.conf[prefix+variable.Name]; set {
				fix = "keep either this or " + problem.Shorten(prefix+variable.Name, 2*maxQuotedName)
			}
		}
		// The name stands in for the value, which may be a secret.
		l.report.Warn(at.Index(i).Child("name"), variable.Name, "has no effect, because Spark sets this variable again", fix)
	}
}

// accountSetting returns the setting from which a role takes its service account.
func accountSetting(conf map[string]string, role string) string {
	key := sparkPrefix + "authenticate." + role + ".serviceAccountName"
	if _, set := conf[key]; !set {
		return sparkPrefix + "authenticate.driver.serviceAccountName"
	}
	return key
}
