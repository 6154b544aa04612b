//go:build cluster

// Package queued sets up tests of the operator with Kueue: each gets a namespace, a queue and an
// operator of its own, which has only the permissions that the chart grants.
package queued

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
)

// Plane is a control plane for these tests.
type Plane struct {
	*cluster.Cluster
	// Kueue is nil until InstallKueue.
	Kueue *kueuetest.Manager

	namespaceRules, clusterRules []rbacv1.PolicyRule
}

// StartPlane starts a control plane without Kueue.
func StartPlane(t cluster.TB, options cluster.Options) *Plane {
	t.Helper()
	options.Schemes = append(options.Schemes, kueue.AddToScheme)
	p := &Plane{Cluster: cluster.Start(t, options)}
	chart, err := exec.Command(cluster.Program(t, "helm"), "template", cluster.Path("deploy", "helm", "firesteel"),
		"--set", "operatorRbac.kueue.enabled=true", "--set", "kubeflow.enabled="+strconv.FormatBool(options.KubeflowCRDs),
		"--show-only", "templates/operator-rbac.yaml").Output()
	require.NoError(t, err, "render the chart")
	for document := range strings.SplitSeq(string(chart), "\n---\n") {
		var role rbacv1.ClusterRole
		require.NoError(t, yaml.Unmarshal([]byte(document), &role))
		switch role.Name {
		case "spark-operator-clusterrole":
			p.namespaceRules = append(p.namespaceRules, role.Rules...)
		case "spark-operator-clusterrole-kueue":
			p.clusterRules = append(p.clusterRules, role.Rules...)
		}
	}
	require.NotEmpty(t, p.namespaceRules)
	require.NotEmpty(t, p.clusterRules)
	return p
}

// InstallKueue runs Kueue's manager until t ends.
func (p *Plane) InstallKueue(t cluster.TB) {
	t.Helper()
	p.InstallKueueWith(t, kueuetest.Options{})
}

// InstallKueueWith is InstallKueue with a configuration.
func (p *Plane) InstallKueueWith(t cluster.TB, options kueuetest.Options) {
	t.Helper()
	var err error
	p.Kueue, err = kueuetest.Start(context.Background(), p.Admin.Config, options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Kueue.Close()) })
}

// without removes the permissions named "VERB GROUP/RESOURCE", where the verb may be "*".
func without(rules []rbacv1.PolicyRule, withheld []string) []rbacv1.PolicyRule {
	var kept []rbacv1.PolicyRule
	for _, rule := range rules {
		for _, resource := range rule.Resources {
			name := rule.APIGroups[0] + "/" + resource
			verbs := slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb string) bool {
				return slices.Contains(withheld, verb+" "+name) || slices.Contains(withheld, "* "+name)
			})
			if len(verbs) > 0 {
				kept = append(kept, cluster.Rule(rule.APIGroups[0], resource, verbs...))
			}
		}
	}
	return kept
}
