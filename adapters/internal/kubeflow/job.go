package kubeflow

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

func specField(segments ...string) problem.Path { return problem.At("spec").Child(segments...) }

func podFields(spec *v1beta2.SparkApplicationSpec, role string) *v1beta2.PodFields {
	if role == quota.Driver {
		return &spec.Driver.PodFields
	}
	return &spec.Executor.PodFields
}

// translation turns one application into a job.
type translation struct {
	app      *SparkApplication
	spec     *v1beta2.SparkApplicationSpec
	settings config.Kubeflow
	conf     *Conf
	// volumes is spec.volumes.
	volumes []render.Volume
	// mounted holds the role and the name of each ConfigMap's volume.
	mounted map[[2]string]bool
	report  problem.Report
}

// Job implements [kinds.Application].
func (app *SparkApplication) Job(options kinds.Options) render.Job {
	spec, job := &app.Spec, Applications.NewJob(app)
	job.Unreadable, job.Conf, job.SparkVersion = spec.Unreadable, spec.SparkConf, render.Field{Value: spec.SparkVersion, At: specField("sparkVersion")}
	if !render.WithinLimits(job.Spec, job.SparkVersion, job.Conf, &problem.Report{}) {
		return job // Rendering refuses it, and reads no more.
	}
	if len(validation.IsValidLabelValue(spec.SparkVersion)) > 0 { // It is free text here.
		job.SparkVersion.Value = submit.Slug(spec.SparkVersion)
	}
	t := &translation{app: app, spec: spec, settings: options.Kubeflow, conf: NewConf(spec.SparkConf), mounted: map[[2]string]bool{}}
	t.check()
	t.readVolumes()
	t.setJobFields()
	driver, executor := t.template(quota.Driver), t.template(quota.Executor)
	job.DriverTemplate, job.ExecutorTemplate = driver.Embedded, executor.Embedded
	t.setDefaults(driver, executor)
	job.Entry, job.Arguments, job.EntryFields = t.entry(), specField("arguments"), []string{"mainClass"}
	job.DisruptionBudget = ptr.Deref(spec.DriverPodDisruptionBudget, false) && t.settings.DriverDisruptionBudget

	gang := t.joinGang(driver)
	job.Submission = &render.Submission{
		ID:       func(attempt int64) string { return SubmissionID(app.UID, app.takeover(), attempt) },
		Settings: t.proxySettings,
		Driver:   t.amendment(quota.Driver), Executor: t.amendment(quota.Executor),
	}
	metrics := t.monitor(job.Submission)
	job.Submission.Surround = func(pods render.Pods, report *problem.Report) render.Surroundings {
		around := render.Surroundings{Ahead: metrics(), BudgetLabels: map[string]string{v1beta2.LabelLaunched: "true"}}
		gang(pods, &around)
		t.expose(pods, &around, report)
		return around
	}
	job.Conf, job.Origins, job.Reword = t.conf.Values, t.conf.Origins, t.reword
	job.Check = func(report *problem.Report) {
		report.Problems, report.Warnings = slices.Concat(report.Problems, t.report.Problems), slices.Concat(report.Warnings, t.report.Warnings)
	}
	return job
}

// check holds the rules that no single field's translation has.
func (t *translation) check() {
	spec, written := t.spec, maps.Clone(t.spec.SparkConf)
	for _, key := range spec.InheritedKeys {
		delete(written, key)
	}
	rules := ConfRules{Namespace: cmp.Or(t.app.Namespace, "default"), Allowed: t.settings.AllowedConfKeys, Image: "spec.image", Account: "spec.driver.serviceAccount"}
	rules.Check(written, &t.report)
	delete(t.conf.Values, submit.KeyNamespace)
	if spec.Mode == "client" {
		t.report.Refuse(specField("mode"), spec.Mode, "client mode is not supported", "remove the field, or write cluster")
	}
	if len(spec.NodeSelector) > 0 && len(spec.Driver.NodeSelector)+len(spec.Executor.NodeSelector) > 0 {
		t.report.Refuse(specField("nodeSelector"), "", "cannot be combined with a nodeSelector of the driver or the executors", "move its entries to spec.driver.nodeSelector and spec.executor.nodeSelector")
	}
	if limit := spec.Executor.MemoryLimit; limit != "" {
		t.report.Refuse(specField("executor", "memoryLimit"), limit, "cannot be applied, because Spark sets an executor's memory limit to its request", "remove it, and raise spec.executor.memoryOverhead")
	}
	if ptr.Deref(spec.DriverPodDisruptionBudget, false) && !t.settings.DriverDisruptionBudget {
		t.report.Warn(specField("driverPodDisruptionBudget"), "true", "has no effect with these settings", "turn on the operator's setting kubeflow.driverPodDisruptionBudget.enable")
	}
	if spec.SparkConfigMap != "" {
		t.report.Warn(specField("sparkConfigMap"), spec.SparkConfigMap, "a spark-defaults.conf in it is not read", "move such settings to spec.sparkConf, or to a SparkDefaults")
	}
}

// setJobFields writes the settings that fields stand for.
func (t *translation) setJobFields() {
	spec, conf := t.spec, t.conf
	conf.Set(keyImage, t.image(spec.Image), specField("image"))
	conf.SetDefault(keyPullPolicy, spec.ImagePullPolicy, specField("imagePullPolicy"))
	conf.SetDefault(keyPullSecrets, strings.Join(spec.ImagePullSecrets, ","), specField("imagePullSecrets"))
	conf.SetDefault(keyOverheadFactor, spec.MemoryOverheadFactor, specField("memoryOverheadFactor"))
	conf.SetDefault(keyPythonVersion, spec.PythonVersion, specField("pythonVersion"))
	conf.SetAll(kubernetesPrefix+"node.selector.", spec.NodeSelector, specField("nodeSelector"))
	conf.SetHadoop(spec.HadoopConf)
	conf.SetDynamicAllocation(spec.DynamicAllocation)
	for _, role := range roles {
		t.setPodFields(role)
	}
	conf.SetDependencies(spec.Deps)

	driver, at := &spec.Driver, specField(quota.Driver)
	conf.Set(submit.KeyPodName, driver.PodName, at.Child("podName"))
	conf.Set(roleKey(quota.Driver, "master"), driver.KubernetesMaster, at.Child("kubernetesMaster"))
	conf.SetAll(roleKey(quota.Driver, "service.label."), driver.ServiceLabels, at.Child("serviceLabels"))
	conf.SetAll(roleKey(quota.Driver, "service.annotation."), driver.ServiceAnnotations, at.Child("serviceAnnotations"))
	conf.Set(submit.KeyInstances, number(spec.Executor.Instances), specField(quota.Executor, "instances"))
	if deletes := spec.Executor.DeleteOnTermination; deletes != nil {
		conf.Set(roleKey(quota.Executor, "deleteOnTermination"), strconv.FormatBool(*deletes), specField(quota.Executor, "deleteOnTermination"))
	}
}

// secretVariables holds, by a Secret's type, the variable that names its file, and that file.
var secretVariables = map[string][2]string{
	"GCPServiceAccount":     {"GOOGLE_APPLICATION_CREDENTIALS", "key.json"},
	"HadoopDelegationToken": {"HADOOP_TOKEN_FILE_LOCATION", "hadoop.token"},
}

func (t *translation) setPodFields(role string) {
	pod, conf, at := podFields(t.spec, role), t.conf, specField(role)
	conf.Set(roleKey(role, "container.image"), t.image(t.spec.Image), specField("image"))
	conf.Set(roleKey(role, "container.image"), t.image(pod.Image), at.Child("image"))
	conf.SetSize(role, Size{pod.Cores, pod.CoreRequest, pod.CoreLimit, pod.Memory, pod.MemoryOverhead}, at)
	conf.Set(javaOptionsKey(role), pod.JavaOptions, at.Child("javaOptions"))
	conf.Set(accountKey(role), pod.ServiceAccount, at.Child("serviceAccount"))

	conf.SetAll(roleKey(role, "label."), PodLabels(t.app.Labels, &t.report), problem.At("metadata", "labels"))
	conf.SetAll(roleKey(role, "label."), pod.Labels, at.Child("labels"))
	conf.Set(roleKey(role, "label."+v1beta2.LabelLaunched), "true", at)
	conf.SetAll(roleKey(role, "annotation."), pod.Annotations, at.Child("annotations"))

	variables := map[string]string{quota.Driver: kubernetesPrefix + "driverEnv.", quota.Executor: "spark.executorEnv."}[role]
	conf.SetAll(variables, pod.EnvVars, at.Child("envVars"))
	for name, source := range pod.EnvSecretKeyRefs {
		conf.Set(roleKey(role, "secretKeyRef."+name), source.Name+":"+source.Key, at.Child("envSecretKeyRefs", name))
	}
	for i, secret := range pod.Secrets {
		at := at.Child("secrets").Index(i)
		if secret.Path == "" {
			t.report.Refuse(at.Child("path"), "", "required", "name the folder to mount it at")
		}
		conf.Set(roleKey(role, "secrets."+secret.Name), secret.Path, at)
		if variable, typed := secretVariables[secret.SecretType]; typed {
			conf.Set(variables+variable[0], path.Join(secret.Path, variable[1]), at)
		}
	}
}

// maxLabels bounds a resource's own, which the limits of a spec do not count.
const maxLabels = 1000

// PodLabels returns those of a resource's labels that its pods get. By Kueue's, it would queue each pod too.
func PodLabels(own map[string]string, report *problem.Report) map[string]string {
	if count := len(own); count > maxLabels {
		report.Refuse(problem.At("metadata", "labels"), "", fmt.Sprintf("has %d entries, which every pod gets, and the limit is %d", count, maxLabels), "remove some")
		return nil
	}
	labels := maps.Clone(own)
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, "kueue.x-k8s.io/") })
	return labels
}

// image fills in the version as it is written, which the pods' label may not be. An image has room for few placeholders.
func (t *translation) image(written string) string {
	return strings.Replace(written, "{{SPARK_VERSION}}", t.spec.SparkVersion, 8)
}

// setDefaults comes once all else that could give these settings has.
func (t *translation) setDefaults(driver, executor Template) {
	conf := t.conf
	for _, role := range roles {
		conf.SetDefault("spark."+role+".cores", "1", specField(role, "cores"))
		conf.SetDefault("spark."+role+".memory", "1g", specField(role, "memory"))
	}
	if !render.DynamicAllocation(conf.Values) {
		conf.SetDefault(submit.KeyInstances, "1", specField(quota.Executor, "instances"))
	}
	if account := t.settings.DefaultServiceAccount; account != "" && conf.Values[accountKey(quota.Driver)] == "" && driver.Account() == "" {
		conf.Set(accountKey(quota.Driver), account, specField(quota.Driver, "serviceAccount"))
		// Spark lets the driver's setting win over the executors' template.
		conf.SetDefault(accountKey(quota.Executor), executor.Account(), executor.At.Child("spec", "serviceAccountName"))
	}
}

// entry reads the main file as spark-submit does.
func (t *translation) entry() submit.Entry {
	spec := t.spec
	entry := submit.Entry{
		Language: submit.JVM, Resource: spec.MainApplicationFile, Class: spec.MainClass, Args: spec.Arguments, ProxyUser: spec.ProxyUser,
		At: specField("mainApplicationFile"),
	}
	switch path.Ext(entry.Resource) {
	case ".py":
		entry.Language, entry.Class = submit.Python, "org.apache.spark.deploy.PythonRunner"
	case ".R", ".r":
		entry.Language, entry.Class = submit.R, "org.apache.spark.deploy.RRunner"
	}
	switch {
	case entry.Resource == "":
		t.report.Refuse(entry.At, "", "required", "name the main file, or write "+submit.NoResource+" for a class that the image has")
	case submit.NeedsUpload(entry.Resource):
		submit.RefuseUpload(entry.At, entry.Resource, &t.report)
	case entry.Language == submit.JVM && entry.Resource != submit.NoResource:
		// Executors get only the jars of this list.
		if jars := t.conf.Values[keyJars]; strings.TrimSpace(jars) != "" {
			t.conf.Values[keyJars] = jars + "," + entry.Resource
		} else {
			t.conf.Set(keyJars, entry.Resource, entry.At)
		}
	}
	return entry
}
