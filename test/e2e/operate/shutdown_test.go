//go:build cluster

package operate_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// proxied is an identity whose answers from the API server pass through meddle.
func proxied(t *testing.T, meddle func(*http.Response)) cluster.Identity {
	target, err := url.Parse(plane.Admin.Config.Host)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(plane.Admin.Config)
	require.NoError(t, err)
	proxy.ModifyResponse = func(response *http.Response) error {
		meddle(response)
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return cluster.Identity{Name: "proxied", Kubeconfig: cluster.WriteFile(t, "kubeconfig", `
clusters: [{name: c, cluster: {server: "`+server.URL+`"}}]
contexts: [{name: c, context: {cluster: c}}]
current-context: c`)}
}

// stopMidLaunch sends SIGTERM while the answer to the driver's creation is held back.
func stopMidLaunch(t *testing.T, ns *cluster.Namespace, timeoutSeconds string) (operator *cluster.Operator, answer func()) {
	held := make(chan struct{})
	slow := proxied(t, func(response *http.Response) {
		if request := response.Request; request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "/pods") {
			<-held
		}
	})
	answer = sync.OnceFunc(func() { close(held) })
	t.Cleanup(answer)
	operator = plane.StartOperator(t, cluster.OperatorOptions{
		Identity: slow, Namespaces: []string{ns.Name}, Settings: map[string]string{"reconciler.terminationTimeoutSeconds": timeoutSeconds},
	})
	ns.Apply(t, application("job", ""))
	ns.WaitForPods(t, "", 1)
	operator.Signal(syscall.SIGTERM)
	waitForLog(t, operator, `"msg":"stopping"`)
	return operator, answer
}

func TestShutdownLetsARunningPassFinish(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operator, answer := stopMidLaunch(t, ns, "600")
	answer()
	assert.Equal(t, 0, operator.Wait(t))
	status, err := ns.Status(cluster.Application, "job")
	require.NoError(t, err)
	assert.Equal(t, "DriverRequested", status.Current.Name)
}

func TestShutdownCutsOffAPassThatHangsAndTheNextStartFinishesIt(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operator, answer := stopMidLaunch(t, ns, "1")
	assert.Equal(t, 0, operator.Wait(t))
	driver := ns.WaitForPods(t, "", 1)[0]

	answer()
	operator.Start(t)
	ns.WaitForState(t, cluster.Application, "job", "DriverRequested")
	assert.Equal(t, driver.UID, ns.WaitForPods(t, "", 1)[0].UID)
}
