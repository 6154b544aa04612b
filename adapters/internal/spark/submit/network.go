package submit

import (
	"encoding/hex"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// KeyIPFamilies sets the IP families of the driver's Service.
const KeyIPFamilies = prefix + "driver.service.ipFamilies"

const (
	keyDriverHost      = "spark.driver.host"
	keyDriverPort      = "spark.driver.port"
	keyDriverBlockPort = "spark.driver.blockManager.port"
	keyBlockPort       = "spark.blockManager.port"
	keyUIPort          = "spark.ui.port"
)

// The names of a driver's ports.
const (
	PortRPC          = "driver-rpc-port"
	PortBlockManager = "blockmanager"
	PortUI           = "spark-ui"
	PortConnect      = "spark-connect"
)

type namedPort struct {
	name   string
	number int32
}

func (c *conf) driverPorts(blockManagerKey string) [4]namedPort {
	return [4]namedPort{
		{PortRPC, c.port(keyDriverPort, 7078)},
		{PortBlockManager, c.port(blockManagerKey, 7079)},
		{PortUI, c.port(keyUIPort, 4040)},
		{PortConnect, c.port("spark.connect.grpc.binding.port", 15002)},
	}
}

func (c *conf) ipSettings() (policy, families string) {
	return c.oneOf(prefix+"driver.service.ipFamilyPolicy", "SingleStack", "PreferDualStack", "RequireDualStack"),
		c.oneOf(KeyIPFamilies, "IPv4", "IPv6", "IPv4,IPv6", "IPv6,IPv4")
}

func (b *builder) checkService() {
	for _, key := range []string{keyDriverHost, "spark.driver.bindAddress"} {
		if b.conf.has(key) {
			b.conf.refuse(key, "the driver's address comes from its pod and Service", "remove it")
		}
	}
	b.conf.ipSettings()
}

// service adds the driver's Service. It is headless, so Kubernetes gives other
// pods no environment variables for it.
func (b *builder) service() {
	name := b.in.Prefix + "-driver-svc"
	if len(validation.IsDNS1035Label(name)) > 0 {
		name = "spark-" + hex.EncodeToString(b.in.Seed[:8]) + "-driver-svc"
	}
	policy, families := b.conf.ipSettings()
	service := &corev1.Service{TypeMeta: coreKind("Service"), ObjectMeta: b.meta(name), Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, IPFamilyPolicy: new(corev1.IPFamilyPolicy(policy)), Selector: b.labels,
	}}
	for family := range strings.SplitSeq(families, ",") {
		service.Spec.IPFamilies = append(service.Spec.IPFamilies, corev1.IPFamily(family))
	}
	if key := prefix + "driver.service.publishNotReadyAddresses"; b.conf.supports(sizing.PublishNotReady, key, "remove it") {
		service.Spec.PublishNotReadyAddresses = b.conf.boolean(key)
	}
	service.Labels = map[string]string{LabelAppID: b.in.AppID}
	for key, value := range b.conf.below(prefix + "driver.service.label.") {
		service.Labels[key] = value
	}
	for key, value := range b.conf.below(prefix + "driver.service.annotation.") {
		put(&service.Annotations, key, value)
	}
	// Unlike the container, Spark's Service does not fall back to spark.blockManager.port.
	ports := b.conf.driverPorts(keyDriverBlockPort)
	service.Spec.Ports = make([]corev1.ServicePort, len(ports))
	for i, port := range ports {
		service.Spec.Ports[i] = corev1.ServicePort{Name: port.name, Port: port.number, TargetPort: intstr.FromInt32(port.number)}
		if port.name == PortConnect && b.conf.version.Has(sizing.ConnectProtocol) {
			service.Spec.Ports[i].AppProtocol = new("grpc")
		}
	}
	b.after = append(b.after, service)
	b.added[keyDriverHost] = name + "." + b.in.Namespace + ".svc"
	b.added[keyDriverPort] = strconv.Itoa(int(ports[0].number))
	b.added[keyDriverBlockPort] = strconv.Itoa(int(ports[1].number))
}

// networkPolicy lets only the application's own pods reach its executors.
func (b *builder) networkPolicy() {
	if version, declared := sizing.ParseVersion(b.in.SparkVersion); b.in.SparkSubmit && (!declared || !version.AtLeast(4, 2)) {
		return
	}
	policy := &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: b.meta(b.in.Prefix + "-policy"),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{LabelAppID: b.in.AppID, labelRole: string(executor)}},
			Ingress: []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{
				{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{LabelAppID: b.in.AppID}}},
			}}},
		},
	}
	policy.Labels = map[string]string{LabelAppID: b.in.AppID}
	b.after = append(b.after, policy)
}
