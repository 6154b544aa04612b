// Package kueuetest runs Kueue's real manager against an API server on this machine.
//
// The manager runs under its shipped role with its webhooks registered, and with the configuration
// and permissions of deploy/kueue. Call Start once per control plane, then NewQueue once per test.
package kueuetest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const (
	namespace      = "kueue-system"
	serviceAccount = "kueue-controller-manager"
	startTimeout   = 5 * time.Minute
)

// Options are the parts of Kueue's configuration that tests vary. They apply to every Workload.
type Options struct {
	// PodsReadyTimeout switches waitForPodsReady on. Kueue's backoff then starts at one second.
	PodsReadyTimeout time.Duration
	// RequeueLimit is how often a Workload is requeued after that timeout; 0 means without end.
	RequeueLimit int
	// WorkerLostTimeout makes it a MultiKueue manager.
	WorkerLostTimeout time.Duration
	// FairSharing switches fair sharing on, with these preemption strategies.
	FairSharing []string
	// Gates sets feature gates, as NewerGates does.
	Gates string
	// Kubeflow counts only at Start, and needs the CRDs of that group.
	Kubeflow Kubeflow
}

// Kubeflow says how Kueue knows Kubeflow's kinds. By default it does not.
type Kubeflow int

const (
	// KubeflowExternal lists them as deploy/kueue/kubeflow/config.yaml does, for the operator to queue.
	KubeflowExternal Kubeflow = iota + 1
	// KubeflowIntegrated switches on Kueue's own integration for SparkApplication.
	KubeflowIntegrated
)

// Manager is an installed Kueue. Its methods are not safe for concurrent use.
type Manager struct {
	// Client has the permissions of the rest.Config given to Start, and knows Kueue's types.
	Client client.WithWatch

	project     string
	dir         string
	webhookPort int
	kubeflow    Kubeflow
	gates       map[string]string
	process     *exec.Cmd
	exited      chan struct{}
}

// Start installs Kueue with an administrator's config and returns when its webhooks answer.
// The program is the one that "make kueue-tool" builds. Call Close afterwards.
func Start(ctx context.Context, admin *rest.Config, options Options) (*Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), kueue.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	admin = rest.CopyConfig(admin)
	admin.QPS = -1
	m := &Manager{kubeflow: options.Kubeflow}
	var err error
	if m.Client, err = client.NewWithWatch(admin, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	if m.project, err = moduleDir(ctx, "github.com/firesteel-operator/firesteel"); err != nil {
		return nil, err
	}
	if m.webhookPort, err = freePort(); err != nil {
		return nil, err
	}
	if m.dir, err = os.MkdirTemp("", "kueue-"); err != nil {
		return nil, err
	}
	if err = m.install(ctx, admin); err == nil {
		err = m.Restart(ctx, options)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start Kueue: %w", err), m.Close())
	}
	return m, nil
}

// Restart stops the manager if it runs, starts it with options, and waits for its webhooks.
func (m *Manager) Restart(ctx context.Context, options Options) error {
	m.Stop()
	if err := m.writeConfig(options); err != nil {
		return err
	}
	log, err := os.OpenFile(m.path("log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	m.gates = gatesFor(options)
	if m.kubeflow == KubeflowIntegrated {
		m.gates["SparkApplicationIntegration"] = "true"
	}
	process := exec.Command(m.program(), "--kubeconfig", m.path("kubeconfig"), "--config", m.path("config.yaml"), m.gatesFlag())
	process.Stdout, process.Stderr = log, log
	exited := make(chan struct{})
	if err := startChild(process, exited); err != nil {
		return fmt.Errorf("run Kueue's manager (\"make kueue-tool\" builds it): %w", err)
	}
	m.process, m.exited = process, exited
	return m.awaitWebhooks(ctx)
}

// Stop kills the manager. Its webhooks stay registered, so writes that need them fail with 500.
func (m *Manager) Stop() {
	if m.process == nil {
		return
	}
	_ = m.process.Process.Kill() // It fails only if the process has ended already.
	<-m.exited
	m.process = nil
}

// Close stops the manager and removes its files. What it installed stays in the API server.
func (m *Manager) Close() error {
	m.Stop()
	return os.RemoveAll(m.dir)
}

// LogTail returns the end of the manager's log, for a failure message.
func (m *Manager) LogTail() string {
	log, err := os.ReadFile(m.path("log"))
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-4096):])
}

func (m *Manager) awaitWebhooks(ctx context.Context) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case <-m.exited:
			return false, errors.New("the manager exited")
		default:
		}
		last = m.Client.Create(ctx, &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, client.DryRunAll)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("wait for Kueue's webhooks: %w\n%s", errors.Join(err, last), m.LogTail())
	}
	return nil
}

func (m *Manager) path(name string) string { return filepath.Join(m.dir, name) }

func moduleDir(ctx context.Context, module string) (string, error) {
	out, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	dir := strings.TrimSpace(string(out))
	if err != nil || dir == "" {
		return "", errors.Join(fmt.Errorf("cannot find %s: work inside the project, after \"go mod download\"", module), err)
	}
	return dir, nil
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
