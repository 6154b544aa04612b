package kueuetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	// Kueue does not finish starting until these kinds have a conversion webhook.
	convertedKinds = []string{"Workload", "LocalQueue", "ClusterQueue", "Cohort", "MultiKueueCluster"}
	// The manager serves webhooks for its own kinds and for the enabled integrations.
	hookedKinds = []string{"workload", "clusterqueue", "resourceflavor", "cohort", "pod", "statefulset"}
)

// install creates what Kueue's release manifest would, with the webhooks pointing at this machine.
func (m *Manager) install(ctx context.Context, admin *rest.Config) error {
	source, err := sourceDir(ctx)
	if err != nil {
		return err
	}
	components := filepath.Join(source, "config", "components")
	certificates, err := newCertificates()
	if err != nil {
		return err
	}
	for _, name := range []string{"tls.crt", "tls.key"} {
		if err := os.WriteFile(m.path(name), certificates[name], 0o600); err != nil {
			return err
		}
	}
	identity, identityErr := m.identity(components)
	crds, crdErr := m.definitions(components, certificates["ca.crt"])
	webhooks, webhookErr := m.webhooks(components, certificates["ca.crt"])
	if err := errors.Join(identityErr, crdErr, webhookErr, apiextensionsv1.AddToScheme(m.Client.Scheme())); err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "kueue-webhook-server-cert"}, Data: certificates}
	for _, object := range slices.Concat(identity, []client.Object{secret}, crds, webhooks) {
		if err := m.Client.Create(ctx, object); err != nil {
			return fmt.Errorf("create %s: %w", object.GetName(), err)
		}
	}
	return m.writeKubeconfig(ctx, admin)
}

func (m *Manager) identity(components string) ([]client.Object, error) {
	role, secrets := &rbacv1.ClusterRole{}, &rbacv1.Role{}
	sparkRole, sparkBinding := &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{}
	err := errors.Join(
		decode(filepath.Join(components, "rbac", "role.yaml"), role),
		decode(filepath.Join(components, "rbac", "manager_secrets_role.yaml"), secrets),
		decode(filepath.Join(m.project, "deploy", "kueue", "rbac.yaml"), sparkRole, sparkBinding),
	)
	role.Name, secrets.Namespace = "kueue-manager-role", namespace
	account := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: serviceAccount}}
	return []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}},
		role, secrets, sparkRole, sparkBinding,
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: role.Name},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}, Subjects: account,
		},
		&rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: secrets.Name},
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: secrets.Name}, Subjects: account,
		},
	}, err
}

func (m *Manager) definitions(components string, ca []byte) ([]client.Object, error) {
	files, err := filepath.Glob(filepath.Join(components, "crd", "bases", "*.yaml"))
	if err != nil {
		return nil, err
	}
	var crds []client.Object
	for _, file := range files {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := decode(file, crd); err != nil {
			return nil, err
		}
		// The API server spends seconds on the full definitions whenever Kueue starts.
		crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return !v.Storage })
		dropDescriptions(crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
		if slices.Contains(convertedKinds, crd.Spec.Names.Kind) {
			crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
				Strategy: apiextensionsv1.WebhookConverter,
				Webhook: &apiextensionsv1.WebhookConversion{
					ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: m.url("/convert"), CABundle: ca},
					ConversionReviewVersions: []string{"v1"},
				},
			}
		}
		crds = append(crds, crd)
	}
	return crds, nil
}

func dropDescriptions(schema *apiextensionsv1.JSONSchemaProps) {
	schema.Description = ""
	for name, property := range schema.Properties {
		dropDescriptions(&property)
		schema.Properties[name] = property
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		dropDescriptions(schema.Items.Schema)
	}
}

func (m *Manager) webhooks(components string, ca []byte) ([]client.Object, error) {
	mutating, validating := &admissionv1.MutatingWebhookConfiguration{}, &admissionv1.ValidatingWebhookConfiguration{}
	if err := decode(filepath.Join(components, "webhook", "manifests.yaml"), mutating, validating); err != nil {
		return nil, err
	}
	mutating.Name, validating.Name = "kueue-"+mutating.Name, "kueue-"+validating.Name
	// A webhook's name is "m" or "v", then the kind.
	unserved := func(name string) bool {
		if name[1:] == "sparkapplication.kb.io" {
			return m.kubeflow != KubeflowIntegrated
		}
		return !slices.ContainsFunc(hookedKinds, func(kind string) bool { return name[1:] == kind+".kb.io" })
	}
	local := func(c admissionv1.WebhookClientConfig) admissionv1.WebhookClientConfig {
		return admissionv1.WebhookClientConfig{URL: m.url(*c.Service.Path), CABundle: ca}
	}
	mutating.Webhooks = slices.DeleteFunc(mutating.Webhooks, func(w admissionv1.MutatingWebhook) bool { return unserved(w.Name) })
	for i, w := range mutating.Webhooks {
		mutating.Webhooks[i].ClientConfig = local(w.ClientConfig)
	}
	validating.Webhooks = slices.DeleteFunc(validating.Webhooks, func(w admissionv1.ValidatingWebhook) bool { return unserved(w.Name) })
	for i, w := range validating.Webhooks {
		validating.Webhooks[i].ClientConfig = local(w.ClientConfig)
	}
	return []client.Object{mutating, validating}, nil
}

func (m *Manager) url(path string) *string {
	return ptr.To(fmt.Sprintf("https://127.0.0.1:%d%s", m.webhookPort, path))
}

// decode reads the documents of a YAML file into objects, in order. It fails unless the counts match.
func decode(file string, objects ...client.Object) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		var document unstructured.Unstructured
		err := decoder.Decode(&document.Object)
		switch {
		case errors.Is(err, io.EOF) && len(objects) == 0:
			return nil
		case err != nil:
			return fmt.Errorf("read %s: %w", file, err)
		case document.Object == nil:
			continue
		case len(objects) == 0:
			return fmt.Errorf("read %s: unexpected %s", file, document.GetKind())
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(document.Object, objects[0]); err != nil {
			return fmt.Errorf("read %s: %w", file, err)
		}
		objects = objects[1:]
	}
}
