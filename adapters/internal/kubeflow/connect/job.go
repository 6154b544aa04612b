package connect

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1alpha1"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const keyImage = "spark.kubernetes.container.image"

// role is the driver or the executors, in Spark's words and in the spec's.
type role struct{ name, field string }

var (
	server   = role{quota.Driver, "server"}
	executor = role{quota.Executor, "executor"}
)

func (r role) at(fields ...string) problem.Path { return problem.At("spec", r.field).Child(fields...) }

// key returns spark.kubernetes.ROLE.name.
func (r role) key(name string) string { return "spark.kubernetes." + r.name + "." + name }

func (r role) of(c *SparkConnect) *v1alpha1.PodFields {
	if r == server {
		return &c.Spec.Server.PodFields
	}
	return &c.Spec.Executor.PodFields
}

// translation turns one SparkConnect into a job.
type translation struct {
	// merged has the defaults in it, and written has not.
	merged, written *SparkConnect
	options         kinds.Options
	conf            *kubeflow.Conf
	report          problem.Report
}

// Job implements [kinds.Application].
func (c *SparkConnect) Job(options kinds.Options) render.Job { return translate(c, c, options) }

func translate(c, written *SparkConnect, options kinds.Options) render.Job {
	spec, job := &c.Spec, Servers.NewJob(c)
	job.Unreadable, job.Conf, job.SparkVersion = spec.Unreadable, spec.SparkConf, render.Field{Value: spec.SparkVersion, At: problem.At("spec", "sparkVersion")}
	if !render.WithinLimits(job.Spec, job.SparkVersion, job.Conf, &problem.Report{}) {
		return job // Rendering refuses it, and reads no more.
	}
	t := &translation{merged: c, written: written, options: options, conf: kubeflow.NewConf(spec.SparkConf)}
	t.check()
	t.setJobFields()
	job.DriverTemplate, job.ExecutorTemplate = t.setPodFields(server), t.setPodFields(executor)
	job.Entry, job.Restarts = submit.Entry{Language: submit.JVM}, true
	job.Submission = &render.Submission{
		ID:       func(attempt int64) string { return kubeflow.SubmissionID(c.UID, c.takeover(), attempt) },
		Settings: func(string) map[string]string { return nil },
		Server:   &submit.Server{TemplateName: t.name() + "-conf"},
		Surround: t.surround,
	}
	job.Conf, job.Origins, job.Reword = t.conf.Values, t.conf.Origins, t.reword
	job.Check = func(report *problem.Report) {
		report.Problems, report.Warnings = slices.Concat(report.Problems, t.report.Problems), slices.Concat(report.Warnings, t.report.Warnings)
	}
	return job
}

// longestName leaves room for "-server" in the name of a Service.
const longestName = validation.DNS1035LabelMaxLength - len("-server")

// name is a stand-in for one that is refused or yet to be generated, so that what is built from it is not refused as well.
func (t *translation) name() string {
	if name := t.merged.Name; len(name) <= longestName && len(validation.IsDNS1035Label(name)) == 0 {
		return name
	}
	return "generated"
}

func (t *translation) check() {
	c := t.written
	if c.Name != "" && c.Name != t.name() {
		t.report.Refuse(problem.At("metadata", "name"), c.Name, "does not start a valid name of a Service",
			"use at most "+strconv.Itoa(longestName)+` lower-case letters, digits and "-", and start with a letter`)
	}
	if c.Spec.SparkVersion == "" {
		t.report.Refuse(problem.At("spec", "sparkVersion"), "", "required", "write the version of Spark in the image, such as 4.1.2")
	}
	kubeflow.ConfRules{
		Namespace: cmp.Or(c.Namespace, "default"), Allowed: t.options.Kubeflow.AllowedConfKeys,
		Image: "spec.image", Account: "spec.server.template.spec.serviceAccountName",
	}.Check(c.Spec.SparkConf, &t.report)
	if queue := c.Labels[wellknown.LabelQueue]; queue != "" && !t.options.Kubeflow.Queueing && !t.options.Unqueued {
		t.report.Warn(problem.At("metadata", "labels", wellknown.LabelQueue), queue, "has no effect, because Kueue has no integration for this kind",
			"turn on the operator's setting kubeflow.kueue.enabled")
	}
}

// setJobFields writes the settings that belong to neither role.
func (t *translation) setJobFields() {
	spec, conf := &t.merged.Spec, t.conf
	delete(conf.Values, submit.KeyNamespace)
	for key, value := range spec.HadoopConf {
		setting := "spark.hadoop." + strings.TrimPrefix(key, "spark.hadoop.")
		if _, twice := spec.HadoopConf[setting]; !twice || key == setting {
			conf.Values[setting], conf.Origins[setting] = value, problem.At("spec", "hadoopConf", key)
		}
	}
	conf.SetDynamicAllocation(spec.DynamicAllocation)
	deps := spec.Deps
	conf.SetDependencies(v1beta2.Dependencies{Jars: deps.Jars, Packages: deps.Packages, ExcludePackages: deps.ExcludePackages, Repositories: deps.Repositories})
	if instances := spec.Executor.Instances; instances != nil {
		conf.Set(submit.KeyInstances, strconv.Itoa(int(*instances)), executor.at("instances"))
	}
	for _, fixed := range [][2]string{
		{submit.KeyPodName, t.name() + "-server"}, {executor.key("podNamePrefix"), t.name()}, {"spark.driver.host", ""}, {"spark.driver.bindAddress", ""},
	} {
		key, value := fixed[0], fixed[1]
		if written, has := t.written.Spec.SparkConf[key]; has && written != value {
			t.report.Warn(problem.Conf(key), written, "has no effect, because the operator sets it for a server", "remove it")
		}
		delete(conf.Values, key)
		conf.Set(key, value, problem.At("metadata", "name"))
	}
}

// setPodFields writes a role's settings, and returns its template.
func (t *translation) setPodFields(r role) render.Embedded {
	fields, conf := r.of(t.merged), t.conf
	template := r.template(t.merged, conf, &t.report)
	pod := &template.Pod
	t.setImage(r, template.SparkContainer())

	size := kubeflow.Size{Cores: fields.Cores, CoreRequest: scalar(fields.CoreRequest), CoreLimit: scalar(fields.CoreLimit), Memory: fields.Memory}
	if r == server && fields.Cores != nil {
		conf.Set(r.key("request.cores"), strconv.Itoa(int(*fields.Cores)), r.at("cores"))
	}
	conf.SetSize(r.name, size, r.at())
	t.setGPU(r)

	labels := kubeflow.PodLabels(t.merged.Labels, &t.report)
	maps.DeleteFunc(labels, func(key, _ string) bool {
		_, inTemplate := pod.Labels[key]
		return r == server && inTemplate
	})
	conf.SetAll(r.key("label."), labels, problem.At("metadata", "labels"))
	conf.Set(r.key("label."+v1beta2.LabelLaunched), "true", r.at())
	if r == server && template.Account() == "" && conf.Values["spark.kubernetes.authenticate.driver.serviceAccountName"] == "" {
		pod.Spec.ServiceAccountName = t.options.Kubeflow.DefaultServiceAccount
	}
	template.JSON = specjson.Encode(pod)
	return template.Embedded
}

// template is never absent. One that is no mapping is refused, and an empty one stands in.
func (r role) template(c *SparkConnect, conf *kubeflow.Conf, report *problem.Report) kubeflow.Template {
	if template := conf.Template(r.name, r.of(c).Template, r.at("template"), report); template.JSON != nil {
		return template
	}
	return conf.Template(r.name, &runtime.RawExtension{Raw: []byte(`{}`)}, r.at("template"), report)
}

// setImage moves a container's image into the setting, since Spark takes it only from there. What is written wins over what is inherited.
func (t *translation) setImage(r role, container *corev1.Container) {
	key, inTemplate := r.key("container.image"), r.at("template", "spec", "containers")
	t.conf.Set(key, container.Image, inTemplate)
	if container.Image = ""; writtenContainer(t.written, r).Image == "" {
		t.conf.Set(key, t.written.Spec.Image, problem.At("spec", "image"))
	}
	if t.conf.Values[key] == "" && t.conf.Values[keyImage] == "" {
		t.report.Refuse(problem.At("spec", "image"), "", "required, since "+r.at("template").String()+" has no image", "set one of them")
		t.conf.Set(key, "missing", problem.At("spec", "image"))
	}
}

// writtenContainer is Spark's container as the user has it.
func writtenContainer(c *SparkConnect, r role) *corev1.Container {
	return r.template(c, kubeflow.NewConf(nil), &problem.Report{}).SparkContainer()
}

func (t *translation) setGPU(r role) {
	gpu, at, stem := r.of(t.merged).GPU, r.at("gpu"), "spark."+r.name+".resource.gpu."
	if gpu == nil {
		return
	}
	vendor, isGPU := strings.CutSuffix(gpu.Name, "/gpu")
	if !isGPU || vendor == "" {
		t.report.Refuse(at.Child("name"), gpu.Name, "not a resource that Spark takes for a GPU", "write VENDOR/gpu, such as nvidia.com/gpu")
		return
	}
	if gpu.Quantity < 1 {
		t.report.Refuse(at.Child("quantity"), strconv.FormatInt(gpu.Quantity, 10), "too small", "use at least 1, or remove "+at.String())
		return
	}
	ways := []string{stem + "discoveryScript", "spark.resources.discoveryPlugin"}
	if r == server {
		ways = append(ways, "spark.driver.resourcesFile")
	}
	if !slices.ContainsFunc(ways, func(key string) bool { return strings.TrimSpace(t.conf.Values[key]) != "" }) {
		t.report.Refuse(at, gpu.Name, "Spark does not start with GPUs that it cannot discover", "set "+problem.OneOf(ways)+" in spec.sparkConf")
	}
	t.conf.Set(stem+"amount", strconv.FormatInt(gpu.Quantity, 10), at.Child("quantity"))
	t.conf.Set(stem+"vendor", vendor, at.Child("name"))
}

// scalar returns a string's text, and any other JSON as it is written.
func scalar(raw *runtime.RawExtension) (text string) {
	if raw != nil && len(raw.Raw) > 0 && json.Unmarshal(raw.Raw, &text) != nil {
		return string(raw.Raw)
	}
	return text
}

// fieldsOfSettings holds the field to write for a setting that sparkConf lacks.
var fieldsOfSettings = func() map[string]problem.Path {
	fields := map[string]problem.Path{keyImage: problem.At("spec", "image"), submit.KeyInstances: executor.at("instances")}
	for _, r := range []role{server, executor} {
		for key, field := range map[string]string{
			r.key("request.cores"): "coreRequest", r.key("limit.cores"): "coreLimit", "spark." + r.name + ".cores": "cores", "spark." + r.name + ".memory": "memory",
		} {
			fields[key] = r.at(field)
		}
	}
	return fields
}()

// reword puts what the renderer has found in the terms of this API.
func (t *translation) reword(p problem.Problem) problem.Problem {
	return kubeflow.RewordSettings(p, func(key string) problem.Path {
		_, written := t.merged.Spec.SparkConf[key]
		switch origin := t.conf.Origins[key]; {
		case origin != nil || written:
			return origin
		case key == submit.KeyMaxExecutors && t.conf.Origins[submit.KeyDynamic] != nil:
			return problem.At("spec", "dynamicAllocation", "maxExecutors")
		}
		return fieldsOfSettings[key]
	})
}
