package clusterrender

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
)

// maxPieces bounds the variables that stand in for one pod's secret values.
const maxPieces = 1000

var (
	// expansion is what Kubernetes replaces in a variable's value.
	expansion = regexp.MustCompile(`\$\$|\$\([^)]*\)`)
	opening   = regexp.MustCompile(`\$[$(]`)
	// serviceVariable is a name that the kubelet may set for a Service.
	serviceVariable = regexp.MustCompile(`^[A-Z][A-Z0-9_]*_(SERVICE_HOST|PORT(_[A-Z0-9_]+)?)$`)
	variableName    = regexp.MustCompile(`^[\w.-]+$`)
)

// concealer rebuilds one container's variables with their secret values in the cluster's Secret.
type concealer struct {
	*builder
	daemon    daemon
	container string
	env       []corev1.EnvVar
	defined   map[string]bool
	// imports says that envFrom defines variables whose names we cannot know.
	imports bool
	pieces  *int
}

// concealVariables does so for every container. The main one's last variable ends with sparkConf.
func (b *builder) concealVariables(d daemon, pod *corev1.PodSpec) {
	main, _ := d.mainContainer(pod)
	pieces := 0
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			container := &containers[i]
			c := concealer{builder: b, daemon: d, container: container.Name, defined: map[string]bool{}, imports: len(container.EnvFrom) > 0, pieces: &pieces}
			for j, variable := range container.Env {
				switch {
				case container == main && j == len(container.Env)-1:
					variable.Value = c.options(variable)
				case variable.ValueFrom == nil && b.confidential.Holds(variable.Name, variable.Value):
					variable.Value = c.conceal(variable.Name, variable.Value)
				}
				c.env = append(c.env, variable)
				c.defined[variable.Name] = true
			}
			container.Env = c.env
		}
	}
	if pieces > maxPieces {
		b.report.Refuse(d.at, "", fmt.Sprintf("its variables and sparkConf have over %d secret values", maxPieces), "mount a Secret of your own as a file")
	}
}

func (c *concealer) options(variable corev1.EnvVar) string {
	own := strings.TrimSuffix(variable.Value, jvmOptions(c.daemon.properties, nil))
	if c.confidential.Holds(variable.Name, own) {
		own = c.conceal(variable.Name, own)
	}
	return closeReferences(own) + jvmOptions(c.daemon.properties, func(p property) string {
		if p.confidential {
			return c.conceal(p.key, p.text)
		}
		return closeReferences(p.text)
	})
}

// closeReferences escapes a "$(" that is never closed, which would swallow the next reference.
func closeReferences(text string) string {
	tail := strings.LastIndexByte(text, ')') + 1
	return text[:tail] + opening.ReplaceAllStringFunc(text[tail:], func(match string) string {
		if match == "$(" {
			return "$$("
		}
		return match
	})
}

// conceal returns a text that Kubernetes expands to the same as the given one, and that holds
// only references. Those in the text stay in it, because a value from a Secret is not expanded.
func (c *concealer) conceal(name, text string) string {
	var result, literal strings.Builder
	count := 0
	flush := func() {
		if literal.Len() > 0 {
			result.WriteString("$(" + c.store(name, count, literal.String()) + ")")
			literal.Reset()
			count++
		}
	}
	end := 0
	for _, at := range expansion.FindAllStringIndex(text, -1) {
		literal.WriteString(text[end:at[0]])
		end = at[1]
		switch match := text[at[0]:end]; {
		case match == "$$":
			literal.WriteByte('$')
		case c.mayBeDefined(match[len("$(") : len(match)-1]):
			flush()
			result.WriteString(match)
		default:
			literal.WriteString(match)
		}
	}
	literal.WriteString(text[end:])
	flush()
	return result.String()
}

func (c *concealer) mayBeDefined(name string) bool {
	return c.defined[name] || c.imports && variableName.MatchString(name) || serviceVariable.MatchString(name)
}

// store adds a variable that takes value from the Secret, and returns its name. The key follows
// from what the value is for, so that a pod of the previous template never gets another's value.
func (c *concealer) store(name string, piece int, value string) string {
	id := render.Digest([]string{c.container, name, fmt.Sprint(piece)})
	variable := "SPARK_SECRET_" + strings.ToUpper(id)
	for c.defined[variable] && *c.pieces <= maxPieces { // A container may repeat a variable.
		id = render.Digest(id)
		variable = "SPARK_SECRET_" + strings.ToUpper(id)
	}
	if *c.pieces++; *c.pieces > maxPieces {
		return variable
	}
	key := SecretKeyPrefix(c.daemon.role) + id
	c.secretData[key] = []byte(value)
	c.defined[variable] = true
	c.env = append(c.env, corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{
		SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: c.names.Secret}, Key: key},
	}})
	return variable
}

// SecretKeyPrefix starts the keys in a cluster's Secret that the pods of a role read.
func SecretKeyPrefix(role string) string { return role + "." }

// NeedsSecret reports whether the pods of a role read the cluster's Secret.
func (r *Rendering) NeedsSecret(role string) bool {
	if r.Secret != nil {
		for key := range r.Secret.Data {
			if strings.HasPrefix(key, SecretKeyPrefix(role)) {
				return true
			}
		}
	}
	return false
}

func (b *builder) secret() *corev1.Secret {
	if len(b.secretData) == 0 {
		return nil
	}
	size := 0
	for _, value := range b.secretData {
		size += len(value)
	}
	if size > corev1.MaxSecretSize {
		b.report.Refuse(problem.At("spec"), "", "has over 1 MiB of secret values, too much for a Secret", "mount a Secret of your own as a file")
	}
	return &corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: b.meta(b.names.Secret), Data: b.secretData}
}

func (b *builder) isFormer(d daemon) bool { return slices.Contains(b.options.FormerPods, d.role) }
