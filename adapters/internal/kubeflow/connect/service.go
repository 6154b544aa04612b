package connect

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1alpha1"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// servicePorts are fixed, for the clients' sake. Each leads to the port that the settings give the server.
var servicePorts = []struct {
	name             string
	number           int32
	protocol, target string
}{
	{"driver-rpc", 7078, "tcp", submit.PortRPC},
	{"blockmanager", 7079, "tcp", submit.PortBlockManager},
	{"web-ui", 4040, "http", submit.PortUI},
	{"spark-connect-server", 15002, "grpc", submit.PortConnect},
}

// surround returns the server's Service.
func (t *translation) surround(pods render.Pods, report *problem.Report) render.Surroundings {
	at := server.at("service")
	var written corev1.Service
	if raw := t.merged.Spec.Server.Service; raw != nil {
		written, _ = specjson.Decode[corev1.Service](raw.Raw, at, report)
	}
	service := &corev1.Service{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{
			Name: cmp.Or(written.Name, t.name()+"-server"), Annotations: written.Annotations, Finalizers: written.Finalizers,
			Labels: podspec.Overlay(written.Labels, map[string]string{v1beta2.LabelCreated: "true"}),
		},
		Spec: written.Spec,
	}
	service.Spec.Ports, service.Spec.Selector = nil, map[string]string{}
	for _, port := range servicePorts {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: port.name, Port: port.number, TargetPort: intstr.FromInt32(pods.Ports[port.target]), Protocol: corev1.ProtocolTCP, AppProtocol: new(port.protocol),
		})
	}
	maps.Copy(service.Spec.Selector, written.Spec.Selector)
	for _, key := range []string{v1alpha1.LabelConnectName, v1beta2.LabelLaunched, wellknown.LabelRole, wellknown.LabelVersion} {
		service.Spec.Selector[key] = pods.Driver.Labels[key]
	}
	checkService(&written, service, pods.Driver, at, report)
	return render.Surroundings{
		Address: service, Exposure: lifecycle.Exposure{Service: service.Name},
		// Without it, Kubeflow's operator can neither see the ConfigMap nor create it, and stops reconciling the server.
		TemplateLabels: map[string]string{v1beta2.LabelCreated: "true"},
	}
}

func checkService(written, service *corev1.Service, pod *corev1.Pod, at problem.Path, report *problem.Report) {
	meta, spec := at.Child("metadata"), at.Child("spec")
	if len(validation.IsDNS1035Label(service.Name)) > 0 {
		report.Refuse(meta.Child("name"), service.Name, "not a valid Service name", `use at most 63 lower-case letters, digits and "-", and start with a letter`)
	}
	if written.Namespace != "" && written.Namespace != pod.Namespace {
		report.Warn(meta.Child("namespace"), written.Namespace, "has no effect, because the Service is in the server's namespace", "remove it")
	}
	render.CheckMetadata(written.Labels, meta.Child("labels"), written.Annotations, meta.Child("annotations"), report)
	kubeflow.CheckServiceType(string(written.Spec.Type), spec.Child("type"), report)
	if len(written.Spec.Ports) > 0 {
		report.Warn(spec.Child("ports"), "", "has no effect, because the operator sets the ports", "remove it, and put other ports in a Service of your own")
	}
	for _, key := range slices.Sorted(maps.Keys(service.Spec.Selector)) {
		if value, has := pod.Labels[key]; !has || value != service.Spec.Selector[key] {
			report.Refuse(spec.Child("selector", key), service.Spec.Selector[key], "the server's pod lacks this label, so no client would reach it",
				"remove it, or add it to "+server.at("template", "metadata", "labels").String())
		}
	}
}
