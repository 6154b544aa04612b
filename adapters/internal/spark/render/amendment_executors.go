package render

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const executorPrefix = sparkPrefix + "executor."

// amendExecutors changes the input so that the driver creates amended executors, and reports whether it did.
// Only the template reaches them, and Spark overwrites parts of that, so settings carry those.
func (r *rendering) amendExecutors(in *submit.Input, predicted *corev1.PodSpec) bool {
	amendment := r.job.amendment(quota.Executor)
	added, at := amendment.additionsTo(predicted), amendment.At.Child("spec")
	isEmpty := func() bool { return reflect.DeepEqual(added, &corev1.PodSpec{Containers: make([]corev1.Container, 1)}) }
	if isEmpty() {
		return false
	}
	if added.SchedulerName != "" {
		in.Conf[executorPrefix+"scheduler.name"] = added.SchedulerName
	}
	for key, value := range added.NodeSelector {
		in.Conf[executorPrefix+"node.selector."+key] = value
	}
	if added.SchedulerName, added.NodeSelector = "", nil; isEmpty() {
		return true // A template would cost one more ConfigMap.
	}
	if !submit.ShipsExecutorTemplate(in.Conf) {
		r.report.Refuse(problem.Conf(submit.KeyExcludedSteps), "", "without PodTemplateConfigMapStep the executors would lose what "+amendment.At.String()+" gives them", "remove it from the list")
		return false
	}
	if seconds := added.TerminationGracePeriodSeconds; seconds != nil && *seconds >= 0 {
		in.Conf[submit.KeyGracePeriod] = strconv.FormatInt(*seconds, 10)
	}

	template := submit.Template{At: r.templateField(quota.Executor)}
	if in.Executor != nil {
		template.Pod = *in.Executor.Pod.DeepCopy()
	}
	pod, built, more := &template.Pod.Spec, sparkContainer(predicted), &added.Containers[0]
	if len(pod.Containers) == 0 {
		pod.Containers = make([]corev1.Container, 1)
	}
	index := template.SparkContainer(built.Name)
	pod.Containers[index].Name, in.Conf[executorPrefix+"podTemplateContainerName"] = built.Name, built.Name
	r.keepVariables(in.Conf, more, built.Env[len(pod.Containers[index].Env):], at.Child("containers").Index(0))
	keepEscalation(in.Conf, more.SecurityContext)
	r.warnOfOverwrites(in.Conf, more, at.Child("containers").Index(0))
	lay(added, pod, index)

	r.executorJSON = specjson.Encode(template.Pod)
	template.Text = podText(r.executorJSON, nil)
	in.Executor = &template
	return true
}

var variableReference = regexp.MustCompile(`\$\$|\$\([^()]+\)`)

// keepVariables lets the added variables win over Spark's and use them, although Spark's come later in the pod.
func (r *rendering) keepVariables(conf map[string]string, more *corev1.Container, ofSpark []corev1.EnvVar, at problem.Path) {
	const secretPrefix = executorPrefix + "secretKeyRef."
	later, fromSettings := map[string]corev1.EnvVar{}, sets.New[string]()
	for _, variable := range ofSpark {
		_, isText := conf[executorEnvPrefix+variable.Name]
		if _, isSecret := conf[secretPrefix+variable.Name]; isText || isSecret {
			fromSettings.Insert(variable.Name)
		}
		later[variable.Name] = variable
	}
	var copies []corev1.EnvVar
	defined := sets.New[string]()
	for i, variable := range more.Env {
		at, name := at.Child("env").Index(i).Child("name"), variable.Name
		for _, reference := range variableReference.FindAllString(variable.Value, -1) {
			used := strings.TrimSuffix(strings.TrimPrefix(reference, "$("), ")")
			switch source, isLater := later[used]; {
			case !isLater || defined.Has(used):
			case fromSettings.Has(used):
				copies = append(copies, source)
				defined.Insert(used)
			default:
				r.report.Warn(at, name, problem.Shorten(reference, maxQuotedName)+" stays unexpanded, because Spark sets that variable later", "take the value from a fieldRef, or read it in the program")
			}
		}
		defined.Insert(name)
		delete(conf, executorEnvPrefix+name)
		delete(conf, secretPrefix+name)
		switch _, isLater := later[name]; {
		case (name == "SPARK_CONF_DIR" || name == "SPARK_USER") && variable.ValueFrom == nil:
			conf[executorEnvPrefix+name] = variable.Value
		case isLater && !fromSettings.Has(name):
			r.report.Warn(at, name, "has no effect, because Spark sets this variable again", "remove it, or the setting that Spark takes it from")
		}
	}
	more.Env = slices.Concat(copies, more.Env)
}

// keepEscalation has newer Sparks, which overwrite allowPrivilegeEscalation, write what a security context asks for.
func keepEscalation(conf map[string]string, security *corev1.SecurityContext) {
	const key = executorPrefix + submit.EscalationSetting
	switch {
	case security == nil:
	case submit.PrivilegeField(security) != nil || ptr.Deref(security.AllowPrivilegeEscalation, false):
		conf[key] = "true"
	case security.AllowPrivilegeEscalation != nil && (isTrue(conf[key]) || isTrue(conf[sparkPrefix+submit.EscalationSetting])):
		conf[key] = "false"
	}
}

func (r *rendering) warnOfOverwrites(conf map[string]string, more *corev1.Container, at problem.Path) {
	if more.Lifecycle != nil && isTrue(conf[submit.KeyDecommission]) {
		r.report.Warn(at.Child("lifecycle"), "", overwrittenBySpark+" when "+submit.KeyDecommission+" is true", decommissionFix)
	}
	for name, limit := range more.Resources.Limits {
		vendor, device, _ := strings.Cut(string(name), "/")
		stem := "spark.executor.resource." + device
		if amount, set := conf[stem+".amount"]; set && conf[stem+".vendor"] == vendor && amount != limit.String() {
			r.report.Warn(at.Child("resources", "limits", string(name)), limit.String(), overwrittenBySpark+" with "+stem+".amount", "give both the same number")
		}
	}
}
