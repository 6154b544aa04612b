package kueuetest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
	config "sigs.k8s.io/kueue/apis/config/v1beta2"
	"sigs.k8s.io/yaml"
)

func (m *Manager) readFragment(path string) (c config.Configuration, err error) {
	text, err := os.ReadFile(filepath.Join(m.project, path))
	if err != nil {
		return c, err
	}
	if err := yaml.UnmarshalStrict(text, &c); err != nil {
		return c, fmt.Errorf("read %s: %w", path, err)
	}
	return c, nil
}

// writeConfig completes the shipped fragment to a configuration for a process on this machine.
func (m *Manager) writeConfig(options Options) error {
	c, err := m.readFragment("deploy/kueue/config.yaml")
	if err != nil {
		return err
	}
	c.Namespace = ptr.To(namespace)
	c.Health.HealthProbeBindAddress = "0"
	c.Metrics.BindAddress = "0"
	c.Webhook = config.ControllerWebhook{Host: "127.0.0.1", Port: &m.webhookPort, CertDir: m.dir}
	c.ClientConnection = &config.ClientConnection{QPS: ptr.To[float32](500), Burst: ptr.To[int32](1000)}
	c.Controller = &config.ControllerConfigurationSpec{GroupKindConcurrency: map[string]int{"Pod": 5, "Workload.kueue.x-k8s.io": 5}}
	c.Integrations.Frameworks = []string{"pod", "statefulset"}
	switch m.kubeflow {
	case KubeflowExternal:
		more, err := m.readFragment("deploy/kueue/kubeflow/config.yaml")
		if err != nil {
			return err
		}
		c.Integrations.ExternalFrameworks = append(c.Integrations.ExternalFrameworks, more.Integrations.ExternalFrameworks...)
	case KubeflowIntegrated:
		c.Integrations.Frameworks = append(c.Integrations.Frameworks, "sparkoperator.k8s.io/sparkapplication")
	}
	if options.PodsReadyTimeout > 0 {
		requeuing := &config.RequeuingStrategy{BackoffBaseSeconds: ptr.To[int32](1)}
		if options.RequeueLimit > 0 {
			requeuing.BackoffLimitCount = ptr.To(int32(options.RequeueLimit))
		}
		c.WaitForPodsReady = &config.WaitForPodsReady{
			Timeout: metav1.Duration{Duration: options.PodsReadyTimeout}, RequeuingStrategy: requeuing,
		}
	}
	for _, strategy := range options.FairSharing {
		c.FairSharing = cmp.Or(c.FairSharing, &config.FairSharing{})
		c.FairSharing.PreemptionStrategies = append(c.FairSharing.PreemptionStrategies, config.PreemptionStrategy(strategy))
	}
	if options.WorkerLostTimeout > 0 {
		if err := m.configureManager(&c, options.WorkerLostTimeout); err != nil {
			return err
		}
	}
	text, err := yaml.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(m.path("config.yaml"), append(text, "leaderElection: {leaderElect: false}\n"...), 0o600)
}

// writeKubeconfig gives the manager its own identity: an administrator's would hide missing permissions.
func (m *Manager) writeKubeconfig(ctx context.Context, admin *rest.Config) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To[int64](24 * 3600)}}
	if err := m.Client.SubResource("token").Create(ctx, account, token); err != nil {
		return fmt.Errorf("request Kueue's token: %w", err)
	}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"test": {
			Server: admin.Host, TLSServerName: admin.ServerName,
			CertificateAuthority: admin.CAFile, CertificateAuthorityData: admin.CAData,
		}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, m.path("kubeconfig"))
}
