package render

import (
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/submit"
)

// These are apart from the patterns that redact messages, and from the operator's settings, because a
// change to them replaces the pods of running clusters. A regular expression would be too slow for a megabyte.
var (
	confidentialWords = []string{"secret", "password", "passwd", "passphrase", "token", "credential", "accesskey", "accountkey", "apikey", "privatekey"}
	confidentialEnds  = []string{".pass", "_pass", ".pwd", "_pwd"}
	pointerEnds       = []string{"file", "path", "dir", "provider", "enabled", "regex"}
	signatures        = []string{"?sig=", "&sig=", "signature="}
	joinKeys          = strings.NewReplacer(".key", "key", "_key", "key", "-key", "key")
)

const (
	driverEnvPrefix   = sparkPrefix + "driverEnv."
	executorEnvPrefix = "spark.executorEnv."

	maxRedactionRegex = 512
	// regexSteps is what one rendering may spend on the user's own pattern.
	regexSteps = 16 << 20
)

// Confidential tells which settings and variables of one rendering hold a secret.
type Confidential struct {
	own                 *regexp.Regexp
	stepsPerByte, steps int
}

// ConfidentialIn also honours the spark.redaction.regex of conf, if Go can read it.
func ConfidentialIn(conf map[string]string) *Confidential {
	c, pattern := &Confidential{}, conf["spark.redaction.regex"]
	if pattern == "" || len(pattern) > maxRedactionRegex {
		return c
	}
	// Java's syntax is wider. The usual words apply all the same.
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		if program, err := syntax.Compile(parsed.Simplify()); err == nil {
			c.own, _ = regexp.Compile(pattern)
			c.stepsPerByte = len(program.Inst)
		}
	}
	return c
}

// Holds reports whether a value is or contains a secret, and not only says where one is.
func (c *Confidential) Holds(name, value string) bool {
	plain := joinKeys.Replace(strings.ToLower(name))
	has := func(part string) bool { return strings.Contains(plain, part) }
	ends := func(end string) bool { return strings.HasSuffix(plain, end) }
	switch {
	case value == "" || value == "true" || value == "false":
		return false
	case strings.HasPrefix(name, sparkPrefix) && !strings.HasPrefix(name, driverEnvPrefix):
		// These name Secrets. Spark itself takes the one token among them out of the properties.
		return false
	case embedsSecret(value):
		return true
	case slices.ContainsFunc(pointerEnds, ends):
		return false
	case slices.ContainsFunc(confidentialWords, has) || slices.ContainsFunc(confidentialEnds, ends):
		return true
	}
	// What is too costly to check is taken for a secret.
	c.steps += c.stepsPerByte * len(name)
	return c.own != nil && (c.steps > regexSteps || c.own.MatchString(name))
}

// embedsSecret finds a URL with a password or a signature, and an option such as -Dpassword=x.
func embedsSecret(value string) bool {
	text := joinKeys.Replace(strings.ToLower(value))
	for _, word := range append([]string{"pwd"}, confidentialWords...) {
		for _, rest, found := strings.Cut(text, word); found; _, rest, found = strings.Cut(rest, word) {
			if next := strings.TrimPrefix(strings.TrimPrefix(rest, `"`), " "); strings.HasPrefix(next, "=") || strings.HasPrefix(next, ":") {
				return true
			}
		}
	}
	for _, rest, found := strings.Cut(text, "://"); found; _, rest, found = strings.Cut(rest, "://") {
		authority, _, _ := strings.Cut(rest, "/")
		if _, password, _ := strings.Cut(authority, ":"); strings.Contains(password, "@") {
			return true
		}
	}
	return slices.ContainsFunc(signatures, func(mark string) bool { return strings.Contains(text, mark) })
}

// concealProperties puts the driver's properties in a Secret if they hold one: every
// driver in the namespace may read ConfigMaps.
func (r *rendering) concealProperties(conf map[string]string, driver *corev1.Pod) {
	confidential, found := ConfidentialIn(conf), false
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		if !confidential.Holds(key, conf[key]) {
			continue
		}
		found = true
		for role, prefix := range map[string]string{RoleDriver: driverEnvPrefix, RoleExecutor: executorEnvPrefix} {
			if variable, isVariable := strings.CutPrefix(key, prefix); isVariable {
				r.report.Warn(problem.Conf(key), "", "becomes a variable, which anyone who can read the pods can read",
					"keep it in a Secret, and set "+problem.Shorten(sparkPrefix+role+".secretKeyRef."+variable, 120)+" to name:key")
			}
		}
	}
	volume := propertiesVolume(driver)
	if !found || volume == nil || r.options.Launched != nil && !hasSecretProperties(r.options.Launched) {
		return
	}
	source := volume.ConfigMap
	volume.VolumeSource = corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: source.Name, Items: source.Items}}
	for i, object := range r.after {
		if plain, isConfigMap := object.(*corev1.ConfigMap); isConfigMap && plain.Name == source.Name {
			secret := &corev1.Secret{
				TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: plain.ObjectMeta,
				Immutable: plain.Immutable, Data: map[string][]byte{},
			}
			for key, text := range plain.Data {
				secret.Data[key] = []byte(text)
			}
			r.after[i] = secret
		}
	}
}

// propertiesVolume returns the last of its name, which is the builder's.
func propertiesVolume(driver *corev1.Pod) *corev1.Volume {
	for i, volume := range slices.Backward(driver.Spec.Volumes) {
		if volume.Name == submit.PropertiesVolume {
			return &driver.Spec.Volumes[i]
		}
	}
	return nil
}

func hasSecretProperties(driver *corev1.Pod) bool {
	volume := propertiesVolume(driver)
	return volume != nil && volume.Secret != nil
}
