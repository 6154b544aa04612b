package kubeflow

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const defaultUIPort = 4040

// shortened returns NAME-SUFFIX in at most 63 characters, as Kubeflow's clients expect to find it.
func shortened(name, suffix string) string {
	whole := name + "-" + suffix
	if len(whole) <= validation.DNS1123LabelMaxLength {
		return whole
	}
	digest := md5.Sum([]byte(whole))
	end := "-" + hex.EncodeToString(digest[:4]) + "-" + suffix
	return name[:validation.DNS1123LabelMaxLength-len(end)] + end
}

// uiURL is nil if the UI has no Ingress.
func (t *translation) uiURL(appID string) *url.URL {
	if !t.settings.UIIngress.Enabled || t.settings.NoUIService {
		return nil
	}
	return config.IngressURL(t.settings.UIIngress.URLFormat, t.app.Namespace, t.app.Name, appID)
}

func hasSubPath(address *url.URL) bool {
	return address != nil && address.Path != "" && address.Path != "/"
}

// proxySettings make the UI's links work below a sub-path.
func (t *translation) proxySettings(appID string) map[string]string {
	if address := t.uiURL(appID); hasSubPath(address) {
		return map[string]string{"spark.ui.proxyBase": address.Path, "spark.ui.proxyRedirectUri": "/"}
	}
	return nil
}

// expose adds the Services and Ingresses in front of the driver.
func (t *translation) expose(pods render.Pods, around *render.Surroundings, report *problem.Report) {
	e := exposer{t, around, report}
	if !t.settings.NoUIService {
		e.ui(pods)
	}
	entries, at := t.spec.DriverIngressOptions, specField("driverIngressOptions")
	if 2*len(entries) > render.MaxObjects {
		report.Refuse(at, "", fmt.Sprintf("would make %d objects, and the limit is %d", 2*len(entries), render.MaxObjects), "remove some")
		return
	}
	ports, addresses := map[int32]bool{}, map[string]bool{}
	for i, entry := range entries {
		at, port := at.Index(i), ptr.Deref(entry.ServicePort, 0)
		number, address := strconv.Itoa(int(port)), config.IngressURL(entry.IngressURLFormat, t.app.Namespace, t.app.Name, pods.AppID)
		if ports[port] {
			report.Refuse(at.Child("servicePort"), number, "another entry has that port", "remove one of them")
		}
		ports[port] = true
		service := e.service(shortened(t.app.Name, "driver-"+number), entry.Exposure, cmp.Or(entry.ServicePortName, "driver-ing-"+number), port, port, at)
		switch at := at.Child("ingressURLFormat"); {
		case entry.IngressURLFormat == "":
			report.Refuse(at, "", "required", config.IngressURLFix)
		case address == nil:
			report.Refuse(at, entry.IngressURLFormat, "not an address that an Ingress can have", config.IngressURLFix)
		case addresses[address.String()]:
			report.Refuse(at, entry.IngressURLFormat, "another entry has that address", "give each its own host or path")
		default:
			addresses[address.String()] = true
			e.ingress(t.app.Name+"-ing-"+number, entry.Exposure, service, address, at[:len(at)-1])
		}
	}
}

type exposer struct {
	*translation
	around *render.Surroundings
	report *problem.Report
}

func (e exposer) ui(pods render.Pods) {
	at, target := specField("sparkUIOptions"), int32(defaultUIPort)
	for _, port := range pods.Driver.Spec.Containers[len(pods.Driver.Spec.Containers)-1].Ports {
		if port.Name == "spark-ui" && port.ContainerPort > 0 {
			target = port.ContainerPort
		}
	}
	options := ptr.Deref(e.spec.SparkUIOptions, v1beta2.UIOptions{ServicePort: &target})
	port := ptr.Deref(options.ServicePort, defaultUIPort)
	service := e.service(shortened(e.app.Name, "ui-svc"), options.Exposure, cmp.Or(options.ServicePortName, "spark-driver-ui-port"), port, target, at)
	e.around.Exposure = lifecycle.Exposure{Service: service.Name, Port: port}
	if address := e.uiURL(pods.AppID); address != nil {
		e.around.Exposure.Ingress, e.around.Exposure.URL = shortened(e.app.Name, "ui-ingress"), address.String()
		e.ingress(e.around.Exposure.Ingress, options.Exposure, service, address, at)
	} else if e.settings.UIIngress.Enabled {
		e.report.Refuse(problem.At("metadata", "name"), e.app.Name, "gives no valid address in the operator's setting kubeflow.uiIngress.urlFormat", "shorten it")
	}
}

var serviceTypes = []string{"ClusterIP", "NodePort", "LoadBalancer"}

// CheckServiceType takes an empty type for ClusterIP.
func CheckServiceType(kind string, at problem.Path, report *problem.Report) {
	if kind != "" && !slices.Contains(serviceTypes, kind) {
		report.Refuse(at, kind, "not a type of Service that leads to a pod", problem.DidYouMean(kind, serviceTypes, "write "+problem.OneOf(serviceTypes)))
	}
}

func (e exposer) service(name string, options v1beta2.Exposure, portName string, port, target int32, at problem.Path) *corev1.Service {
	if start := e.app.Name[:min(len(e.app.Name), validation.DNS1035LabelMaxLength)]; len(validation.IsDNS1123Subdomain(start)) == 0 && len(validation.IsDNS1035Label(start)) > 0 {
		e.report.Refuse(problem.At("metadata", "name"), e.app.Name, "cannot start the name of a Service", "start it with a letter, and use no dot")
	}
	kind := cmp.Or(options.ServiceType, serviceTypes[0])
	CheckServiceType(kind, at.Child("serviceType"), e.report)
	if len(validation.IsValidPortNum(int(port))) > 0 {
		e.report.Refuse(at.Child("servicePort"), strconv.Itoa(int(port)), "missing or out of range", "write a number from 1 to 65535")
	} else if len(validation.IsDNS1123Label(portName)) > 0 {
		e.report.Refuse(at.Child("servicePortName"), portName, "not a valid port name", `use at most 63 lower-case letters, digits and "-"`)
	}
	render.CheckMetadata(options.ServiceLabels, at.Child("serviceLabels"), options.ServiceAnnotations, at.Child("serviceAnnotations"), e.report)
	service := &corev1.Service{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: podspec.Overlay(options.ServiceLabels, map[string]string{v1beta2.LabelCreated: "true"}), Annotations: options.ServiceAnnotations,
		},
		Spec: corev1.ServiceSpec{
			Type: corev1.ServiceType(kind), Ports: []corev1.ServicePort{{Name: portName, Port: port, TargetPort: intstr.FromInt32(target)}},
			Selector: map[string]string{v1beta2.LabelAppName: e.app.Name, wellknown.LabelRole: quota.Driver},
		},
	}
	e.around.Beside = append(e.around.Beside, service)
	return service
}

func (e exposer) ingress(name string, options v1beta2.Exposure, service *corev1.Service, address *url.URL, at problem.Path) {
	defaults := e.settings.UIIngress
	ingress := &networkingv1.Ingress{TypeMeta: metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"}, ObjectMeta: metav1.ObjectMeta{Name: name}}
	render.CheckMetadata(nil, nil, options.IngressAnnotations, at.Child("ingressAnnotations"), e.report)
	if ingress.Annotations = maps.Clone(options.IngressAnnotations); len(ingress.Annotations) == 0 {
		ingress.Annotations = podspec.Overlay(defaults.Annotations)
	}
	for i, certificate := range options.IngressTLS {
		for n, host := range certificate.Hosts {
			if len(validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*."))) > 0 {
				e.report.Refuse(at.Child("ingressTLS").Index(i).Child("hosts").Index(n), host, "not a host", "write it like spark.example.com or *.example.com")
			}
		}
		ingress.Spec.TLS = append(ingress.Spec.TLS, networkingv1.IngressTLS(certificate))
	}
	if ingress.Spec.TLS == nil {
		ingress.Spec.TLS = defaults.TLS
	}
	if defaults.ClassName != "" {
		ingress.Spec.IngressClassName = &defaults.ClassName
	}
	path := address.Path
	if hasSubPath(address) { // The driver serves at the root, so the controller must take the sub-path off.
		path, ingress.Annotations["nginx.ingress.kubernetes.io/rewrite-target"] = path+"(/|$)(.*)", "/$2"
	}
	backend := &networkingv1.IngressServiceBackend{Name: service.Name, Port: networkingv1.ServiceBackendPort{Number: service.Spec.Ports[0].Port}}
	ingress.Spec.Rules = []networkingv1.IngressRule{{Host: address.Hostname(), IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{
		Paths: []networkingv1.HTTPIngressPath{{Path: path, PathType: new(networkingv1.PathTypeImplementationSpecific), Backend: networkingv1.IngressBackend{Service: backend}}},
	}}}}
	e.around.Beside = append(e.around.Beside, ingress.DeepCopy()) // The client writes the server's answer into it.
}
