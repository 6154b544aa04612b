package clusterrender

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
)

const (
	imageKey     = "spark.kubernetes.container.image"
	schedulerKey = "spark.kubernetes.scheduler.name"
	namespaceKey = "spark.kubernetes.namespace"

	// maxOptionsLength is what Linux allows one environment variable, less room for its name.
	maxOptionsLength = 128<<10 - 64
)

var (
	// A key must stay one word to Spark's launcher and to the JVM, and mean nothing to Kubernetes.
	unsafeInKey = regexp.MustCompile(`[\s\pZ\pC"'\\=$]`)
	dollars     = regexp.MustCompile(`\$+\(?`)
	quoted      = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// conf returns the properties that both daemons run with.
func (b *builder) conf() map[string]string {
	conf := render.Overlay(
		map[string]string{"spark.shuffle.service.enabled": "true"},
		b.cluster.Spec.SparkConf,
		map[string]string{namespaceKey: b.cluster.Namespace},
	)
	if image, set := conf[imageKey]; set {
		conf[imageKey] = strings.ReplaceAll(image, "{{SPARK_VERSION}}", b.version())
	}
	return conf
}

// jvmOptions writes the properties as Spark's launcher splits them. They are
// sorted, because any change to the text restarts the pods.
func (b *builder) jvmOptions() string {
	conf := b.conf()
	var options strings.Builder
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		b.checkProperty(key, conf[key])
		options.WriteString("-D" + key + `="` + keepDollars(quoted.Replace(conf[key])) + `" `)
	}
	if options.Len() > maxOptionsLength {
		b.report.Refuse(problem.At("spec", "sparkConf"), "", "is over 128 KiB, too large for an environment variable",
			"move large values to a file in a mounted ConfigMap")
	}
	if namespace, set := b.cluster.Spec.SparkConf[namespaceKey]; set && namespace != b.cluster.Namespace {
		b.report.Warn(problem.Conf(namespaceKey), namespace, "is ignored: a cluster runs in its own namespace", "remove it")
	}
	return options.String()
}

func (b *builder) checkProperty(key, value string) {
	switch at := problem.Conf(key); {
	case key == "" || unsafeInKey.MatchString(key):
		b.report.Refuse(at, "", "not a valid property name", `remove spaces, quotes, \, = and $ from it`)
	case strings.ContainsRune(value, 0):
		b.report.Refuse(at, value, "holds a NUL character", "remove it")
	case isSecret(key) && value != "" && !strings.Contains(value, "$("):
		b.report.Warn(at, "", "can be read by anyone who can read the pods",
			"set a variable from a Secret in both pod templates, and write $(NAME) here")
	}
}

var secretKey = regexp.MustCompile(`(?i)(secret|password|token|(secret|access|account)[._-]?key)$`)

func isSecret(key string) bool { return secretKey.MatchString(key) }

// keepDollars protects "$$" from Kubernetes, which would halve it. Before a
// bracket, dollars keep their meaning: $(NAME) expands and $$(NAME) does not.
func keepDollars(value string) string {
	return dollars.ReplaceAllStringFunc(value, func(run string) string {
		if len(run) == 1 || strings.HasSuffix(run, "(") {
			return run
		}
		return run + run
	})
}
