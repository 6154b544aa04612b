package kubeflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// amendment holds the fields that Kubeflow's webhook applies to a role's finished pods.
func (t *translation) amendment(role string) render.Amendment {
	fields, at, report := podFields(t.spec, role), specField(role), &t.report
	main := corev1.Container{
		Env:             decodeEach[corev1.EnvVar](fields.Env, at.Child("env"), report),
		EnvFrom:         decodeEach[corev1.EnvFromSource](fields.EnvFrom, at.Child("envFrom"), report),
		SecurityContext: decode[*corev1.SecurityContext](fields.SecurityContext, at.Child("securityContext"), report),
		Lifecycle:       decode[*corev1.Lifecycle](fields.Lifecycle, at.Child("lifecycle"), report),
		Resources:       corev1.ResourceRequirements{Limits: t.limits(role)},
	}
	for _, port := range fields.Ports {
		main.Ports = append(main.Ports, corev1.ContainerPort{Name: port.Name, Protocol: corev1.Protocol(port.Protocol), ContainerPort: port.ContainerPort})
	}
	var a render.Amendment
	a.At, a.Pod.Spec = at, corev1.PodSpec{
		Containers:      append([]corev1.Container{main}, decodeEach[corev1.Container](fields.Sidecars, at.Child("sidecars"), report)...),
		InitContainers:  decodeEach[corev1.Container](fields.InitContainers, at.Child("initContainers"), report),
		Tolerations:     decodeEach[corev1.Toleration](fields.Tolerations, at.Child("tolerations"), report),
		HostAliases:     decodeEach[corev1.HostAlias](fields.HostAliases, at.Child("hostAliases"), report),
		Affinity:        decode[*corev1.Affinity](fields.Affinity, at.Child("affinity"), report),
		DNSConfig:       decode[*corev1.PodDNSConfig](fields.DNSConfig, at.Child("dnsConfig"), report),
		SecurityContext: decode[*corev1.PodSecurityContext](fields.PodSecurityContext, at.Child("podSecurityContext"), report),
		NodeSelector:    fields.NodeSelector, SchedulerName: cmp.Or(t.batchScheduler(), fields.SchedulerName),
		PriorityClassName: fields.PriorityClassName, TerminationGracePeriodSeconds: fields.TerminationGracePeriodSeconds,
	}
	if fields.HostNetwork {
		a.Pod.Spec.HostNetwork, a.Pod.Spec.DNSPolicy = true, corev1.DNSClusterFirstWithHostNet
	}
	if fields.ShareProcessNamespace {
		a.Pod.Spec.ShareProcessNamespace = new(true)
	}
	t.mountVolumes(role, &a)
	return a
}

// sparkContainer returns what an amendment adds to Spark's container.
func sparkContainer(a *render.Amendment) *corev1.Container { return &a.Pod.Spec.Containers[0] }

var jvmSize = regexp.MustCompile(`(?i)^([0-9.]+)([kmgtp])b?$`)

func (t *translation) limits(role string) corev1.ResourceList {
	fields, limits := podFields(t.spec, role), corev1.ResourceList{}
	if text := fields.MemoryLimit; text != "" && role == quota.Driver {
		if size := jvmSize.FindStringSubmatch(text); size != nil {
			text = size[1] + strings.ToUpper(size[2]) + "i"
		}
		if limit, ok := specjson.Quantity(text); ok {
			limits[corev1.ResourceMemory] = limit
		} else {
			t.report.Refuse(specField(role, "memoryLimit"), fields.MemoryLimit, "not a size", "write it like 2g or 2Gi")
		}
	}
	switch gpu := fields.GPU; {
	case gpu == nil || gpu.Quantity == 0:
	case gpu.Name == "" || gpu.Quantity < 0:
		t.report.Warn(specField(role, "gpu"), "", "has no effect without a name and a quantity above 0", "write it like {name: nvidia.com/gpu, quantity: 1}")
	case slices.Contains([]string{"cpu", "memory"}, gpu.Name):
		t.report.Refuse(specField(role, "gpu", "name"), gpu.Name, "not a device", "write it like nvidia.com/gpu")
	default:
		limits[corev1.ResourceName(gpu.Name)] = *resource.NewQuantity(gpu.Quantity, resource.DecimalSI)
	}
	if len(limits) == 0 {
		return nil
	}
	return limits
}
