//go:build cluster

package processnode

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) as Kubernetes does: $$ is one dollar sign, and an unknown name stays.
func expand(text string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, known := env[match[2:len(match)-1]]; known {
			return value
		}
		return match
	})
}

func expandAll(texts []string, env map[string]string) []string {
	var expanded []string
	for _, text := range texts {
		expanded = append(expanded, expand(text, env))
	}
	return expanded
}

func (p *pod) nodeEnvironment() map[string]string {
	return map[string]string{
		"HOSTNAME": p.hostname(), "KUBERNETES_SERVICE_HOST": hostIP, "KUBERNETES_SERVICE_PORT": "443",
		// Pods share one network. Without this Spark binds every address and they collide.
		"SPARK_LOCAL_IP": p.ip,
	}
}

// environment returns the variables that the container's spec defines.
func (c *container) environment(ctx context.Context) (map[string]string, error) {
	env := map[string]string{}
	for _, from := range c.spec.EnvFrom {
		var data map[string]string
		var err error
		if from.ConfigMapRef != nil {
			data, err = c.pod.configMap(ctx, from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		} else {
			data, err = c.pod.secret(ctx, from.SecretRef.Name, from.SecretRef.Optional)
		}
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			env[from.Prefix+name] = value
		}
	}
	for _, variable := range c.spec.Env {
		value, found := expand(variable.Value, env), true
		if variable.ValueFrom != nil {
			var err error
			if value, found, err = c.lookUp(ctx, variable.ValueFrom); err != nil {
				return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
			}
		}
		if found {
			env[variable.Name] = value
		}
	}
	return env, nil
}

func (c *container) lookUp(ctx context.Context, from *corev1.EnvVarSource) (value string, found bool, err error) {
	var data map[string]string
	var key string
	var optional *bool
	switch {
	case from.FieldRef != nil:
		value, err = c.pod.field(from.FieldRef.FieldPath)
		return value, true, err
	case from.ResourceFieldRef != nil:
		return c.resourceField(from.ResourceFieldRef), true, nil
	case from.ConfigMapKeyRef != nil:
		key, optional = from.ConfigMapKeyRef.Key, from.ConfigMapKeyRef.Optional
		data, err = c.pod.configMap(ctx, from.ConfigMapKeyRef.Name, optional)
	case from.SecretKeyRef != nil:
		key, optional = from.SecretKeyRef.Key, from.SecretKeyRef.Optional
		data, err = c.pod.secret(ctx, from.SecretKeyRef.Name, optional)
	default:
		err = fmt.Errorf("the process node cannot read %v", from)
	}
	if value, found = data[key]; err == nil && !found && !ptr.Deref(optional, false) {
		err = fmt.Errorf("key %q not found", key)
	}
	return value, found, err
}

func (p *pod) field(path string) (string, error) {
	object := p.object.Load()
	fields := map[string]string{
		"metadata.name": p.name, "metadata.namespace": p.namespace, "metadata.uid": string(p.uid),
		"spec.nodeName": Name, "spec.serviceAccountName": object.Spec.ServiceAccountName,
		"status.podIP": p.ip, "status.podIPs": p.ip, "status.hostIP": hostIP, "status.hostIPs": hostIP,
	}
	if value, known := fields[path]; known {
		return value, nil
	}
	group, key, single := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	values, known := map[string]map[string]string{"metadata.labels": object.Labels, "metadata.annotations": object.Annotations}[group]
	if !known {
		return "", fmt.Errorf("the process node cannot read field %s", path)
	}
	if single {
		return values[key], nil
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, values[key]))
	}
	return strings.Join(lines, "\n"), nil
}

func (c *container) resourceField(selector *corev1.ResourceFieldSelector) string {
	group, name, _ := strings.Cut(selector.Resource, ".")
	amount := c.spec.Resources.Requests[corev1.ResourceName(name)]
	if group == "limits" {
		var set bool
		if amount, set = c.spec.Resources.Limits[corev1.ResourceName(name)]; !set {
			amount = capacity[corev1.ResourceName(name)]
		}
	}
	divisor := selector.Divisor.MilliValue()
	if divisor == 0 {
		divisor = 1000
	}
	return strconv.FormatInt((amount.MilliValue()+divisor-1)/divisor, 10)
}
