//go:build cluster

package lifecycle_test

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// interceptor stands between an operator and the API server.
type interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// withOwnOperator gives the job an operator that serves only its namespace. With
// an interceptor, all of that operator's requests go through it.
func (j *job) withOwnOperator(settings map[string]string, intercept interceptor) *cluster.Operator {
	j.t.Helper()
	j.app.Labels = map[string]string{ownOperatorLabel: "true"}
	who := plane.User(j.t, "operator-of-"+j.ns.Name, "system:masters")
	if intercept != nil {
		who.Kubeconfig = j.startProxy(who.Config, intercept)
	}
	all := map[string]string{"reconciler.retry.initialIntervalSeconds": "1", "reconciler.retry.maxIntervalSeconds": "1"}
	maps.Copy(all, settings)
	return plane.StartOperator(j.t, cluster.OperatorOptions{Identity: who, Namespaces: []string{j.ns.Name}, Settings: all})
}

// startProxy returns a kubeconfig file that leads through the interceptor.
func (j *job) startProxy(config *rest.Config, intercept interceptor) string {
	target, err := url.Parse(config.Host)
	require.NoError(j.t, err)
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport, err = rest.TransportFor(config)
	require.NoError(j.t, err)
	server.FlushInterval = -1
	server.ErrorLog = log.New(io.Discard, "", 0)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, server) }))
	j.t.Cleanup(proxy.Close)
	return cluster.WriteFile(j.t, "kubeconfig", fmt.Sprintf(`{
		"apiVersion": "v1", "kind": "Config", "current-context": "proxy",
		"clusters": [{"name": "proxy", "cluster": {"server": %q}}],
		"contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}]}`, proxy.URL))
}

func isWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !strings.Contains(r.URL.Path, "/events")
}

func isStatusWrite(r *http.Request) bool {
	return isWrite(r) && strings.HasSuffix(r.URL.Path, "/status")
}

func isCreate(r *http.Request, resource string) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/"+resource)
}

// driversCreated counts the pods that an operator has created in the job's namespace.
func (j *job) driversCreated(operator *cluster.Operator) int {
	return len(plane.Requests(j.t, operator.Identity).In(j.ns.Name).Where(func(r cluster.Request) bool {
		return r.Verb == "create" && r.Resource == "pods" && r.Code == http.StatusCreated
	}))
}
