//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/magiconair/properties"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/sparkbuilders"
)

var settingOfOption = map[string]string{
	"--master": "spark.master", "--jars": "spark.jars", "--packages": "spark.jars.packages",
	"--exclude-packages": "spark.jars.excludes", "--repositories": "spark.jars.repositories",
}

// readServer finds the settings of a Connect server, which Kubeflow passes as arguments and
// Firesteel in a file, and builds the executor that they give. No webhook changes that one.
func (l *launch) readServer(t *testing.T) {
	var running sparkbuilders.Running
	l.serverConf = map[string]string{}
	for _, object := range l.Objects {
		files := filesOf(t, object)
		running.Template += files["executor-pod-template.yaml"]
		if text, found := files[propertiesFile]; found {
			l.serverConf = parseProperties(t, text)
		}
		if object.GetKind() != "Pod" {
			continue
		}
		if args := convert[corev1.Pod](t, object).Spec.Containers[0].Args; args[0] == "--master" {
			for option := range slices.Chunk(args, 2) {
				key, value := settingOfOption[option[0]], option[1]
				if option[0] == "--conf" {
					key, value, _ = strings.Cut(value, "=")
				}
				require.NotEmpty(t, key, "the option %s", option[0])
				l.serverConf[key] = value
			}
		}
	}
	l.serverConf["spark.app.name"] = "Spark Connect server" // as start-connect-server.sh does
	var text strings.Builder
	_, err := properties.LoadMap(l.serverConf).Write(&text, properties.UTF8)
	require.NoError(t, err)
	running.Properties = text.String()
	l.Executor, l.NoExecutor = buildExecutor(t, firesteel(t).Cluster, l.Resource.GetNamespace(), "server", running)
	require.Empty(t, l.NoExecutor)
}
