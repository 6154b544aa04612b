package clusterrender

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

func (b *builder) service(d daemon) *corev1.Service {
	at := d.at.Child("serviceSpec")
	spec := decode[corev1.ServiceSpec](b, d.spec.ServiceSpec, at)
	exposed := spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
	switch {
	case spec.Type == "" || spec.Type == corev1.ServiceTypeClusterIP:
		spec.ClusterIP, spec.ClusterIPs = corev1.ClusterIPNone, nil
	case d.role == render.RoleWorker:
		b.report.Refuse(at.Child("type"), string(spec.Type), "the workers' Service must be headless to give each worker a DNS name",
			"remove it, and expose the workers with a Service of your own")
	case !exposed:
		b.report.Refuse(at.Child("type"), string(spec.Type), "cannot lead to the master", "use ClusterIP, NodePort or LoadBalancer")
	case spec.ClusterIP == corev1.ClusterIPNone:
		spec.ClusterIP, spec.ClusterIPs = "", nil
	}
	spec.Selector = render.Overlay(spec.Selector, b.selector(d.role))
	spec.Ports = servicePorts(spec.Ports, d.ports)
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: b.customMeta(d.service, d.role, d.spec.ServiceMetadata, d.at.Child("serviceMetadata")),
		Spec:       spec,
	}
}

// servicePorts completes the user's port of the same name or number, and
// otherwise adds the standard one. Kubernetes rejects a repeat of either.
func servicePorts(ports []corev1.ServicePort, standard []corev1.ContainerPort) []corev1.ServicePort {
	for _, port := range standard {
		i := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Name == port.Name })
		if i < 0 {
			i = slices.IndexFunc(ports, func(p corev1.ServicePort) bool {
				return p.Port == port.ContainerPort && cmp.Or(p.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP
			})
		}
		if i < 0 {
			i, ports = len(ports), append(ports, corev1.ServicePort{})
		}
		ports[i].Name = cmp.Or(ports[i].Name, port.Name)
		ports[i].Port = cmp.Or(ports[i].Port, port.ContainerPort)
		ports[i].TargetPort = cmp.Or(ports[i].TargetPort, intstr.FromString(port.Name))
	}
	for i := range ports {
		// The API server's default. Go would write an unset target as 0.
		ports[i].TargetPort = cmp.Or(ports[i].TargetPort, intstr.FromInt32(ports[i].Port))
	}
	return ports
}

type ingressRule = networkingv1.NetworkPolicyIngressRule

func (b *builder) masterPolicy(custom *v1.MasterNetworkPolicy) *networkingv1.NetworkPolicy {
	if custom == nil {
		return nil
	}
	rules := decodeEach[ingressRule](b, custom.Ingress, problem.At("spec", "masterSpec", "networkPolicy", "ingress"))
	own := ingressRule{From: []networkingv1.NetworkPolicyPeer{podsLabelled(render.LabelCluster, b.cluster.Name)}}
	return b.policy(b.names.Master, render.RoleMaster, append([]ingressRule{own}, rules...))
}

func (b *builder) workerPolicy(custom *v1.WorkerNetworkPolicy) *networkingv1.NetworkPolicy {
	custom = cmp.Or(custom, &v1.WorkerNetworkPolicy{})
	if custom.Enabled != nil && !*custom.Enabled {
		return nil
	}
	at := problem.At("spec", "workerSpec", "networkPolicy")
	rules := []ingressRule{{From: []networkingv1.NetworkPolicyPeer{
		podsLabelled(render.LabelCluster, b.cluster.Name),
		podsLabelled(render.LabelRole, render.RoleDriver),
	}}}
	scrapers := decodeEach[networkingv1.NetworkPolicyPeer](b, custom.MetricsIngress, at.Child("metricsIngress"))
	switch port := custom.MetricsPort; {
	case port == 0 && len(scrapers) == 0:
	case port < 1 || port > math.MaxUint16:
		b.report.Refuse(at.Child("metricsPort"), fmt.Sprint(port), "not a port", "set it to a number from 1 to 65535")
	case len(scrapers) == 0:
		// A rule without peers would admit everyone.
		b.report.Warn(at.Child("metricsIngress"), "", "is empty, so metricsPort stays closed", "list who may connect")
	default:
		rules = append(rules, ingressRule{From: scrapers, Ports: []networkingv1.NetworkPolicyPort{
			{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(int32(port)))},
		}})
	}
	rules = append(rules, decodeEach[ingressRule](b, custom.Ingress, at.Child("ingress"))...)
	return b.policy(b.names.Workers, render.RoleWorker, rules)
}

func (b *builder) policy(name, role string, rules []ingressRule) *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: b.meta(name),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: b.selector(role)},
			Ingress:     rules,
		},
	}
}

func podsLabelled(key, value string) networkingv1.NetworkPolicyPeer {
	return networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}}
}
