package kubeflow

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	kubernetesPrefix  = "spark.kubernetes."
	keyImage          = kubernetesPrefix + "container.image"
	keyPullPolicy     = keyImage + ".pullPolicy"
	keyPullSecrets    = keyImage + ".pullSecrets"
	keyOverheadFactor = kubernetesPrefix + "memoryOverheadFactor"
	keyPythonVersion  = kubernetesPrefix + "pyspark.pythonVersion"
	keyJars           = "spark.jars"
	keyPackages       = "spark.jars.packages"
)

var roles = []string{quota.Driver, quota.Executor}

// roleKey returns spark.kubernetes.ROLE.name.
func roleKey(role, name string) string { return kubernetesPrefix + role + "." + name }

func javaOptionsKey(role string) string { return "spark." + role + ".extraJavaOptions" }

func accountKey(role string) string {
	return kubernetesPrefix + "authenticate." + role + ".serviceAccountName"
}

// Conf is sparkConf with the settings that a spec's other fields stand for.
type Conf struct {
	Values map[string]string
	// Origins names the field of each entry that is not from sparkConf.
	Origins map[string]problem.Path
}

// NewConf starts from a copy of sparkConf.
func NewConf(sparkConf map[string]string) *Conf {
	c := &Conf{Values: make(map[string]string, len(sparkConf)+32), Origins: make(map[string]problem.Path, 32)}
	maps.Copy(c.Values, sparkConf)
	return c
}

// Set lets a field win over sparkConf, unless it is empty.
func (c *Conf) Set(key, value string, at problem.Path) {
	if value != "" {
		c.Values[key], c.Origins[key] = value, at
	}
}

// SetDefault is Set for a value that sparkConf wins over.
func (c *Conf) SetDefault(key, value string, at problem.Path) {
	if _, written := c.Values[key]; !written {
		c.Set(key, value, at)
	}
}

// SetAll sets a key for each entry of a map, an empty one too.
func (c *Conf) SetAll(prefix string, entries map[string]string, at problem.Path) {
	for name, value := range entries {
		c.Values[prefix+name], c.Origins[prefix+name] = value, at.Child(name)
	}
}

// SetHadoop takes spec.hadoopConf.
func (c *Conf) SetHadoop(hadoopConf map[string]string) {
	c.SetAll("spark.hadoop.", hadoopConf, specField("hadoopConf"))
}

// SetDependencies takes spec.deps. Call it once the driver's JVM options are set.
func (c *Conf) SetDependencies(deps v1beta2.Dependencies) {
	list := func(key, field string, items []string) {
		c.Set(key, strings.Join(items, ","), specField("deps", field))
	}
	list(keyJars, "jars", deps.Jars)
	list("spark.files", "files", deps.Files)
	list("spark.archives", "archives", deps.Archives)
	list("spark.submit.pyFiles", "pyFiles", deps.PyFiles)
	list(keyPackages, "packages", deps.Packages)
	list("spark.jars.excludes", "excludePackages", deps.ExcludePackages)
	list("spark.jars.repositories", "repositories", deps.Repositories)
	// The driver resolves the packages, and the user of Spark's images has no home folder to keep them in.
	if c.Values[keyPackages] != "" && c.Values["spark.jars.ivySettings"] == "" && !strings.Contains(c.Values[javaOptionsKey(quota.Driver)], "-Divy.") {
		c.SetDefault("spark.jars.ivy", "/tmp/.ivy2", specField("deps", "packages"))
	}
}

// SetDynamicAllocation takes spec.dynamicAllocation, which may be nil.
func (c *Conf) SetDynamicAllocation(dynamic *v1beta2.DynamicAllocation) {
	if dynamic == nil || !dynamic.Enabled {
		return
	}
	const tracking = "spark.dynamicAllocation.shuffleTracking."
	at := specField("dynamicAllocation")
	c.Set(submit.KeyDynamic, "true", at.Child("enabled"))
	c.Set(submit.KeyInitialExecutors, number(dynamic.InitialExecutors), at.Child("initialExecutors"))
	c.Set(submit.KeyMinExecutors, number(dynamic.MinExecutors), at.Child("minExecutors"))
	c.Set(submit.KeyMaxExecutors, number(dynamic.MaxExecutors), at.Child("maxExecutors"))
	c.Set(tracking+"enabled", strconv.FormatBool(dynamic.ShuffleTrackingEnabled == nil || *dynamic.ShuffleTrackingEnabled), at.Child("shuffleTrackingEnabled"))
	c.Set(tracking+"timeout", number(dynamic.ShuffleTrackingTimeout), at.Child("shuffleTrackingTimeout"))
}

// Size holds the fields of these names.
type Size struct {
	Cores                                          *int32
	CoreRequest, CoreLimit, Memory, MemoryOverhead string
}

// SetSize takes the size of the driver or of the executors, whose fields are below at.
func (c *Conf) SetSize(role string, size Size, at problem.Path) {
	c.Set("spark."+role+".cores", number(size.Cores), at.Child("cores"))
	c.Set(roleKey(role, "request.cores"), size.CoreRequest, at.Child("coreRequest"))
	c.Set(roleKey(role, "limit.cores"), size.CoreLimit, at.Child("coreLimit"))
	c.Set("spark."+role+".memory", size.Memory, at.Child("memory"))
	c.Set("spark."+role+".memoryOverhead", size.MemoryOverhead, at.Child("memoryOverhead"))
}

// number is empty for a field that is unset.
func number[N int32 | int64](n *N) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

// ConfRules says what a kind's sparkConf may not hold.
type ConfRules struct {
	Namespace string
	// Allowed lists the keys of images and service accounts that the operator's settings let through.
	Allowed []string
	// Image and Account name the fields to write those in.
	Image, Account string
}

// Check refuses the settings by which a job would run elsewhere, or as somebody else, than its fields say.
func (r ConfRules) Check(sparkConf map[string]string, report *problem.Report) {
	refuse := func(key, reason, fix string) {
		if _, written := sparkConf[key]; written && !slices.Contains(r.Allowed, key) {
			report.Refuse(problem.Conf(key), "", reason, fix)
		}
	}
	const orAllow = ", or have the key added to the operator's setting kubeflow.allowedConfKeys"
	for _, key := range []string{"spark.master", roleKey(quota.Driver, "master")} {
		refuse(key, "not allowed, because the job runs on the operator's cluster", "remove it")
	}
	for _, role := range []string{"", "driver.", "executor."} {
		refuse(kubernetesPrefix+role+"container.image", "an image is not allowed here", "set "+r.Image+orAllow)
		for _, token := range []string{"oauthToken", "oauthTokenFile"} {
			refuse(kubernetesPrefix+"authenticate."+role+token, "a token is not allowed here", "remove it, and set "+r.Account)
		}
	}
	for _, role := range roles {
		refuse(accountKey(role), "a service account is not allowed here", "set "+r.Account+orAllow)
	}
	if namespace, written := sparkConf[submit.KeyNamespace]; written && namespace != r.Namespace {
		report.Refuse(problem.Conf(submit.KeyNamespace), namespace, "must be the resource's namespace, "+r.Namespace, "remove it")
	}
}
