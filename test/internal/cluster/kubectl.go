//go:build cluster

package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// TryKubectl runs kubectl as Admin with the given standard input, and returns its standard
// output. The error holds its standard error.
func (c *Cluster) TryKubectl(t TB, input string, args ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	flags := []string{"--kubeconfig", c.Admin.Kubeconfig, "--cache-dir", c.file("kubectl")}
	cmd := exec.CommandContext(ctx, Program(t, "kubectl"), append(flags, args...)...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, stderr.String())
	}
	return string(output), err
}

// Kubectl runs kubectl as Admin and returns its standard output. It must succeed.
func (c *Cluster) Kubectl(t TB, args ...string) string {
	t.Helper()
	output, err := c.TryKubectl(t, "", args...)
	must(t, err, "kubectl "+strings.Join(args, " "))
	return output
}

// Apply applies YAML documents on the server side, refusing unknown fields. Objects that need a
// namespace and name none go to "default".
func (c *Cluster) Apply(t TB, manifests string) {
	t.Helper()
	must(t, c.apply("default", manifests), "apply")
}

func (c *Cluster) apply(namespace, manifests string) error {
	documents := yaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifests)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal(document, &object.Object); err != nil {
			return err
		}
		if len(object.Object) == 0 {
			continue
		}
		if err := c.applyObject(namespace, object); err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

func (c *Cluster) applyObject(namespace string, object *unstructured.Unstructured) error {
	namespaced, err := c.Client.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(namespace)
	}
	return c.Client.Apply(context.Background(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership)
}
