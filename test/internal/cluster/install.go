//go:build cluster

package cluster

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// InstallChart installs the Helm chart with values such as "operatorRbac.scope=cluster", and waits
// until the operator's Deployment is ready. The cluster needs RealPods.
func (c *Cluster) InstallChart(t TB, namespace string, values ...string) *Namespace {
	t.Helper()
	args := []string{"install", "firesteel", Chart(), "--namespace", namespace, "--create-namespace", "--skip-crds"}
	for _, value := range values {
		args = append(args, "--set", value)
	}
	c.Helm(t, "", args...)

	ns := c.ExistingNamespace(t, namespace)
	var deployments appsv1.DeploymentList
	must(t, c.Client.List(context.Background(), &deployments, client.InNamespace(namespace)), "list Deployments")
	for _, deployment := range deployments.Items {
		ns.WaitFor(t, deployment.Name, &deployment, func() bool { return deployment.Status.ReadyReplicas > 0 })
	}
	return ns
}
