//go:build cluster

package kubeflowtest

import (
	"context"
	"errors"
	"net"
	"strings"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	// webhookName names both webhook configurations, as in Kubeflow's chart.
	webhookName = "spark-operator-webhook"

	group         = "sparkoperator.k8s.io"
	launchedLabel = group + "/launched-by-spark-operator"
)

// StartWebhook runs the webhook until t ends, registers it as its chart does, and waits until the
// API server calls it.
func StartWebhook(t cluster.TB, program string, plane *cluster.Cluster) *cluster.Process {
	t.Helper()
	ctx, ns, address := context.Background(), plane.Namespace(t), cluster.FreeAddress()
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	// Its own certificates do not cover an address, so it gets them as from cert-manager.
	chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	require.NoError(t, err)
	require.NoError(t, plane.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: webhookName},
		Data:       map[string][]byte{"ca.crt": chain, "tls.crt": chain, "tls.key": key},
	}))
	// It has no flag for the address. The tests' network has only loopback.
	process := cluster.StartProcess(t, program, []string{
		"webhook", "start", "--namespaces=", "--health-probe-bind-address=0", "--webhook-port=" + port, "--webhook-cert-dir=" + cluster.TempDir(t),
		"--enable-cert-manager", "--webhook-secret-namespace=" + ns.Name, "--webhook-secret-name=" + webhookName,
	}, "KUBECONFIG="+plane.Admin.Kubeconfig)

	mutating, validating := configurations(func(path string) admissionv1.WebhookClientConfig {
		return admissionv1.WebhookClientConfig{URL: new("https://" + address + "/" + path), CABundle: chain}
	})
	require.NoError(t, errors.Join(plane.Client.Create(ctx, validating), plane.Client.Create(ctx, mutating)))
	cluster.Eventually(t, "Kubeflow's webhook to refuse the pod of no application", func() error {
		err := plane.Client.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "probe", Labels: map[string]string{launchedLabel: "true", group + "/app-name": "none"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "spark"}}},
		}, client.DryRunAll)
		switch {
		case !process.Running():
			return cluster.GiveUp(errors.New("it has ended"))
		case err == nil:
			return errors.New("it is not called")
		case strings.Contains(err.Error(), `"none" not found`):
			return nil
		}
		return err
	})
	return process
}

func configurations(at func(path string) admissionv1.WebhookClientConfig) (*admissionv1.MutatingWebhookConfiguration, *admissionv1.ValidatingWebhookConfiguration) {
	name, versions, harmless := metav1.ObjectMeta{Name: webhookName}, []string{"v1"}, new(admissionv1.SideEffectClassNone)
	rules := func(group, version, resource string, operations ...admissionv1.OperationType) []admissionv1.RuleWithOperations {
		return []admissionv1.RuleWithOperations{{
			Operations: operations, Rule: admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{version}, Resources: []string{resource}},
		}}
	}
	validating := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: name}
	mutating := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: name, Webhooks: []admissionv1.MutatingWebhook{{
		Name: "mutate--v1-pod." + group, ClientConfig: at("mutate--v1-pod"), Rules: rules("", "v1", "pods", admissionv1.Create),
		ObjectSelector: &metav1.LabelSelector{MatchLabels: map[string]string{launchedLabel: "true"}}, AdmissionReviewVersions: versions, SideEffects: harmless,
	}}}
	for kind, version := range map[string]string{"sparkapplication": "v1beta2", "scheduledsparkapplication": "v1beta2", "sparkconnect": "v1alpha1"} {
		path, writes := "-sparkoperator-k8s-io-"+version+"-"+kind, rules(group, version, kind+"s", admissionv1.Create, admissionv1.Update)
		mutating.Webhooks = append(mutating.Webhooks, admissionv1.MutatingWebhook{
			Name: "mutate" + path + "." + group, ClientConfig: at("mutate" + path), Rules: writes, AdmissionReviewVersions: versions, SideEffects: harmless,
		})
		validating.Webhooks = append(validating.Webhooks, admissionv1.ValidatingWebhook{
			Name: "validate" + path + "." + group, ClientConfig: at("validate" + path), Rules: writes, AdmissionReviewVersions: versions, SideEffects: harmless,
		})
	}
	return mutating, validating
}
