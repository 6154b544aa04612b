package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// commonKeys are settings whose misspelling changes a job silently. families start those that end in a name of the user's.
var (
	commonKeys = forRoles(
		"spark.ROLE.cores", "spark.ROLE.memory", "spark.ROLE.memoryOverhead", "spark.ROLE.memoryOverheadFactor", "spark.ROLE.minMemoryOverhead",
		"spark.memory.offHeap.enabled", "spark.memory.offHeap.size", "spark.executor.pyspark.memory",
		submit.KeyInstances, submit.KeyDynamic, submit.KeyMinExecutors, submit.KeyMaxExecutors, submit.KeyInitialExecutors,
		"K.container.image", "K.ROLE.container.image", "K.container.image.pullPolicy", "K.container.image.pullSecrets",
		"K.authenticate.ROLE.serviceAccountName", "K.ROLE.request.cores", "K.ROLE.limit.cores", "K.memoryOverheadFactor",
		"K.ROLE.podTemplateFile", "K.ROLE.podTemplateContainerName", "K.scheduler.name", "K.ROLE.scheduler.name",
		"K."+submit.EscalationSetting, "K.ROLE."+submit.EscalationSetting, submit.KeyGracePeriod,
		submit.KeyIPFamilies, "K.driver.service.ipFamilyPolicy", submit.KeyPodName, "K.executor.podNamePrefix", "K.executor.deleteOnTermination",
	)
	families = forRoles(
		"K.node.selector.", "K.ROLE.node.selector.", "K.ROLE.label.", "K.ROLE.annotation.", "K.driver.service.label.", "K.driver.service.annotation.",
		"K.ROLE.secrets.", "K.ROLE.secretKeyRef.", "K.ROLE.volumes.", "spark.ROLE.resource.", driverEnvPrefix, executorEnvPrefix,
	)
	// lookalikes are settings of Spark's that are spelled nearly like a common one.
	lookalikes = []string{"spark.driver.port", "spark.driver.host"}

	// byGist finds a key or a family whose words are right, and only joined or prefixed otherwise.
	byGist = func() map[string]string {
		meant := map[string]string{}
		for _, key := range slices.Concat(commonKeys, families) {
			meant[gist(key)] = key
		}
		for _, role := range []string{quota.Driver, quota.Executor} {
			for _, word := range []string{"serviceAccount", "serviceAccountName"} {
				meant[gist(role+word)] = sparkPrefix + "authenticate." + role + ".serviceAccountName"
			}
		}
		return meant
	}()
)

func forRoles(patterns ...string) (keys []string) {
	for _, pattern := range patterns {
		if rest, ok := strings.CutPrefix(pattern, "K."); ok {
			pattern = sparkPrefix + rest
		}
		keys = append(keys, strings.Replace(pattern, "ROLE", quota.Driver, 1), strings.Replace(pattern, "ROLE", quota.Executor, 1))
	}
	return slices.Compact(keys)
}

var gistOf = strings.NewReplacer("spark.", "", "kubernetes.", "", "k8s.", "", "s.", ".", ".", "", "_", "", "-", "")

// gist drops from a key what people get wrong: the prefix, case, separators and plurals. That of a family ends in a dot.
func gist(key string) string {
	words := strings.ReplaceAll(gistOf.Replace(strings.ToLower(key)+"."), ".", "")
	if strings.HasSuffix(key, ".") {
		return words + "."
	}
	return words
}

func (r *rendering) lintKeys() {
	for _, key := range slices.Sorted(maps.Keys(r.job.Conf)) {
		if r.report.Warnings.Full() {
			return
		}
		if r.job.Origins[key] != nil || slices.Contains(commonKeys, key) || slices.Contains(lookalikes, key) ||
			slices.ContainsFunc(families, func(family string) bool { return strings.HasPrefix(key, family) }) {
			continue
		}
		if meant := meantKey(key); meant != "" {
			r.report.Warn(problem.Conf(key), "", "not a Spark setting", `did you mean "`+problem.Shorten(meant, 2*maxQuotedName)+`"?`)
		} else if fix := r.insteadOf(key); fix != "" {
			r.report.Warn(problem.Conf(key), "", "not a Spark setting", fix)
		} else if !strings.HasPrefix(key, "spark.") {
			r.report.Warn(problem.Conf(key), "", `the driver ignores settings that do not start with "spark."`, `for Hadoop, put "spark.hadoop." in front`)
		}
	}
}

// inventedKeys maps the gist of what people write after K. or K.ROLE. to the setting that does it.
var inventedKeys = func() map[string]string {
	meant := map[string]string{}
	for key, inventions := range map[string][]string{
		sparkPrefix + "authenticate.ROLE.serviceAccountName": {"serviceAccount", "serviceAccountName", "authenticate.serviceAccountName"},
		sparkPrefix + "ROLE.container.image":                 {"image", "docker.image"},
		sparkPrefix + "container.image.pullPolicy":           {"pullPolicy", "imagePullPolicy", "container.image.pullPolicy"},
		sparkPrefix + "container.image.pullSecrets":          {"pullSecrets", "imagePullSecrets", "container.image.pullSecrets"},
		sparkPrefix + "ROLE.request.cores":                   {"request.cores", "request.cpu"},
		sparkPrefix + "ROLE.limit.cores":                     {"limit.cores", "limit.cpu"},
		"spark.ROLE.memory":                                  {"request.memory", "limit.memory"},
	} {
		for _, invention := range inventions {
			meant[gist(invention)] = key
		}
	}
	return meant
}()

// templateOnly are the fields of a pod for which Spark has no setting.
var templateOnly = []string{
	"tolerations", "affinity", "topologySpreadConstraints", "priorityClassName", "runtimeClassName",
	"securityContext", "initContainers", "hostNetwork", "hostAliases", "dnsPolicy", "dnsConfig",
}

// insteadOf returns the fix for a key under Spark's own prefix that looks like a setting and is none.
func (r *rendering) insteadOf(key string) string {
	rest, isSparks := strings.CutPrefix(key, sparkPrefix)
	if !isSparks {
		return ""
	}
	roles := []string{quota.Driver, quota.Executor}
	if role, after, _ := strings.Cut(rest, "."); slices.Contains(roles, role) {
		roles, rest = []string{role}, after
	}
	word, _, _ := strings.Cut(rest, ".")
	field := slices.IndexFunc(templateOnly, func(field string) bool { return gist(field) == gist(word) })
	var places []string
	for _, role := range roles {
		if meant := inventedKeys[gist(rest)]; meant != "" {
			places = append(places, strings.Replace(meant, "ROLE", role, 1))
		} else if field >= 0 {
			places = append(places, r.templateField(role).Child("spec", templateOnly[field]).String())
		}
	}
	if len(places) == 0 {
		return ""
	}
	return "set " + strings.Join(slices.Compact(places), " and ")
}

func meantKey(key string) string {
	if meant := byGist[gist(key)]; meant != "" {
		return meant
	}
	if meant := problem.Closest(key, commonKeys); meant != "" {
		return meant
	}
	const longestFamily = 48
	for end := range min(len(key)-1, longestFamily) {
		if key[end] != '.' {
			continue
		}
		start, name := key[:end+1], key[end+1:]
		if family := byGist[gist(start)]; family != "" {
			return family + name
		}
		// Outside Spark's own prefix, a key may be the job's.
		if !strings.HasPrefix(start, sparkPrefix) {
			continue
		}
		if family := problem.Closest(start, families); family != "" && max(len(family)-len(start), len(start)-len(family)) <= 1 {
			return family + name
		}
	}
	return ""
}
