//go:build cluster

// Package tenants_test checks on a real API server that one tenant cannot hurt another.
package tenants_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Schemes: []func(*runtime.Scheme) error{v1.AddToScheme}})
	})
}

// operate starts an operator for these namespaces alone. With an interceptor, its requests go through that.
func operate(t testing.TB, intercept cluster.Interceptor, namespaces ...*cluster.Namespace) *cluster.Operator {
	t.Helper()
	options := cluster.OperatorOptions{
		Identity: plane.User(t, "operator-of-"+namespaces[0].Name, "system:masters"),
		Settings: map[string]string{"reconciler.retry.initialIntervalSeconds": "1", "reconciler.retry.maxIntervalSeconds": "1"},
	}
	if intercept != nil {
		options.Identity = options.Identity.Through(t, intercept)
	}
	for _, ns := range namespaces {
		options.Namespaces = append(options.Namespaces, ns.Name)
	}
	return plane.StartOperator(t, options)
}

// submit creates a valid application, after the edits.
func submit(t testing.TB, ns *cluster.Namespace, name string, edits ...func(*v1.ApplicationSpec)) {
	t.Helper()
	app := &v1.SparkApplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: name},
		Spec: v1.ApplicationSpec{
			RuntimeVersions: v1.RuntimeVersions{SparkVersion: "4.1.2"}, MainClass: "Main",
			SparkConf: map[string]string{"spark.kubernetes.container.image": "spark"},
		},
	}
	for _, edit := range edits {
		edit(&app.Spec)
	}
	require.NoError(t, plane.Client.Create(t.Context(), app))
}

func configMaps(count int) func(*v1.ApplicationSpec) {
	return func(spec *v1.ApplicationSpec) {
		for i := range count {
			spec.ConfigMapSpecs = append(spec.ConfigMapSpecs, v1.ConfigMapSpec{Name: fmt.Sprint("c", i), Data: map[string]string{"k": "first"}})
		}
	}
}

func createsPod(r *http.Request, ns *cluster.Namespace) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/"+ns.Name+"/pods")
}

// deny answers as the API server does for a webhook.
func deny(w http.ResponseWriter, code int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"message":"the webhook says no"}`, code)
}

// messageOf waits until an application has been in a state.
func messageOf(t *testing.T, ns *cluster.Namespace, name, state string) string {
	t.Helper()
	for _, entry := range ns.WaitForState(t, cluster.Application, name, state).History {
		if entry.Name == state {
			return entry.Message
		}
	}
	return ""
}

func reaches(count func() int64, least int64) func() error {
	return func() error {
		if now := count(); now < least {
			return fmt.Errorf("only %d of %d", now, least)
		}
		return nil
	}
}
