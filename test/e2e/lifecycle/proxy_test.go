//go:build cluster

package lifecycle_test

import (
	"maps"
	"net/http"
	"strings"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// withOwnOperator gives the job an operator that serves only its namespace. With
// an interceptor, all of that operator's requests go through it.
func (j *job) withOwnOperator(settings map[string]string, intercept cluster.Interceptor) *cluster.Operator {
	j.t.Helper()
	j.app.Labels = map[string]string{ownOperatorLabel: "true"}
	who := plane.User(j.t, "operator-of-"+j.ns.Name, "system:masters")
	if intercept != nil {
		who = who.Through(j.t, intercept)
	}
	all := map[string]string{"reconciler.retry.initialIntervalSeconds": "1", "reconciler.retry.maxIntervalSeconds": "1"}
	maps.Copy(all, settings)
	return plane.StartOperator(j.t, cluster.OperatorOptions{Identity: who, Namespaces: []string{j.ns.Name}, Settings: all})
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
