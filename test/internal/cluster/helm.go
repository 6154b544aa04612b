//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Chart is the folder of the operator's Helm chart.
func Chart() string { return Path("deploy", "helm", "firesteel") }

// TryHelm runs helm with the given values, in YAML, and returns its standard output. It reaches
// no cluster unless args name a kubeconfig.
func TryHelm(t TB, values string, args ...string) (string, error) {
	t.Helper()
	if values != "" {
		args = append(args, "--values", WriteFile(t, "values.yaml", values))
	}
	cmd := exec.Command(Program(t, "helm"), args...)
	home := TempDir(t)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull, "KUBECACHEDIR="+home, "HELM_CACHE_HOME="+home, "HELM_CONFIG_HOME="+home, "HELM_DATA_HOME="+home)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, stderr.String())
	}
	return string(output), err
}

// Helm runs helm as Admin. It must succeed.
func (c *Cluster) Helm(t TB, values string, args ...string) string {
	t.Helper()
	output, err := TryHelm(t, values, append(args, "--kubeconfig", c.Admin.Kubeconfig)...)
	must(t, err, "helm "+strings.Join(args, " "))
	return output
}
