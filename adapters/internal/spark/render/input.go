package render

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

const (
	sparkPrefix = "spark.kubernetes."
	keyAppID    = "spark.app.id"
	keyAppName  = "spark.app.name"
)

// input gathers what Spark's builder needs, with the settings that the operator adds.
func (r *rendering) input() submit.Input {
	in := submit.Input{
		Namespace: r.namespace, SparkVersion: r.job.SparkVersion.Value, Entry: r.job.Entry,
		Conf: make(map[string]string, len(r.job.Conf)+16), Origins: map[string]problem.Path{}, ReadFile: r.readFile,
	}
	for key, value := range r.job.Conf {
		if strings.HasPrefix(key, sparkPrefix) && strings.HasSuffix(key, "container.image") {
			value = strings.ReplaceAll(value, "{{SPARK_VERSION}}", in.SparkVersion)
		}
		in.Conf[key] = value
	}
	if r.options.SkipFiles {
		skipFiles(in.Conf)
	}
	name := r.name()
	if r.job.Submission == nil {
		r.identify(&in, name)
		r.defaultSettings(in.Conf)
	} else {
		r.identifySubmission(&in, name)
		r.submitSettings(&in, name)
	}
	r.forceSettings(in.Conf, name)
	for key, implied := range r.job.Implied {
		if setDefault(in.Conf, key, implied.Value) {
			in.Origins[key] = implied.At
		} else {
			in.Conf[key] = withEntryFiles(in.Conf[key], implied.Value, in.Entry)
		}
	}
	r.addFiles(&in)
	r.templates(&in)
	return in
}

// withEntryFiles adds to the user's list the main jar, as spark-submit does, or the libraries that follow
// a Python file. Executors get only what the list names. It adds nothing that would be refused there.
func withEntryFiles(list, files string, entry submit.Entry) string {
	if strings.Contains(entry.Resource, ",") || entry.Resource == submit.NoResource {
		return list
	}
	listed := sets.New(submit.SplitList(list)...)
	missing := slices.DeleteFunc(submit.SplitList(files), func(uri string) bool {
		return listed.Has(uri) || submit.NeedsUpload(uri) || entry.Language != submit.JVM && uri == entry.Resource
	})
	if len(listed) > 0 {
		missing = slices.Insert(missing, 0, list)
	}
	return strings.Join(missing, ",")
}

var labelPrefixes = []string{sparkPrefix + "driver.label.", sparkPrefix + "driver.service.label.", sparkPrefix + "executor.label."}

func (r *rendering) forceSettings(conf map[string]string, name string) {
	r.force(conf, submit.KeyNamespace, r.namespace)
	for _, labels := range labelPrefixes {
		r.force(conf, labels+wellknown.LabelOperatorName, cmp.Or(r.options.OperatorName, wellknown.DefaultOperatorName))
		r.force(conf, labels+r.job.NameLabel, name)
	}
	if _, ok := conf[keyAppName]; ok {
		r.force(conf, keyAppName, r.appName(name))
	}
}

func (r *rendering) force(conf map[string]string, key, value string) {
	if written, ok := conf[key]; ok && written != value {
		r.report.Warn(problem.Conf(key), written, "has no effect, because the operator sets it to "+value, "remove it")
	}
	conf[key] = value
}

// apiServer is a stand-in. Inside a pod Spark asks its own environment for the address, and ignores this one.
const apiServer = "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT"

func (r *rendering) defaultSettings(conf map[string]string) {
	masterPrefix, ok := conf["spark.master.url.prefix"]
	if !ok {
		masterPrefix = "k8s://"
	}
	setDefault(conf, "spark.master", masterPrefix+apiServer)
	// Spark makes up a secret on Kubernetes. For a standalone master it refuses to start without one.
	if _, hasSecret := conf["spark.authenticate.secret"]; hasSecret || !strings.HasPrefix(strings.TrimSpace(conf["spark.master"]), "spark://") {
		setDefault(conf, "spark.authenticate", "true")
	}
	setDefault(conf, "spark.io.encryption.enabled", "true")
	setDefault(conf, sparkPrefix+"driver.annotateExitException", "true")
	setDefault(conf, sparkPrefix+"executor.useDriverPodIP", "true")
	if !DynamicAllocation(conf) && !r.job.Restarts {
		// The executors go with the driver pod, which saves the driver its deletes.
		setDefault(conf, sparkPrefix+"executor.deleteOnTermination", "false")
	}
}

func setDefault(conf map[string]string, key, value string) bool {
	_, present := conf[key]
	if !present {
		conf[key] = value
	}
	return !present
}

// DynamicAllocation reports whether settings turn it on.
func DynamicAllocation(conf map[string]string) bool { return isTrue(conf[submit.KeyDynamic]) }

func isTrue(setting string) bool { return strings.EqualFold(strings.TrimSpace(setting), "true") }

// addFiles adds the job's files to spark.files. Manifests from when the field had no
// effect may list local paths, so those are passed over and not refused.
func (r *rendering) addFiles(in *submit.Input) {
	const key = "spark.files"
	uris, fits := submit.BoundedList(r.job.Files.Value, r.job.Files.At, &r.report)
	if !fits {
		return
	}
	uris = slices.DeleteFunc(uris, func(uri string) bool {
		local := submit.NeedsUpload(uri)
		if local {
			r.report.Warn(r.job.Files.At, uri, "ignored, because the operator uploads nothing", "use local:// or a remote URI")
		}
		return local
	})
	if added := strings.Join(uris, ","); added != "" && !setDefault(in.Conf, key, added) {
		in.Conf[key] += "," + added
	}
}
