//go:build cluster

package cluster

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	// The API server finds its certificate and key in its folder under these names.
	servingCertificate = "apiserver.crt"
	servingKey         = "apiserver.key"
	tokenKey           = "tokens.key"
	controlPlaneLog    = "control-plane.log"
)

// LoopbackFromGuest is the address at which a QEMU guest finds the tests' loopback. The API
// server's certificate is valid for it.
const LoopbackFromGuest = "10.0.2.2"

var portsTaken atomic.Int32

func freePort() string { return strconv.Itoa(20000 + int(portsTaken.Add(1))) }

func (c *Cluster) file(name string) string { return filepath.Join(c.folder, name) }

func (c *Cluster) startControlPlane(t TB, options Options) {
	t.Helper()
	output, err := os.Create(c.file(controlPlaneLog))
	must(t, err, "create the control plane's log")
	t.Cleanup(func() { _ = output.Close() })

	etcd := &envtest.Etcd{
		Path: Program(t, "etcd"), DataDir: TempDir(t), Out: output, Err: output,
		URL: &url.URL{Scheme: "http", Host: FreeAddress()},
	}
	etcd.Configure().Set("unsafe-no-fsync", "true").Set("log-level", "error").Set("listen-peer-urls", "http://"+FreeAddress())
	server := c.apiServer(t, options)
	server.Out, server.Err = output, output

	c.env = &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{Etcd: etcd, APIServer: server, KubectlPath: Program(t, "kubectl")},
		UseExistingCluster:       ptr.To(false),
		CRDInstallOptions:        envtest.CRDInstallOptions{Paths: crdPaths(t, options), MaxTime: Patience},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: Patience,
		// After this envtest kills the server, which otherwise waits a minute for open watches.
		ControlPlaneStopTimeout: 200 * time.Millisecond,
	}
	if _, err := c.env.Start(); err != nil {
		t.Fatalf("start the control plane: %v\n%s", err, lastLines(readLog(output.Name()), 30))
	}
	t.Cleanup(func() {
		c.StopAPIServer(t)
		c.StopEtcd(t)
	})
}

func (c *Cluster) apiServer(t TB, options Options) *envtest.APIServer {
	t.Helper()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.ParseIP(LoopbackFromGuest)},
		[]string{"localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"})
	must(t, err, "make the serving certificate")
	signer, err := keyutil.MakeEllipticPrivateKeyPEM()
	must(t, err, "make the token key")
	for name, content := range map[string][]byte{servingCertificate: certificate, servingKey: key, tokenKey: signer} {
		must(t, os.WriteFile(c.file(name), content, 0o600), "write "+name)
	}

	server := &envtest.APIServer{Path: Program(t, "kube-apiserver"), CertDir: c.folder}
	server.CA, server.Address, server.Port = certificate, "127.0.0.1", freePort()
	if options.Pods == RealPods {
		server.Port = "443" // Spark's driver dials this port whatever its environment says
	}
	flags := server.Configure().
		Disable("disable-admission-plugins"). // envtest turns ServiceAccount admission off
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("kubelet-preferred-address-types", "InternalIP").
		Set("service-cluster-ip-range", "10.0.0.0/16").
		Set("service-account-key-file", c.file(tokenKey)).
		Set("service-account-signing-key-file", c.file(tokenKey)).
		Set("audit-policy-file", WriteFile(t, "policy.yaml", auditPolicy)).
		Set("audit-log-path", c.file(auditLog)).
		Set("audit-log-maxsize", "100000")
	for name, value := range options.APIServerFlags {
		flags.Set(name, value)
	}
	return server
}

// StopAPIServer ends the API server abruptly. All tests of the cluster feel it, so the caller
// must not be a parallel test.
func (c *Cluster) StopAPIServer(t TB) {
	t.Helper()
	server := c.env.ControlPlane.APIServer
	_ = server.Stop() // an error says that it had to be killed
	waitUntilClosed(t, server.HostPort())
}

// StartAPIServer starts the stopped API server at its old address and waits until it is ready.
func (c *Cluster) StartAPIServer(t TB) {
	t.Helper()
	must(t, c.env.ControlPlane.APIServer.Start(), "start the API server")
	waitUntilReady(t, c.Clientset)
}

// EtcdURL is where etcd serves its clients.
func (c *Cluster) EtcdURL() string { return c.env.ControlPlane.Etcd.URL.String() }

// StopEtcd ends etcd and keeps its data. The caller must not be a parallel test.
func (c *Cluster) StopEtcd(t TB) {
	t.Helper()
	etcd := c.env.ControlPlane.Etcd
	_ = etcd.Stop() // an error says that it had to be killed
	waitUntilClosed(t, etcd.URL.Host)
}

// StartEtcd starts the stopped etcd. It does not wait for the API server to find it again.
func (c *Cluster) StartEtcd(t TB) {
	t.Helper()
	must(t, c.env.ControlPlane.Etcd.Start(), "start etcd")
}

// RestartEtcd stops and starts etcd under the running API server, and waits until that is ready.
func (c *Cluster) RestartEtcd(t TB) {
	t.Helper()
	c.StopEtcd(t)
	c.StartEtcd(t)
	waitUntilReady(t, c.Clientset)
}

func waitUntilReady(t TB, clientset kubernetes.Interface) {
	t.Helper()
	Eventually(t, "the API server to be ready", func() error {
		return clientset.Discovery().RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error()
	})
}

func waitUntilClosed(t TB, address string) {
	t.Helper()
	Eventually(t, address+" to close", func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return nil
		}
		return errors.Join(errors.New("it accepts connections"), connection.Close())
	})
}
